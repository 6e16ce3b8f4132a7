package iolib

import (
	"strings"

	"erlflow/runner/interp/term"
)

// LineLength is the width that ~p fills by default.
const LineLength = 80

// Write prints t on one line.
func Write(h *term.Heap, t term.Term, style Style) string {
	b := boxer{Heap: h, Style: style}
	var out strings.Builder
	b.box(t, style.Depth, 0).write(&out)
	return out.String()
}

// Print prints t as ~p does, starting at a column that counts from 1. A line length of 0 means no limit.
func Print(h *term.Heap, t term.Term, style Style, column, lineLength int) string {
	b := boxer{Heap: h, Style: style, pretty: true}
	root := b.box(t, style.Depth, 0)
	if lineLength == 0 {
		lineLength = column + root.width + 1
	}
	// The fields of a tagged tuple line up after the tag, unless that crowds
	// them against the right margin. Then they are indented by less.
	var l *layout
	for _, indent := range []int{afterTag, 4, 1} {
		l = &layout{heap: h, lineLength: lineLength, indent: indent}
		l.place(root, max(column, 1), 0)
		if !l.crowded {
			break
		}
	}
	return l.out.String()
}

func (b *box) write(out *strings.Builder) {
	out.WriteString(b.open)
	for i, part := range b.parts {
		if i > 0 {
			out.WriteByte(',')
		}
		part.write(out)
	}
	if b.tail != nil {
		out.WriteString(b.bar)
		b.tail.write(out)
	}
	out.WriteString(b.close)
}

// simple reports whether b may share a line with its neighbours.
func (b *box) simple() bool {
	return b.kind == atomic || b.kind == pair && b.parts[0].kind == atomic && b.tail.kind == atomic
}

func (b *box) elided() bool { return b.tail != nil && b.tail.open == dots }

const afterTag = -1

// A layout breaks boxes into lines. Its methods take the column where a box
// starts, and the number of closing brackets that will follow it.
type layout struct {
	heap       *term.Heap
	out        strings.Builder
	lineLength int
	indent     int // of the fields of a tagged tuple, and of a map's values
	crowded    bool
}

func (l *layout) fits(width, column, closers int) bool { return column+width+closers < l.lineLength }

func (l *layout) newline(column int) {
	l.heap.Reserve(column, 2)
	l.out.WriteByte('\n')
	l.out.WriteString(strings.Repeat(" ", column-1))
}

// place writes b and returns the column after it, or one past the margin if no neighbour may follow.
func (l *layout) place(b *box, column, closers int) int {
	l.heap.Work(1)
	switch {
	case l.fits(b.width, column, closers):
		b.write(&l.out)
		if b.simple() {
			return column + b.width
		}
	case b.kind == byteBlock:
		l.bytes(b, column, closers)
	case b.kind == pair:
		l.pair(b, column, closers)
	case b.kind == tagged:
		l.tagged(b, column, closers)
	default:
		l.out.WriteString(b.open)
		l.fill(b, 0, column+len(b.open), column+len(b.open), closers)
	}
	return column + l.lineLength
}

func (l *layout) pair(b *box, column, closers int) {
	l.place(b.parts[0], column, closers)
	l.out.WriteString(strings.TrimRight(b.bar, " "))
	if l.indent == afterTag {
		column += 4
	} else {
		column += l.indent
	}
	l.newline(column)
	l.place(b.tail, column, closers)
}

func (l *layout) tagged(b *box, column, closers int) {
	tag := b.parts[0]
	aligned := column + tag.width + len("{,")
	l.out.WriteString("{" + tag.open)
	if l.indent != afterTag && aligned-column > l.indent {
		l.crowded = l.crowded || column+l.indent > l.lineLength/2
		l.fill(b, 1, column+l.indent, aligned, closers)
		return
	}
	l.crowded = l.crowded || aligned >= l.lineLength/2
	if len(b.parts) > 1 {
		l.out.WriteByte(',')
	}
	l.fill(&box{parts: b.parts[1:], bar: b.bar, tail: b.tail, close: b.close}, 0, aligned, aligned, closers)
}

// fill writes the parts of b from the given one, as many on a line as may share it, and closes b.
func (l *layout) fill(b *box, from, margin, column, closers int) {
	for i := from; i < len(b.parts); i++ {
		part, after := b.parts[i], 0
		if i == len(b.parts)-1 {
			after = closers + 1
		}
		if i == 0 {
			column = l.place(part, margin, after)
		} else {
			column = l.follow(",", part, margin, column, after)
		}
	}
	switch {
	case b.elided():
		l.out.WriteString(b.bar + dots)
	case b.tail != nil:
		l.follow(b.bar, b.tail, margin, column, closers+1)
	}
	l.out.WriteString(b.close)
}

// follow writes a separator and then b, on this line if it may.
func (l *layout) follow(separator string, b *box, margin, column, closers int) int {
	l.out.WriteString(separator)
	if b.simple() && l.fits(b.width+1, column, max(closers, 1)) {
		b.write(&l.out)
		return column + b.width + 1
	}
	l.newline(margin)
	return l.place(b, margin, closers)
}

func (l *layout) bytes(b *box, column, closers int) {
	const leastRoom = 8
	column += len("<<")
	room := max(leastRoom, l.lineLength-column-closers)
	left := room
	l.out.WriteString("<<")
	for item := range strings.SplitAfterSeq(strings.Trim(b.open, "<>"), ",") {
		left -= len(item)
		if left < 0 {
			l.newline(column)
			left = room - len(item)
		}
		l.out.WriteString(item)
	}
	l.out.WriteString(">>")
}
