package source

import (
	"unicode/utf16"
	"unicode/utf8"
)

// A Unit is what a column counts. The names are those of the Language Server Protocol.
type Unit string

// The units.
const (
	Bytes      Unit = "utf-8"
	UTF16      Unit = "utf-16"
	CodePoints Unit = "utf-32"
)

func (u Unit) width(r rune) int {
	switch u {
	case Bytes:
		return utf8.RuneLen(r)
	case UTF16:
		return utf16.RuneLen(r)
	default:
		return 1
	}
}

// Column returns a column of code points in another unit.
func (f *File) Column(line, column int, unit Unit) int {
	converted := column
	left := column - 1
	for _, r := range f.Line(line) {
		left--
		if left < 0 {
			break
		}
		converted += unit.width(r) - 1
	}
	return converted
}

// Offset returns the byte offset of the character that has a column, or of the
// line's end for a column past it. It reports false if there is no such line.
func (f *File) Offset(line, column int, unit Unit) (offset int, ok bool) {
	starts := f.lineStarts()
	if line < 1 || line > len(starts) {
		return 0, false
	}
	start := int(starts[line-1])
	text := f.Line(line)
	for i, r := range text {
		column -= unit.width(r)
		if column < 1 {
			return start + i, true
		}
	}
	return start + len(text), true
}
