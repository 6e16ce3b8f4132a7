// Package iolib prints terms as Erlang's io_lib does: ~w, ~p with its line
// breaks, and the rest of the format language.
//
// A term is first turned into a tree of boxes that know their width, which is
// then written on one line or laid out. All of it is charged to the heap, since
// the text of a term can be exponentially larger than the term.
//
// Strings are recognised as with erl's default, +pc latin1.
package iolib

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"erlflow/erlparse/format"
	"erlflow/runner/interp/term"
)

// A Style says how to print a term.
type Style struct {
	Depth   int  // as in ~P; negative for no limit
	Strings bool // show printable lists and binaries as text
	Unicode bool // as with the t modifier
}

// A box is the printed form of a term.
type box struct {
	kind        boxKind
	open, close string // an atomic box has all its text in open
	parts       []*box
	tail        *box // the end of an improper list, or the dots for what is left out
	bar         string
	width       int
}

type boxKind uint8

const (
	atomic boxKind = iota
	sequence
	tagged    // a tuple that starts with an atom
	pair      // key and value, with bar between them
	byteBlock // the numbers of a binary
)

const (
	boxSize = 128
	dots    = "..."
)

type boxer struct {
	*term.Heap
	Style
	pretty bool // ~p, which marks what it leaves out a little differently from ~w
}

func (b *boxer) text(s string) *box {
	b.Reserve(boxSize+len(s), 1)
	return &box{open: s, width: utf8.RuneCountInString(s)}
}

func (b *boxer) group(kind boxKind, open, closer string) *box {
	g := b.text(open)
	g.kind, g.close, g.width = kind, closer, g.width+len(closer)
	return g
}

func (g *box) add(part *box) {
	if len(g.parts) > 0 {
		g.width++
	}
	g.parts = append(g.parts, part)
	g.width += part.width
}

func (g *box) end(bar string, tail *box) *box {
	if len(g.parts) == 0 {
		bar = ""
	}
	g.bar, g.tail, g.width = bar, tail, g.width+len(bar)+tail.width
	return g
}

// box prints t to the given depth. Nesting is how deep t lies in the whole term.
func (b *boxer) box(t term.Term, depth, nesting int) *box {
	nesting = b.Descend(nesting)
	if depth == 0 {
		return b.text(dots)
	}
	switch t := t.(type) {
	case *term.Cons:
		return b.list(t, depth, nesting)
	case *term.Tuple:
		return b.tuple(t, depth, nesting)
	case *term.Map:
		return b.mapBox(t, depth, nesting)
	case *term.Record:
		return b.record(t, depth, nesting)
	case *term.Bits:
		return b.bits(t, depth)
	case term.Atom:
		return b.text(b.atom(t))
	}
	return b.text(Scalar(b.Heap, t))
}

// Scalar prints a number, a pid, a reference, a fun or the empty list.
func Scalar(h *term.Heap, t term.Term) string {
	switch t := t.(type) {
	case term.Int:
		return strconv.FormatInt(int64(t), 10)
	case *term.Big:
		return h.Digits(t, 10)
	case term.Float:
		return format.Float(float64(t))
	case term.Pid:
		return fmt.Sprintf("<0.%d.0>", t)
	case term.Ref:
		return fmt.Sprintf("#Ref<0.0.0.%d>", t)
	case *term.Fun:
		if t.Code == nil {
			return fmt.Sprintf("fun %s:%s/%d", format.Atom(t.Module.String()), format.Atom(t.Name.String()), t.Arity)
		}
		return fmt.Sprintf("#Fun<%s.%d.0>", t.Module, t.Index)
	}
	return "[]"
}

