package source

import (
	"unicode/utf16"
	"unicode/utf8"
)

// A ColumnUnit is what a column counts. The names are those of the Language Server Protocol.
type ColumnUnit string

// The units.
const (
	Bytes      ColumnUnit = "utf-8"
	UTF16      ColumnUnit = "utf-16"
	CodePoints ColumnUnit = "utf-32"
)

func (u ColumnUnit) width(r rune) int {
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
func (f *File) Column(line, column int, unit ColumnUnit) int {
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
func (f *File) Offset(line, column int, unit ColumnUnit) (offset int, ok bool) {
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
