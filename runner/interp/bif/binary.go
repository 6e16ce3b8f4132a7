package bif

import (
	"bytes"
	"encoding/hex"
	"math/big"
	"slices"

	"erlflow/runner/interp/term"
)

var (
	atomBig     = term.NewAtom("big")
	atomNomatch = term.NewAtom("nomatch")
)

var binaryFuncs = table{
	"part/2":        partByPair,
	"part/3":        part,
	"list_to_bin/1": listToBinary,
	"at/2":          byteAt,
	"first/1":       with(byteAt, term.Int(0)),
	"last/1":        func(h heap, a args) value { return byteAt(h, args{a[0], term.Int(len(h.Bytes(a[0])) - 1)}) },
	"copy/1":        with(repeat, term.Int(1)),
	"copy/2":        repeat,

	"encode_unsigned/1": with(encodeUnsigned, atomBig),
	"encode_unsigned/2": encodeUnsigned,
	"decode_unsigned/1": with(decodeUnsigned, atomBig),
	"decode_unsigned/2": decodeUnsigned,
	"encode_hex/1": func(h heap, a args) value {
		h.Reserve(len(h.Bytes(a[0])), 4)
		return h.Binary(bytes.ToUpper(hex.AppendEncode(nil, h.Bytes(a[0]))))
	},
	"decode_hex/1": func(h heap, a args) value {
		data, err := hex.DecodeString(fromBinary(h, a[0]))
		term.Require(err == nil)
		return h.Binary(data)
	},

	"longest_common_prefix/1": longestCommon(func(_ []byte, i int) int { return i }),
	"longest_common_suffix/1": longestCommon(func(data []byte, i int) int { return len(data) - 1 - i }),

	"match/2":   with(match, term.Nil),
	"match/3":   match,
	"matches/2": with(matches, term.Nil),
	"matches/3": matches,
}

// span returns the bounds of a part of size bytes. A negative length counts backwards.
func span(size int, start, length value) (from, to int) {
	from = within(start, 0, size)
	to = from + within(length, -from, size-from)
	return min(from, to), max(from, to)
}

func pairOf(t value) (first, second value) {
	pair := term.Elems(t, 2)
	term.Require(pair != nil)
	return pair[0], pair[1]
}

func part(h heap, a args) value {
	term.Require(term.IsBinary(a[0]))
	b := term.As[*term.Bits](a[0])
	from, to := span(b.Len()/8, a[1], a[2])
	return h.Window(b, 8*from, 8*(to-from))
}

func partByPair(h heap, a args) value {
	start, length := pairOf(a[1])
	return part(h, args{a[0], start, length})
}

func byteAt(h heap, a args) value {
	data := h.Bytes(a[0])
	return term.Int(data[within(a[1], 0, len(data)-1)])
}

func repeat(h heap, a args) value {
	data, n := h.Bytes(a[0]), count(a[1], term.Badarg)
	if len(data) > 0 {
		h.Reserve(n, len(data))
	}
	return h.ReservedBinary(bytes.Repeat(data, n))
}

// inOrder turns big-endian bytes into those of the given order, or back.
func inOrder(data []byte, order value) []byte {
	if order != atomBig {
		term.Require(name(order) == "little")
		data = slices.Clone(data)
		slices.Reverse(data)
	}
	return data
}

func encodeUnsigned(h heap, a args) value {
	count(a[0], term.Badarg)
	v := term.BigValue(a[0])
	return h.Binary(inOrder(v.FillBytes(make([]byte, max(1, (v.BitLen()+7)/8))), a[1]))
}

func decodeUnsigned(h heap, a args) value {
	data := h.Bytes(a[0])
	term.CheckIntegerBits(8 * len(data))
	h.Work(len(data) / 8)
	return h.Integer(new(big.Int).SetBytes(inOrder(data, a[1])))
}

func binaries(h heap, list value) (all [][]byte) {
	for elem := range h.Each(list) {
		h.Alloc(2 * term.SlotSize)
		all = append(all, h.Bytes(elem))
	}
	term.Require(len(all) > 0)
	return all
}

func longestCommon(index func(data []byte, i int) int) Func {
	return func(h heap, a args) value {
		all := binaries(h, a[0])
		for n := 0; ; n++ {
			h.Work(len(all))
			for _, data := range all {
				if n >= len(data) || data[index(data, n)] != all[0][index(all[0], n)] {
					return term.Int(n)
				}
			}
		}
	}
}

// A search finds the leftmost, then longest, occurrences of some patterns that do not overlap.
type search struct {
	subject  []byte // up to the end of the scope
	at       int
	patterns [][]byte
}

func newSearch(h heap, a args) *search {
	s := &search{subject: h.Bytes(a[0])}
	const checksEmptySince = 26
	if len(s.subject) == 0 && a[2] == term.Nil && h.Release < checksEmptySince {
		return s
	}
	if term.IsList(a[1]) {
		s.patterns = binaries(h, a[1])
	} else {
		s.patterns = [][]byte{h.Bytes(a[1])}
	}
	term.Require(!slices.ContainsFunc(s.patterns, func(p []byte) bool { return len(p) == 0 }))
	end := len(s.subject)
	for opt := range h.Each(a[2]) {
		key, scope := option(opt)
		term.Require(key == "scope:")
		start, length := pairOf(scope)
		s.at, end = span(len(s.subject), start, length)
	}
	s.subject = s.subject[:end]
	return s
}

// next returns the next {Start, Length}, or nil.
func (s *search) next(h heap) value {
	for ; s.at < len(s.subject); s.at++ {
		longest := 0
		for _, pattern := range s.patterns {
			h.Work(1 + len(pattern)/64)
			if bytes.HasPrefix(s.subject[s.at:], pattern) {
				longest = max(longest, len(pattern))
			}
		}
		if longest > 0 {
			s.at += longest
			return h.Tuple(term.Int(s.at-longest), term.Int(longest))
		}
	}
	return nil
}

func match(h heap, a args) value {
	if found := newSearch(h, a).next(h); found != nil {
		return found
	}
	return atomNomatch
}

func matches(h heap, a args) value {
	var list term.ListBuilder
	s := newSearch(h, a)
	for found := s.next(h); found != nil; found = s.next(h) {
		list.Add(h, found)
	}
	return list.End(term.Nil)
}
