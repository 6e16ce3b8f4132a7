package abstract

import (
	"slices"
	"strings"

	"erlflow/erlparse/ast"
)

// expr reads an expression, a pattern or a type.
func (r *reader) expr(t term) ast.Expr {
	r.depth++
	if r.depth > maxDepth {
		panic(&fault{message: "this compiled form is nested too deeply"})
	}
	n := r.node(t)
	e := located(r, r.data(n), n[1])
	r.depth--
	return e
}

func (r *reader) exprs(t term) []ast.Expr { return each(r, t, r.expr) }
func (r *reader) body(t term) []ast.Expr  { return some(r, t, r.expr) }

// read reads an expression that must be an N.
func read[N ast.Expr](r *reader, t term) N {
	n, ok := r.expr(t).(N)
	r.expect(ok, t)
	return n
}

func readAll[N ast.Expr](r *reader, t term) []N {
	return each(r, t, func(t term) N { return read[N](r, t) })
}

// data reads a literal or a structure, and passes the rest on.
func (r *reader) data(n node) ast.Expr {
	switch {
	case n.is("var", 3):
		return &ast.Var{Name: r.name(n[2])}
	case n.is("atom", 3), n.is("integer", 3), n.is("char", 3), n.is("float", 3), n.is("string", 3):
		return r.literal(n)
	case n.is("tuple", 3):
		return &ast.Tuple{Elems: r.exprs(n[2])}
	case n.is("nil", 2), n.is("cons", 4):
		return r.cells(n)
	case n.is("map", 3):
		return &ast.Map{Fields: each(r, n[2], r.mapField)}
	case n.is("map", 4):
		return &ast.Map{Base: r.expr(n[2]), Fields: each(r, n[3], r.mapField)}
	case n.is("bin", 3):
		return &ast.Binary{Segments: r.segments(n[2])}
	case n.is("record", 4):
		return &ast.Record{Name: r.recordName(n[2]), Fields: each(r, n[3], r.recordField)}
	case n.is("record", 5):
		return &ast.Record{Base: r.expr(n[2]), Name: r.recordName(n[3]), Fields: each(r, n[4], r.recordField)}
	case n.is("record_field", 5):
		return &ast.RecordAccess{Base: r.expr(n[2]), Name: r.recordName(n[3]), Field: read[*ast.Atom](r, n[4])}
	case n.is("record_index", 4):
		return &ast.RecordIndex{Name: r.name(n[2]), Field: read[*ast.Atom](r, n[3])}
	}
	return r.operation(n)
}

func (r *reader) cells(n node) *ast.List {
	l := &ast.List{}
	for ; n.is("cons", 4); n = r.node(n[3]) {
		l.Elems = append(l.Elems, r.expr(n[2]))
	}
	if n.is("nil", 2) {
		r.locate(&l.NilAt, n[1])
	} else {
		l.Tail = r.expr(tuple(n))
	}
	return l
}

func (r *reader) mapField(t term) *ast.MapField {
	n := r.node(t)
	exact := n.is("map_field_exact", 4)
	r.expect(exact || n.is("map_field_assoc", 4), n)
	return located(r, &ast.MapField{Key: r.expr(n[2]), Value: r.expr(n[3]), Exact: exact}, n[1])
}

func (r *reader) recordField(t term) *ast.RecordField {
	n := r.node(t)
	r.expect(n.is("record_field", 4), n)
	return located(r, &ast.RecordField{Name: r.expr(n[2]), Value: r.expr(n[3])}, n[1])
}

func (r *reader) recordName(t term) ast.RecordName {
	switch name := t.(type) {
	case atom:
		return ast.RecordName{Name: string(name)}
	case list:
		return ast.RecordName{Any: true}
	}
	parts := r.sized(t, 2)
	return ast.RecordName{Module: r.name(parts[0]), Name: r.name(parts[1])}
}

func (r *reader) operation(n node) ast.Expr {
	switch {
	case n.is("call", 4):
		return r.call(n)
	case n.is("remote", 4):
		return &ast.Remote{Module: r.expr(n[2]), Name: r.expr(n[3])}
	case n.is("match", 4):
		return &ast.Match{Pattern: r.expr(n[2]), Value: r.expr(n[3])}
	case n.is("maybe_match", 4):
		return &ast.MaybeMatch{Pattern: r.expr(n[2]), Value: r.expr(n[3])}
	case n.is("op", 4):
		return &ast.Unary{Op: r.name(n[2]), X: r.expr(n[3])}
	case n.is("op", 5):
		return &ast.Infix{Op: r.name(n[2]), X: r.expr(n[3]), Y: r.expr(n[4])}
	case n.is("named_fun", 4):
		return &ast.Fun{Name: r.name(n[2]), Clauses: r.funClauses(n[3])}
	case n.is("fun", 3):
		return r.fun(r.node(n[2]), n[1])
	}
	for kind, tag := range comprehensionTags {
		if n.is(tag, 4) {
			return r.comprehension(n, ast.Collection(kind))
		}
	}
	return r.control(n)
}

// call reads {erlang, is_record}(X, name) as the compiler does. It is the last of the calls of tuples.
func (r *reader) call(n node) *ast.Call {
	call := &ast.Call{Callee: r.expr(n[2]), Args: r.exprs(n[3])}
	pair, ok := call.Callee.(*ast.Tuple)
	if ok && len(pair.Elems) == 2 && len(call.Args) == 2 && ast.IsAtom(pair.Elems[0], "erlang") && ast.IsAtom(pair.Elems[1], "is_record") {
		call.Callee = located(r, &ast.Remote{Module: pair.Elems[0], Name: pair.Elems[1]}, n[1])
	}
	return call
}

