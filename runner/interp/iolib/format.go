package iolib

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"erlflow/runner/interp/term"
)

// Format is io_lib:format/2. As there, the result is a deep list: what ~s, ~w
// and ~p print is a list of its own. It fails with badarg.
func Format(h *term.Heap, template, args term.Term) term.Term {
	f := formatter{Heap: h, args: h.Slice(args)}
	if atom, ok := template.(term.Atom); ok {
		f.template = []rune(atom.String())
	} else {
		f.template = Chars(h, template, term.IsList(template))
	}
	for len(f.template) > 0 {
		if c := f.next(); c == '~' {
			f.directive(f.parse())
		} else {
			f.emit(string(c), false)
		}
	}
	term.Require(len(f.args) == 0)
	return f.out.End(term.Nil)
}

type formatter struct {
	*term.Heap
	template []rune
	args     []term.Term
	out      term.ListBuilder
	column   int // from 0
}

// A directive is ~Width.Precision.PadModifiersControl.
type directive struct {
	width, precision int // or absent
	left             bool
	pad, control     rune
	style            Style
}

const absent = math.MinInt

func or(value, otherwise int) int {
	if value == absent {
		return otherwise
	}
	return value
}

func (f *formatter) next() rune {
	term.Require(len(f.template) > 0)
	c := f.template[0]
	f.template = f.template[1:]
	return c
}

func (f *formatter) accept(c rune) bool {
	return len(f.template) > 0 && f.template[0] == c && f.next() == c
}

func (f *formatter) arg() term.Term {
	term.Require(len(f.args) > 0)
	arg := f.args[0]
	f.args = f.args[1:]
	return arg
}

// maxField is beyond any memory limit, and far from overflow.
const maxField = 1 << 48

func (f *formatter) intArg() int {
	return int(min(max(term.As[term.Int](f.arg()), -maxField), maxField))
}

func (f *formatter) number() int {
	if f.accept('*') {
		return f.intArg()
	}
	n := absent
	for len(f.template) > 0 && '0' <= f.template[0] && f.template[0] <= '9' {
		n = min(10*or(n, 0)+int(f.next()-'0'), maxField)
	}
	return n
}

func (f *formatter) parse() directive {
	d := directive{precision: absent, pad: ' ', style: Style{Depth: -1, Strings: true}}
	d.left = f.accept('-')
	d.width = f.number()
	if d.width != absent && d.width < 0 {
		d.width, d.left = -d.width, !d.left
	}
	term.Require(!d.left || d.width != absent)
	if f.accept('.') {
		d.precision = f.number()
	}
	if f.accept('.') {
		d.pad = f.next()
		if d.pad == '*' {
			d.pad = rune(f.intArg())
		}
	}
	const orderedMapsSince = 26
	for {
		d.control = f.next()
		switch {
		case d.control == 't':
			d.style.Unicode = true
		case d.control == 'l':
			d.style.Strings = false
		case d.control == 'k' && f.Release >= orderedMapsSince: // our maps are always in order
		case d.control == 'K' && f.Release >= orderedMapsSince:
			panic(&term.Unsupported{What: "the K modifier of io:format"})
		default:
			return d
		}
	}
}

func (f *formatter) emit(s string, nested bool) {
	if nested {
		f.out.Add(f.Heap, f.String(s))
	}
	for _, c := range s {
		if !nested {
			f.out.Add(f.Heap, term.Int(c))
		}
		f.column++
		switch c {
		case '\n':
			f.column = 0
		case '\t':
			f.column = (f.column + 7) &^ 7
		}
	}
}