func (b *boxer) atom(a term.Atom) string {
	const maybeReservedSince = 27
	name := a.String()
	if b.Release < maybeReservedSince && (name == "maybe" || name == "else") {
		return name
	}
	if b.Unicode {
		return format.Atom(name)
	}
	var out strings.Builder
	for _, c := range format.Atom(name) {
		if c > 0xFF {
			fmt.Fprintf(&out, `\x{%X}`, c)
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

// Printable reports whether c is shown as itself or by a named escape.
func Printable(c rune) bool {
	return ' ' <= c && c <= '~' || 0xA0 <= c && c <= 0xFF || '\b' <= c && c <= '\r' || c == 0x1B
}

// PrintableList returns the text of a flat list of characters that all pass the test.
func PrintableList(h *term.Heap, list term.Term, printable func(rune) bool) (string, bool) {
	var text []byte
	for cell, ok := list.(*term.Cons); ok; cell, ok = list.(*term.Cons) {
		h.Work(1)
		c, isChar := term.CodePoint(cell.Head)
		if !isChar || !printable(c) {
			return "", false
		}
		text, list = utf8.AppendRune(text, c), cell.Tail
	}
	return string(text), list == term.Nil
}

func (b *boxer) list(list term.Term, depth, nesting int) *box {
	if b.Strings && depth != 1 {
		if s, ok := PrintableList(b.Heap, list, Printable); ok {
			return b.text(format.String(s))
		}
	}
	g := b.group(sequence, "[", "]")
	for ; list != term.Nil; depth-- {
		cell, ok := list.(*term.Cons)
		switch {
		case depth == 1:
			return g.end("|", b.text(dots))
		case !ok:
			return g.end("|", b.box(list, depth-1, nesting))
		}
		g.add(b.box(cell.Head, depth-1, nesting))
		list = cell.Tail
	}
	return g
}

func (b *boxer) tuple(t *term.Tuple, depth, nesting int) *box {
	switch {
	case len(t.Elems) == 0:
		return b.text("{}")
	case depth == 1:
		return b.text("{...}")
	}
	g := b.group(sequence, "{", "}")
	if len(t.Elems) > 1 && term.Is[term.Atom](t.Elems[0]) {
		g.kind = tagged
	}
	for i, elem := range t.Elems {
		if depth-i == 1 {
			return g.end(",", b.text(dots))
		}
		g.add(b.box(elem, depth-i-1, nesting))
	}
	return g
}

func (b *boxer) pair(key *box, bar string, value *box) *box {
	g := b.group(pair, "", "")
	g.add(key)
	return g.end(bar, value)
}

func (b *boxer) mapBox(m *term.Map, depth, nesting int) *box {
	switch {
	case m.Len() == 0, depth == 1 && !b.pretty:
		return b.text("#{}")
	case depth == 1:
		return b.text("#{...}")
	}
	g := b.group(sequence, "#{", "}")
	for key, value := range b.Entries(m) {
		if depth-len(g.parts) == 1 {
			return g.end(",", b.text(dots))
		}
		g.add(b.pair(b.box(key, depth-1, nesting), " => ", b.box(value, depth-1, nesting)))
	}
	if !b.pretty && depth-len(g.parts) == 1 {
		return g.end(",", b.text(dots))
	}
	return g
}

func (b *boxer) record(r *term.Record, depth, nesting int) *box {
	g := b.group(sequence, "#"+b.atom(r.Module)+":"+b.atom(r.Name)+"{", "}")
	for i, field := range r.Fields {
		if depth-i == 1 {
			return g.end(",", b.text(dots))
		}
		g.add(b.pair(b.text(b.atom(field)), " = ", b.box(r.Values[i], depth-1, nesting)))
	}
	return g
}

func (b *boxer) bits(bits *term.Bits, depth int) *box {
	whole, rest, restSize := b.Split(bits)
	b.Reserve(len(whole), 8)
	if b.Strings && restSize == 0 && depth != 1 {
		if s, ok := b.printableBinary(whole, depth-1); ok {
			return b.text(s)
		}
	}
	var items []byte
	for i := range (bits.Len() + 7) / 8 {
		if i > 0 {
			items = append(items, ',')
		}
		if depth-i == 1 {
			items = append(items, dots...)
			break
		}
		if i < len(whole) {
			items = strconv.AppendUint(items, uint64(whole[i]), 10)
		} else {
			items = fmt.Appendf(items, "%d:%d", rest, restSize)
		}
	}
	g := b.text("<<" + string(items) + ">>")
	if bits.Len() > 0 && depth != 1 {
		g.kind = byteBlock
	}
	return g
}

// printableBinary shows data as text. Under a depth, a printable prefix will do.
func (b *boxer) printableBinary(data []byte, depth int) (string, bool) {
	const charsPerDepth = 4
	chars := Latin1(data)
	if b.Unicode && utf8.Valid(data) {
		chars = []rune(string(data))
	}
	n := 0
	for n < len(chars) && Printable(chars[n]) && (depth < 0 || n/charsPerDepth < depth) {
		n++
	}
	text := "<<" + format.String(string(chars[:n]))
	if len(chars) != len(data) && len(string(chars[:n])) != n {
		text += "/utf8"
	}
	if n == len(chars) {
		return text + ">>", n > 0
	}
	return text + "...>>", depth > 0 && n >= depth
}

// Latin1 returns the characters that the bytes stand for.
func Latin1(data []byte) []rune {
	chars := make([]rune, len(data))
	for i, c := range data {
		chars[i] = rune(c)
	}
	return chars
}
