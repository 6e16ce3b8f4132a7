package abstract

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// maxBlank bounds the bytes of a module's blank files. A node past it has no location.
const maxBlank = 64 << 20

// A layout turns annotations into positions. It collects them all first, since
// a blank file's size is known only then.
type layout struct {
	source  func(path string) *source.File
	files   []*layoutFile // in order of appearance, so the module's own comes first
	byPath  map[string]*layoutFile
	current *layoutFile
	shift   int // what the last mark adds to the real lines
	resumed int // the real line of the mark just before, if the preprocessor wrote it
}

// A layoutFile is a file, with the pending positions that lie in it.
type layoutFile struct {
	path    string
	pending []pendingPos
}

// A pendingPos is a real line and column, and the field that is to hold its position.
type pendingPos struct {
	line, column int // the column is 0 if unknown
	pos          *source.Pos
}

func newLayout(source func(string) *source.File) *layout {
	return &layout{source: source, byPath: map[string]*layoutFile{}}
}

func (l *layout) enter(path string) {
	l.current = l.byPath[path]
	if l.current == nil {
		l.current = &layoutFile{path: path}
		l.files = append(l.files, l.current)
		l.byPath[path] = l.current
	}
}

// locate arranges for finish to set pos to where the annotation points.
func (l *layout) locate(pos *source.Pos, anno term) {
	if line, column, _ := parseAnno(anno); line > 0 {
		l.add(pendingPos{line - l.shift, column, pos})
	}
}

func (l *layout) add(p pendingPos) {
	if l.current == nil {
		l.enter("nofile") // the compiler's name for forms without a mark
	}
	if p.line > 0 {
		l.current.pending = append(l.current.pending, p)
	}
}

// mark places a file mark and follows it, undoing what annotator.mark does.
func (l *layout) mark(m *ast.FileMark, anno term) {
	line, column, isGenerated := parseAnno(anno)
	m.Explicit = isGenerated && line > 0 && l.current != nil
	if m.Explicit {
		if line != l.resumed {
			line -= l.shift
		}
		l.resumed = 0
	} else {
		l.enter(m.Path)
		line = cmp.Or(line, m.Line)
		l.resumed = line
	}
	l.shift = m.Line - line
	l.add(pendingPos{line, column, &m.At})
}

// finish sets every position, and returns the files that they lie in.
func (l *layout) finish() *source.FileSet {
	files := new(source.FileSet)
	room := maxBlank
	for _, s := range l.files {
		slices.SortFunc(s.pending, func(a, b pendingPos) int { return cmp.Or(a.line-b.line, a.column-b.column) })
		var file *source.File
		if l.source != nil {
			file = l.source(s.path)
		}
		if file != nil {
			s.path = file.Path
			s.pending = fit(s.pending, file.Text, files.Add(file))
		}
		if file == nil || len(s.pending) > 0 {
			text := blank(s.pending, room)
			room -= len(text)
			fit(s.pending, text, files.Add(&source.File{Path: s.path, Text: text}))
		}
	}
	return files
}

// fit sets the sorted pending positions in a text that starts at base,
// and returns those that it has no room for.
func fit(pending []pendingPos, text string, base source.Pos) (misfits []pendingPos) {
	line, column, offset := 1, 1, 0
	for _, p := range pending {
		for ; line < p.line; line, column = line+1, 1 {
			i := strings.IndexByte(text[offset:], '\n')
			if i < 0 {
				offset, column = len(text), 0
				break
			}
			offset += i + 1
		}
		for line == p.line && offset < len(text) && text[offset] != '\n' && column < p.column {
			_, size := utf8.DecodeRuneInString(text[offset:])
			column++
			offset += size
		}
		if line == p.line && column >= p.column {
			*p.pos = base + source.Pos(offset)
			if p.column == 0 {
				*p.pos += source.Pos(indent(text[offset:]))
			}
		} else {
			misfits = append(misfits, p)
		}
	}
	return misfits
}

// indent returns the length of the white space that text starts with, up to a reasonable depth.
func indent(text string) int {
	text = text[:min(len(text), 200)]
	return len(text) - len(strings.TrimLeft(text, " \t"))
}

// blank returns the least text of spaces and line ends that has the sorted pending positions, within room bytes.
func blank(pending []pendingPos, room int) string {
	var text strings.Builder
	line, column := 1, 1
	for _, p := range pending {
		if p.line > line {
			column = 1
		}
		lines, spaces := p.line-line, max(p.column-column, 0)
		if text.Len()+lines+spaces > room {
			break
		}
		text.WriteString(strings.Repeat("\n", lines))
		text.WriteString(strings.Repeat(" ", spaces))
		line, column = p.line, column+spaces
	}
	return text.String()
}
