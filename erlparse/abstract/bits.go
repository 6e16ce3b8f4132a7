package abstract

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
)

// maxSizedBits bounds what the sizes in one literal binary ask for, since a few characters can ask for any amount.
const maxSizedBits = 1 << 16

// A bitBuffer is a bit string that grows.
type bitBuffer struct {
	bytes []byte
	bits  int
}

// write appends the first n bits of data.
func (b *bitBuffer) write(data []byte, n int) {
	for ; n > 0; data, n = data[1:], n-8 {
		take := min(n, 8)
		used := b.bits % 8
		octet := data[0] &^ (0xFF >> take)
		if used > 0 {
			b.bytes[len(b.bytes)-1] |= octet >> used
		}
		if used == 0 || used+take > 8 {
			b.bytes = append(b.bytes, octet<<((8-used)%8))
		}
		b.bits += take
	}
}

// writeInteger appends the low bits of n, in two's complement.
func (b *bitBuffer) writeInteger(n *big.Int, bits int, little bool) {
	low := new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	data := make([]byte, (bits+7)/8)
	spare := uint(-bits & 7)
	if little && bits > 0 {
		low.FillBytes(data)[0] <<= spare
		slices.Reverse(data)
	} else {
		low.Lsh(low, spare).FillBytes(data)
	}
	b.write(data, bits)
}

// A segmentType is what a segment's size and specifiers come to.
type segmentType struct {
	kind   string
	bits   int // -1 for the default
	little bool
}

// binary evaluates a literal binary. Floats of 16 bits are not supported.
func (v *evaluator) binary(e *ast.Binary) term {
	var b bitBuffer
	sized := 0
	for _, s := range e.Segments {
		t := v.segmentType(s)
		values := list{v.value(s.Value)}
		if _, ok := s.Value.(*ast.String); ok {
			values = values[0].(list)
		}
		for _, value := range values {
			sized += max(t.bits, 0)
			if v.err != nil || sized > maxSizedBits || !b.writeValue(value, t) {
				return v.reject()
			}
		}
	}
	if b.bits%8 != 0 {
		return etf.Bitstring{Bytes: b.bytes, LastBits: b.bits % 8}
	}
	return etf.Binary(b.bytes)
}

func (v *evaluator) segmentType(s *ast.Segment) segmentType {
	t := segmentType{kind: "integer", bits: -1}
	unit := 0
	for _, specifier := range s.Types {
		switch specifier.Name {
		case "unit":
			unit = specifier.Value
		case "little":
			t.little = true
		case "native":
			t.little = binary.NativeEndian.Uint16([]byte{1, 0}) == 1
		case "big", "signed", "unsigned":
		default:
			t.kind = specifier.Name
		}
	}
	if s.Size == nil {
		return t
	}
	if unit == 0 && (t.kind == "binary" || t.kind == "bytes") {
		unit = 8
	}
	size, ok := v.value(s.Size).(int64)
	if !ok || size < 0 || size > maxSizedBits/int64(max(unit, 1)) {
		v.reject()
	}
	t.bits = int(size) * max(unit, 1)
	return t
}

// writeValue appends one value, and reports whether it suits the type.
func (b *bitBuffer) writeValue(value term, t segmentType) bool {
	switch t.kind {
	case "binary", "bytes", "bits", "bitstring":
		return b.writeBits(value, t.bits)
	case "float":
		return b.writeFloat(value, t)
	case "utf8", "utf16", "utf32":
		c, ok := value.(int64)
		return ok && c == int64(rune(c)) && b.writeRune(rune(c), t)
	}
	n := etf.BigInteger(value)
	if n == nil || t.kind != "integer" {
		return false
	}
	if t.bits < 0 {
		t.bits = 8
	}
	b.writeInteger(n, t.bits, t.little)
	return true
}

func (b *bitBuffer) writeBits(value term, bits int) bool {
	data, ok := value.(etf.Binary)
	size := 8 * len(data)
	if odd, isOdd := value.(etf.Bitstring); isOdd {
		data = odd.Bytes
		size = 8*len(odd.Bytes) - 8 + odd.LastBits
		ok = true
	}
	if bits < 0 {
		bits = size
	}
	b.write(data, min(bits, size))
	return ok && bits <= size
}

func (b *bitBuffer) writeFloat(value term, t segmentType) bool {
	f, ok := value.(float64)
	if n := etf.BigInteger(value); n != nil {
		f, _ = n.Float64()
		ok = true
	}
	if t.bits == 32 {
		b.writeInteger(big.NewInt(int64(math.Float32bits(float32(f)))), 32, t.little)
		return ok
	}
	b.writeInteger(new(big.Int).SetUint64(math.Float64bits(f)), 64, t.little)
	return ok && (t.bits < 0 || t.bits == 64)
}

func (b *bitBuffer) writeRune(c rune, t segmentType) bool {
	switch t.kind {
	case "utf8":
		var data [utf8.UTFMax]byte
		b.write(data[:], 8*utf8.EncodeRune(data[:], c))
	case "utf16":
		for _, unit := range utf16.AppendRune(nil, c) {
			b.writeInteger(big.NewInt(int64(unit)), 16, t.little)
		}
	default:
		b.writeInteger(big.NewInt(int64(c)), 32, t.little)
	}
	return utf8.ValidRune(c)
}
