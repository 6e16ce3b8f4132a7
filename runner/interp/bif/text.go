package bif

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"erlflow/erlparse/format"
	"erlflow/runner/interp/iolib"
	"erlflow/runner/interp/term"
)

// The rest of the string module is Erlang, written on top of these.
var stringFuncs = table{
	"to_graphemes/1": graphemes,
	"uppercase/1":    recase(func() cases.Caser { return cases.Upper(language.Und) }),
	"lowercase/1":    recase(func() cases.Caser { return cases.Lower(language.Und, cases.HandleFinalSigma(false)) }),
	"casefold/1":     recase(func() cases.Caser { return cases.Fold() }),
	"$title/1":       recase(func() cases.Caser { return cases.Title(language.Und, cases.NoLower) }),
}

// chardata returns the text of an argument of the string module.
func chardata(h heap, t value) string {
	var text []byte
	iolib.Walk(h, t, func(leaf value, isTail bool) bool {
		if c, ok := term.CodePoint(leaf); ok && !isTail {
			h.Alloc(2 * utf8.UTFMax)
			text = utf8.AppendRune(text, c)
			return true
		}
		if !term.IsBinary(leaf) {
			panic(term.FunctionClause)
		}
		data := h.Bytes(leaf)
		h.Reserve(len(data), 4)
		for rest := data; len(rest) > 0; {
			c, n := utf8.DecodeRune(rest)
			if c == utf8.RuneError && n == 1 {
				panic(term.Failure("badarg", h.Binary(slices.Clone(rest))))
			}
			rest = rest[n:]
		}
		text = append(text, data...)
		return true
	})
	return string(text)
}

func graphemes(h heap, a args) value {
	var list term.ListBuilder
	for rest, state := chardata(h, a[0]), -1; rest != ""; {
		var cluster string
		cluster, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if c, n := utf8.DecodeRuneInString(cluster); n == len(cluster) {
			list.Add(h, term.Int(c))
		} else {
			list.Add(h, h.String(cluster))
		}
	}
	return list.End(term.Nil)
}

// recase takes a constructor because a Caser has state.
func recase(caser func() cases.Caser) Func {
	return func(h heap, a args) value {
		if !term.IsList(a[0]) && !term.IsBinary(a[0]) {
			panic(term.Failure("badarg", a[0]))
		}
		text := chardata(h, a[0])
		h.Work(len(text))
		text = caser().String(text)
		if term.IsList(a[0]) {
			return h.String(text)
		}
		return asBinary(h, text)
	}
}

var unicodeFuncs = table{
	"characters_to_list/1":   with(charactersToList, atomUTF8),
	"characters_to_list/2":   charactersToList,
	"characters_to_binary/1": with(charactersToBinary, atomUTF8, atomUTF8),
	"characters_to_binary/2": with(charactersToBinary, atomUTF8),
	"characters_to_binary/3": charactersToBinary,

	"characters_to_nfc_list/1": normalize(norm.NFC, asList), "characters_to_nfc_binary/1": normalize(norm.NFC, asBinary),
	"characters_to_nfd_list/1": normalize(norm.NFD, asList), "characters_to_nfd_binary/1": normalize(norm.NFD, asBinary),
	"characters_to_nfkc_list/1": normalize(norm.NFKC, asList), "characters_to_nfkc_binary/1": normalize(norm.NFKC, asBinary),
	"characters_to_nfkd_list/1": normalize(norm.NFKD, asList), "characters_to_nfkd_binary/1": normalize(norm.NFKD, asBinary),
}

func normalize(form norm.Form, as func(heap, string) value) Func {
	const mostExpansion = 11 // in bytes, of any character under any form
	return func(h heap, a args) value {
		term.Require(term.IsList(a[0]) || term.IsBinary(a[0]))
		text := chardata(h, a[0])
		h.Reserve(len(text), mostExpansion)
		h.Work(len(text))
		return as(h, form.String(text))
	}
}

// An encoding is how characters lie in a binary.
type encoding struct {
	term.Segment
	last rune
}

