package interp

import (
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
)

// A matcher matches a value against a pattern. It binds as it goes: the slots
// that it has written before it fails are of variables that nothing can see.
type matcher func(p *process, value term.Term) bool

// patterns leaves nil for each wildcard.
func (c *compiler) patterns(ids []flowgraph.TermID) []matcher {
	matchers := make([]matcher, len(ids))
	for i, id := range ids {
		if c.graph.Terms[id].Kind != flowgraph.Wildcard {
			matchers[i] = c.pattern(id)
		}
	}
	c.terms += len(ids) / termsPerStep
	return matchers
}

func (p *process) matchAll(patterns []matcher, values []term.Term) bool {
	for i, matches := range patterns {
		if matches != nil && !matches(p, values[i]) {
			return false
		}
	}
	return true
}

func (c *compiler) pattern(id flowgraph.TermID) matcher {
	c.terms++
	t, kids := &c.graph.Terms[id], c.graph.Kids(id)
	if t.Ground {
		return equalTo(c.constant(id))
	}
	switch t.Kind {
	case flowgraph.Wildcard:
		return anything
	case flowgraph.Bind:
		slot := c.slotOf(flowgraph.VarID(t.Ref))
		return func(p *process, value term.Term) bool {
			p.frame[slot] = value
			return true
		}
	case flowgraph.Both:
		left, right := c.pattern(kids[0]), c.pattern(kids[1])
		return func(p *process, value term.Term) bool { return left(p, value) && right(p, value) }
	case flowgraph.Tuple:
		elems := c.patterns(kids)
		return func(p *process, value term.Term) bool {
			tuple, ok := value.(*term.Tuple)
			return ok && len(tuple.Elems) == len(elems) && p.matchAll(elems, tuple.Elems)
		}
	case flowgraph.List:
		return listPattern(c.patterns(kids[:len(kids)-1]), c.pattern(kids[len(kids)-1]))
	case flowgraph.Map:
		return c.mapPattern(kids)
	case flowgraph.Binary:
		prefix := c.binaryPrefix(kids, false)
		return func(p *process, value term.Term) bool {
			bits, ok := value.(*term.Bits)
			return ok && prefix(p, bits) == bits.Len()
		}
	case flowgraph.Native:
		return c.nativePattern(t, kids)
	default:
		wanted := c.guardExpr(id)
		return func(p *process, value term.Term) bool {
			want := wanted(p)
			return want != nil && p.heap.Same(want, value)
		}
	}
}

func anything(*process, term.Term) bool { return true }

func equalTo(want term.Term) matcher {
	switch want := want.(type) {
	case term.Atom:
		return identical(want)
	case term.Int:
		return identical(want)
	case term.Empty:
		return identical(want)
	}
	return func(p *process, value term.Term) bool { return p.heap.Same(want, value) }
}

func identical[T comparable](want T) matcher {
	return func(_ *process, value term.Term) bool {
		got, ok := value.(T)
		return ok && got == want
	}
}

func listPattern(heads []matcher, tail matcher) matcher {
	return func(p *process, value term.Term) bool {
		for _, matches := range heads {
			cell, ok := value.(*term.Cons)
			if !ok || matches != nil && !matches(p, cell.Head) {
				return false
			}
			value = cell.Tail
		}
		return tail(p, value)
	}
}

func (c *compiler) mapPattern(fields []flowgraph.TermID) matcher {
	keys, values := make([]expr, len(fields)), make([]matcher, len(fields))
	for i, field := range fields {
		kids := c.graph.Kids(field)
		keys[i] = c.guardExpr(kids[0])
		values[i] = c.pattern(kids[1])
	}
	return func(p *process, value term.Term) bool {
		m, ok := value.(*term.Map)
		for i := 0; ok && i < len(keys); i++ {
			var found term.Term
			if key := keys[i](p); key != nil {
				found = p.heap.Get(m, key)
			}
			ok = found != nil && values[i](p, found)
		}
		return ok
	}
}
