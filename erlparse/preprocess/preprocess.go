// Package preprocess reads a module form by form, as epp does: it obeys the
// directives, expands the macros, and hands each remaining form to the parser.
//
// A token from a macro's body has the span of the call and the annotation that
// epp would give it; a token from an argument keeps both of its own. So every
// token of a form lies in the file that holds the form, and a macro needs no
// positions: a header's definitions are parsed once and shared by all modules.
//
// A fault costs its form only. Expansion and inclusion draw on budgets, so no
// input takes more than a bounded multiple of its size.
package preprocess

import (
	"maps"
	"sync"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

// Options say how to read a module.
type Options struct {
	Release  int               // of OTP
	Defines  map[string]string // macros, as erlc's -D: the text of a term, or "" for true
	Includes []string          // folders to search for headers, after the including file's own and the module's
	Features map[string]bool   // features to enable or disable, such as maybe_expr

	// LibDir returns the folder of an application, for -include_lib. It may be nil.
	LibDir func(app string) (dir string, ok bool)
	// Files supplies the sources. Share one between modules, so that each header is scanned once.
	Files *Loader
	// Recover is for text that is being typed. A broken form then ends before the
	// next line that starts another, where to epp it runs on to the next dot.
	Recover bool
	// Lenient is for comparing a source with what a build of unknown settings has made of it. A
	// macro without a definition then becomes an atom, and the functions of skipped branches are read too.
	Lenient bool
	// Headers stand in, by the last part of their paths, for those that no search finds.
	Headers []*source.File
	// Done, once it is closed, ends the reading at the next form, and there is no tree. It may be nil.
	Done <-chan struct{}
}

// A reader is the state of reading one module.
type reader struct {
	Options
	*buffers
	module      *ast.Module
	parser      syntax.Parser // its dialect is the one in force
	diagnostics []source.Diagnostic
	reported    map[syntax.Error]bool

	in       *input
	bases    map[*file]source.Pos
	included int // the bytes of all inclusions so far

	fuel         int  // what is left of the module's budget for expansion
	recoveries   int  // how often Recover has taken effect
	pastPrefix   bool // a form has come that -feature may not follow
	withoutTests bool // the macros of test builds count as undefined
}

// buffers are the memory that no tree refers to. They pass from one module to the next.
type buffers struct {
	scanned, pending, body, expanded []scan.Token // of the form at hand

	macros macroTable // some headers define thousands
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{macros: macroTable{byName: map[string]*definition{}}} }}

// Read returns the unchecked tree of the module at path, or nil if the file
// cannot be read. The options must have a release and a loader.
func Read(path string, opts Options) (*ast.Module, []source.Diagnostic) {
	text, err := opts.Files.read(path)
	if err != nil {
		return nil, unread(path, err.Error())
	}
	r := &reader{
		Options:  opts,
		buffers:  spareBuffers.Get().(*buffers),
		module:   &ast.Module{Release: opts.Release, Files: new(source.FileSet), Features: map[string]bool{}},
		reported: map[syntax.Error]bool{},
		bases:    map[*file]source.Pos{},
		fuel:     moduleFuel,
	}
	defer spareBuffers.Put(r.buffers)
	clear(r.macros.byName)
	maps.Copy(r.module.Features, opts.Features)
	r.applyFeatures()
	r.enter(newFile(path, text), path)
	r.predefine()
	r.readInput()
	if r.stopped() {
		return nil, unread(path, "the reading was stopped")
	}
	return r.module, r.diagnostics
}

func unread(path, why string) []source.Diagnostic {
	start := source.Position{File: path, Line: 1, Column: 1}
	return []source.Diagnostic{{Position: start, End: start, Severity: source.Error, Message: why}}
}

func (r *reader) stopped() bool {
	select {
	case <-r.Done:
		return true
	default:
		return false
	}
}

// report records a fault once, however often its header is included.
func (r *reader) report(severity source.Severity, err *syntax.Error) {
	if err != nil && !r.reported[*err] {
		r.reported[*err] = true
		r.diagnostics = append(r.diagnostics, r.module.Files.Diagnose(err.Span, severity, err.Message))
	}
}

// directive returns the name of the attribute that the tokens are, or "".
func directive(tokens []scan.Token) string {
	if len(tokens) > 1 && tokens[0].Kind == scan.Minus {
		if t := &tokens[1]; t.Kind == scan.Atom || t.Kind == scan.If || t.Kind == scan.Else {
			return t.Text
		}
	}
	return ""
}

