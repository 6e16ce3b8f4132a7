package flowgraph

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
)

// A context says how the parts of a structure are lowered. Erlang writes
// structures alike in expressions, guards and patterns.
type context struct {
	mode mode
	// For a pattern, and the sizes and keys within it:
	node      NodeID
	shadowing bool // its variables are new even if outer ones have their names
	start     int  // the length of the scope before it
	binary    int  // the same before the binary that a size is in
}

type mode uint8

const (
	inExpr mode = iota
	inGuard
	inPattern
)

func (b *builder) patternAt(node NodeID, shadowing bool) context {
	return context{mode: inPattern, node: node, shadowing: shadowing, start: len(b.bindings)}
}

// part lowers a part of a structure.
func (b *builder) part(e ast.Expr, in context) TermID {
	switch in.mode {
	case inGuard:
		return b.guardExpr(e, in)
	case inPattern:
		return b.pattern(e, in)
	default:
		return b.operand(e)
	}
}

// forValue returns the context of a size or a key: in a pattern, it is evaluated and not matched.
func (in context) forValue(binary int) context {
	if in.mode == inPattern {
		in.mode = inGuard
		in.binary = binary
	}
	return in
}

// structure lowers a literal or a structure, and returns 0 for anything else.
func (b *builder) structure(e ast.Expr, in context) TermID {
	top := len(b.scratch)
	switch e := e.(type) {
	case *ast.Tuple:
		b.parts(e.Elems, in)
		return b.compound(Tuple, 0, top)
	case *ast.List:
		b.parts(e.Elems, in)
		tail := b.nilTerm
		if e.Tail != nil {
			tail = b.part(e.Tail, in)
		}
		return b.endList(top, tail)
	case *ast.Map:
		return b.mapTerm(e, in)
	case *ast.Binary:
		return b.binary(e, in)
	case *ast.Record:
		return b.record(e, in)
	case *ast.RecordAccess:
		return b.recordAccess(e, in)
	case *ast.RecordIndex:
		return b.fieldKey(b.recordRef(e, ast.RecordName{Name: e.Name}), e.Field)
	case *ast.Call:
		return b.recordInfo(e)
	default:
		return b.literal(e)
	}
}

func (b *builder) parts(parts []ast.Expr, in context) {
	for _, e := range parts {
		b.push(b.part(e, in))
	}
}

// compound returns a term whose kids are on the stack. It is ground if they all are.
func (b *builder) compound(kind TermKind, ref int32, top int) TermID {
	ground := !slices.ContainsFunc(b.scratch[top:], func(t TermID) bool { return !b.m.Terms[t].Ground })
	return b.newTerm(Term{Kind: kind, Ground: ground, Ref: ref, Kids: b.pop(top)})
}

// operation is like compound, for a term that is never a constant.
func (b *builder) operation(kind TermKind, ref int32, top int) TermID {
	return b.newTerm(Term{Kind: kind, Ref: ref, Kids: b.pop(top)})
}

func (b *builder) endList(top int, tail TermID) TermID {
	if len(b.scratch) == top {
		return tail
	}
	b.push(tail)
	return b.compound(List, 0, top)
}

func (b *builder) pair(kind TermKind, key, value TermID) TermID {
	top := len(b.scratch)
	b.scratch = append(b.scratch, key, value)
	return b.compound(kind, 0, top)
}

func (b *builder) mapTerm(e *ast.Map, in context) TermID {
	top := len(b.scratch)
	if e.Base != nil {
		b.push(b.part(e.Base, in))
	}
	for _, field := range e.Fields {
		kind := Assoc
		if field.Exact {
			kind = Exact
		}
		key := b.part(field.Key, in.forValue(len(b.bindings)))
		b.push(b.pair(kind, key, b.part(field.Value, in)))
	}
	switch {
	case e.Base != nil:
		return b.operation(MapUpdate, 0, top)
	case in.mode == inPattern:
		return b.operation(Map, 0, top)
	default:
		return b.compound(Map, 0, top)
	}
}

func (b *builder) binary(e *ast.Binary, in context) TermID {
	top := len(b.scratch)
	sizes := in.forValue(len(b.bindings))
	for _, segment := range e.Segments {
		if s, ok := segment.Value.(*ast.String); ok && s.Value == "" {
			continue // it stands for no segments
		}
		at := len(b.scratch)
		b.push(b.part(segment.Value, in))
		if segment.Size != nil {
			b.push(b.part(segment.Size, sizes))
		}
		t := Term{Kind: Segment, Ref: b.bitType(segment.Types), Kids: b.pop(at)}
		t.Ground = b.m.isPlainSegment(&t)
		b.push(b.newTerm(t))
	}
	return b.compound(Binary, 0, top)
}

