package abstract

import (
	"math/big"
	"slices"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
)

// maxDepth is the deepest nesting of expressions that From and Decode accept.
const maxDepth = 50_000

// Options say how From reads forms.
type Options struct {
	// Release is the OTP release that made the forms.
	Release int
	// Source returns the file that the forms call path, or nil if its text is
	// not to be had. It may itself be nil. The file's own Path need not be path.
	Source func(path string) *source.File
}

// From returns the module that has the given forms. A form that it cannot read
// costs that form only.
//
// A node lies in the text that Source gave, if that has its line and column,
// and else in a blank file that does. A node on line 0 has no location.
func From(forms etf.List, opts Options) (*ast.Module, []source.Diagnostic) {
	m := &ast.Module{Release: opts.Release}
	r := &reader{layout: newLayout(opts.Source)}
	var faults []*fault
	for _, t := range forms {
		form, fault := r.tryForm(t)
		if fault != nil {
			faults = append(faults, fault)
		} else if form != nil {
			m.Forms = append(m.Forms, form)
		}
		if a, ok := form.(*ast.Attribute); ok && a.Name == "module" && m.Name == "" {
			m.Name = a.Value.(*ast.Atom).Name
		}
	}
	m.Files = r.finish()
	for _, form := range m.Forms {
		recoverSpans(m.Files, form)
	}
	var diagnostics []source.Diagnostic
	for _, f := range faults {
		diagnostics = append(diagnostics, m.Files.Diagnose(source.Span{Start: f.at, End: f.at}, source.Error, f.message))
	}
	return m, diagnostics
}

// A reader turns terms into nodes. It gives up on a form by panicking with a *fault.
type reader struct {
	*layout
	depth int
}

type fault struct {
	at      source.Pos
	message string
}

// A node is a tuple that starts with a tag and, as a rule, an annotation.
type node tuple

func (n node) is(tag atom, size int) bool { return len(n) == size && n[0] == tag }

func (r *reader) tryForm(t term) (form ast.Form, failure *fault) {
	failure = r.try(func() { form = r.form(r.node(t)) })
	if n, _ := t.(tuple); failure != nil && len(n) > 1 {
		r.locate(&failure.at, n[1])
	}
	return form, failure
}

// try returns the fault at which read gave up, or nil.
func (r *reader) try(read func()) (failure *fault) {
	depth := r.depth
	defer func() {
		p := recover()
		if f, ok := p.(*fault); ok {
			failure = f
			r.depth = depth
		} else if p != nil {
			panic(p)
		}
	}()
	read()
	return nil
}

// expect gives up on the form because of t, unless ok.
func (r *reader) expect(ok bool, t term) {
	if ok {
		return
	}
	if n, isNode := t.(node); isNode {
		t = tuple(n)
	}
	what := "term"
	if n, _ := t.(tuple); len(n) > 0 {
		if tag, ok := n[0].(atom); ok {
			what = "{" + format.Atom(string(tag)) + ", ...}"
		}
	}
	panic(&fault{message: "cannot read this compiled form: unexpected " + what})
}

func cast[T term](r *reader, t term) T {
	value, ok := t.(T)
	r.expect(ok, t)
	return value
}

func (r *reader) name(t term) string { return string(cast[atom](r, t)) }
func (r *reader) list(t term) list   { return cast[list](r, t) }

func (r *reader) int(t term) int {
	n := cast[int64](r, t)
	r.expect(n == int64(int32(n)), t)
	return int(n)
}

func (r *reader) node(t term) node {
	n := cast[tuple](r, t)
	r.expect(len(n) >= 2, t)
	return node(n)
}

// sized returns the elements of a list or a tuple that must have so many.
func (r *reader) sized(t term, size int) []term {
	elems, ok := t.(list)
	if !ok {
		elems = list(cast[tuple](r, t))
	}
	r.expect(len(elems) == size, t)
	return elems
}

func each[T any](r *reader, t term, convert func(term) T) []T {
	elems := r.list(t)
	if len(elems) == 0 {
		return nil
	}
	out := make([]T, len(elems))
	for i, elem := range elems {
		out[i] = convert(elem)
	}
	return out
}

// some is each, for a list that must not be empty.
func some[T any](r *reader, t term, convert func(term) T) []T {
	r.expect(len(r.list(t)) > 0, t)
	return each(r, t, convert)
}

