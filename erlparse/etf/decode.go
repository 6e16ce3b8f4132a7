package etf

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Decode returns the term that data holds, compressed or not. Binaries in the
// term share their bytes with data.
func Decode(data []byte) (t Term, err error) {
	if len(data) == 0 || data[0] != version {
		return nil, errors.New("not in Erlang's external term format")
	}
	data = data[1:]
	if len(data) > 5 && data[0] == compressedExt {
		if data, err = inflate(data[5:], int64(binary.BigEndian.Uint32(data[1:]))); err != nil {
			return nil, fmt.Errorf("bad compressed term: %w", err)
		}
	}
	if len(data) > MaxSize {
		return nil, errTooLarge
	}
	d := decoder{data: data, slots: len(data), atoms: map[string]Term{}}
	d.term(&t)
	if len(d.data) > 0 {
		d.fail("bytes after its end")
	}
	if d.err != nil {
		return nil, d.err
	}
	return t, nil
}

var errTooLarge = fmt.Errorf("the term takes more than %d MiB", MaxSize>>20)

func inflate(data []byte, size int64) ([]byte, error) {
	if size > MaxSize {
		return nil, errTooLarge
	}
	r, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(r, size+1))
	if err == nil && int64(len(plain)) != size {
		err = errors.New("its size is not the stated one")
	}
	return plain, err
}

// A decoder keeps its first error, and reads every length as zero from then on.
type decoder struct {
	data  []byte
	err   error
	depth int
	slots int             // each element takes a byte, so no honest input has more elements than this
	slab  []Term          // small tuples and lists are cut from it
	atoms map[string]Term // boxed once each
}

func (d *decoder) fail(reason string) {
	if d.err == nil {
		d.err = errors.New("bad external term: " + reason)
	}
	d.data = nil
}

func (d *decoder) bytes(n int) []byte {
	if n < 0 || n > len(d.data) {
		d.fail("it is cut short")
		return nil
	}
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

// uint reads a big-endian number of the given width in bytes.
func (d *decoder) uint(width int) (n int) {
	for _, b := range d.bytes(width) {
		n = n<<8 | int(b)
	}
	return n
}

// elements returns room for n elements that the input has promised.
func (d *decoder) elements(n int) []Term {
	const slabSize = 512
	if n < 0 || n > d.slots {
		d.fail("it is cut short")
		return nil
	}
	if n > len(d.slab) {
		d.slab = make([]Term, max(n, min(slabSize, d.slots)))
	}
	elems := d.slab[:n:n]
	d.slab = d.slab[n:]
	d.slots -= n
	return elems
}

func (d *decoder) fill(elems []Term) []Term {
	for i := 0; i < len(elems) && d.err == nil; i++ {
		d.term(&elems[i])
	}
	return elems
}

func (d *decoder) term(out *Term) {
	d.depth++
	if d.depth > maxDepth {
		d.fail("it is nested too deeply")
	}
	for out != nil {
		switch tag := d.uint(1); tag {
		case smallTupleExt:
			out = d.tuple(out, d.uint(1))
		case largeTupleExt:
			out = d.tuple(out, d.uint(4))
		case listExt:
			*out = d.list()
			out = nil
		case mapExt:
			*out = d.pairs()
			out = nil
		default:
			*out = d.leaf(tag)
			out = nil
		}
	}
	d.depth--
}

// tuple reads all of a tuple but its last element, and returns the place for that.
func (d *decoder) tuple(out *Term, size int) (last *Term) {
	elems := d.elements(size)
	*out = Tuple(elems)
	if len(elems) == 0 {
		return nil
	}
	d.fill(elems[:size-1])
	return &elems[size-1]
}

func (d *decoder) list() Term {
	elems := d.fill(d.elements(d.uint(4)))
	for len(d.data) > 0 && d.data[0] == listExt { // a list may come in pieces
		d.bytes(1)
		elems = append(elems, d.fill(d.elements(d.uint(4)))...)
	}
	if len(d.data) > 0 && d.data[0] == nilExt {
		d.bytes(1)
		return List(elems)
	}
	var tail Term
	d.term(&tail)
	return Cons(elems, tail)
}

func (d *decoder) pairs() Map {
	elems := d.fill(d.elements(2 * d.uint(4)))
	pairs := make(Map, len(elems)/2)
	for i := range pairs {
		pairs[i] = Pair{elems[2*i], elems[2*i+1]}
	}
	return pairs
}

func (d *decoder) leaf(tag int) Term {
	switch tag {
	case smallIntegerExt:
		return int64(d.uint(1))
	case integerExt:
		return int64(int32(d.uint(4)))
	case smallBigExt:
		return d.big(d.uint(1))
	case largeBigExt:
		return d.big(d.uint(4))
	case newFloatExt, floatExt:
		return d.float(tag)
	case nilExt:
		return List(nil)
	case stringExt:
		chars := d.bytes(d.uint(2))
		list := d.elements(len(chars))
		for i := range list {
			list[i] = int64(chars[i])
		}
		return List(list)
	case binaryExt:
		return Binary(d.bytes(d.uint(4)))
	case bitBinaryExt:
		return d.bitstring()
	case exportExt:
		return d.export()
	case newPidExt, newPortExt, v4PortExt, newerReferenceExt, newFunExt:
		return d.opaque(tag)
	}
	return d.atom(tag)
}

func (d *decoder) atom(tag int) Term {
	var name []byte
	switch tag {
	case smallAtomExt, smallAtomUTF8Ext:
		name = d.bytes(d.uint(1))
	case atomExt, atomUTF8Ext:
		name = d.bytes(d.uint(2))
	default:
		d.fail("unexpected tag " + strconv.Itoa(tag))
	}
	if tag == smallAtomExt || tag == atomExt {
		name = fromLatin1(name)
	}
	atom, ok := d.atoms[string(name)]
	if !ok {
		if !utf8.Valid(name) || utf8.RuneCount(name) > maxAtomLength {
			d.fail("an atom is too long, or not in UTF-8")
		}
		key := string(name)
		atom = Atom(key)
		d.atoms[key] = atom
	}
	return atom
}

const maxAtomLength = 255

func fromLatin1(text []byte) []byte {
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return text
	}
	var wide []byte
	for _, b := range text {
		wide = utf8.AppendRune(wide, rune(b))
	}
	return wide
}

