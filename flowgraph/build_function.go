package flowgraph

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// A function is the state of a function or fun while it is lowered.
type function struct {
	id     FuncID
	parent *function
	self   string // a named fun's name
	frame

	captured map[VarID]VarID // from the original of each captured variable to its definition here
	captures []TermID        // the uses in the Closure node
}

// function lowers the clauses of a function or fun.
func (b *builder) function(id FuncID, self string, clauses []*ast.Clause) {
	m := &b.m
	decl := m.Funcs[id]
	nodes, rows, vars, uses := len(m.Nodes), len(m.Clauses), len(m.Vars), len(m.Uses)
	outer := b.suspend()
	mark := len(b.bindings)
	b.fn = &function{id: id, parent: b.fn, self: self}

	head := ast.Loc{Span: headSpan(&decl, firstWritten(clauses)), At: decl.At}
	b.startPath(exit{live: !m.Nodes[decl.Origin].Dead})
	imported := b.emit(&head, Node{Kind: Import})
	context := b.emit(&head, Node{Kind: Context})
	m.Funcs[id].Import = imported
	m.Funcs[id].Context = context
	if self != "" {
		m.Funcs[id].Self = b.bind(&ast.Var{Loc: head, Name: self}, context)
	}

	result := dest{template: Var{Kind: Ret, Slot: b.fn.newSlot()}, tail: true}
	if b.isDirect(clauses) {
		b.params(imported, clauses[0], true)
		b.body(clauses[0].Body, &result)
	} else {
		b.head(imported, clauses, &result)
	}
	ret := b.returns(&decl, &result)

	f := &m.Funcs[id]
	f.Return = ret
	f.Slots = int(b.fn.slots) + 1
	f.Nodes, f.Clauses = since[NodeID](nodes, m.Nodes), since[ClauseID](rows, m.Clauses)
	f.Vars, f.Uses = since[VarID](vars, m.Vars), since[UseID](uses, m.Uses)
	if f.IsFun() {
		m.Nodes[f.Origin].Args = b.list(b.fn.captures...)
	}
	b.fn = b.fn.parent
	b.leave(mark)
	b.resume(outer)
}

// returns emits the Return of a function, at its last token.
func (b *builder) returns(f *Func, result *dest) NodeID {
	end := ast.Loc{Span: f.Span, At: f.At}
	if end.Start < end.End {
		end.Start = end.End - 1
	}
	from := b.pending()
	returned := b.use(b.gather(result, end.Span), end.Span)
	written := false // else a transform decides whether the function ends here or in a tail call
	for def := range b.m.Reaching(UseID(b.m.Terms[returned].Ref)) {
		written = written || !b.m.Vars[def].Span.Synthetic()
	}
	return b.consume(from, &end, Node{Kind: Return, Args: b.list(returned), Optional: !written})
}

func since[ID ~int32, T any](start int, table []T) Range[ID] {
	return Range[ID]{ID(start), ID(len(table))}
}

// firstWritten passes over the clauses that a transform has put before the user's.
func firstWritten(clauses []*ast.Clause) *ast.Clause {
	i := slices.IndexFunc(clauses, func(c *ast.Clause) bool { return !c.Synthetic() })
	return clauses[max(i, 0)]
}

// headSpan returns the keyword of a fun, or the name and first patterns of a function.
func headSpan(f *Func, first *ast.Clause) source.Span {
	span := f.Span
	switch last := len(first.Patterns) - 1; {
	case f.IsFun():
		span.End = min(span.End, span.Start+source.Pos(len("fun")))
	case last >= 0:
		span.End = min(span.End, max(span.Start, first.Patterns[last].Where().End+1))
	default:
		span.End = min(span.End, span.Start+source.Pos(len(f.Name)+len("()")))
	}
	return span
}

// isDirect reports whether a function already has one clause with distinct variables as parameters.
func (b *builder) isDirect(clauses []*ast.Clause) bool {
	if len(clauses) > 1 || len(clauses[0].Guard) > 0 {
		return false
	}
	patterns := clauses[0].Patterns
	for i, pattern := range patterns {
		v, ok := pattern.(*ast.Var)
		if !ok || v.Name == b.fn.self {
			return false
		}
		for _, earlier := range patterns[:i] {
			if w, ok := earlier.(*ast.Var); ok && v.Name != "_" && w.Name == v.Name {
				return false
			}
		}
	}
	return true
}

// params defines the parameters: the clause's own variables if direct, else made-up ones.
func (b *builder) params(imported NodeID, clause *ast.Clause, direct bool) Range[VarID] {
	start := len(b.m.Vars)
	for i, pattern := range clause.Patterns {
		if v, ok := pattern.(*ast.Var); direct && ok && v.Name != "_" {
			b.bind(v, imported)
		} else {
			b.newVar(Var{Kind: Arg, Ref: int32(i + 1), Slot: b.fn.newSlot(), Node: imported, Span: pattern.Where().Span})
		}
	}
	params := since[VarID](start, b.m.Vars)
	b.m.Funcs[b.fn.id].Params = params
	return params
}

// head lowers a function's clauses as one branch over its parameters.
func (b *builder) head(imported NodeID, clauses []*ast.Clause, result *dest) {
	from := b.pending()
	top := len(b.scratch)
	for param := range b.params(imported, firstWritten(clauses), false).All() {
		b.push(b.use(param, b.m.Vars[param].Span))
	}
	entry := &b.m.Nodes[imported]
	branch := b.consume(from, &ast.Loc{Span: entry.Span, At: entry.At}, Node{Kind: Branch, Form: Head, Args: b.pop(top)})
	b.m.Funcs[b.fn.id].Head = branch
	b.clauses(branch, clauses, result)
}

// closure lowers a fun expression.
func (b *builder) closure(e *ast.Fun, d *dest) {
	id := FuncID(len(b.m.Funcs))
	node := b.emit(&e.Loc, Node{Kind: Closure, Ref: int32(id)})
	outer := &b.m.Funcs[b.fn.id]
	b.m.Funcs = append(b.m.Funcs, Func{
		Name: outer.Name, Arity: len(e.Clauses[0].Patterns), Owner: outer.Owner, Origin: node,
		Span: e.Span, At: e.At, Outside: outer.Outside,
	})
	b.function(id, e.Name, e.Clauses)
	b.define(d, node)
}

// capture returns the definition through which fn sees a variable of an
// enclosing function. Each fun on the way captures it too.
func (b *builder) capture(fn *function, original *binding) VarID {
	if original.fn == fn {
		return original.v
	}
	if v, ok := fn.captured[original.v]; ok {
		return v
	}
	outer := b.capture(fn.parent, original)
	f := &b.m.Funcs[fn.id]
	keyword := b.m.Nodes[f.Context].Span
	v := b.newVar(Var{Ref: original.name, Slot: fn.newSlot(), Node: f.Context, Span: keyword})
	if fn.captured == nil {
		fn.captured = make(map[VarID]VarID)
	}
	fn.captured[original.v] = v
	fn.captures = append(fn.captures, b.newUse(Use{Var: outer, Node: f.Origin, Span: keyword}))
	f.Captures = append(f.Captures, v)
	return v
}
