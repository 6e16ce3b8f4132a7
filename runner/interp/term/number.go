package term

import (
	"math"
	"math/big"
)

// BigValue returns the value of an integer, which must not be changed. It
// fails with badarith for any other term.
func BigValue(t Term) *big.Int {
	switch t := t.(type) {
	case Int:
		return big.NewInt(int64(t))
	case *Big:
		return t.value
	}
	panic(Badarith)
}

// Integer returns the term for v, which it keeps.
func (h *Heap) Integer(v *big.Int) Term {
	if v.IsInt64() {
		return Int(v.Int64())
	}
	CheckIntegerBits(v.BitLen())
	h.Reserve(cap(v.Bits())+headerSize/4, 8)
	return &Big{v}
}

// CheckIntegerBits stops the program if an integer of n bits would be too large.
func CheckIntegerBits(n int) {
	if n > MaxIntegerBits {
		panic(&LimitError{MaxIntegerBits, "bits in an integer"})
	}
}

func words(t Term) int {
	if b, ok := t.(*Big); ok {
		return len(b.value.Bits())
	}
	return 1
}

// chargeProduct charges for multiplying or dividing numbers of m and n words.
func (h *Heap) chargeProduct(m, n int) { h.Work(m + n + m*n/64) }

// Digits returns an integer in the given base, in lower case.
func (h *Heap) Digits(integer Term, base int) string {
	n := words(integer)
	h.chargeProduct(n, n)
	h.Reserve(n, 64)
	return BigValue(integer).Text(base)
}

// ParseInteger returns the integer that an optional sign and digits spell, or nil.
func (h *Heap) ParseInteger(text string, base int) Term {
	CheckIntegerBits(len(text))
	h.chargeProduct(len(text)/8, len(text)/8)
	v, ok := new(big.Int).SetString(text, base)
	if !ok {
		return nil
	}
	return h.Integer(v)
}

// ToFloat returns a number as a float, and false if it is no number or too large.
func ToFloat(t Term) (float64, bool) {
	switch t := t.(type) {
	case Float:
		return float64(t), true
	case Int:
		return float64(t), true
	case *Big:
		if t.value.BitLen() <= 1024 {
			f, _ := t.value.Float64()
			return f, !math.IsInf(f, 0)
		}
	}
	return 0, false
}

// Finite returns the float f, and fails with badarith if Erlang has no such float.
func Finite(f float64) Term {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		panic(Badarith)
	}
	return Float(f)
}

// Truncate returns the integer part of f.
func (h *Heap) Truncate(f float64) Term {
	if math.Abs(f) < 1<<62 {
		return Int(f)
	}
	v, _ := big.NewFloat(f).Int(nil)
	return h.Integer(v)
}

func ints(a, b Term) (x, y Int, ok bool) {
	if x, ok = a.(Int); ok {
		y, ok = b.(Int)
	}
	return x, y, ok
}

func floats(a, b Term) (x, y float64) {
	x, okX := ToFloat(a)
	y, okY := ToFloat(b)
	if !okX || !okY {
		panic(Badarith)
	}
	return x, y
}

func eitherFloat(a, b Term) bool { return Is[Float](a) || Is[Float](b) }

func (h *Heap) bigOp(op func(z, x, y *big.Int) *big.Int, a, b Term) Term {
	h.Work(words(a) + words(b))
	return h.Integer(op(new(big.Int), BigValue(a), BigValue(b)))
}

// Add returns a + b.
func (h *Heap) Add(a, b Term) Term {
	if x, y, ok := ints(a, b); ok && (x+y > x) == (y > 0) {
		return x + y
	}
	if eitherFloat(a, b) {
		x, y := floats(a, b)
		return Finite(x + y)
	}
	return h.bigOp((*big.Int).Add, a, b)
}

// Sub returns a - b.
func (h *Heap) Sub(a, b Term) Term {
	if x, y, ok := ints(a, b); ok && (x-y < x) == (y > 0) {
		return x - y
	}
	if eitherFloat(a, b) {
		x, y := floats(a, b)
		return Finite(x - y)
	}
	return h.bigOp((*big.Int).Sub, a, b)
}

// Mul returns a * b.
func (h *Heap) Mul(a, b Term) Term {
	if x, y, ok := ints(a, b); ok && math.Abs(float64(x)*float64(y)) < 1<<62 {
		return x * y
	}
	if eitherFloat(a, b) {
		x, y := floats(a, b)
		return Finite(x * y)
	}
	h.chargeProduct(words(a), words(b))
	return h.bigOp((*big.Int).Mul, a, b)
}

// Divide returns a / b.
func (h *Heap) Divide(a, b Term) Term {
	x, y := floats(a, b)
	return Finite(x / y)
}

// Div returns a div b.
func (h *Heap) Div(a, b Term) Term {
	if x, y, ok := ints(a, b); ok && y > 0 {
		return x / y
	}
	return h.bigDivision((*big.Int).Quo, a, b)
}

// Rem returns a rem b.
func (h *Heap) Rem(a, b Term) Term {
	if x, y, ok := ints(a, b); ok && y > 0 {
		return x % y
	}
	return h.bigDivision((*big.Int).Rem, a, b)
}

func (h *Heap) bigDivision(op func(z, x, y *big.Int) *big.Int, a, b Term) Term {
	if b == Int(0) {
		panic(Badarith)
	}
	h.chargeProduct(words(a), words(b))
	return h.bigOp(op, a, b)
}

// Neg returns -a.
func (h *Heap) Neg(a Term) Term {
	if f, ok := a.(Float); ok {
		return -f
	}
	return h.Sub(Int(0), a)
}

// And returns a band b.
func (h *Heap) And(a, b Term) Term {
	if x, y, ok := ints(a, b); ok {
		return x & y
	}
	return h.bigOp((*big.Int).And, a, b)
}

// Or returns a bor b.
func (h *Heap) Or(a, b Term) Term {
	if x, y, ok := ints(a, b); ok {
		return x | y
	}
	return h.bigOp((*big.Int).Or, a, b)
}

// Xor returns a bxor b.
func (h *Heap) Xor(a, b Term) Term {
	if x, y, ok := ints(a, b); ok {
		return x ^ y
	}
	return h.bigOp((*big.Int).Xor, a, b)
}

// ShiftLeft returns a bsl b.
func (h *Heap) ShiftLeft(a, b Term) Term { return h.shift(a, shiftCount(b)) }

// ShiftRight returns a bsr b.
func (h *Heap) ShiftRight(a, b Term) Term { return h.shift(a, -shiftCount(b)) }

// shiftCount clamps a count to a range beyond which all counts have one effect.
func shiftCount(t Term) int {
	const beyond = 2 * MaxIntegerBits
	if n, ok := t.(Int); ok {
		return int(min(max(n, -beyond), beyond))
	}
	return BigValue(t).Sign() * beyond
}

func (h *Heap) shift(a Term, left int) Term {
	if x, ok := a.(Int); ok {
		if left <= 0 {
			return x >> -left
		}
		if x<<left>>left == x {
			return x << left
		}
	}
	v := BigValue(a)
	if left < 0 {
		h.Work(words(a))
		return h.Integer(new(big.Int).Rsh(v, uint(-left)))
	}
	CheckIntegerBits(v.BitLen() + left)
	return h.Integer(new(big.Int).Lsh(v, uint(left)))
}
