package term

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

// Compare orders two terms as < does: an integer and a float of one value are equal.
func (h *Heap) Compare(a, b Term) int {
	if x, y, ok := ints(a, b); ok {
		return cmp.Compare(x, y)
	}
	return h.compare(a, b, false, 0)
}

// CompareKeys orders two terms as the keys of a map: every integer comes before every float.
func (h *Heap) CompareKeys(a, b Term) int { return h.compare(a, b, true, 0) }

// Same reports whether a =:= b.
func (h *Heap) Same(a, b Term) bool {
	switch a.(type) {
	case Int, Atom, Empty, Pid, Ref:
		return a == b
	}
	return h.compare(a, b, true, 0) == 0
}

// compare loops on the last part of a list or tuple, so that only real nesting counts as depth.
func (h *Heap) compare(a, b Term, exact bool, depth int) int {
	for {
		if x, ok := a.(Int); ok {
			if y, ok := b.(Int); ok {
				return cmp.Compare(x, y)
			}
		}
		if a == b && !Is[Float](a) {
			return 0
		}
		if order := cmp.Compare(a.rank(), b.rank()); order != 0 {
			return order
		}
		inner := h.Descend(depth)
		switch x := a.(type) {
		case *Cons:
			y := As[*Cons](b)
			if order := h.compare(x.Head, y.Head, exact, inner); order != 0 {
				return order
			}
			a, b = x.Tail, y.Tail
		case *Tuple:
			xs, ys := x.Elems, As[*Tuple](b).Elems
			if len(xs) != len(ys) || len(xs) == 0 {
				return cmp.Compare(len(xs), len(ys))
			}
			last := len(xs) - 1
			if order := h.compareAll(xs[:last], ys[:last], exact, inner); order != 0 {
				return order
			}
			a, b = xs[last], ys[last]
		default:
			return h.compareOthers(a, b, exact, inner)
		}
	}
}

func (h *Heap) compareAll(xs, ys []Term, exact bool, depth int) int {
	h.Work(len(xs))
	return slices.CompareFunc(xs, ys, func(x, y Term) int { return h.compare(x, y, exact, depth) })
}

// compareOthers orders two terms of one rank.
func (h *Heap) compareOthers(a, b Term, exact bool, depth int) int {
	switch x := a.(type) {
	case Atom:
		return compareAtoms(x, As[Atom](b))
	case Ref:
		return cmp.Compare(x, As[Ref](b))
	case Pid:
		return cmp.Compare(x, As[Pid](b))
	case *Bits:
		return h.compareBits(x, As[*Bits](b))
	case *Map:
		return h.compareMaps(x, As[*Map](b), exact, depth)
	case *Fun:
		y := As[*Fun](b)
		if order := compareCode(x, y); order != 0 {
			return order
		}
		return h.compareAll(x.Env, y.Env, exact, depth)
	case *Record:
		y := As[*Record](b)
		if order := cmp.Or(compareAtoms(x.Module, y.Module), compareAtoms(x.Name, y.Name)); order != 0 {
			return order
		}
		return h.compareAll(x.Values, y.Values, exact, depth)
	}
	return h.compareNumbers(a, b, exact)
}

func compareAtoms(a, b Atom) int { return strings.Compare(a.String(), b.String()) }

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func compareCode(a, b *Fun) int {
	return cmp.Or(compareBools(a.Code == nil, b.Code == nil), compareAtoms(a.Module, b.Module),
		cmp.Compare(a.Index, b.Index), compareAtoms(a.Name, b.Name), cmp.Compare(a.Arity, b.Arity))
}

// compareMaps orders by size, then by all keys, then by all values.
func (h *Heap) compareMaps(a, b *Map, exact bool, depth int) int {
	if a.size != b.size {
		return cmp.Compare(a.size, b.size)
	}
	h.Work(a.size)
	byValue := 0
	for xs, ys := a.leaves(), b.leaves(); xs.next() && ys.next(); {
		if order := h.compare(xs.key(), ys.key(), true, depth); order != 0 {
			return order
		}
		if byValue == 0 {
			byValue = h.compare(xs.value(), ys.value(), exact, depth)
		}
	}
	return byValue
}

// signedZeroRelease is the first in which 0.0 and -0.0 no longer match.
const signedZeroRelease = 27

func (h *Heap) compareNumbers(a, b Term, exact bool) int {
	x, aFloat := a.(Float)
	y, bFloat := b.(Float)
	switch {
	case aFloat && bFloat:
		if x == y && exact && h.Release >= signedZeroRelease {
			return compareBools(math.Signbit(float64(y)), math.Signbit(float64(x)))
		}
		return cmp.Compare(x, y)
	case !aFloat && !bFloat:
		h.Work(min(words(a), words(b)))
		return BigValue(a).Cmp(BigValue(b))
	case exact:
		return compareBools(aFloat, bFloat)
	case aFloat:
		return -h.compareMixed(b, x)
	}
	return h.compareMixed(a, y)
}

func (h *Heap) compareMixed(integer Term, f Float) int {
	const exactInFloat = 1 << 53
	if i, ok := integer.(Int); ok && -exactInFloat <= i && i <= exactInFloat {
		return cmp.Compare(Float(i), f)
	}
	h.Work(words(integer))
	return new(big.Float).SetInt(BigValue(integer)).Cmp(big.NewFloat(float64(f)))
}