// isPlainSegment reports whether a segment is a constant that fits its bits.
func (m *Module) isPlainSegment(segment *Term) bool {
	kids := m.List(segment.Kids)
	value := m.Terms[kids[0]]
	bits := int32(8)
	if len(kids) > 1 {
		size := m.Terms[kids[1]]
		if size.Kind != Int || size.Ref < 0 || size.Ref > 64 {
			return false
		}
		bits = min(size.Ref, 31)
	}
	fits := func(n int32) bool { return n >= 0 && n>>bits == 0 }
	switch bitType := m.BitTypes[segment.Ref]; {
	case bitType == BitType{Type: "utf8"}:
		return value.Kind == String && len(kids) == 1
	case bitType != BitType{}:
		return false
	case value.Kind == String:
		return !slices.ContainsFunc([]rune(m.Strings[value.Ref]), func(c rune) bool { return !fits(c) })
	default:
		return value.Kind == Int && fits(value.Ref)
	}
}

func (b *builder) pattern(e ast.Expr, in context) TermID {
	top := len(b.scratch)
	switch e := e.(type) {
	case *ast.Var:
		return b.patternVar(e, in)
	case *ast.Match:
		b.push(b.pattern(e.Pattern, in))
		b.push(b.pattern(e.Value, in))
		return b.operation(Both, 0, top)
	case *ast.Infix:
		if e.Op == "++" {
			b.prefix(e.X, in)
			return b.endList(top, b.pattern(e.Y, in))
		}
		return b.guardExpr(e, context{mode: inGuard})
	case *ast.Unary:
		return b.guardExpr(e, context{mode: inGuard})
	}
	if t := b.structure(e, in); t != 0 {
		return t
	}
	panic(refuse(e, "illegal pattern"))
}

func (b *builder) patternVar(v *ast.Var, in context) TermID {
	if v.Name == "_" {
		return b.wildcard
	}
	i := b.lookup(v.Name)
	// The compiler lets no parameter of a named fun shadow that name.
	ownName := v.Name == b.fn.self && b.m.Nodes[in.node].Form == Head
	if i != 0 && (!in.shadowing || int(i) >= in.start || ownName) {
		return b.variable(v, i)
	}
	return b.newTerm(Term{Kind: Bind, Ref: int32(b.bind(v, in.node))})
}

// prefix pushes the elements of the constant list on the left of a pattern's ++.
func (b *builder) prefix(e ast.Expr, in context) {
	switch e := e.(type) {
	case *ast.String:
		for _, c := range e.Value {
			b.push(b.smallInt(c))
		}
	case *ast.List:
		b.parts(e.Elems, in)
		if e.Tail != nil {
			b.prefix(e.Tail, in)
		}
	default:
		panic(refuse(e, "illegal pattern"))
	}
}

func (b *builder) guard(alternatives [][]ast.Expr) TermID {
	if len(alternatives) == 0 || len(alternatives[0]) == 1 && ast.IsAtom(alternatives[0][0], "true") && len(alternatives) == 1 {
		return 0
	}
	top := len(b.scratch)
	for _, tests := range alternatives {
		at := len(b.scratch)
		for _, test := range tests {
			b.push(b.guardExpr(modernTest(test), context{mode: inGuard}))
		}
		b.push(b.operation(AllOf, 0, at))
	}
	return b.operation(AnyOf, 0, top)
}

// modernTest turns an obsolete type test, such as integer(X), into is_integer(X).
func modernTest(test ast.Expr) ast.Expr {
	if call, ok := test.(*ast.Call); ok {
		if name, ok := call.Callee.(*ast.Atom); ok && lint.IsOldTypeTest(name.Name, len(call.Args)) {
			return &ast.Call{Loc: call.Loc, Callee: &ast.Atom{Name: "is_" + name.Name}, Args: call.Args}
		}
	}
	return test
}

func (b *builder) guardExpr(e ast.Expr, in context) TermID {
	if t := b.structure(e, in); t != 0 {
		return t
	}
	switch e := e.(type) {
	case *ast.Var:
		i := b.lookup(e.Name)
		// A size sees the earlier segments of its binary, but nothing else of the pattern.
		if outer := b.bindings[i].shadowed; outer != 0 && int(i) >= in.start && int(i) < in.binary {
			i = outer
		}
		return b.variable(e, i)
	case *ast.Unary:
		return b.op(e.Op, in, e.X)
	case *ast.Infix:
		return b.op(e.Op, in, e.X, e.Y)
	case *ast.Call:
		if callee, _, ok := b.staticCallee(e); ok {
			callee, args := b.expandRecordTest(Callee{MFA: MFA{"erlang", callee.Name, callee.Arity}}, e.Args)
			return b.op(callee.Name, in, args...)
		}
	}
	panic(refuse(e, "illegal guard expression"))
}

func (b *builder) op(name string, in context, args ...ast.Expr) TermID {
	top := len(b.scratch)
	b.parts(args, in)
	return b.operation(Op, b.intern(name), top)
}
