package reach

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// A Token is something that travels through a Network.
type Token int32

// A Word is the tokens 64*Index+i, for each bit i of Bits.
type Word struct {
	Index int32
	Bits  uint64
}

// Tokens yields the tokens of the word in order.
func (w Word) Tokens() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		rest := w.Bits
		for rest != 0 && yield(Token(w.Index<<6)+Token(bits.TrailingZeros64(rest))) {
			rest &= rest - 1
		}
	}
}

// Keep returns the tokens of the word that pass a test.
func (w Word) Keep(test func(Token) bool) Word {
	for t := range w.Tokens() {
		if !test(t) {
			w.Bits &^= 1 << (t & 63)
		}
	}
	return w
}

// A Set is a sparse set of tokens: the words that are not empty, in order.
// Only a set with spare capacity may change, so nodes can share one that is clipped.
type Set []Word

// Len returns the number of tokens.
func (s Set) Len() (n int) {
	for _, w := range s {
		n += bits.OnesCount64(w.Bits)
	}
	return n
}

// Has reports whether a token is in the set.
func (s Set) Has(t Token) bool {
	i, ok := slices.BinarySearchFunc(s, int32(t>>6), func(w Word, index int32) int { return cmp.Compare(w.Index, index) })
	return ok && s[i].Bits&(1<<(t&63)) != 0
}

// All yields the tokens in order.
func (s Set) All() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for _, w := range s {
			for t := range w.Tokens() {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// An arena makes sets. It holds one union in the making.
type arena struct {
	free    []Word
	made    int // words, ever
	dense   []uint64
	touched []int32
}

// reserve returns an empty set with room for n words, for keep to finish.
func (a *arena) reserve(n int) Set {
	if len(a.free) < n {
		a.free = make([]Word, max(n, min(max(a.made, 256), 1<<16)))
	}
	return a.free[:0]
}

func (a *arena) keep(s Set) Set {
	a.free = a.free[len(s):]
	a.made += len(s)
	return slices.Clip(s)
}

// add puts a word into the union.
func (a *arena) add(w Word) {
	if a.dense[w.Index] == 0 {
		a.touched = append(a.touched, w.Index)
	}
	a.dense[w.Index] |= w.Bits
}

// take ends the union, and returns what it has beyond old.
func (a *arena) take(old Set) Set {
	for _, w := range old {
		a.dense[w.Index] &^= w.Bits
	}
	slices.Sort(a.touched)
	s := a.reserve(len(a.touched))
	for _, i := range a.touched {
		if a.dense[i] != 0 {
			s = append(s, Word{i, a.dense[i]})
			a.dense[i] = 0
		}
	}
	a.touched = a.touched[:0]
	return a.keep(s)
}

// extend returns the union of two sets. It is made in place of x if that has room.
func (a *arena) extend(x, y Set) Set {
	if len(x) == 0 {
		return y
	}
	n := len(x)
	i := 0
	for _, w := range y {
		for i < len(x) && x[i].Index < w.Index {
			i++
		}
		if i == len(x) || x[i].Index != w.Index {
			n++
		}
	}
	if n >= cap(x) {
		room := n + n/4 + 1
		x = append(a.keep(a.reserve(room)[:room])[:0], x...)
	}
	union := x[:n]
	for i = len(x) - 1; len(y) > 0; {
		n--
		switch w := y[len(y)-1]; {
		case i >= 0 && x[i].Index > w.Index:
			union[n] = x[i]
			i--
		case i >= 0 && x[i].Index == w.Index:
			union[n] = Word{w.Index, w.Bits | x[i].Bits}
			i--
			y = y[:len(y)-1]
		default:
			union[n] = w
			y = y[:len(y)-1]
		}
	}
	return union
}
