package term

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// A SegmentType is the type of a segment of the bit syntax.
type SegmentType uint8

// The types of segments.
const (
	IntegerSegment SegmentType = iota
	FloatSegment
	BitsSegment
	UTF8Segment
	UTF16Segment
	UTF32Segment
)

// A Segment says how a value is laid out in a bit string.
type Segment struct {
	Type           SegmentType
	Unit           int
	Little, Signed bool
}

// Width returns the bits that a segment of the given size takes, and false if that is no valid size.
func (s Segment) Width(size Term) (int, bool) {
	const beyondMemory = 1 << 50
	switch n := size.(type) {
	case Int:
		return int(min(n, beyondMemory)) * s.Unit, n >= 0
	case *Big:
		return beyondMemory, n.value.Sign() > 0
	}
	return 0, false
}

// Whole is the width of a segment that takes all of a bit string.
const Whole = -1

// Encode appends a value as a segment of width bits, or fails with badarg.
func (w *BitsBuilder) Encode(s Segment, value Term, width int) {
	switch s.Type {
	case IntegerSegment:
		Require(IsInteger(value))
		w.encodeInteger(value, width, s.Little)
	case FloatSegment:
		f, ok := ToFloat(value)
		Require(ok)
		w.encodeUint(floatBits(f, width), width, s.Little)
	case BitsSegment:
		b := As[*Bits](value)
		if width == Whole {
			Require(b.size%s.Unit == 0)
			width = b.size
		}
		Require(width <= b.size)
		w.Append(&Bits{b.buffer, b.offset, width})
	case UTF8Segment, UTF16Segment, UTF32Segment:
		r, ok := CodePoint(value)
		Require(ok)
		w.encodeRune(s, r)
	}
}

// CodePoint returns t as a Unicode scalar value, if it is one.
func CodePoint(t Term) (rune, bool) {
	c, ok := t.(Int)
	return rune(c), ok && Int(rune(c)) == c && utf8.ValidRune(rune(c))
}

func (w *BitsBuilder) encodeRune(s Segment, r rune) {
	switch s.Type {
	case UTF8Segment:
		w.AppendBytes(utf8.AppendRune(make([]byte, 0, utf8.UTFMax), r))
	case UTF16Segment:
		for _, unit := range utf16.AppendRune(nil, r) {
			w.encodeUint(uint64(unit), 16, s.Little)
		}
	default:
		w.encodeUint(uint64(r), 32, s.Little)
	}
}

func (w *BitsBuilder) encodeUint(v uint64, width int, little bool) {
	for ; little && width > 8; v, width = v>>8, width-8 {
		w.AppendUint(v, 8)
	}
	w.AppendUint(v, width)
}

func (w *BitsBuilder) encodeInteger(value Term, width int, little bool) {
	if small, ok := value.(Int); ok && width <= 64 {
		w.encodeUint(uint64(small), width, little)
		return
	}
	// Two's complement, least significant byte first. The bytes of a negative
	// number are those of its bitwise complement, inverted.
	v, fill := BigValue(value), byte(0)
	if v.Sign() < 0 {
		v, fill = new(big.Int).Not(v), 0xFF
	}
	w.heap.Reserve(width/8+8*words(value), 1)
	data, magnitude := make([]byte, width/8+1), v.Bytes()
	slices.Reverse(magnitude)
	copy(data, magnitude)
	for i := range data {
		data[i] ^= fill
	}
	whole, top := data[:width/8], uint64(data[width/8])
	if little {
		w.AppendBytes(whole)
		w.AppendUint(top, width%8)
		return
	}
	slices.Reverse(whole)
	w.AppendUint(top, width%8)
	w.AppendBytes(whole)
}

// Decode reads a segment of width bits at offset. It returns the value and the
// offset after it, or nil if b has no such segment there.
func (h *Heap) Decode(b *Bits, offset int, s Segment, width int) (Term, int) {
	left := b.size - offset
	if s.Type >= UTF8Segment {
		r, n := decodeRune(b, offset, s)
		if n == 0 {
			return nil, 0
		}
		return Int(r), offset + n
	}
	if width == Whole && left%s.Unit == 0 {
		width = left
	}
	if width == Whole || width > left {
		return nil, 0
	}
	switch s.Type {
	case BitsSegment:
		return h.Window(b, offset, width), offset + width
	case FloatSegment:
		return decodeFloat(b, offset, width, s.Little), offset + width
	default:
		return h.decodeInteger(b, offset, width, s), offset + width
	}
}

