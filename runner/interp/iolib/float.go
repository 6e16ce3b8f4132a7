package iolib

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"erlflow/runner/interp/term"
)

// float prints x for ~e, ~f or ~g.
func (f *formatter) float(control rune, x float64, precision int) string {
	term.Require(precision >= 1)
	f.Reserve(precision, 2)
	sign, size := "", math.Abs(x)
	if math.Signbit(x) {
		sign = "-"
	}
	if control == 'g' {
		control, precision = general(size, precision)
	}
	digits, point := decimal(size)
	if control == 'f' {
		whole := max(point, 1)
		digits = round(strings.Repeat("0", whole-point)+digits, whole+precision)
		return sign + digits[:len(digits)-precision] + "." + digits[len(digits)-precision:]
	}
	term.Require(precision >= 2)
	digits = round(digits, precision)
	return fmt.Sprintf("%s%s.%se%+d", sign, digits[:1], digits[1:precision], point-1+len(digits)-precision)
}

// general chooses the notation for ~g: plain from 0.1 to 10000, if the precision leaves a decimal.
func general(size float64, precision int) (control rune, _ int) {
	if 0.1 <= size && size < 10000 {
		whole := len(strings.TrimLeft(strconv.Itoa(int(size)), "0"))
		if precision > whole {
			return 'f', precision - whole
		}
	}
	return 'e', max(precision, 2)
}

// decimal returns the 21 digits that Erlang knows of a float, and how many of them precede the point.
func decimal(size float64) (digits string, point int) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'e', 20, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return mantissa[:1] + mantissa[2:], power + 1
}

// round keeps n digits, rounding half up. A carry out of the first makes it n+1.
func round(digits string, n int) string {
	if n >= len(digits) {
		return digits + strings.Repeat("0", n-len(digits))
	}
	if digits[n] < '5' {
		return digits[:n]
	}
	kept := strings.TrimRight(digits[:n], "9")
	zeros := strings.Repeat("0", n-len(kept))
	if kept == "" {
		return "1" + zeros
	}
	return kept[:len(kept)-1] + string(kept[len(kept)-1]+1) + zeros
}