func encodingOf(t value) encoding {
	key, order := option(t)
	e := encoding{term.Segment{Little: name(order) == "little"}, unicode.MaxRune}
	term.Require(order == nil || e.Little || order == atomBig)
	switch key {
	case "latin1":
		e.Type, e.last = term.IntegerSegment, unicode.MaxLatin1
	case "unicode", "utf8":
		e.Type = term.UTF8Segment
	case "utf16", "utf16:":
		e.Type = term.UTF16Segment
	case "utf32", "utf32:":
		e.Type = term.UTF32Segment
	default:
		panic(term.Badarg)
	}
	return e
}

// truncated reports whether more bytes could make data a character.
func (e encoding) truncated(data []byte) bool {
	if e.Type == term.UTF8Segment {
		return !utf8.FullRune(data)
	}
	return len(data) < 4
}

// A decoder reads character data up to its first fault.
type decoder struct {
	heap
	from  encoding
	last  rune // the greatest character that the output can hold
	emit  func(rune)
	fault string // "", "error" or "incomplete"
	rest  value  // what is left of the element at fault
}

// decode returns done's result, or that in a tuple with the fault and the rest of the input.
func (d *decoder) decode(input value, done func() value) value {
	pending := iolib.Walk(d.heap, input, d.leaf)
	if d.fault == "" {
		return done()
	}
	if term.IsList(input) && d.fault == "error" {
		for _, tail := range slices.Backward(pending) {
			d.rest = d.Cons(d.rest, tail)
		}
	}
	return d.Tuple(term.NewAtom(d.fault), done(), d.rest)
}

func (d *decoder) leaf(leaf value, isTail bool) bool {
	if term.IsInteger(leaf) && !isTail {
		c, ok := term.CodePoint(leaf)
		switch {
		case d.fault != "":
			d.fault, d.rest = "error", d.List(d.rest, leaf)
		case !ok || c > min(d.last, d.from.last):
			d.fault, d.rest = "error", leaf
		default:
			d.emit(c)
		}
		return d.fault == ""
	}
	term.Require(term.IsBinary(leaf))
	if d.fault != "" { // a character may span two binaries
		leaf = concat(d.heap, d.List(d.rest, leaf), term.IsBinary)
		d.fault = ""
	}
	b := term.As[*term.Bits](leaf)
	for at := 0; at < b.Len(); {
		d.Work(1)
		c, next := d.Decode(b, at, d.from.Segment, 8)
		if c == nil || rune(term.As[term.Int](c)) > d.last {
			d.fault, d.rest = "error", d.Window(b, at, b.Len()-at)
			if c == nil && d.from.truncated(d.Bytes(d.rest)) {
				d.fault = "incomplete"
			}
			break
		}
		d.emit(rune(term.As[term.Int](c)))
		at = next
	}
	return d.fault != "error"
}

func charactersToList(h heap, a args) value {
	var list term.ListBuilder
	d := decoder{heap: h, from: encodingOf(a[1]), last: unicode.MaxRune, emit: func(c rune) { list.Add(h, term.Int(c)) }}
	return d.decode(a[0], func() value { return list.End(term.Nil) })
}

func charactersToBinary(h heap, a args) value {
	to, w := encodingOf(a[2]), h.BuildBits()
	d := decoder{heap: h, from: encodingOf(a[1]), last: to.last, emit: func(c rune) { w.Encode(to.Segment, term.Int(c), 8) }}
	input := a[0]
	if cell, ok := input.(*term.Cons); ok && cell.Tail == term.Nil && term.IsBinary(cell.Head) {
		input = cell.Head // OTP then gives the rest as a binary
	}
	return d.decode(input, func() value { return w.Bits() })
}

var ioLibFuncs = table{
	"format/2":                func(h heap, a args) value { return iolib.Format(h, a[0], a[1]) },
	"write_string/1":          func(h heap, a args) value { return h.String(format.String(fromList(h, a[0]))) },
	"printable_list/1":        printable(iolib.Printable),
	"printable_latin1_list/1": printable(iolib.Printable),
	"printable_unicode_list/1": printable(func(c rune) bool {
		return iolib.Printable(c) || c > unicode.MaxLatin1 && !strings.ContainsRune("\uFFFE\uFFFF", c)
	}),
	"char_list/1":        printable(anyChar),
	"latin1_char_list/1": printable(func(c rune) bool { return c <= unicode.MaxLatin1 }),
}

func printable(test func(rune) bool) Func {
	return func(h heap, a args) value {
		_, ok := iolib.PrintableList(h, a[0], test)
		return term.Bool(ok)
	}
}
