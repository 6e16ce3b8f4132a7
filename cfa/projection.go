package cfa

import (
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// projection returns a set variable that holds some parts of the structures in base.
// The parts of a top value are that same value.
func (s *solver) projection(base *setVar, of sort, pull func(*query, *value)) *setVar {
	if base.isConstant() && base.known.isTop() {
		return base
	}
	return s.lazy(func(q *query) {
		s.watchFrom(base, of, q.distance+1, func(v *value) {
			switch {
			case v.isTop():
				s.offer(q, v)
			case !q.saturated():
				pull(q, v)
			}
		})
	})
}

// element selects element i, or any element if i is 0, of the tuples that may match a pattern.
func (s *solver) element(base *setVar, i int, pattern shape.ID) *setVar {
	return s.projection(base, tuples, func(q *query, v *value) {
		size, known := s.shapes.SizeOf(v.shape)
		if (!known || i <= size) && s.shapes.Overlap(pattern, v.shape) {
			s.pullFrom(q, v.part(i), 1)
		}
	})
}

// tagged returns the shape of a tagged atom or tuple.
func (s *solver) tagged(t model.Tagged) shape.ID {
	if t.Size == 0 {
		return s.shapes.Atom(t.Tag)
	}
	return s.shapes.Tuple(t.Size, s.shapes.Atom(t.Tag))
}

func recordTag(record *flowgraph.Record) model.Tagged {
	return model.Tagged{Tag: record.Name, Size: len(record.Fields) + 1}
}

// heldBy selects what some tagged tuples hold. An atom holds nothing.
func (s *solver) heldBy(base *setVar, t model.Tagged) *setVar {
	if t.Size == 0 {
		return s.nothing
	}
	return s.element(base, t.Size, s.tagged(t))
}

// recordField selects a field of a record that is a tuple.
func (s *solver) recordField(base *setVar, record *flowgraph.Record, i int) *setVar {
	return s.element(base, i, s.tagged(recordTag(record)))
}

func (s *solver) elements(list *setVar) *setVar {
	return s.projection(list, lists, func(q *query, v *value) { s.pullFrom(q, v.part(0), 1) })
}

// sublist returns the set variable for a list that has some of the elements of another, in some order.
func (s *solver) sublist(list *setVar) *setVar {
	return s.lazy(func(q *query) {
		if q.sort == lists {
			s.pull(q, list)
		} else {
			s.offer(q, s.someList.known)
		}
	})
}

// tail returns the set variable for what follows some cells of a list. That of an improper list is no list.
func (s *solver) tail(list *setVar) *setVar {
	ends := s.projection(list, lists, func(q *query, v *value) {
		if v.heads > 0 {
			s.pull(q, v.part(v.heads+1))
		}
	})
	return s.lazy(func(q *query) {
		if q.sort == lists {
			s.pull(q, list)
		} else {
			s.offer(q, s.someList.known)
			s.pull(q, ends)
		}
	})
}

// valueAt selects the value that a map has for a key.
func (s *solver) valueAt(base *setVar, key shape.ID) *setVar {
	wanted := s.shapes.EqualTo(key)
	return s.projection(base, maps, func(q *query, v *value) {
		for _, e := range v.entries() {
			if s.shapes.Overlap(wanted, e.key.knownShape()) {
				s.pullFrom(q, e.value, 1)
			}
		}
	})
}

func (s *solver) keys(base *setVar) *setVar {
	return s.projection(base, maps, func(q *query, v *value) {
		for _, e := range v.entries() {
			s.pull(q, e.key)
		}
	})
}

// bound returns the set variable for a variable that a pattern binds (rule 2).
func (s *solver) bound(m *module, v flowgraph.VarID, pattern flowgraph.TermID, subject *setVar) *setVar {
	for m.Terms[pattern].Kind != flowgraph.Bind {
		i := m.binding(m.Kids(pattern), v)
		subject = s.subjectOf(m, pattern, i, subject)
		pattern = m.Kids(pattern)[i]
	}
	return subject
}

// binding returns which of some patterns binds a variable, or -1.
func (facts *moduleFacts) binding(patterns []flowgraph.TermID, v flowgraph.VarID) int {
	for i, pattern := range patterns {
		t := &facts.Terms[pattern]
		if t.Kind == flowgraph.Bind && t.Ref == int32(v) || !t.Ground && facts.binding(facts.List(t.Kids), v) >= 0 {
			return i
		}
	}
	return -1
}

// subjectOf returns what kid i of a pattern is matched against, given the subject of the pattern.
func (s *solver) subjectOf(m *module, pattern flowgraph.TermID, i int, subject *setVar) *setVar {
	t := &m.Terms[pattern]
	kids := m.Kids(pattern)
	switch t.Kind {
	case flowgraph.Tuple:
		return s.element(subject, i+1, s.reader(m).Pattern(pattern, 0))
	case flowgraph.List:
		if i == len(kids)-1 {
			return s.tail(subject)
		}
		return s.elements(subject)
	case flowgraph.Exact:
		return s.valueAt(subject, s.reader(m).Value(kids[0]))
	case flowgraph.Segment:
		return s.union(s.number, s.bits)
	case flowgraph.Generator:
		return s.generated(t, i, subject)
	default:
		return subject
	}
}
