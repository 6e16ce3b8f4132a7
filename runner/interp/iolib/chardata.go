package iolib

import (
	"unicode/utf8"

	"erlflow/runner/interp/term"
)

// Walk visits, in order, what a deep list holds besides lists: its elements and
// improper tails. A term that is no list is visited as a tail. Walk uses no
// recursion, since building a list as [Acc, More] is common. It stops early if
// visit returns false, and then returns the lists that were still to be walked, innermost last.
func Walk(h *term.Heap, t term.Term, visit func(leaf term.Term, isTail bool) bool) (rest []term.Term) {
	for pending := []term.Term{t}; len(pending) > 0; {
		h.Work(1)
		top := len(pending) - 1
		switch list := pending[top].(type) {
		case term.Empty:
			pending = pending[:top]
		case *term.Cons:
			pending[top] = list.Tail
			if term.IsList(list.Head) {
				pending = append(pending, list.Head)
			} else if !visit(list.Head, false) {
				return pending
			}
		default:
			pending = pending[:top]
			if !visit(list, true) {
				return pending
			}
		}
	}
	return nil
}

// Chars returns the characters of a deep list of characters and binaries, or
// fails with badarg. The binaries are read as UTF-8 if unicode is set and they
// are valid, else as Latin-1.
func Chars(h *term.Heap, t term.Term, unicode bool) []rune {
	var chars []rune
	Walk(h, t, func(leaf term.Term, isTail bool) bool {
		if c, ok := term.CodePoint(leaf); ok && !isTail && (unicode || c <= 0xFF) {
			h.Alloc(8)
			chars = append(chars, c)
			return true
		}
		data := h.Bytes(leaf)
		h.Reserve(len(data), 8)
		if unicode && utf8.Valid(data) {
			chars = append(chars, []rune(string(data))...)
		} else {
			chars = append(chars, Latin1(data)...)
		}
		return true
	})
	return chars
}
