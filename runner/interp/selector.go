package interp

import (
	"iter"
	"math"
	"slices"

	"erlflow/cfa/model"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A selector appends its words to an event.
type selector func(p *process, result term.Term, words []uint32) []uint32

func (c *compiler) selector(at *trace.Point, s trace.Selector) selector {
	//nolint:exhaustive // selectWord and selectWords have the others
	switch s.Kind {
	case trace.OriginOf:
		return func(p *process, _ term.Term, words []uint32) []uint32 {
			words = append(words, p.origin)
			p.origin = trace.Unknown
			return words
		}
	case trace.ElementKey:
		ids, generators := c.generators(&c.graph.Nodes[at.Node])
		slot := generators[slices.Index(ids, s.Terms[0])].slot
		return func(p *process, _ term.Term, words []uint32) []uint32 {
			return append(words, keyOf(p.heap, firstElement(term.As[*term.Cons](p.frame[slot]).Head)))
		}
	case trace.Evaluated:
		return c.evaluated(s.Terms[0], int(s.Terms[1]))
	case model.Tag:
		return func(p *process, _ term.Term, words []uint32) []uint32 {
			return append(words, p.drawTag())
		}
	}
	operands := make([]expr, s.Kind.Arity())
	for i := range operands {
		operands[i] = c.guardExpr(s.Terms[i])
	}
	return func(p *process, result term.Term, words []uint32) []uint32 {
		var args [3]term.Term
		for i, operand := range operands {
			args[i] = operand(p)
		}
		if !s.Many() {
			return append(words, selectWord(p.heap, s.Kind, args, result))
		}
		start := len(words)
		words = selectWords(p.heap, s.Kind, args[0], result, append(words, 0))
		words[start] = uint32(len(words) - start - 1)
		return words
	}
}

func selectWord(h *term.Heap, kind model.SelectorKind, args [3]term.Term, result term.Term) uint32 {
	a, b := args[0], args[1]
	switch kind {
	case model.Int:
		if n, ok := a.(term.Int); ok && n >= 0 && n <= math.MaxUint32 {
			return uint32(n)
		}
	case model.Key:
		return keyOf(h, a)
	case model.Fingerprint:
		return fingerprint(h, a)
	case model.ReplyFingerprint:
		return fingerprint(h, result)
	case model.Length:
		return cells(h, a)
	case model.Size:
		if t, ok := a.(*term.Tuple); ok {
			return uint32(len(t.Elems))
		}
	case model.Has:
		m, ok := b.(*term.Map)
		return bit(ok && h.Get(m, a) != nil)
	case model.KeyPosition:
		n, _ := b.(term.Int)
		position, _ := find(h, args[2], func(elem term.Term) bool {
			t, ok := elem.(*term.Tuple)
			return ok && n > 0 && int(n) <= len(t.Elems) && h.Compare(t.Elems[n-1], a) == 0
		})
		return position
	case model.Property:
		position, found := find(h, b, func(elem term.Term) bool {
			key := firstElement(elem)
			return term.Is[term.Atom](elem) && elem == a || key != nil && h.Same(key, a)
		})
		if term.Is[term.Atom](found) || term.Elems(found, 2) != nil {
			return position
		}
	case model.Greater:
		return bit(h.Compare(a, b) > 0)
	case model.Less:
		return bit(h.Compare(a, b) < 0)
	case model.Count:
		return cells(h, resultList(result))
	case model.Dropped:
		return cells(h, a) - cells(h, resultList(result))
	case model.None, model.Const, model.ConstKey, model.Accepted: // in no payload
	case model.Tag: // it reads no term
	case model.Kept, model.Lengths, model.Keys, model.IteratedKeys, model.PairKeys, model.ListKeys: // see selectWords
	}
	return 0
}

func selectWords(h *term.Heap, kind model.SelectorKind, a, result term.Term, words []uint32) []uint32 {
	switch kind {
	case model.Keys, model.IteratedKeys:
		if m, ok := a.(*term.Map); ok {
			for key := range h.Entries(m) {
				words = append(words, keyOf(h, key))
			}
		}
	case model.Kept:
		kept := resultList(result)
		for position, elem := range positions(h, a) {
			if next, ok := kept.(*term.Cons); ok && h.Same(next.Head, elem) {
				words = append(words, position)
				kept = next.Tail
			}
		}
	case model.Lengths:
		for _, elem := range positions(h, a) {
			words = append(words, cells(h, elem))
		}
	case model.PairKeys:
		for _, elem := range positions(h, a) {
			words = append(words, keyOf(h, firstElement(elem)))
		}
	case model.ListKeys:
		for _, elem := range positions(h, a) {
			words = append(words, keyOf(h, elem))
		}
	case model.None, model.Const, model.ConstKey, model.Accepted: // in no payload
	case model.Int, model.Key, model.Length, model.Size, model.Has, model.KeyPosition, model.Property, model.Greater,
		model.Less, model.Tag, model.Fingerprint, model.Count, model.Dropped, model.ReplyFingerprint: // single words
	}
	return words
}

// positions yields the elements of a list, each with its position from 1.
func positions(h *term.Heap, list term.Term) iter.Seq2[uint32, term.Term] {
	return func(yield func(uint32, term.Term) bool) {
		var position uint32
		for cell, ok := list.(*term.Cons); ok; cell, ok = cell.Tail.(*term.Cons) {
			h.Work(1)
			position++
			if !yield(position, cell.Head) {
				return
			}
		}
	}
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func cells(h *term.Heap, list term.Term) uint32 {
	n, _ := h.Length(list)
	return uint32(n)
}

// find returns the first element of a list that is wanted, and its position; or 0 and nil.
func find(h *term.Heap, list term.Term, wanted func(term.Term) bool) (uint32, term.Term) {
	for position, elem := range positions(h, list) {
		if wanted(elem) {
			return position, elem
		}
	}
	return 0, nil
}

// firstElement returns nil for anything but a tuple that has one.
func firstElement(t term.Term) term.Term {
	if tuple, ok := t.(*term.Tuple); ok && len(tuple.Elems) > 0 {
		return tuple.Elems[0]
	}
	return nil
}

func resultList(result term.Term) term.Term {
	if first := firstElement(result); first != nil {
		return first
	}
	return result
}