func decodeUint(b *Bits, offset, width int, little bool) uint64 {
	if !little {
		return b.Uint(offset, width)
	}
	whole := width &^ 7
	return bits.ReverseBytes64(b.Uint(offset, whole))>>(64-whole) | b.Uint(offset+whole, width-whole)<<whole
}

func (h *Heap) decodeInteger(b *Bits, offset, width int, s Segment) Term {
	if width < 64 {
		v := Int(decodeUint(b, offset, width, s.Little))
		if s.Signed {
			return v << (64 - width) >> (64 - width)
		}
		return v
	}
	CheckIntegerBits(width)
	odd := width % 8
	var data []byte
	if s.Little {
		whole, top, _ := h.Split(h.Window(b, offset, width))
		data = slices.Concat(whole, []byte{byte(top)})
		slices.Reverse(data)
	} else {
		data = slices.Concat([]byte{byte(b.Uint(offset, odd))}, h.wholeBytes(h.Window(b, offset+odd, width-odd)))
	}
	h.Work(len(data) / 8)
	v := new(big.Int).SetBytes(data)
	if s.Signed && v.Bit(width-1) == 1 {
		v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	return h.Integer(v)
}

// decodeRune returns a code point and its width, which is 0 if there is none.
func decodeRune(b *Bits, offset int, s Segment) (rune, int) {
	unit := func(i, width int) rune {
		if offset+(i+1)*width > b.size {
			return -1
		}
		return rune(decodeUint(b, offset+i*width, width, s.Little))
	}
	var r rune
	var width int
	switch s.Type {
	case UTF8Segment:
		// Past the end, unit gives 0xFF, which continues no sequence.
		data := [...]byte{byte(unit(0, 8)), byte(unit(1, 8)), byte(unit(2, 8)), byte(unit(3, 8))}
		r, width = utf8.DecodeRune(data[:])
		if r == utf8.RuneError && width == 1 {
			return 0, 0
		}
		width *= 8
	case UTF16Segment:
		r, width = unit(0, 16), 16
		if utf16.IsSurrogate(r) {
			r, width = utf16.DecodeRune(r, unit(1, 16)), 32
			if r == utf8.RuneError {
				return 0, 0
			}
		}
	default:
		r, width = unit(0, 32), 32
	}
	if !utf8.ValidRune(r) {
		return 0, 0
	}
	return r, width
}

// The layout of a 16-bit float.
const (
	halfSign     = 0x8000
	halfInfinity = 0x7C00
	halfFraction = 10  // bits
	halfMinExp   = -24 // the exponent of the least subnormal
)

func floatBits(f float64, width int) uint64 {
	switch width {
	case 64:
		return math.Float64bits(f)
	case 32:
		return uint64(math.Float32bits(float32(f)))
	}
	Require(width == 16)
	var half uint64
	if f != 0 {
		exp := max(math.Ilogb(f)-halfFraction, halfMinExp)
		// The implicit leading bit carries into the exponent's field, as does rounding up.
		half = uint64(exp-halfMinExp)<<halfFraction + uint64(math.RoundToEven(math.Ldexp(math.Abs(f), -exp)))
	}
	return min(half, halfInfinity) | math.Float64bits(f)>>48&halfSign
}

func decodeFloat(b *Bits, offset, width int, little bool) Term {
	var f float64
	switch width {
	case 0:
	case 16:
		f = halfValue(decodeUint(b, offset, width, little))
	case 32:
		f = float64(math.Float32frombits(uint32(decodeUint(b, offset, width, little))))
	case 64:
		f = math.Float64frombits(decodeUint(b, offset, width, little))
	default:
		return nil
	}
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return nil
	}
	return Float(f)
}

func halfValue(half uint64) float64 {
	if half&halfInfinity == halfInfinity {
		return math.NaN()
	}
	exp, fraction := int(half&halfInfinity>>halfFraction), half&(1<<halfFraction-1)
	if exp > 0 {
		exp, fraction = exp-1, fraction|1<<halfFraction
	}
	f := math.Ldexp(float64(fraction), exp+halfMinExp)
	if half&halfSign != 0 {
		return -f
	}
	return f
}