func located[N ast.Node](r *reader, n N, anno term) N {
	r.locate(&n.Where().At, anno)
	return n
}

// form returns nil for what only stands among the forms, such as the end of the file.
func (r *reader) form(n node) ast.Form {
	if n.is("attribute", 4) && n[2] == atom("file") {
		return r.fileMark(n)
	}
	r.resumed = 0
	switch {
	case n.is("function", 5):
		name := ast.FuncName{Name: r.name(n[2]), Arity: r.int(n[3])}
		clauses := r.clauses(n[4], name.Arity)
		r.expect(len(clauses) > 0, n)
		return located(r, &ast.Function{FuncName: name, Clauses: clauses}, n[1])
	case n.is("attribute", 4):
		return r.anyAttribute(n)
	}
	r.expect(n.is("eof", 2) || n.is("warning", 2), n)
	return nil
}

// operative are the attributes without which the code cannot be understood.
var operative = []atom{"module", "export", "import", "import_record", "record", "native_record"}

// anyAttribute returns nil for an attribute that it cannot read and can do without. The compiler hardly looks at those.
func (r *reader) anyAttribute(n node) (form ast.Form) {
	failure := r.try(func() { form = located(r, r.attribute(r.name(n[2]), n[3], n[1]), n[1]) })
	if name, _ := n[2].(atom); failure != nil && slices.Contains(operative, name) {
		panic(failure)
	}
	return form
}

func (r *reader) fileMark(n node) *ast.FileMark {
	parts := r.sized(n[3], 2)
	line, _, _ := parseAnno(parts[1])
	mark := &ast.FileMark{Path: r.fileName(parts[0]), Line: line}
	r.mark(mark, n[1])
	return mark
}

// fileName reads a binary, or a deep list of characters and atoms.
func (r *reader) fileName(t term) string {
	var name strings.Builder
	for pending := []term{t}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch part := next.(type) {
		case etf.Binary:
			name.Write(part)
		case atom:
			name.WriteString(string(part))
		case list:
			for _, elem := range slices.Backward(part) {
				pending = append(pending, elem)
			}
		default:
			name.WriteRune(rune(r.int(part)))
		}
	}
	return name.String()
}

func (r *reader) attribute(name string, value, anno term) ast.Form {
	switch name {
	case "module":
		cast[atom](r, value)
	case "export":
		return &ast.Export{Functions: each(r, value, r.funcName)}
	case "import":
		parts := r.sized(value, 2)
		return &ast.Import{Module: r.name(parts[0]), Functions: each(r, parts[1], r.funcName)}
	case "import_record":
		parts := r.sized(value, 2)
		return &ast.ImportRecord{Module: r.name(parts[0]), Names: each(r, parts[1], r.name)}
	case "record", "native_record":
		parts := r.sized(value, 2)
		return &ast.RecordDecl{Name: r.name(parts[0]), Native: name != "record", Fields: each(r, parts[1], r.fieldDecl)}
	case "type", "opaque", "nominal":
		if parts, ok := value.(tuple); ok && len(parts) == 3 { // else it is a plain attribute of that name
			return &ast.TypeDecl{Kind: name, Name: r.name(parts[0]), Type: r.expr(parts[1]), Params: readAll[*ast.Var](r, parts[2])}
		}
	case "spec", "callback":
		return r.spec(r.sized(value, 2), name == "callback")
	}
	literal, err := Literal(value)
	r.expect(err == nil, value)
	return &ast.Attribute{Name: name, Value: located(r, literal, anno)}
}

func (r *reader) funcName(t term) ast.FuncName {
	parts := r.sized(t, 2)
	return ast.FuncName{Name: r.name(parts[0]), Arity: r.int(parts[1])}
}

func (r *reader) spec(parts []term, callback bool) *ast.Spec {
	spec := &ast.Spec{Callback: callback, Signatures: readAll[*ast.CompoundType](r, parts[1])}
	function := cast[tuple](r, parts[0])
	if len(function) == 3 {
		spec.Module = r.name(function[0])
		function = function[1:]
	}
	spec.FuncName = r.funcName(function)
	return spec
}

func newInteger(t term) (*ast.Integer, bool) {
	if n, ok := t.(*big.Int); ok {
		return &ast.Integer{Big: n}, true
	}
	n, ok := t.(int64)
	return &ast.Integer{Value: n}, ok
}
