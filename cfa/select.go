package cfa

import (
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// selection returns a place that holds some parts of the structures in base.
// The parts of an open value are open in the same way.
func (s *solver) selection(base *place, of sort, pull func(*cell, *value)) *place {
	if base.isConstant() && base.sure.isOpen() {
		return base
	}
	return s.ruled(func(c *cell) {
		s.watchFrom(base, of, c.distance+1, func(v *value) {
			switch {
			case v.isOpen():
				s.offer(c, v)
			case !c.saturated():
				pull(c, v)
			}
		})
	})
}

// element selects element i, or any element if i is 0, of the tuples that may match a pattern.
func (s *solver) element(base *place, i int, pattern shape.ID) *place {
	return s.selection(base, tuples, func(c *cell, v *value) {
		size, known := s.shapes.SizeOf(v.shape)
		if (!known || i <= size) && s.shapes.Overlap(pattern, v.shape) {
			s.pullFrom(c, v.part(i), 1)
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
func (s *solver) heldBy(base *place, t model.Tagged) *place {
	if t.Size == 0 {
		return s.nothing
	}
	return s.element(base, t.Size, s.tagged(t))
}

// recordField selects a field of a record that is a tuple.
func (s *solver) recordField(base *place, record *flowgraph.Record, i int) *place {
	return s.element(base, i, s.tagged(recordTag(record)))
}

func (s *solver) elements(list *place) *place {
	return s.selection(list, lists, func(c *cell, v *value) { s.pullFrom(c, v.part(0), 1) })
}

// sublist returns the place of a list that has some of the elements of another, in some order.
func (s *solver) sublist(list *place) *place {
	return s.ruled(func(c *cell) {
		if c.sort == lists {
			s.pull(c, list)
		} else {
			s.offer(c, s.someList.sure)
		}
	})
}

// tail returns the place of what follows some cells of a list. That of an improper list is no list.
func (s *solver) tail(list *place) *place {
	ends := s.selection(list, lists, func(c *cell, v *value) {
		if v.heads > 0 {
			s.pull(c, v.part(v.heads+1))
		}
	})
	return s.ruled(func(c *cell) {
		if c.sort == lists {
			s.pull(c, list)
		} else {
			s.offer(c, s.someList.sure)
			s.pull(c, ends)
		}
	})
}

// valueAt selects the value that a map has for a key.
func (s *solver) valueAt(base *place, key shape.ID) *place {
	wanted := s.shapes.EqualTo(key)
	return s.selection(base, maps, func(c *cell, v *value) {
		for _, e := range v.entries() {
			if s.shapes.Overlap(wanted, e.key.knownShape()) {
				s.pullFrom(c, e.value, 1)
			}
		}
	})
}

func (s *solver) keys(base *place) *place {
	return s.selection(base, maps, func(c *cell, v *value) {
		for _, e := range v.entries() {
			s.pull(c, e.key)
		}
	})
}

// bound returns the place of a variable that a pattern binds.
func (s *solver) bound(m *module, v flowgraph.VarID, pattern flowgraph.TermID, subject *place) *place {
	for m.Terms[pattern].Kind != flowgraph.Bind {
		i := m.binding(m.Kids(pattern), v)
		pattern, subject = m.Kids(pattern)[i], s.subjectOf(m, pattern, i, subject)
	}
	return subject
}

// binding returns which of some patterns binds a variable, or -1.
func (s *summary) binding(patterns []flowgraph.TermID, v flowgraph.VarID) int {
	for i, pattern := range patterns {
		t := &s.Terms[pattern]
		if t.Kind == flowgraph.Bind && t.Ref == int32(v) || !t.Ground && s.binding(s.List(t.Kids), v) >= 0 {
			return i
		}
	}
	return -1
}

// subjectOf returns what kid i of a pattern is matched against, given the subject of the pattern.
func (s *solver) subjectOf(m *module, pattern flowgraph.TermID, i int, subject *place) *place {
	t, kids := &m.Terms[pattern], m.Kids(pattern)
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
