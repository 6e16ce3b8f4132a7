package abstract

import (
	"iter"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/source"
)

// Short names for the terms that every form is made of.
type (
	term  = etf.Term
	atom  = etf.Atom
	tuple = etf.Tuple
	list  = etf.List
)

// Forms yields the forms of m, with the lines and columns that epp would give.
// A node without a location is marked as generated, at the place of the nearest
// enclosing node that has one.
func Forms(m *ast.Module) iter.Seq[etf.Term] {
	return func(yield func(etf.Term) bool) {
		w := writer{release: m.Release, annotator: annotator{files: m.Files}}
		for _, form := range m.Forms {
			if !yield(w.form(form)) {
				return
			}
		}
	}
}

// Expr returns the abstract form of an expression whose positions lie in files, which may be nil.
func Expr(e ast.Expr, files *source.FileSet) etf.Term {
	w := writer{annotator: annotator{files: files}}
	return w.expr(e)
}

// A writer turns nodes into terms.
type writer struct {
	annotator
	release int
	outline bool // leave out what strings say
}

func (w *writer) form(form ast.Form) term {
	if mark, ok := form.(*ast.FileMark); ok {
		return tuple{atom("attribute"), w.mark(mark), atom("file"), tuple{etf.String(mark.Path), int64(mark.Line)}}
	}
	w.enclosing = form.Where().At
	w.resumed = 0
	anno := w.anno(form.Where().At)
	if f, ok := form.(*ast.Function); ok {
		return tuple{atom("function"), anno, atom(f.Name), int64(f.Arity), terms(w, f.Clauses)}
	}
	name, value := w.attribute(form)
	if value == nil {
		return tuple{atom("error"), tuple{anno, atom("erl_parse"), etf.String("bad attribute")}}
	}
	return tuple{atom("attribute"), anno, name, value}
}

// attribute returns the two parts of -name(value). The value is nil if it is no literal.
func (w *writer) attribute(form ast.Form) (name atom, value term) {
	switch form := form.(type) {
	case *ast.Export:
		return "export", funcNames(form.Functions)
	case *ast.Import:
		return "import", tuple{atom(form.Module), funcNames(form.Functions)}
	case *ast.ImportRecord:
		names := make(list, len(form.Names))
		for i, name := range form.Names {
			names[i] = atom(name)
		}
		return "import_record", tuple{atom(form.Module), names}
	case *ast.RecordDecl:
		return either(form.Native, "native_record", "record"), tuple{atom(form.Name), terms(w, form.Fields)}
	case *ast.TypeDecl:
		return atom(form.Kind), tuple{atom(form.Name), w.expr(form.Type), terms(w, form.Params)}
	case *ast.Spec:
		function := tuple{atom(form.Name), int64(form.Arity)}
		if form.Module != "" {
			function = append(tuple{atom(form.Module)}, function...)
		}
		return either(form.Callback, "callback", "spec"), tuple{function, terms(w, form.Signatures)}
	case *ast.Attribute:
		e := evaluator{}
		if form.Name == "doc" { // #{equiv => f(X)} keeps the call as a form
			e.quote = w.expr
		}
		value, _ = e.evaluate(form.Value)
		return atom(form.Name), value
	}
	return "", nil
}

func funcNames(names []ast.FuncName) list {
	pairs := make(list, len(names))
	for i, f := range names {
		pairs[i] = tuple{atom(f.Name), int64(f.Arity)}
	}
	return pairs
}

func terms[N ast.Node](w *writer, nodes []N) list {
	out := make(list, len(nodes))
	for i, n := range nodes {
		out[i] = w.expr(n)
	}
	return out
}

func either(condition bool, yes, no atom) atom {
	if condition {
		return yes
	}
	return no
}

// expr converts any node below a form.
func (w *writer) expr(n ast.Node) term {
	at := n.Where().At
	outer := w.enclosing
	if at != 0 {
		w.enclosing = at
	}
	t := w.data(n, w.anno(at))
	w.enclosing = outer
	return t
}

