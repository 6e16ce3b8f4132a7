package cfa

import (
	"slices"

	"erlflow/flowgraph"
)

// A shape is what can be told of a value from the text that builds it. It is
// immutable, and its parts are worked out as a pattern asks for them.
type shape struct {
	class class
	size  int32 // of a tuple; -1 if it is not known
	atom  string
	// Where the parts come from: a term, or else kids. With neither they are not known.
	term flowgraph.TermID
	m    *flowgraph.Module
	kids []shape
}

type class uint8

const (
	anyClass class = iota
	atomClass
	tupleClass
	nilClass
	consClass // a List term
	listClass // any list
	mapClass  // a map or a native record
	numberClass
	bitsClass
	opaqueClass // a fun, a pid or a reference, which only a variable matches
)

func atomShape(name string) shape { return shape{class: atomClass, atom: name} }

func tupleShape(kids ...shape) shape {
	return shape{class: tupleClass, size: int32(len(kids)), kids: kids}
}

// shapeOf returns the shape of an operand, or of the term of an Eval.
func shapeOf(m *flowgraph.Module, id flowgraph.TermID) shape {
	t := &m.Terms[id]
	for t.Kind == flowgraph.UseOf {
		v := m.Uses[t.Ref].Var
		switch n := &m.Nodes[m.Vars[v].Node]; {
		case n.Kind == flowgraph.Eval:
			id = n.Term
		case n.Kind == flowgraph.Context && v != m.Funcs[n.Func].Self:
			id = captured(m, n.Func, v)
		case makesOpaque(m, n):
			return shape{class: opaqueClass}
		default:
			return shape{}
		}
		t = &m.Terms[id]
	}
	s := shape{m: m, term: id}
	switch t.Kind {
	case flowgraph.Atom:
		return atomShape(m.Strings[t.Ref])
	case flowgraph.Tuple:
		s.class, s.size = tupleClass, int32(t.Kids.Len())
	case flowgraph.Nil:
		s.class = nilClass
	case flowgraph.List:
		s.class = consClass
	case flowgraph.String:
		s.class = listClass
	case flowgraph.Map:
		s.class = mapClass
	case flowgraph.MapUpdate, flowgraph.Native:
		return shape{class: mapClass}
	case flowgraph.Int, flowgraph.BigInt, flowgraph.Float:
		s.class = numberClass
	case flowgraph.Binary:
		s.class = bitsClass
	}
	return s
}

// captured returns the operand, where a fun is made, from which it gets one of its Captures.
func captured(m *flowgraph.Module, fun flowgraph.FuncID, v flowgraph.VarID) flowgraph.TermID {
	f := &m.Funcs[fun]
	return m.List(m.Nodes[f.Origin].Args)[slices.Index(f.Captures, v)]
}

// makesOpaque reports whether a node's value is a new pid or reference. Those tag most replies.
func makesOpaque(m *flowgraph.Module, n *flowgraph.Node) bool {
	if n.Kind != flowgraph.Call && n.Kind != flowgraph.Builtin {
		return false
	}
	switch callee := &m.Callees[n.Ref]; callee.Name {
	case "self", "spawn", "spawn_link", "make_ref", "monitor", "alias":
		return callee.Module == "erlang"
	default:
		return false
	}
}

// element returns the shape of a tuple's element, counted from 0.
func (s shape) element(i int) shape {
	switch {
	case s.m != nil && i < int(s.size):
		return shapeOf(s.m, s.m.Kids(s.term)[i])
	case i < len(s.kids):
		return s.kids[i]
	default:
		return shape{}
	}
}

// integer returns the value of a small integer.
func (s shape) integer() (int, bool) {
	if s.class != numberClass || s.m == nil || s.m.Terms[s.term].Kind != flowgraph.Int {
		return 0, false
	}
	return int(s.m.Terms[s.term].Ref), true
}

// mayEqual reports whether two values of these shapes may compare equal. It looks at no parts.
func (s shape) mayEqual(other shape) bool {
	switch {
	case s.class == anyClass || other.class == anyClass:
		return true
	case s.class == atomClass || other.class == atomClass || s.class == opaqueClass || other.class == opaqueClass:
		return s.class == other.class && s.atom == other.atom
	default:
		a, known := s.integer()
		b, alsoKnown := other.integer()
		return !known || !alsoKnown || a == b
	}
}

// A verdict says whether the values of a shape match a pattern. The verdict of a conjunction is the least of its parts'.
type verdict uint8

const (
	never verdict = iota
	maybe
	always
)

func maybeIf(possible bool) verdict {
	if possible {
		return maybe
	}
	return never
}

