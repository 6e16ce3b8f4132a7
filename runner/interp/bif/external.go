package bif

import (
	"math/big"

	"erlflow/erlparse/etf"
	"erlflow/runner/interp/term"
)

var externalFormat = table{
	"term_to_binary/1": func(h heap, a args) value { return h.Binary(etf.Encode(toExternal(h, a[0], 0))) },
	"binary_to_term/1": func(h heap, a args) value {
		const compressed, mostExpansion = "\x83P", 64
		data := h.Bytes(a[0])
		if len(data) > len(compressed) && string(data[:len(compressed)]) == compressed {
			panic(&term.Unsupported{What: "erlang:binary_to_term/1 on compressed data"})
		}
		h.Reserve(len(data), mostExpansion)
		t, err := etf.Decode(data)
		term.Require(err == nil)
		return FromExternal(h, t)
	},
}

func toExternal(h heap, t value, depth int) etf.Term {
	depth = h.Descend(depth)
	h.Alloc(4 * term.SlotSize)
	switch t := t.(type) {
	case term.Int:
		return int64(t)
	case *term.Big:
		h.Reserve(term.BigValue(t).BitLen()/8, 4)
		return term.BigValue(t)
	case term.Float:
		return float64(t)
	case term.Atom:
		h.Alloc(4 * len(t.String()))
		return etf.Atom(t.String())
	case *term.Tuple:
		tuple := make(etf.Tuple, len(t.Elems))
		for i, elem := range t.Elems {
			tuple[i] = toExternal(h, elem, depth)
		}
		return tuple
	case term.Empty:
		return etf.List{}
	case *term.Cons:
		var elems []etf.Term
		var rest value
		for cell, ok := t, true; ok; cell, ok = rest.(*term.Cons) {
			elems, rest = append(elems, toExternal(h, cell.Head, depth)), cell.Tail
		}
		return etf.Cons(elems, toExternal(h, rest, depth))
	case *term.Map:
		m := etf.Map{}
		for key, v := range h.Entries(t) {
			m = append(m, etf.Pair{Key: toExternal(h, key, depth), Value: toExternal(h, v, depth)})
		}
		return m
	case *term.Bits:
		whole, rest, restSize := h.Split(t)
		if h.Reserve(len(whole), 4); restSize == 0 {
			return etf.Binary(whole)
		}
		return etf.Bitstring{Bytes: append(whole, byte(rest<<(8-restSize))), LastBits: restSize}
	case *term.Fun:
		if t.Code == nil {
			return etf.Export{Module: etf.Atom(t.Module.String()), Name: etf.Atom(t.Name.String()), Arity: t.Arity}
		}
	}
	panic(noExternalForm)
}

var noExternalForm = &term.Unsupported{What: "the external format of pids, references, closures and native records"}

// FromExternal returns the value of a decoded external term.
func FromExternal(h *term.Heap, t etf.Term) term.Term { return fromExternal(h, t, 0) }

func fromExternal(h heap, t etf.Term, depth int) value {
	depth = h.Descend(depth)
	all := func(elems []etf.Term) []value {
		values := h.Slots(len(elems))
		for i, elem := range elems {
			values[i] = fromExternal(h, elem, depth)
		}
		return values
	}
	switch t := t.(type) {
	case int64:
		return term.Int(t)
	case *big.Int:
		return h.Integer(t)
	case float64:
		return term.Float(t)
	case etf.Atom:
		return h.Atom(string(t))
	case etf.Tuple:
		return &term.Tuple{Elems: all(t)}
	case etf.List:
		return h.List(all(t)...)
	case etf.Improper:
		return h.Prepend(all(t.Elems), fromExternal(h, t.Tail, depth))
	case etf.Map:
		m := term.EmptyMap
		for _, pair := range t {
			m = h.Put(m, fromExternal(h, pair.Key, depth), fromExternal(h, pair.Value, depth))
		}
		return m
	case etf.Binary:
		return asBinary(h, string(t))
	case etf.Bitstring:
		return h.Window(h.Binary([]byte(string(t.Bytes))), 0, 8*len(t.Bytes)-8+t.LastBits)
	case etf.Export:
		return &term.Fun{Module: h.Atom(string(t.Module)), Name: h.Atom(string(t.Name)), Arity: t.Arity}
	}
	panic(noExternalForm)
}
