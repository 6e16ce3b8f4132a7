package interp

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
	"erlflow/runner/interp/library"
	"erlflow/runner/interp/term"
)

// recordExpr compiles a Field, an Update or a Native.
func (c *compiler) recordExpr(t *flowgraph.Term, kids []flowgraph.TermID) expr {
	record := &c.graph.Records[t.Ref]
	switch {
	case t.Kind == flowgraph.Native:
		return c.newNative(record, kids)
	case record.Native:
		return c.nativeOperation(t, record, kids)
	}
	base, tag, size := c.expr(kids[0]), term.NewAtom(record.Name), len(record.Fields)+1
	elems := func(p *process) []term.Term {
		value := base(p)
		elems := term.Elems(value, size)
		if elems == nil || elems[0] != tag {
			panic(term.Failure("badrecord", value))
		}
		return elems
	}
	if t.Kind == flowgraph.Field {
		i := c.graph.Terms[kids[1]].Ref - 1
		return func(p *process) term.Term { return elems(p)[i] }
	}
	positions, values := fields[term.Int](c, kids[1:], c.expr)
	return func(p *process) term.Term {
		updated := p.heap.Tuple(elems(p)...)
		for i, position := range positions {
			updated.Elems[position-1] = values[i](p)
		}
		return updated
	}
}

// fields compiles the keys and the values of a record's fields.
func fields[Key term.Term, V any](c *compiler, ids []flowgraph.TermID, compile func(flowgraph.TermID) V) (keys []Key, values []V) {
	for _, id := range ids {
		kids := c.graph.Kids(id)
		keys, values = append(keys, term.As[Key](c.constant(kids[0]))), append(values, compile(kids[1]))
	}
	return keys, values
}

// recognizer returns the test for a native record as this module names it. Unless
// public, the operation is only for the records of this module and those that are exported.
func (c *compiler) recognizer(record *flowgraph.Record, public bool) func(term.Term) (*term.Record, bool) {
	here, module, name := c.name, term.NewAtom(record.Module), term.NewAtom(record.Name)
	return func(value term.Term) (*term.Record, bool) {
		r, ok := value.(*term.Record)
		return r, ok && (public || r.Exported || r.Module == here) && (record.Name == "" || r.Module == module && r.Name == name)
	}
}

func (c *compiler) nativePattern(t *flowgraph.Term, kids []flowgraph.TermID) matcher {
	recognize := c.recognizer(&c.graph.Records[t.Ref], len(kids) == 0)
	names, patterns := fields[term.Atom](c, kids, c.pattern)
	return func(p *process, value term.Term) bool {
		r, ok := recognize(value)
		for i := 0; ok && i < len(names); i++ {
			at := slices.Index(r.Fields, names[i])
			ok = at >= 0 && patterns[i](p, r.Values[at])
		}
		return ok
	}
}

func (c *compiler) nativeOperation(t *flowgraph.Term, record *flowgraph.Record, kids []flowgraph.TermID) expr {
	base, recognize := c.expr(kids[0]), c.recognizer(record, t.Kind == flowgraph.Field && record.Name == "")
	checked := func(p *process) *term.Record {
		value := base(p)
		r, ok := recognize(value)
		if !ok {
			panic(term.Failure("badrecord", value))
		}
		return r
	}
	if t.Kind == flowgraph.Field {
		name := term.As[term.Atom](c.constant(kids[1]))
		return func(p *process) term.Term {
			r := checked(p)
			return r.Values[p.fieldIndex(r.Shape, name)]
		}
	}
	names, values := fields[term.Atom](c, kids[1:], c.expr)
	return func(p *process) term.Term { return p.updateNative(checked(p), names, values) }
}

func (p *process) fieldIndex(shape *term.Shape, name term.Atom) int {
	i := slices.Index(shape.Fields, name)
	if i < 0 {
		panic(p.fieldFailure("badfield", shape, name))
	}
	return i
}

func (p *process) fieldFailure(tag string, shape *term.Shape, name term.Atom) *term.Exception {
	return term.Failure(tag, p.heap.Tuple(p.heap.Tuple(shape.Module, shape.Name), name))
}

func (p *process) updateNative(r *term.Record, names []term.Atom, values []expr) *term.Record {
	p.heap.Reserve(len(r.Values)+2, term.SlotSize)
	updated := &term.Record{Shape: r.Shape, Values: slices.Clone(r.Values)}
	for i, name := range names {
		updated.Values[p.fieldIndex(r.Shape, name)] = values[i](p)
	}
	return updated
}

func (c *compiler) newNative(record *flowgraph.Record, kids []flowgraph.TermID) expr {
	here, module := c.module, term.NewAtom(record.Module)
	names, values := fields[term.Atom](c, kids, c.expr)
	return func(p *process) term.Term {
		var defaults *term.Record
		owner := here
		if module != here.name {
			owner = p.programModule(module)
		}
		if owner != nil {
			defaults = owner.defaultRecord(p, record.Name)
		}
		if defaults == nil || !defaults.Exported && owner != here {
			panic(term.Failure("badrecord", p.heap.Tuple(module, term.NewAtom(record.Name))))
		}
		r := p.updateNative(defaults, names, values)
		if i := slices.Index(r.Values, nil); i >= 0 {
			panic(p.fieldFailure("novalue", r.Shape, r.Fields[i]))
		}
		return r
	}
}

// defaultRecord returns a native record of the module with its defaults, and nil values where it has none.
func (m *module) defaultRecord(p *process, name string) *term.Record {
	if r := m.records[name]; r != nil {
		return r
	}
	decl := m.names().Record(name)
	if decl == nil || !decl.Native {
		return nil
	}
	// A graph has only the records that its code names, so lower some code that names this one.
	use := &ast.Function{Clauses: []*ast.Clause{{Body: []ast.Expr{&ast.Record{Name: ast.RecordName{Name: name}}}}}}
	graph, _ := library.Plain(&ast.Module{Name: m.tree.Name, Release: m.tree.Release, Files: m.tree.Files, Forms: []ast.Form{decl, use}})
	if len(graph.Records) < 2 {
		return nil
	}
	c, declared := compiler{module: m.machine.newModule(graph, nil)}, graph.Records[1]
	r := &term.Record{Shape: &term.Shape{Module: m.name, Name: term.NewAtom(name), Exported: m.names().RecordExported(name)}}
	for i, field := range declared.Fields {
		var value term.Term
		if declared.Defaults[i] != 0 {
			value = c.expr(declared.Defaults[i])(p)
		}
		r.Fields = append(r.Fields, term.NewAtom(field))
		r.Values = append(r.Values, value)
	}
	m.records[name] = r
	return r
}
