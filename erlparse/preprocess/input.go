package preprocess

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

// An input is a file that is being read.
type input struct {
	*file
	parent *input // the file that includes it
	depth  int
	base   source.Pos
	offset int // just past the last form read

	path  string // as the search spelled it
	alias string // as ?FILE has it: path, unless -file said otherwise
	shift int    // what -file adds to the lines

	sections []section // the open conditionals, outermost first
}

// baseOf returns the first position of a file, which it adds to the module's if it is new.
func (r *reader) baseOf(f *file) source.Pos {
	base, ok := r.bases[f]
	if !ok {
		base = r.module.Files.Add(&f.File)
		r.bases[f] = base
		if offset, cause := source.Garbled(f.Text); cause != "" {
			r.report(source.Warning, &syntax.Error{Span: at(base + source.Pos(offset)).Span, Message: cause})
		}
		if f.invalid >= 0 {
			r.report(source.Error, &syntax.Error{
				Span:    at(base + source.Pos(f.invalid)).Span,
				Message: `cannot translate from UTF-8; a file in Latin-1 must start with "%% coding: latin-1"`,
			})
		}
	}
	return base
}

func at(p source.Pos) ast.Loc { return ast.Loc{Span: source.Span{Start: p, End: p}, At: p} }

// enter makes f the input.
func (r *reader) enter(f *file, path string) {
	in := &input{file: f, parent: r.in, base: r.baseOf(f), path: path, alias: path}
	if r.in != nil {
		in.depth = r.in.depth + 1
	}
	r.in = in
	r.add(&ast.FileMark{Loc: at(in.base), Path: path, Line: 1})
}

// leave goes back to the file that included the input.
func (r *reader) leave() {
	r.in = r.in.parent
	in := r.in
	resume := in.base + source.Pos(in.offset)
	if in.offset < len(in.Text) && in.Text[in.offset] <= ' ' {
		resume++ // to epp, one white space is part of the dot
	}
	line := in.line(resume)
	r.add(&ast.FileMark{Loc: at(resume), Path: in.path, Line: line - in.shift})
	if in.alias != in.path {
		r.add(&ast.FileMark{Loc: at(resume), Path: in.alias, Line: line, Explicit: true})
	}
}

// readInput reads all the forms of the input.
func (r *reader) readInput() {
	in := r.in
	if in.parent != nil {
		r.readScanned()
	}
	scanner := scan.Scanner{Text: in.Text, Base: in.base}
	for !r.stopped() {
		scanner.Dialect = r.parser.Dialect
		scanner.Offset = in.offset
		r.scanned = scanner.Form(r.scanned[:0])
		if len(r.scanned) == 0 {
			break
		}
		in.offset = scanner.Offset
		r.readForm(r.scanned)
	}
	r.closeSections()
}

// readScanned reads a header from the loader's cache, until a -feature changes its reserved words or a recovery its forms.
func (r *reader) readScanned() {
	in := r.in
	dialect := r.parser.Dialect
	for _, form := range in.forms(dialect) {
		if r.parser.Dialect != dialect || r.stopped() {
			return
		}
		in.offset = int(form.tokens[len(form.tokens)-1].End)
		switch {
		case form.macro == nil:
			r.scanned = append(r.scanned[:0], form.tokens...)
			for i := range r.scanned {
				in.rebase(&r.scanned[i])
			}
			if r.readForm(r.scanned) {
				return
			}
		case !in.skipping():
			name := form.tokens[3]
			in.rebase(&name)
			r.report(source.Error, r.macros.define(form.macro, name))
		}
	}
}

func (in *input) rebase(t *scan.Token) {
	t.Start += in.base
	t.End += in.base
	t.At += in.base
}

// line returns the line of p as the compiler numbers it.
func (in *input) line(p source.Pos) int { return in.LineOf(int(p-in.base)) + in.shift }

func (in *input) startsLine(p source.Pos) bool { return p == in.base || in.Text[p-in.base-1] == '\n' }