func (r *reader) fun(body node, anno term) ast.Expr {
	switch {
	case body.is("clauses", 2):
		return &ast.Fun{Clauses: r.funClauses(body[1])}
	case body.is("function", 3):
		name, arity := &ast.Atom{Name: r.name(body[1])}, &ast.Integer{Value: int64(r.int(body[2]))}
		return &ast.FunRef{Name: located(r, name, anno), Arity: located(r, arity, anno)}
	}
	r.expect(body.is("function", 4), body)
	return &ast.FunRef{Module: r.expr(body[1]), Name: r.expr(body[2]), Arity: r.expr(body[3])}
}

func (r *reader) comprehension(n node, kind ast.Collection) ast.Expr {
	templates, several := n[2].(list)
	if !several {
		templates = list{n[2]}
	}
	return &ast.Comprehension{Kind: kind, Templates: some(r, templates, r.element(kind)), Qualifiers: each(r, n[3], r.qualifier)}
}

// element returns the reader for one element of a collection.
func (r *reader) element(kind ast.Collection) func(term) ast.Expr {
	if kind == ast.OfMap {
		return func(t term) ast.Expr { return r.mapField(t) }
	}
	return r.expr
}

func (r *reader) qualifier(t term) ast.Expr {
	n := r.node(t)
	switch {
	case n.is("zip", 3):
		return located(r, &ast.Zip{Generators: some(r, n[2], r.generator)}, n[1])
	case strings.Contains(r.name(n[0]), "generate"):
		return r.generator(t)
	}
	return r.expr(t)
}

func (r *reader) generator(t term) *ast.Generator {
	n := r.node(t)
	tag, strict := strings.CutSuffix(r.name(n[0]), strictSuffix)
	i := slices.Index(generatorTags[:], atom(tag))
	r.expect(i >= 0 && len(n) == 4, n)
	kind := ast.Collection(i)
	return located(r, &ast.Generator{Kind: kind, Strict: strict, Pattern: r.element(kind)(n[2]), Source: r.expr(n[3])}, n[1])
}

func (r *reader) control(n node) ast.Expr {
	switch {
	case n.is("block", 3):
		return &ast.Block{Body: r.body(n[2])}
	case n.is("case", 4):
		return &ast.Case{Subject: r.expr(n[2]), Clauses: r.choices(n[3], 1)}
	case n.is("if", 3):
		return &ast.If{Clauses: r.choices(n[2], 0)}
	case n.is("receive", 3):
		return &ast.Receive{Clauses: r.choices(n[2], 1)}
	case n.is("receive", 5):
		return &ast.Receive{Clauses: r.clauses(n[2], 1), Timeout: r.expr(n[3]), After: r.body(n[4])}
	case n.is("try", 6):
		return &ast.Try{Body: r.body(n[2]), Clauses: r.clauses(n[3], 1), Handlers: r.handlers(n[4]), After: r.exprs(n[5])}
	case n.is("catch", 3):
		return &ast.Catch{X: r.expr(n[2])}
	case n.is("maybe", 3):
		return &ast.Maybe{Body: r.body(n[2])}
	case n.is("maybe", 4):
		section := r.sized(n[3], 3)
		maybe := &ast.Maybe{Body: r.body(n[2]), Else: r.choices(section[2], 1)}
		r.locate(&maybe.ElseAt, section[1])
		return maybe
	}
	return r.typeExpr(n)
}

func (r *reader) clause(t term) *ast.Clause {
	n := r.node(t)
	r.expect(n.is("clause", 5), n)
	return located(r, &ast.Clause{Patterns: r.exprs(n[2]), Guard: each(r, n[3], r.exprs), Body: r.body(n[4])}, n[1])
}

// clauses reads clauses that each have so many patterns.
func (r *reader) clauses(t term, patterns int) []*ast.Clause {
	return each(r, t, func(t term) *ast.Clause {
		c := r.clause(t)
		r.expect(len(c.Patterns) == patterns, t)
		return c
	})
}

// choices is clauses, where the syntax demands one and the compiler does not. One that never matches then stands in.
func (r *reader) choices(t term, patterns int) []*ast.Clause {
	if clauses := r.clauses(t, patterns); len(clauses) > 0 {
		return clauses
	}
	never := &ast.Clause{Guard: [][]ast.Expr{{&ast.Atom{Name: "false"}}}, Body: []ast.Expr{&ast.Atom{Name: "false"}}}
	for range patterns {
		never.Patterns = append(never.Patterns, &ast.Var{Name: "_"})
	}
	return []*ast.Clause{never}
}

func (r *reader) funClauses(t term) []*ast.Clause {
	clauses := some(r, t, r.clause)
	for _, c := range clauses {
		r.expect(len(c.Patterns) == len(clauses[0].Patterns), t)
	}
	return clauses
}

func (r *reader) handlers(t term) []*ast.Clause {
	clauses := r.clauses(t, 1)
	for _, c := range clauses {
		triple, ok := c.Patterns[0].(*ast.Tuple)
		r.expect(ok && len(triple.Elems) == 3, t)
		c.Patterns = triple.Elems
	}
	return clauses
}
