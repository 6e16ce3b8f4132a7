package term

import (
	"iter"
	"slices"
)

// Cons returns [head | tail].
func (h *Heap) Cons(head, tail Term) *Cons {
	h.Alloc(ConsSize)
	return &Cons{head, tail}
}

// List returns the proper list of elems.
func (h *Heap) List(elems ...Term) Term { return h.Prepend(elems, Nil) }

// Prepend returns [elems... | tail].
func (h *Heap) Prepend(elems []Term, tail Term) Term {
	h.Reserve(len(elems), ConsSize)
	for _, elem := range slices.Backward(elems) {
		tail = &Cons{elem, tail}
	}
	return tail
}

// A ListBuilder builds a list from its front. The zero value is the empty list.
type ListBuilder struct{ first, last *Cons }

// Add appends one element.
func (b *ListBuilder) Add(h *Heap, elem Term) {
	h.Work(1)
	cell := h.Cons(elem, Nil)
	if b.last == nil {
		b.first = cell
	} else {
		b.last.Tail = cell
	}
	b.last = cell
}

// End returns the elements followed by tail.
func (b *ListBuilder) End(tail Term) Term {
	if b.last == nil {
		return tail
	}
	b.last.Tail = tail
	return b.first
}

// Each yields the elements of a list, and fails with badarg if it arrives at an improper end.
func (h *Heap) Each(list Term) iter.Seq[Term] {
	return func(yield func(Term) bool) {
		for {
			cell, ok := list.(*Cons)
			if !ok {
				Require(Is[Empty](list))
				return
			}
			h.Work(1)
			if !yield(cell.Head) {
				return
			}
			list = cell.Tail
		}
	}
}

// Length returns the number of cells of a list and whether it is proper.
func (h *Heap) Length(list Term) (n int, proper bool) {
	for cell, ok := list.(*Cons); ok; cell, ok = list.(*Cons) {
		list = cell.Tail
		n++
	}
	h.Work(n)
	return n, Is[Empty](list)
}

// Slice returns the elements of a proper list, or fails with badarg.
func (h *Heap) Slice(list Term) []Term {
	n, proper := h.Length(list)
	Require(proper)
	h.Reserve(n, SlotSize)
	return slices.AppendSeq(make([]Term, 0, n), h.Each(list))
}

// Reverse returns the elements of list in reverse order, followed by tail.
func (h *Heap) Reverse(list, tail Term) Term {
	for elem := range h.Each(list) {
		tail = h.Cons(elem, tail)
	}
	return tail
}

// String returns the list of the code points of s.
func (h *Heap) String(s string) Term {
	var list ListBuilder
	for _, r := range s {
		list.Add(h, Int(r))
	}
	return list.End(Nil)
}

// Tuple returns the tuple of elems, which it copies.
func (h *Heap) Tuple(elems ...Term) *Tuple {
	t := h.BlankTuple(len(elems))
	copy(t.Elems, elems)
	return t
}

// BlankTuple returns a tuple of size n for the caller to fill.
func (h *Heap) BlankTuple(n int) *Tuple {
	// The common sizes take one allocation instead of two.
	switch n {
	case 2:
		h.Alloc(headerSize + 2*SlotSize)
		t := new(struct {
			Tuple
			elems [2]Term
		})
		t.Elems = t.elems[:]
		return &t.Tuple
	case 3:
		h.Alloc(headerSize + 3*SlotSize)
		t := new(struct {
			Tuple
			elems [3]Term
		})
		t.Elems = t.elems[:]
		return &t.Tuple
	}
	h.Alloc(headerSize)
	return &Tuple{h.Slots(n)}
}

// Slots returns n empty slots.
func (h *Heap) Slots(n int) []Term {
	h.Reserve(n, SlotSize)
	return make([]Term, n)
}