// data converts a literal or a structure whose annotation is a, and passes the rest on.
func (w *writer) data(n ast.Node, a term) term {
	switch n := n.(type) {
	case *ast.Var:
		return tuple{atom("var"), a, atom(n.Name)}
	case *ast.Atom:
		return tuple{atom("atom"), a, atom(n.Name)}
	case *ast.Integer:
		return tuple{either(n.Char, "char", "integer"), a, integer(n)}
	case *ast.Float:
		return tuple{atom("float"), a, n.Value}
	case *ast.String:
		if w.outline {
			return tuple{atom("string"), a, list{}}
		}
		return tuple{atom("string"), a, etf.String(n.Value)}
	case *ast.Tuple:
		return tuple{atom("tuple"), a, terms(w, n.Elems)}
	case *ast.List:
		return w.cells(n, a)
	case *ast.Map:
		if n.Base == nil {
			return tuple{atom("map"), a, terms(w, n.Fields)}
		}
		return tuple{atom("map"), a, w.expr(n.Base), terms(w, n.Fields)}
	case *ast.MapField:
		return tuple{either(n.Exact, "map_field_exact", "map_field_assoc"), a, w.expr(n.Key), w.expr(n.Value)}
	case *ast.Binary:
		return tuple{atom("bin"), a, terms(w, n.Segments)}
	case *ast.Segment:
		return w.segment(n, a)
	case *ast.Record:
		if n.Base == nil {
			return tuple{atom("record"), a, recordName(n.Name), terms(w, n.Fields)}
		}
		return tuple{atom("record"), a, w.expr(n.Base), recordName(n.Name), terms(w, n.Fields)}
	case *ast.RecordField:
		return tuple{atom("record_field"), a, w.expr(n.Name), w.expr(n.Value)}
	case *ast.RecordAccess:
		return tuple{atom("record_field"), a, w.expr(n.Base), recordName(n.Name), w.expr(n.Field)}
	case *ast.RecordIndex:
		return tuple{atom("record_index"), a, atom(n.Name), w.expr(n.Field)}
	}
	return w.operation(n, a)
}

func integer(n *ast.Integer) term {
	if n.Big != nil {
		return n.Big
	}
	return n.Value
}

func recordName(name ast.RecordName) term {
	switch {
	case name.Any:
		return list{}
	case name.Module != "":
		return tuple{atom(name.Module), atom(name.Name)}
	}
	return atom(name.Name)
}

// cells converts a list. Each cell after the first is placed where its element begins.
func (w *writer) cells(l *ast.List, a term) (cells term) {
	next := &cells
	for i, elem := range l.Elems {
		if i > 0 {
			a = w.anno(ast.FirstAt(elem))
		}
		cell := tuple{atom("cons"), a, w.expr(elem), nil}
		*next = cell
		next = &cell[3]
	}
	switch {
	case l.Tail != nil:
		*next = w.expr(l.Tail)
	case len(l.Elems) > 0 && l.NilAt != 0:
		*next = tuple{atom("nil"), w.anno(l.NilAt)}
	default:
		*next = tuple{atom("nil"), a}
	}
	return cells
}

func (w *writer) segment(s *ast.Segment, a term) term {
	var size, types term = atom("default"), atom("default")
	if s.Size != nil {
		size = w.expr(s.Size)
	}
	if len(s.Types) > 0 {
		specifiers := make(list, len(s.Types))
		for i, t := range s.Types {
			specifiers[i] = atom(t.Name)
			if t.HasValue {
				specifiers[i] = tuple{atom(t.Name), int64(t.Value)}
			}
		}
		types = specifiers
	}
	return tuple{atom("bin_element"), a, w.expr(s.Value), size, types}
}

// The tags of comprehensions and of relaxed generators, by ast.Collection.
var (
	comprehensionTags = [...]atom{ast.OfList: "lc", ast.OfBinary: "bc", ast.OfMap: "mc"}
	generatorTags     = [...]atom{ast.OfList: "generate", ast.OfBinary: "b_generate", ast.OfMap: "m_generate"}
)

const strictSuffix = "_strict"