// illegal returns the first fault that the scanner found.
func illegal(tokens []scan.Token) *syntax.Error {
	for i := range tokens {
		if t := &tokens[i]; t.Kind == scan.Illegal {
			return syntax.ErrorAt(*t, "%s", t.Text)
		}
	}
	return nil
}

func (r *reader) form(tokens []scan.Token) {
	name := directive(tokens)
	if r.conditional(name, tokens) || r.in.skipping() && (!r.Lenient || name != "") {
		return
	}
	err := illegal(tokens)
	if err == nil {
		err = r.runDirective(name, tokens)
	} else {
		r.lose(tokens)
	}
	r.report(source.Error, err)
}

func (r *reader) runDirective(name string, tokens []scan.Token) *syntax.Error {
	switch name {
	case "define":
		m, err := parseDefine(tokens)
		if err != nil {
			return err
		}
		return r.macros.define(m, tokens[3])
	case "undef":
		return r.undef(tokens)
	case "include", "include_lib":
		return r.include(tokens)
	case "file":
		return r.renumber(tokens)
	case "feature":
		return r.feature(tokens)
	case "error":
		return r.announce(source.Error, tokens)
	case "warning":
		return r.announce(source.Warning, tokens)
	case "doc", "moduledoc":
		if path, ok := docFile(tokens); ok && r.Release >= 27 {
			r.includeDoc(path, tokens)
			return nil
		}
	}
	return r.parse(tokens)
}

// parse adds a function or an attribute to the module.
func (r *reader) parse(written []scan.Token) *syntax.Error {
	tokens, err := r.expand(written)
	if err != nil {
		r.lose(written)
		return err
	}
	name := directive(tokens)
	r.pastPrefix = r.pastPrefix || !r.allowedInPrefix(name)
	if matches(tokens, scan.Minus, scan.Atom, scan.LParen, scan.Atom) {
		r.defineModule(name, tokens[3].Text)
	}
	form, err := r.parser.Form(tokens)
	if err != nil {
		r.lose(tokens)
		return err
	}
	if f, ok := form.(*ast.Function); ok {
		f.TestOnly = r.in.testOnly()
	}
	r.add(form)
	return nil
}

func (r *reader) add(form ast.Form) { r.module.Forms = append(r.module.Forms, form) }

// lose notes the functions in a broken form. Where a dot is missing there are
// several, so any call that starts a line is taken for a head too.
func (r *reader) lose(tokens []scan.Token) {
	for i, t := range tokens {
		isHead := t.Kind == scan.Atom && (i == 0 || matches(tokens[i+1:], scan.LParen) && r.in.startsLine(t.Start))
		if lost := r.module.Lost; isHead && (len(lost) == 0 || lost[len(lost)-1] != t.Text) {
			r.module.Lost = append(r.module.Lost, t.Text)
		}
	}
}

// anyName stands for an atom or a variable in the shape of a directive.
const anyName = scan.EOF

// mismatch returns the index of the first token that does not have its kind in the shape, or -1.
func mismatch(tokens []scan.Token, shape []scan.Kind) int {
	for i, kind := range shape {
		if i == len(tokens) || tokens[i].Kind != kind && (kind != anyName || !isName(&tokens[i])) {
			return i
		}
	}
	return -1
}

func isName(t *scan.Token) bool { return t.Kind == scan.Atom || t.Kind == scan.Var }

// matches reports whether the tokens start with the shape.
func matches(tokens []scan.Token, shape ...scan.Kind) bool { return mismatch(tokens, shape) < 0 }

// expect checks the shape that follows the name of a directive.
func expect(tokens []scan.Token, shape ...scan.Kind) *syntax.Error {
	if i := mismatch(tokens[2:], shape); i >= 0 {
		return badlyFormed(tokens, 2+i)
	}
	return nil
}

// badlyFormed blames a directive's token at the index, or else its last.
func badlyFormed(tokens []scan.Token, index int) *syntax.Error {
	return syntax.ErrorAt(tokens[min(index, len(tokens)-1)], "badly formed '%s'", tokens[1].Text)
}

// joinStrings returns a copy of the tokens in which adjacent strings are one.
func joinStrings(tokens []scan.Token) (joined []scan.Token) {
	for len(tokens) > 0 {
		t := tokens[0]
		n := 1
		if t.Kind == scan.String {
			text := []byte(t.Text)
			for ; matches(tokens[n:], scan.String); n++ {
				text = append(text, tokens[n].Text...)
				t.End = max(t.End, tokens[n].End)
			}
			t.Text = string(text)
		}
		joined = append(joined, t)
		tokens = tokens[n:]
	}
	return joined
}