// match holds the shape against a pattern of the module m.
func (s shape) match(m *flowgraph.Module, pattern flowgraph.TermID) verdict {
	t := &m.Terms[pattern]
	switch t.Kind {
	case flowgraph.Bind, flowgraph.Wildcard:
		return always
	case flowgraph.Both:
		kids := m.Kids(pattern)
		return min(s.match(m, kids[0]), s.match(m, kids[1]))
	case flowgraph.UseOf:
		return maybeIf(s.mayEqual(shapeOf(m, pattern)))
	case flowgraph.Op:
		return maybe
	}
	if s.class == anyClass {
		return maybe
	}
	switch t.Kind {
	case flowgraph.Atom:
		if s.class == atomClass && s.atom == m.Strings[t.Ref] {
			return always
		}
		return never
	case flowgraph.Tuple:
		return s.matchTuple(m, m.Kids(pattern))
	case flowgraph.Nil:
		if s.class == nilClass {
			return always
		}
		return maybeIf(s.class == listClass)
	case flowgraph.List:
		return s.matchList(m, m.Kids(pattern))
	case flowgraph.String:
		return maybeIf(s.class == consClass || s.class == listClass && (s.m == nil || s.m.Strings[s.m.Terms[s.term].Ref] == m.Strings[t.Ref]))
	case flowgraph.Map, flowgraph.Native:
		return s.matchMap(m, m.Kids(pattern))
	case flowgraph.Binary:
		return maybeIf(s.class == bitsClass)
	default:
		n, known := s.integer()
		if known && t.Kind == flowgraph.Int && n == int(t.Ref) {
			return always
		}
		return maybeIf(s.class == numberClass && !known)
	}
}

// sharesTag reports whether a pattern, or a tuple in it, has an atom just where the shape has the same one.
func (s shape) sharesTag(m *flowgraph.Module, pattern flowgraph.TermID) bool {
	switch t := &m.Terms[pattern]; {
	case t.Kind == flowgraph.Atom:
		return s.class == atomClass && s.atom == m.Strings[t.Ref]
	case t.Kind == flowgraph.Both:
		return slices.ContainsFunc(m.Kids(pattern), func(kid flowgraph.TermID) bool { return s.sharesTag(m, kid) })
	case t.Kind == flowgraph.Tuple && s.class == tupleClass && int(s.size) == t.Kids.Len():
		for i, kid := range m.Kids(pattern) {
			if s.element(i).sharesTag(m, kid) {
				return true
			}
		}
	}
	return false
}

func (s shape) matchTuple(m *flowgraph.Module, patterns []flowgraph.TermID) verdict {
	v := always
	switch {
	case s.class != tupleClass || s.size >= 0 && int(s.size) != len(patterns):
		return never
	case s.size < 0:
		v = maybe
	}
	for i, pattern := range patterns {
		if kind := m.Terms[pattern].Kind; v != never && kind != flowgraph.Bind && kind != flowgraph.Wildcard {
			v = min(v, s.element(i).match(m, pattern))
		}
	}
	return v
}

func (s shape) matchList(m *flowgraph.Module, patterns []flowgraph.TermID) verdict {
	if s.class != consClass {
		return maybeIf(s.class == listClass)
	}
	kids := s.m.Kids(s.term)
	heads := min(len(kids), len(patterns)) - 1
	v := always
	for i, pattern := range patterns[:heads] {
		v = min(v, shapeOf(s.m, kids[i]).match(m, pattern))
	}
	rest := shapeOf(s.m, kids[heads])
	switch {
	case len(kids) == len(patterns):
		return min(v, rest.match(m, patterns[heads]))
	case len(kids) < len(patterns):
		return min(v, rest.matchRest(m, patterns[heads:]))
	case !m.Refutable(patterns[heads]):
		return v
	default:
		return min(v, maybeIf(m.Terms[patterns[heads]].Kind != flowgraph.Nil))
	}
}

// matchRest holds the tail of a list against what is left of a list pattern.
func (s shape) matchRest(m *flowgraph.Module, patterns []flowgraph.TermID) verdict {
	if s.class == anyClass {
		return maybe
	}
	return s.matchList(m, patterns)
}

func (s shape) matchMap(m *flowgraph.Module, fields []flowgraph.TermID) verdict {
	if s.class != mapClass || s.m == nil {
		return maybeIf(s.class == mapClass)
	}
	for _, field := range fields {
		if !s.mayHave(m, m.Kids(field)[0], m.Kids(field)[1]) {
			return never
		}
	}
	return maybe
}

// mayHave reports whether a literal map may have a key whose value matches a pattern.
func (s shape) mayHave(m *flowgraph.Module, key, pattern flowgraph.TermID) bool {
	wanted := shapeOf(m, key)
	for _, field := range s.m.Kids(s.term) {
		pair := s.m.Kids(field)
		if k, v := shapeOf(s.m, pair[0]), shapeOf(s.m, pair[1]); k.mayEqual(wanted) && v.match(m, pattern) != never {
			return true
		}
	}
	return false
}

// matchRows returns the rows of a node that may match some subjects, one for each pattern,
// and whether one of them is sure to. Rows after that one are left out.
func matchRows(m *flowgraph.Module, n *flowgraph.Node, subjects ...shape) (rows Rows, sure bool) {
	for row := range n.Rows.All() {
		v := matchRow(m, &m.Clauses[row], subjects)
		if v != never {
			rows |= rowBit(int(row - n.Rows.Start))
		}
		if v == always {
			return rows, true
		}
	}
	return rows, false
}

func matchRow(m *flowgraph.Module, c *flowgraph.Clause, subjects []shape) verdict {
	patterns := m.List(c.Patterns)
	if len(patterns) != len(subjects) {
		return never // the after section of a receive
	}
	v := always
	if c.Guard != 0 {
		v = maybe
	}
	for i := 0; i < len(patterns) && v != never; i++ {
		v = min(v, subjects[i].match(m, patterns[i]))
	}
	return v
}