func (w *writer) operation(n ast.Node, a term) term {
	switch n := n.(type) {
	case *ast.Match:
		return tuple{atom("match"), a, w.expr(n.Pattern), w.expr(n.Value)}
	case *ast.MaybeMatch:
		return tuple{atom("maybe_match"), a, w.expr(n.Pattern), w.expr(n.Value)}
	case *ast.Unary:
		return tuple{atom("op"), a, atom(n.Op), w.expr(n.X)}
	case *ast.Infix:
		return tuple{atom("op"), a, atom(n.Op), w.expr(n.X), w.expr(n.Y)}
	case *ast.Call:
		return tuple{atom("call"), a, w.expr(n.Callee), terms(w, n.Args)}
	case *ast.Remote:
		return tuple{atom("remote"), a, w.expr(n.Module), w.expr(n.Name)}
	case *ast.Fun:
		if n.Name != "" {
			return tuple{atom("named_fun"), a, atom(n.Name), terms(w, n.Clauses)}
		}
		return tuple{atom("fun"), a, tuple{atom("clauses"), terms(w, n.Clauses)}}
	case *ast.FunRef:
		if n.Module != nil {
			return tuple{atom("fun"), a, tuple{atom("function"), w.expr(n.Module), w.expr(n.Name), w.expr(n.Arity)}}
		}
		return tuple{atom("fun"), a, tuple{atom("function"), atom(n.Name.(*ast.Atom).Name), integer(n.Arity.(*ast.Integer))}}
	case *ast.Comprehension:
		templates := terms(w, n.Templates)
		if len(templates) == 1 {
			return tuple{comprehensionTags[n.Kind], a, templates[0], terms(w, n.Qualifiers)}
		}
		return tuple{comprehensionTags[n.Kind], a, templates, terms(w, n.Qualifiers)}
	case *ast.Generator:
		return tuple{generatorTags[n.Kind] + either(n.Strict, strictSuffix, ""), a, w.expr(n.Pattern), w.expr(n.Source)}
	case *ast.Zip:
		return tuple{atom("zip"), a, terms(w, n.Generators)}
	}
	return w.control(n, a)
}

func (w *writer) control(n ast.Node, a term) term {
	switch n := n.(type) {
	case *ast.Clause:
		guard := make(list, len(n.Guard))
		for i, tests := range n.Guard {
			guard[i] = terms(w, tests)
		}
		return tuple{atom("clause"), a, terms(w, n.Patterns), guard, terms(w, n.Body)}
	case *ast.Block:
		return tuple{atom("block"), a, terms(w, n.Body)}
	case *ast.Case:
		return tuple{atom("case"), a, w.expr(n.Subject), terms(w, n.Clauses)}
	case *ast.If:
		return tuple{atom("if"), a, terms(w, n.Clauses)}
	case *ast.Receive:
		if n.Timeout == nil {
			return tuple{atom("receive"), a, terms(w, n.Clauses)}
		}
		return tuple{atom("receive"), a, terms(w, n.Clauses), w.expr(n.Timeout), terms(w, n.After)}
	case *ast.Try:
		return tuple{atom("try"), a, terms(w, n.Body), terms(w, n.Clauses), w.handlers(n.Handlers), terms(w, n.After)}
	case *ast.Catch:
		return tuple{atom("catch"), a, w.expr(n.X)}
	case *ast.Maybe:
		if len(n.Else) == 0 {
			return tuple{atom("maybe"), a, terms(w, n.Body)}
		}
		return tuple{atom("maybe"), a, terms(w, n.Body), tuple{atom("else"), w.anno(n.ElseAt), terms(w, n.Else)}}
	}
	return w.declaration(n, a)
}

// handlers converts a catch section, where each clause's three patterns become one tuple.
func (w *writer) handlers(handlers []*ast.Clause) list {
	clauses := terms(w, handlers)
	for _, c := range clauses {
		clause := c.(tuple)
		clause[2] = list{tuple{atom("tuple"), clause[1], clause[2]}}
	}
	return clauses
}
