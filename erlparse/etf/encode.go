package etf

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"math/big"
	"slices"
)

// Encode returns the uncompressed encoding of t. It panics on a Go value that is no Term.
func Encode(t Term) []byte { return appendTerm([]byte{version}, t) }

// WriteList writes the encoding of a list of n terms, and keeps none of them.
func WriteList(w io.Writer, n int, terms iter.Seq[Term]) error {
	const enough = 64 << 10
	b := append32(append(make([]byte, 0, 2*enough), version), listExt, n)
	for t := range terms {
		b = appendTerm(b, t)
		if len(b) >= enough {
			if _, err := w.Write(b); err != nil {
				return err
			}
			b = b[:0]
		}
	}
	_, err := w.Write(append(b, nilExt))
	return err
}

func appendTerm(b []byte, t Term) []byte {
	for { // on the last element of a tuple, as Decode does
		tuple, ok := t.(Tuple)
		if !ok {
			return appendOther(b, t)
		}
		if cap(b)-len(b) < len(b)/8 {
			b = slices.Grow(b, len(b)) // append alone grows a large slice by a quarter at a time
		}
		b = appendSize(b, len(tuple), smallTupleExt, largeTupleExt)
		if len(tuple) == 0 {
			return b
		}
		b = appendAll(b, tuple[:len(tuple)-1])
		t = tuple[len(tuple)-1]
	}
}

func appendAll(b []byte, terms []Term) []byte {
	for _, t := range terms {
		b = appendTerm(b, t)
	}
	return b
}

func appendOther(b []byte, t Term) []byte {
	switch t := t.(type) {
	case Atom:
		return appendAtom(b, t)
	case int:
		return appendInteger(b, int64(t))
	case int64:
		return appendInteger(b, t)
	case *big.Int:
		return appendBig(b, t)
	case float64:
		return binary.BigEndian.AppendUint64(append(b, newFloatExt), math.Float64bits(t))
	case List:
		return appendList(b, t)
	case Improper:
		return appendTerm(appendAll(append32(b, listExt, len(t.Elems)), t.Elems), t.Tail)
	case Map:
		b = append32(b, mapExt, len(t))
		for _, pair := range t {
			b = appendTerm(appendTerm(b, pair.Key), pair.Value)
		}
		return b
	case Binary:
		return append(append32(b, binaryExt, len(t)), t...)
	case Bitstring:
		return append(append(append32(b, bitBinaryExt, len(t.Bytes)), byte(t.LastBits)), t.Bytes...)
	case Export:
		return appendInteger(appendAtom(appendAtom(append(b, exportExt), t.Module), t.Name), int64(t.Arity))
	case Opaque:
		return append(b, t...)
	}
	panic(fmt.Sprintf("etf: a %T is no term", t))
}

func append16(b []byte, tag byte, n int) []byte {
	return binary.BigEndian.AppendUint16(append(b, tag), uint16(n))
}

func append32(b []byte, tag byte, n int) []byte {
	return binary.BigEndian.AppendUint32(append(b, tag), uint32(n))
}

func appendSize(b []byte, n int, small, large byte) []byte {
	if n <= math.MaxUint8 {
		return append(b, small, byte(n))
	}
	return append32(b, large, n)
}

func appendAtom(b []byte, a Atom) []byte {
	if len(a) <= math.MaxUint8 {
		return append(append(b, smallAtomUTF8Ext, byte(len(a))), a...)
	}
	return append(append16(b, atomUTF8Ext, len(a)), a...)
}

func appendInteger(b []byte, n int64) []byte {
	switch n {
	case int64(uint8(n)):
		return append(b, smallIntegerExt, byte(n))
	case int64(int32(n)):
		return append32(b, integerExt, int(n))
	}
	return appendBig(b, big.NewInt(n))
}

func appendBig(b []byte, n *big.Int) []byte {
	digits := n.Bytes()
	slices.Reverse(digits)
	var sign byte
	if n.Sign() < 0 {
		sign = 1
	}
	return append(append(appendSize(b, len(digits), smallBigExt, largeBigExt), sign), digits...)
}

func appendList(b []byte, list List) []byte {
	if len(list) == 0 {
		return append(b, nilExt)
	}
	if len(list) > math.MaxUint16 || slices.ContainsFunc(list, isNoByte) {
		return append(appendAll(append32(b, listExt, len(list)), list), nilExt)
	}
	b = append16(b, stringExt, len(list))
	for _, c := range list {
		b = append(b, byte(c.(int64)))
	}
	return b
}

func isNoByte(t Term) bool {
	n, ok := t.(int64)
	return !ok || n != int64(uint8(n))
}
