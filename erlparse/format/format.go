// Package format prints Erlang's literals and expressions as source text.
//
// The text is always one line, and parses back to what was printed. Comments,
// macros and the author's layout are not in the trees, so prefer the source
// where there is one.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Atom returns the atom as Erlang writes it, in quotes only where it needs them.
func Atom(name string) string {
	if isBare(name) {
		return name
	}
	return quote(name, '\'')
}

// String returns s in double quotes.
func String(s string) string { return quote(s, '"') }

// char returns the character literal for c.
func char(c rune) string {
	if c == ' ' {
		return `$\s`
	}
	return "$" + escape(c)
}

// Float returns the shortest text that reads back as f, choosing between the
// plain and the scientific notation as io_lib:write/1 does.
func Float(f float64) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	scientific := withPoint(mantissa) + "e" + strconv.Itoa(power)
	if math.Abs(f) >= 1<<53 { // the plain notation would suggest digits that the float lacks
		return scientific
	}
	if plain := withPoint(strconv.FormatFloat(f, 'f', -1, 64)); len(plain) <= len(scientific) {
		return plain
	}
	return scientific
}

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

func isBare(name string) bool {
	for i, c := range name {
		lower := 'a' <= c && c <= 'z' || 'ß' <= c && c <= 'ÿ' && c != '÷'
		other := 'A' <= c && c <= 'Z' || 'À' <= c && c <= 'Þ' && c != '×' ||
			'0' <= c && c <= '9' || c == '_' || c == '@'
		if !lower && (i == 0 || !other) {
			return false
		}
	}
	switch name {
	case "", "after", "and", "andalso", "band", "begin", "bnot", "bor", "bsl", "bsr", "bxor",
		"case", "catch", "cond", "div", "else", "end", "fun", "if", "let", "maybe", "not",
		"of", "or", "orelse", "receive", "rem", "try", "when", "xor":
		return false
	}
	return true
}

func quote(s string, mark rune) string {
	var b strings.Builder
	b.WriteRune(mark)
	for _, c := range s {
		if c == mark {
			b.WriteByte('\\')
		}
		b.WriteString(escape(c))
	}
	b.WriteRune(mark)
	return b.String()
}

func escape(c rune) string {
	const raw, letters = "\n\r\t\v\b\f\x1b\x7f\\", `nrtvbfed\`
	if i := strings.IndexRune(raw, c); i >= 0 {
		return `\` + letters[i:i+1]
	}
	if c < ' ' || 0x80 <= c && c < 0xA0 {
		return fmt.Sprintf(`\%03o`, c)
	}
	return string(c)
}
