package bif

import (
	"math"

	"erlflow/runner/interp/term"
)

// Results may differ from those of the C library in their last bits.
var mathFuncs = table{
	"pi/0":  func(heap, args) value { return term.Float(math.Pi) },
	"tau/0": func(heap, args) value { return term.Float(2 * math.Pi) },

	"sin/1": unary(math.Sin), "cos/1": unary(math.Cos), "tan/1": unary(math.Tan),
	"asin/1": unary(math.Asin), "acos/1": unary(math.Acos), "atan/1": unary(math.Atan),
	"sinh/1": unary(math.Sinh), "cosh/1": unary(math.Cosh), "tanh/1": unary(math.Tanh),
	"asinh/1": unary(math.Asinh), "acosh/1": unary(math.Acosh), "atanh/1": unary(math.Atanh),
	"exp/1": unary(math.Exp), "log/1": unary(math.Log), "log2/1": unary(math.Log2), "log10/1": unary(log10),
	"erf/1": unary(math.Erf), "erfc/1": unary(math.Erfc), "sqrt/1": unary(math.Sqrt),
	"ceil/1": unary(math.Ceil), "floor/1": unary(math.Floor),
	"atan2/2": dyadic(math.Atan2), "fmod/2": dyadic(math.Mod), "pow/2": dyadic(math.Pow),
}

func operand(t value) float64 {
	term.Require(term.IsNumber(t))
	f, ok := term.ToFloat(t)
	if !ok {
		panic(term.Badarith)
	}
	return f
}

func unary(f func(float64) float64) Func {
	return func(_ heap, a args) value { return term.Finite(f(operand(a[0]))) }
}

func dyadic(f func(x, y float64) float64) Func {
	return func(_ heap, a args) value { return term.Finite(f(operand(a[0]), operand(a[1]))) }
}

// log10 is exact at the powers of ten, where programs count digits with it and Go's falls just short.
func log10(x float64) float64 {
	log := math.Log10(x)
	if whole := math.Round(log); x > 0 && math.Pow10(int(whole)) == x {
		return whole
	}
	return log
}
