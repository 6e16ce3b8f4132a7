package interp

import (
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
)

// An expr computes the value of a term of the graph.
type expr func(p *process) term.Term

func always(value term.Term) expr { return func(*process) term.Term { return value } }

func (c *compiler) exprs(ids []flowgraph.TermID) []expr {
	exprs := make([]expr, len(ids))
	for i, id := range ids {
		exprs[i] = c.expr(id)
	}
	return exprs
}

func (c *compiler) expr(id flowgraph.TermID) expr {
	c.terms++
	t, kids := &c.graph.Terms[id], c.graph.Kids(id)
	if t.Ground {
		return always(c.constant(id))
	}
	switch t.Kind {
	case flowgraph.UseOf:
		slot := c.slotOf(c.graph.Uses[t.Ref].Var)
		return func(p *process) term.Term { return p.frame[slot] }
	case flowgraph.Tuple:
		elems := c.exprs(kids)
		return func(p *process) term.Term {
			tuple := p.heap.BlankTuple(len(elems))
			for i, elem := range elems {
				tuple.Elems[i] = elem(p)
			}
			return tuple
		}
	case flowgraph.List:
		elems := c.exprs(kids)
		return func(p *process) term.Term {
			list := elems[len(elems)-1](p)
			for i := len(elems) - 2; i >= 0; i-- {
				list = p.heap.Cons(elems[i](p), list)
			}
			return list
		}
	case flowgraph.Map:
		return c.mapExpr(always(term.EmptyMap), kids)
	case flowgraph.MapUpdate:
		return c.mapExpr(c.expr(kids[0]), kids[1:])
	case flowgraph.Binary:
		return c.binaryExpr(kids)
	case flowgraph.Op:
		return c.operation(c.graph.Strings[t.Ref], kids)
	default:
		return c.recordExpr(t, kids)
	}
}

func (c *compiler) mapExpr(base expr, fields []flowgraph.TermID) expr {
	type field struct {
		put        func(h *term.Heap, m *term.Map, key, value term.Term) *term.Map
		key, value expr
	}
	compiled := make([]field, len(fields))
	for i, id := range fields {
		kids := c.graph.Kids(id)
		compiled[i] = field{(*term.Heap).Put, c.expr(kids[0]), c.expr(kids[1])}
		if c.graph.Terms[id].Kind == flowgraph.Exact {
			compiled[i].put = (*term.Heap).Update
		}
	}
	return func(p *process) term.Term {
		m := term.AsMap(base(p))
		for _, f := range compiled {
			m = f.put(p.heap, m, f.key(p), f.value(p))
		}
		return m
	}
}

// constants makes the values of a module's ground terms, each once, since record defaults share them.
type constants struct {
	graph  *flowgraph.Module
	heap   *term.Heap
	values map[flowgraph.TermID]term.Term
}

func newConstants(graph *flowgraph.Module, heap *term.Heap) constants {
	return constants{graph, heap, map[flowgraph.TermID]term.Term{}}
}

func (c *constants) constant(id flowgraph.TermID) term.Term {
	value := c.values[id]
	if value == nil {
		value = c.evaluate(&c.graph.Terms[id])
		c.values[id] = value
	}
	return value
}

func (c *constants) evaluate(t *flowgraph.Term) term.Term {
	g, h, kids := c.graph, c.heap, c.graph.List(t.Kids)
	switch t.Kind {
	case flowgraph.Atom:
		return term.NewAtom(g.Strings[t.Ref])
	case flowgraph.Int:
		return term.Int(t.Ref)
	case flowgraph.BigInt:
		return h.Integer(g.Bigs[t.Ref])
	case flowgraph.Float:
		return term.Float(g.Floats[t.Ref])
	case flowgraph.String:
		return h.String(g.Strings[t.Ref])
	case flowgraph.Tuple:
		return &term.Tuple{Elems: c.all(kids)}
	case flowgraph.List:
		elems := c.all(kids)
		return h.Prepend(elems[:len(elems)-1], elems[len(elems)-1])
	case flowgraph.Map:
		m := term.EmptyMap
		for _, field := range kids {
			pair := c.all(g.Kids(field))
			m = h.Put(m, pair[0], pair[1])
		}
		return m
	case flowgraph.Binary:
		return c.binary(kids)
	default:
		return term.Nil
	}
}

func (c *constants) all(ids []flowgraph.TermID) []term.Term {
	values := c.heap.Slots(len(ids))
	for i, id := range ids {
		values[i] = c.constant(id)
	}
	return values
}
