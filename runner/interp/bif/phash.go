package bif

import (
	"encoding/binary"
	"math"
	"slices"

	"erlflow/runner/interp/term"
)

// The portable hashes give the BEAM's values, since the order in which dict and sets
// list their keys follows from them. Pids, references and funs have no portable value.
var hashes = table{
	"phash/2": func(h heap, a args) value {
		s := oldHasher{heap: h}
		s.add(a[0], 0)
		return term.Int(int(s.sum)%within(a[1], 1, 1<<32) + 1)
	},
	"phash2/1": with(phash2, term.Int(1<<27)),
	"phash2/2": phash2,
}

func phash2(h heap, a args) value {
	s := hasher{heap: h}
	s.add(a[0], 0)
	return term.Int(int(s.sum) % within(a[1], 1, 1<<32))
}

// atomHash is Weinberger's hash of the name: in Latin-1 as far as that goes, else in UTF-8.
func atomHash(atom term.Atom) (sum uint32) {
	for _, c := range atom.String() {
		units := []byte{byte(c)}
		if c > 0xFF {
			units = []byte(string(c))
		}
		for _, unit := range units {
			sum = sum<<4 + uint32(unit)
			top := sum & 0xF0000000
			sum ^= top>>24 ^ top
		}
	}
	return sum
}

// magnitude returns the bytes of an integer, least significant first, padded to a multiple of size.
func magnitude(h heap, t value, size int) (data []byte, negative bool) {
	v := term.BigValue(t)
	data = v.FillBytes(make([]byte, max(1, (v.BitLen()+8*size-1)/(8*size))*size))
	h.Work(len(data) / 4)
	slices.Reverse(data)
	return data, v.Sign() < 0
}

// floatHalves does not tell the two zeros apart.
func floatHalves(f term.Float) (high, low uint32) {
	if f == 0 {
		return 0, 0
	}
	bits := math.Float64bits(float64(f))
	return uint32(bits >> 32), uint32(bits)
}

func asByte(t value) (uint32, bool) {
	n, ok := t.(term.Int)
	return uint32(n), ok && 0 <= n && n <= 0xFF
}

// An oldHasher computes phash: a polynomial, with a prime for each kind of thing.
type oldHasher struct {
	heap
	sum uint32
}

const (
	primeByte, primeDigit, primePositive, primeNegative = 268440163, 268439161, 268435459, 268436141
	primeFloat, primeList, primeTuple                   = 268437017, 268437511, 268439627
	primeBits, primeMap, primeMapOffset                 = 268440581, 268440593, 268440611
)

func (s *oldHasher) step(prime, word uint32) { s.sum = s.sum*prime + word }

func (s *oldHasher) steps(prime uint32, data []byte) {
	s.Work(len(data) / 8)
	for _, c := range data {
		s.step(prime, uint32(c))
	}
}

func (s *oldHasher) add(t value, depth int) {
	depth = s.Descend(depth)
	switch t := t.(type) {
	case term.Empty:
		s.step(primePositive, 1)
	case term.Atom:
		s.step(primeByte, atomHash(t))
	case term.Int, *term.Big:
		data, negative := magnitude(s.heap, t, 4)
		s.steps(primeDigit, data)
		if negative {
			s.step(primeNegative, 0)
		} else {
			s.step(primePositive, 0)
		}
	case term.Float:
		high, low := floatHalves(t)
		s.step(primeFloat, high^low)
	case *term.Bits:
		whole, rest, restSize := s.Split(t)
		s.steps(primeByte, whole)
		if restSize > 0 {
			s.step(primeByte, uint32(rest))
			s.step(primeBits, uint32(restSize))
		}
		s.step(primeNegative, uint32(len(whole)))
	case *term.Cons:
		var rest value
		for cell, ok := t, true; ok; cell, ok = rest.(*term.Cons) {
			if c, isByte := asByte(cell.Head); isByte {
				s.Work(1)
				s.step(primeDigit, c)
			} else {
				s.add(cell.Head, depth)
			}
			rest = cell.Tail
		}
		s.add(rest, depth)
		s.step(primeList, 0)
	case *term.Tuple:
		for _, elem := range t.Elems {
			s.add(elem, depth)
		}
		s.step(primeTuple, uint32(len(t.Elems)))
	case *term.Map:
		inner := hasher{heap: s.heap}
		inner.add(t, depth)
		s.step(primeMap, primeMapOffset+inner.sum)
	default:
		s.step(primeTuple, s.Hash(t))
	}
}

// A hasher computes phash2, which is built on Jenkins's lookup2.
type hasher struct {
	heap
	sum uint32
}

