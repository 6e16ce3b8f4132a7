// Package source maps compact positions to files, lines and columns, and
// holds the diagnostics that refer to them.
//
// Each module has a FileSet of its own, so parsers never coordinate. A file
// takes one contiguous range of positions in it, one position per byte.
package source

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Pos is a byte position in a FileSet. The zero Pos is no position.
type Pos uint32

// A Span is the half-open range of positions [Start, End).
type Span struct{ Start, End Pos }

// Contains reports whether p lies in the span.
func (s Span) Contains(p Pos) bool { return s.Start <= p && p < s.End }

// Synthetic reports whether the span is that of code without a text, such as a parse transform writes.
func (s Span) Synthetic() bool { return s.Start == 0 }

// A Position is a place as people read it. Lines and columns count from 1,
// and a column counts code points.
type Position struct {
	File         string
	Line, Column int
}

// A File is the text of a source file. It is immutable, so a header can be
// in the sets of many modules.
type File struct {
	Path string
	Text string // UTF-8, whatever the encoding on disk

	once  sync.Once
	lines []uint32 // the offset at which each line starts
	tails []uint32 // the offset of each byte that starts no code point, so that a long line need not be counted
}

func (f *File) lineStarts() []uint32 {
	f.once.Do(func() {
		f.lines = make([]uint32, 1, strings.Count(f.Text, "\n")+1)
		for offset, c := range []byte(f.Text) {
			if c == '\n' {
				f.lines = append(f.lines, uint32(offset+1))
			} else if !utf8.RuneStart(c) {
				f.tails = append(f.tails, uint32(offset))
			}
		}
	})
	return f.lines
}

// LineOf returns the number of the line that holds a byte offset.
func (f *File) LineOf(offset int) int {
	line, _ := slices.BinarySearch(f.lineStarts(), uint32(offset)+1)
	return line
}

// Position returns the place of a byte offset in the file.
func (f *File) Position(offset int) Position {
	line := f.LineOf(offset)
	start := f.lines[line-1]
	before, _ := slices.BinarySearch(f.tails, start)
	upTo, _ := slices.BinarySearch(f.tails, uint32(offset))
	return Position{f.Path, line, offset - int(start) - (upTo - before) + 1}
}

// Line returns the text of a line without its ending, or "" past the last.
func (f *File) Line(line int) string {
	starts := f.lineStarts()
	if line < 1 || line > len(starts) {
		return ""
	}
	end := len(f.Text)
	if line < len(starts) {
		end = int(starts[line]) - 1
	}
	return strings.TrimSuffix(f.Text[starts[line-1]:end], "\r")
}

// A FileSet is the files of one module: its own first, then its headers.
type FileSet struct {
	files []*File
	bases []Pos
	last  Pos
}

// Add puts f in the set and returns the position of its first byte.
func (s *FileSet) Add(f *File) Pos {
	base := s.last + 1
	s.files = append(s.files, f)
	s.bases = append(s.bases, base)
	s.last = base + Pos(len(f.Text)) // the end of a file is a position too
	return base
}

// Files returns the files in the order in which they were added.
func (s *FileSet) Files() []*File { return s.files }

// Base returns the position of the first byte of a file of the set.
func (s *FileSet) Base(f *File) Pos { return s.bases[slices.Index(s.files, f)] }

// Locate returns the file that holds p and the offset in it, or nil for no position.
func (s *FileSet) Locate(p Pos) (*File, int) {
	i, _ := slices.BinarySearchFunc(s.bases, p+1, cmp.Compare)
	if i == 0 || p > s.last {
		return nil, 0
	}
	return s.files[i-1], int(p - s.bases[i-1])
}

// Position returns where p really is. It disregards -file attributes.
func (s *FileSet) Position(p Pos) Position {
	f, offset := s.Locate(p)
	if f == nil {
		return Position{}
	}
	return f.Position(offset)
}

// Text returns the source of a span, or "" if it does not lie in one file.
func (s *FileSet) Text(span Span) string {
	f, start := s.Locate(span.Start)
	g, end := s.Locate(span.End)
	if f == nil || f != g || end < start {
		return ""
	}
	return f.Text[start:end]
}
