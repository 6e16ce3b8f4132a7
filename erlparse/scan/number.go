package scan

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxDigits bounds the length of a number, as converting one takes quadratic time.
const maxDigits = 1 << 16

func digitValue(c byte) int {
	switch lower := c | 0x20; {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= lower && lower <= 'z':
		return int(lower-'a') + 10
	default:
		return math.MaxInt
	}
}

// digitsEnd returns the end of the digits that start at i. An underscore may stand between two.
func (s *Scanner) digitsEnd(i, base int) int {
	for digitValue(s.at(i)) < base {
		i++
		if s.at(i) == '_' && digitValue(s.at(i+1)) < base {
			i++
		}
	}
	return i
}

func (s *Scanner) number(t *Token) {
	start := s.Offset
	kind := Integer
	base := 10
	prefix := ""
	end := s.digitsEnd(start, 10)
	if s.at(end) == '#' {
		written := s.Text[start:end]
		digits := end + 1
		base, _ = strconv.Atoi(plain(written))
		if base < 2 || base > 36 {
			s.Offset = s.nameEnd(digits)
			s.reject(t, start, fmt.Sprintf("illegal base '%.20s'", written))
			return
		}
		prefix = "#"
		end = s.digitsEnd(digits, base)
		if end == digits {
			s.Offset = s.nameEnd(digits)
			s.reject(t, start, "illegal integer")
			return
		}
	}
	if s.at(end) == '.' && digitValue(s.at(end+1)) < base && (prefix == "" || s.Release >= 28) {
		kind = Float
		end = s.exponentEnd(s.digitsEnd(end+1, base), prefix)
	}
	s.take(t, kind, end)
	s.checkNumber(t, start)
}

// exponentEnd returns the end of the exponent at i, if there is one. It starts with the prefix and an e.
func (s *Scanner) exponentEnd(i int, prefix string) int {
	if !strings.HasPrefix(s.Text[i:], prefix) || s.at(i+len(prefix))|0x20 != 'e' {
		return i
	}
	i += len(prefix) + 1
	if c := s.at(i); c == '+' || c == '-' {
		i++
	}
	return s.digitsEnd(i, 10)
}

func (s *Scanner) checkNumber(t *Token, start int) {
	runsOn := s.Release >= 28 && classes[s.at(s.Offset)]&inName != 0
	switch {
	case len(t.Text) > maxDigits:
		s.reject(t, start, fmt.Sprintf("number too long: the limit is %d digits", maxDigits))
	case t.Kind == Integer && runsOn:
		s.reject(t, start, "illegal integer")
	case t.Kind == Integer && s.Release >= 28 && s.at(s.Offset) == '.' && classes[s.at(s.Offset+1)]&inName != 0:
		s.reject(t, start, "illegal float")
	case t.Kind == Float:
		if f := FloatValue(t.Text); runsOn || math.IsNaN(f) || math.IsInf(f, 0) {
			s.reject(t, start, "illegal float")
		}
	}
}

func plain(digits string) string { return strings.ReplaceAll(digits, "_", "") }

// cutBase splits the spelling of a number into its base and the rest, without underscores.
func cutBase(text string) (base int, digits string) {
	written, digits, ok := strings.Cut(plain(text), "#")
	if !ok {
		return 10, written
	}
	base, _ = strconv.Atoi(written)
	return base, digits
}

// IntegerValue returns the value of an Integer token's text: as large, if it does not fit in small.
func IntegerValue(text string) (small int64, large *big.Int) {
	if len(text) == 1 {
		return int64(text[0] - '0'), nil
	}
	base, digits := cutBase(text)
	if n, err := strconv.ParseInt(digits, base, 64); err == nil {
		return n, nil
	}
	large, _ = new(big.Int).SetString(digits, base)
	return 0, large
}

// FloatValue returns the value of a Float token's text. It is not finite for a text that the scanner rejects.
func FloatValue(text string) float64 {
	base, digits := cutBase(text)
	if base == 10 {
		f, err := strconv.ParseFloat(strings.Replace(digits, "#", "", 1), 64)
		if err != nil {
			return math.NaN()
		}
		return f
	}
	exponent := 0
	digits, written, ok := strings.Cut(digits, "#")
	if ok {
		var err error
		if exponent, err = strconv.Atoi(written[len("e"):]); err != nil {
			return math.NaN()
		}
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	fraction = fraction[:max(1, len(strings.TrimRight(fraction, "0")))]
	n, _ := new(big.Int).SetString(whole+fraction, base)
	mantissa, _ := n.Float64()
	return mantissa * power(base, float64(exponent)-float64(len(fraction)))
}

// power returns base to the exponent, rounded once as C's pow is for erl_scan. math.Pow rounds at every step.
func power(base int, exponent float64) float64 {
	if math.Abs(exponent) > 1100 { // beyond any float, in every base
		return math.Pow(float64(base), exponent)
	}
	exact := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(math.Abs(exponent))), nil))
	if exponent < 0 {
		exact.Inv(exact)
	}
	f, _ := exact.Float64()
	return f
}

// formatFloat writes f as Erlang does: with the fewest digits that read back as f, and in the shorter notation.
func formatFloat(f float64) string {
	withPoint := func(s string) string {
		if strings.Contains(s, ".") {
			return s
		}
		return s + ".0"
	}
	mantissa, written, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(written)
	scientific := withPoint(mantissa) + "e" + strconv.Itoa(exponent)
	if fixed := withPoint(strconv.FormatFloat(f, 'f', -1, 64)); len(fixed) <= len(scientific) && math.Abs(f) < 1<<53 {
		return fixed
	}
	return scientific
}
