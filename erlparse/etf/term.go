// Package etf reads and writes Erlang's external term format, the bytes of
// term_to_binary/1.
//
// Each Erlang value has one Go form: a string is a List of int64, and an
// integer is a *big.Int only if it does not fit an int64. Time and memory are
// linear in the size of the uncompressed input, which MaxSize bounds. The atom
// cache of the distribution protocol and native records are not supported.
package etf

import (
	"math/big"
	"unicode/utf8"
)

// A Term is an Atom, an int64, a *big.Int, a float64, a Tuple, a List, an
// Improper, a Map, a Binary, a Bitstring, an Export or an Opaque. Encode also takes an int.
type Term = any

// The terms that Go has no type for.
type (
	// Atom is an atom, in UTF-8.
	Atom string
	// Tuple is a tuple.
	Tuple []Term
	// List is a proper list.
	List []Term
	// Improper is a list whose Tail is no list.
	Improper struct {
		Elems []Term
		Tail  Term
	}
	// Map is a map, with its pairs in the order of the encoding.
	Map []Pair
	// Pair is one association of a Map.
	Pair struct{ Key, Value Term }
	// Binary is a binary.
	Binary []byte
	// Bitstring is a bit string that does not end on a byte boundary.
	Bitstring struct {
		Bytes    []byte
		LastBits int // how many high bits of the last byte count, from 1 to 7
	}
	// Export is fun Module:Name/Arity.
	Export struct {
		Module, Name Atom
		Arity        int
	}
	// Opaque is the encoding of a pid, a port, a reference or a closure.
	Opaque []byte
)

// Limits on what Decode accepts.
const (
	// MaxSize is the most bytes that a term may take, once uncompressed.
	MaxSize = 256 << 20
	// maxDepth is the deepest nesting. The last element of a tuple does not
	// count, since syntax trees chain the cells of a long list there.
	maxDepth = 100_000
)

const version = 131

// The tags, named as in the ERTS User's Guide.
const (
	newFloatExt       = 70
	bitBinaryExt      = 77
	compressedExt     = 80
	newPidExt         = 88
	newPortExt        = 89
	newerReferenceExt = 90
	smallIntegerExt   = 97
	integerExt        = 98
	floatExt          = 99
	atomExt           = 100
	smallTupleExt     = 104
	largeTupleExt     = 105
	nilExt            = 106
	stringExt         = 107
	listExt           = 108
	binaryExt         = 109
	smallBigExt       = 110
	largeBigExt       = 111
	newFunExt         = 112
	exportExt         = 113
	smallAtomExt      = 115
	mapExt            = 116
	atomUTF8Ext       = 118
	smallAtomUTF8Ext  = 119
	v4PortExt         = 120
)

// String returns the list of the code points of s.
func String(s string) List {
	list := make(List, 0, len(s))
	for _, c := range s {
		list = append(list, int64(c))
	}
	return list
}

// Text returns the string that t holds, if it is a flat list of code points.
func Text(t Term) (s string, ok bool) {
	list, ok := t.(List)
	text := make([]byte, 0, len(list))
	for _, elem := range list {
		c, ok := elem.(int64)
		if !ok || c < 0 || c > utf8.MaxRune || !utf8.ValidRune(rune(c)) {
			return "", false
		}
		text = utf8.AppendRune(text, rune(c))
	}
	return string(text), ok
}

// Integer returns n in its one form.
func Integer(n *big.Int) Term {
	if n.IsInt64() {
		return n.Int64()
	}
	return n
}

// Cons returns [elems | tail] in its one form. It may append to elems.
func Cons(elems []Term, tail Term) Term {
	switch tail := tail.(type) {
	case List:
		return List(append(elems, tail...))
	case Improper:
		return Improper{append(elems, tail.Elems...), tail.Tail}
	}
	if len(elems) == 0 {
		return tail
	}
	return Improper{elems, tail}
}

// BigInteger returns an integer of either size, or nil for a term that is none.
func BigInteger(t Term) *big.Int {
	if n, ok := t.(int64); ok {
		return big.NewInt(n)
	}
	n, _ := t.(*big.Int)
	return n
}
