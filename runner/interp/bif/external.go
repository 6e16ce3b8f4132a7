package bif

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"

	"erlflow/erlparse/etf"
	"erlflow/runner/interp/term"
)

var externalFormat = table{
	"term_to_binary/1": with(termToBinary, term.Nil),
	"term_to_binary/2": termToBinary,
	"binary_to_term/1": with(binaryToTerm, term.Nil),
	"binary_to_term/2": binaryToTerm,
}

// termToBinary never compresses, as OTP does not where that would gain nothing.
func termToBinary(h heap, a args) value {
	for opt := range h.Each(a[1]) {
		key, _ := option(opt)
		term.Require(slices.Contains([]string{"compressed", "compressed:", "deterministic", "minor_version:"}, key))
	}
	return h.Binary(etf.Encode(toExternal(h, a[0], 0)))
}

func binaryToTerm(h heap, a args) value {
	const compressed, mostExpansion = "\x83P", 64
	d := importer{h, h.Atom}
	for opt := range h.Each(a[1]) {
		if name(opt) == "used" {
			panic(&term.Unsupported{What: "the option used of erlang:binary_to_term/2"})
		}
		term.Require(name(opt) == "safe")
		d.atom = h.ExistingAtom
	}
	data := h.Bytes(a[0])
	size := len(data)
	if packed, ok := bytes.CutPrefix(data, []byte(compressed)); ok && len(packed) >= 4 {
		size += int(binary.BigEndian.Uint32(packed))
	}
	h.Reserve(size, mostExpansion)
	t, err := etf.Decode(data)
	term.Require(err == nil)
	return d.term(t, 0)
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
		h.Reserve(len(whole), 4)
		if restSize == 0 {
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
func FromExternal(h *term.Heap, t etf.Term) term.Term { return importer{h, h.Atom}.term(t, 0) }

type importer struct {
	heap
	atom func(name string) term.Atom
}

func (d importer) term(t etf.Term, depth int) value {
	h := d.heap
	depth = h.Descend(depth)
	all := func(elems []etf.Term) []value {
		values := h.Slots(len(elems))
		for i, elem := range elems {
			values[i] = d.term(elem, depth)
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
		return d.atom(string(t))
	case etf.Tuple:
		return &term.Tuple{Elems: all(t)}
	case etf.List:
		return h.List(all(t)...)
	case etf.Improper:
		return h.Prepend(all(t.Elems), d.term(t.Tail, depth))
	case etf.Map:
		m := term.EmptyMap
		for _, pair := range t {
			m = h.Put(m, d.term(pair.Key, depth), d.term(pair.Value, depth))
		}
		return m
	case etf.Binary:
		return asBinary(h, string(t))
	case etf.Bitstring:
		return h.Window(h.Binary([]byte(string(t.Bytes))), 0, 8*len(t.Bytes)-8+t.LastBits)
	case etf.Export:
		return &term.Fun{Module: d.atom(string(t.Module)), Name: d.atom(string(t.Name)), Arity: t.Arity}
	}
	panic(noExternalForm)
}