const goldenRatio = 0x9E3779B9

// The multiple of the golden ratio that salts each kind of thing.
const (
	saltSmall, saltNil, saltAtom, saltString, saltTuple, saltNegative, saltPositive = 1, 2, 3, 4, 9, 10, 11
	saltFloat, saltBinary, saltBits, saltMap, saltPairs                             = 12, 13, 15, 16, 19
)

func jenkinsMix(a, b, c uint32) (uint32, uint32, uint32) {
	for _, shifts := range [3][3]uint{{13, 8, 13}, {12, 16, 5}, {3, 10, 15}} {
		a = (a - b - c) ^ c>>shifts[0]
		b = (b - c - a) ^ a<<shifts[1]
		c = (c - a - b) ^ b>>shifts[2]
	}
	return a, b, c
}

func (s *hasher) mix(salt, x, y uint32) {
	_, _, s.sum = jenkinsMix(salt*goldenRatio+x, salt*goldenRatio+y, s.sum)
}

func (s *hasher) add(t value, depth int) {
	const hashOfNil, tagOfNil = 3468870702, 2
	depth = s.Descend(depth)
	switch t := t.(type) {
	case term.Empty:
		if s.sum == 0 {
			s.sum = hashOfNil
		} else {
			s.mix(saltNil, tagOfNil, 0)
		}
	case term.Atom:
		if s.sum == 0 {
			s.sum = atomHash(t)
		} else {
			s.mix(saltAtom, atomHash(t), 0)
		}
	case term.Int, *term.Big:
		s.addInteger(t)
	case term.Float:
		high, low := floatHalves(t)
		s.mix(saltFloat, high, low)
	case *term.Bits:
		s.addBits(t)
	case *term.Cons:
		s.addList(t, depth)
	case *term.Tuple:
		s.mix(saltTuple, uint32(len(t.Elems)), 0)
		for _, elem := range t.Elems {
			s.add(elem, depth)
		}
	case *term.Map:
		var pairs uint32
		for key, v := range s.Entries(t) {
			pair := hasher{heap: s.heap}
			pair.add(key, depth)
			pair.add(v, depth)
			pairs ^= pair.sum
		}
		s.mix(saltMap, uint32(t.Len()), 0)
		if t.Len() > 0 {
			s.mix(saltPairs, pairs, 0)
		}
	default:
		s.mix(saltTuple, s.Hash(t), 0)
	}
}

func (s *hasher) addInteger(t value) {
	if n, ok := t.(term.Int); ok && -1<<27 <= n && n < 1<<27 {
		if n < 0 {
			s.mix(saltSmall, uint32(-n), 0)
		}
		s.mix(saltSmall, uint32(n), 0)
		return
	}
	data, negative := magnitude(s.heap, t, 8)
	salt := uint32(saltPositive)
	if negative {
		salt = saltNegative
	}
	for digit := range slices.Chunk(data, 8) {
		s.mix(salt, binary.LittleEndian.Uint32(digit), binary.LittleEndian.Uint32(digit[4:]))
	}
}

// addList packs a run of bytes four to a word.
func (s *hasher) addList(list *term.Cons, depth int) {
	var rest value
	var word, packed uint32
	for cell, ok := list, true; ok; cell, ok = rest.(*term.Cons) {
		s.Work(1)
		c, isByte := asByte(cell.Head)
		rest = cell.Tail
		if isByte {
			word, packed = word<<8|c, packed+1
		}
		if packed == 4 || packed > 0 && (!isByte || !term.Is[*term.Cons](rest)) {
			s.mix(saltString, word, 0)
			word, packed = 0, 0
		}
		if !isByte {
			s.add(cell.Head, depth)
		}
	}
	s.add(rest, depth)
}

func (s *hasher) addBits(bits *term.Bits) {
	data, rest, restSize := s.Split(bits)
	s.Work(len(data) / 8)
	s.sum += saltBinary * goldenRatio & math.MaxUint32
	if bits.Len() == 0 {
		return
	}
	a, b, c, size := uint32(goldenRatio), uint32(goldenRatio), s.sum, uint32(len(data))
	word := binary.LittleEndian.Uint32
	for ; len(data) >= 12; data = data[12:] {
		a, b, c = jenkinsMix(a+word(data), b+word(data[4:]), c+word(data[8:]))
	}
	var last [12]byte
	copy(last[:], data)
	_, _, s.sum = jenkinsMix(a+word(last[:]), b+word(last[4:]), c+size+word(last[8:])<<8)
	if restSize > 0 {
		s.mix(saltBits, uint32(restSize), uint32(rest))
	}
}