func (d *decoder) big(size int) Term {
	negative := d.uint(1) != 0
	digits := slices.Clone(d.bytes(size))
	slices.Reverse(digits)
	n := new(big.Int).SetBytes(digits)
	if negative {
		n.Neg(n)
	}
	return Integer(n)
}

func (d *decoder) float(tag int) Term {
	f := math.NaN()
	if tag == floatExt {
		digits, _, _ := strings.Cut(string(d.bytes(31)), "\x00")
		if parsed, err := strconv.ParseFloat(digits, 64); err == nil {
			f = parsed
		}
	} else if bits := d.bytes(8); bits != nil {
		f = math.Float64frombits(binary.BigEndian.Uint64(bits))
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		d.fail("a float is no finite number")
	}
	return f
}

func (d *decoder) bitstring() Term {
	size, bits := d.uint(4), d.uint(1)
	data := d.bytes(size)
	if bits > 8 || (bits == 0) != (size == 0) {
		d.fail("a bit string has a wrong count of bits")
	}
	if bits%8 == 0 {
		return Binary(data)
	}
	return Bitstring{data, bits}
}

func (d *decoder) export() Term {
	module, name := d.atom(d.uint(1)).(Atom), d.atom(d.uint(1)).(Atom)
	if d.uint(1) != smallIntegerExt {
		d.fail("a fun has a wrong arity")
	}
	return Export{module, name, d.uint(1)}
}

func (d *decoder) opaque(tag int) Term {
	start := d.data
	switch tag {
	case newFunExt:
		d.bytes(d.uint(4) - 4)
	case newerReferenceExt:
		words := d.uint(2)
		d.atom(d.uint(1))
		d.bytes(4 + 4*words)
	case newPortExt:
		d.atom(d.uint(1))
		d.bytes(8)
	default:
		d.atom(d.uint(1))
		d.bytes(12)
	}
	return append(Opaque{byte(tag)}, start[:len(start)-len(d.data)]...)
}