func (f *formatter) directive(d directive) {
	switch d.control {
	case 'w', 'W', 'p', 'P':
		f.emit(f.term(d), true)
	case 's':
		arg := f.arg()
		f.emit(f.chars(d, arg), !term.Is[term.Atom](arg))
	case 'e', 'f', 'g':
		text := f.float(d.control, float64(term.As[term.Float](f.arg())), or(d.precision, 6))
		f.emit(f.fit(d, text, absent), false)
	case 'b', 'B', 'x', 'X', '+', '#':
		f.emit(f.fit(d, f.integer(d), absent), false)
	case 'c':
		c := rune(f.intArg())
		if !d.style.Unicode {
			c &= 0xFF
		}
		f.emit(f.repeated(d, c), false)
	case '~':
		f.emit(f.repeated(d, '~'), false)
	case 'n':
		term.Require(!d.left)
		f.emit(f.repeat('\n', or(d.width, 1)), false)
	case 'i':
		f.arg()
	default:
		panic(term.Badarg)
	}
}

func (f *formatter) repeat(c rune, n int) string {
	term.Require(n >= 0)
	f.Reserve(n, utf8.UTFMax)
	return strings.Repeat(string(c), n)
}

// adjust pads s to the width of the field, which must not be less than its length.
func (f *formatter) adjust(d directive, s string) string {
	if d.width == absent {
		return s
	}
	padding := f.repeat(d.pad, d.width-utf8.RuneCountInString(s))
	if d.left {
		return s + padding
	}
	return padding + s
}

// fit pads s to its field, or replaces it with stars if it is too long.
func (f *formatter) fit(d directive, s string, precision int) string {
	d.width = or(d.width, precision)
	if d.width == absent {
		return s
	}
	if room := min(d.width, or(precision, d.width)); utf8.RuneCountInString(s) > room {
		s = f.repeat('*', room)
	}
	return f.adjust(d, s)
}

func (f *formatter) repeated(d directive, c rune) string {
	return f.adjust(d, f.repeat(c, or(d.precision, or(d.width, 1))))
}

func (f *formatter) term(d directive) string {
	t := f.arg()
	if d.control == 'W' || d.control == 'P' {
		d.style.Depth = f.intArg()
	}
	if d.control == 'w' || d.control == 'W' {
		d.style.Strings = false
		return f.fit(d, Write(f.Heap, t, d.style), d.precision)
	}
	term.Require(!d.left)
	return Print(f.Heap, t, d.style, or(d.precision, f.column+1), or(d.width, LineLength))
}

func (f *formatter) textOf(t term.Term, unicode bool) []rune {
	if atom, ok := t.(term.Atom); ok {
		t = f.String(atom.String())
	}
	return Chars(f.Heap, t, unicode)
}

func (f *formatter) chars(d directive, t term.Term) string {
	text := string(f.textOf(t, d.style.Unicode))
	if d.width == absent && d.precision == absent {
		return text
	}
	limit := or(d.precision, d.width)
	term.Require(limit >= 0)
	text, n := firstChars(text, limit, d.style.Unicode)
	if d.precision != absent && d.precision != d.width {
		text, n = text+f.repeat(d.pad, limit-n), limit
	}
	if d.width != absent {
		d.width += utf8.RuneCountInString(text) - n
	}
	return f.adjust(d, text)
}

// firstChars returns up to limit characters, or grapheme clusters, and their number.
func firstChars(text string, limit int, clusters bool) (first string, n int) {
	rest := text
	for state := -1; n < limit && rest != ""; n++ {
		if clusters {
			_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		} else {
			_, size := utf8.DecodeRuneInString(rest)
			rest = rest[size:]
		}
	}
	return text[:len(text)-len(rest)], n
}

func (f *formatter) integer(d directive) string {
	n, base := f.arg(), or(d.precision, 10)
	term.Require(term.IsInteger(n) && 2 <= base && base <= 36)
	digits, negative := strings.CutPrefix(f.Digits(n, base), "-")
	if slices.Contains([]rune("BX#"), d.control) {
		digits = strings.ToUpper(digits)
	}
	switch d.control {
	case 'x', 'X':
		prefix := f.arg()
		term.Require(!term.Is[*term.Bits](prefix))
		digits = string(f.textOf(prefix, true)) + digits
	case '+', '#':
		digits = Scalar(f.Heap, term.Int(base)) + "#" + digits
	}
	if negative {
		return "-" + digits
	}
	return digits
}
