package abstract

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// An annotator turns positions into annotations. It must see a module's file marks in order.
type annotator struct {
	files     *source.FileSet // nil puts everything on line 0
	linesOnly bool
	enclosing source.Pos // stands in for a missing position

	marked  string // the real path of the file with the last mark
	shift   int    // what that mark adds to the file's lines
	resumed int    // the real line of the mark just before, if the preprocessor wrote it

	// Neighbouring nodes often have one position, and then share its term.
	last     source.Pos
	lastTerm term
}

func (a *annotator) anno(p source.Pos) term {
	switch {
	case a.files == nil:
		return int64(0)
	case p == 0:
		return generated(a.location(a.enclosing))
	}
	if p != a.last {
		a.last, a.lastTerm = p, a.location(p)
	}
	return a.lastTerm
}

func generated(location term) term {
	return list{tuple{atom("generated"), atom("true")}, tuple{atom("location"), location}}
}

func (a *annotator) location(p source.Pos) term {
	position := a.position(p)
	if position.Line == 0 {
		return int64(0)
	}
	if position.File == a.marked {
		position.Line = max(position.Line+a.shift, 0)
	}
	if a.linesOnly {
		return int64(position.Line)
	}
	return tuple{int64(position.Line), int64(position.Column)}
}

// mark returns the annotation of a file mark, and numbers lines as it says from here on.
//
// As in epp, a mark of the preprocessor's has its real line, and so has the
// explicit mark that restores the user's numbering after an include.
func (a *annotator) mark(m *ast.FileMark) (anno term) {
	position := a.position(m.At)
	if !m.Explicit || position.Line == a.resumed {
		a.shift = 0
	}
	anno = a.location(m.At)
	a.resumed = position.Line
	if m.Explicit {
		anno = generated(anno)
		a.resumed = 0
	}
	a.marked = position.File
	a.shift = m.Line - position.Line
	a.last = 0
	return anno
}

func (a *annotator) position(p source.Pos) source.Position {
	if a.files == nil {
		return source.Position{}
	}
	return a.files.Position(p)
}

// parseAnno reads an annotation: a line, {Line, Column}, or a list of
// properties with one of those as its location. What is absent is 0.
func parseAnno(anno term) (line, column int, isGenerated bool) {
	if properties, ok := anno.(list); ok {
		for _, property := range properties {
			switch pair, _ := property.(tuple); {
			case node(pair).is("location", 2):
				anno = pair[1]
			case node(pair).is("generated", 2):
				isGenerated = pair[1] == atom("true")
			}
		}
	}
	if pair, ok := anno.(tuple); ok && len(pair) == 2 {
		return natural(pair[0]), natural(pair[1]), isGenerated
	}
	return natural(anno), 0, isGenerated
}

// natural returns t if it is a plausible line or column, and else 0.
func natural(t term) int {
	if n, ok := t.(int64); ok && 0 < n && n < 1<<30 {
		return int(n)
	}
	return 0
}
