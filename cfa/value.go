package cfa

import (
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A value stands for all that one piece of the program's text can make (rule 1).
type value struct {
	id        valueID
	sort      sort // anything, if it has no sort of its own
	shape     shape.ID
	singleton setVar

	// A structure's parts are made on first use. Part 0 is any element of a tuple
	// or a list; the others are positions in a tuple, or in the List term of a list.
	makePart func(i int) *setVar
	parts    []*setVar
	heads    int            // of a List term: the number of elements before the tail
	entries  func() []entry // of a map

	fun     Func     // zero for a fun whose code is outside the scope; for a receiver, the callback
	receive Node     // for a receiver
	process *process // for a pid
	request *message // for the From of a request
}

// An entry is a key of a map with its value.
type entry struct{ key, value *setVar }

// is reports whether a value answers a query of some sort. The value shared stands only for pids and receivers.
func (v *value) is(s sort) bool {
	return v.sort == s || s >= anything || v.isTop() && (v.id != shared || s == receivers)
}

func (v *value) isTop() bool { return v.id < topValues }

func (v *value) part(i int) *setVar {
	if i >= len(v.parts) {
		v.parts = append(v.parts, make([]*setVar, i+1-len(v.parts))...)
	}
	if v.parts[i] == nil {
		part := v.makePart(i)
		v.parts[i] = part
	}
	return v.parts[i]
}

// knownShape returns what is known of a set variable without asking.
func (x *setVar) knownShape() shape.ID {
	if x.known == nil {
		return shape.Any
	}
	return x.known.shape
}

// constants are the set variables that hold one value, of which one is enough.
type constants struct {
	nothing, unknown                  *setVar
	number, bits, emptyList, someText *setVar
	// someList is a list of unknown length, for those who ask for it as a whole. Its elements are found by asking for lists.
	someList   *setVar
	outsideFun *setVar

	atomsByName map[string]*setVar
	// anyEntries is the shape of a map or a native record, which the solver does not tell apart.
	anyEntries shape.ID
	classes    []shape.ID // by exceptionClass
}

func (s *solver) makeConstants() {
	for range topValues {
		s.newValue(value{sort: anything})
	}
	ofKinds := func(kinds shape.Kinds) *setVar { return s.constant(value{sort: anything, shape: s.shapes.Of(kinds)}) }
	s.constants = constants{
		nothing: s.union(), unknown: s.top(unknown),
		number: ofKinds(shape.Number), bits: ofKinds(shape.Bits), emptyList: ofKinds(shape.Nil), someList: ofKinds(shape.List),
		outsideFun:  s.constant(value{sort: funs, shape: s.shapes.Of(shape.Fun)}),
		anyEntries:  s.shapes.Of(shape.Map | shape.Native),
		atomsByName: make(map[string]*setVar),
	}
	s.someText = s.listOf(s.number)
	for _, name := range classNames {
		s.classes = append(s.classes, s.shapes.Atom(name))
	}
}

func (s *solver) atom(name string) *setVar {
	x := s.atomsByName[name]
	if x == nil {
		x = s.constant(value{sort: atoms, shape: s.shapes.Atom(name)})
		s.atomsByName[name] = x
	}
	return x
}

// funOf returns the set variable for a function as a value. The function may be zero.
func (s *solver) funOf(f Func) *setVar {
	if f.ID == 0 {
		return s.outsideFun
	}
	fn := s.function(f)
	if fn.asValue == nil {
		fn.asValue = s.constant(value{sort: funs, shape: s.shapes.Of(shape.Fun), fun: f})
	}
	return fn.asValue
}

// tuple returns the set variable for a new tuple, whose element i, from 1, is made by element.
func (s *solver) tuple(of shape.ID, element func(i int) *setVar) *setVar {
	v := s.newValue(value{sort: tuples, shape: of})
	v.makePart = func(i int) *setVar {
		size, known := s.shapes.SizeOf(of)
		if i > 0 || !known {
			return element(i)
		}
		return s.partsOf(v, size)
	}
	return &v.singleton
}

// partsOf returns the union of the parts 1 to n.
func (s *solver) partsOf(v *value, n int) *setVar {
	if n == 1 {
		return v.part(1)
	}
	return s.lazy(func(q *query) {
		for i := range n {
			s.pull(q, v.part(i+1))
		}
	})
}

func (s *solver) tupleOf(elements ...*setVar) *setVar {
	kids := make([]shape.ID, len(elements))
	for i, element := range elements {
		kids[i] = element.knownShape()
	}
	return s.tuple(s.shapes.Tuple(len(kids), kids...), func(i int) *setVar { return elements[i-1] })
}

func (s *solver) listOf(elements *setVar) *setVar {
	return s.constant(value{sort: lists, shape: s.someList.knownShape(), parts: []*setVar{elements}})
}

// cons returns the set variable for a List term. Its last part is the tail.
func (s *solver) cons(m *module, term flowgraph.TermID) *setVar {
	kids := m.Kids(term)
	v := s.newValue(value{sort: lists, shape: s.reader(m).Value(term), heads: len(kids) - 1})
	v.makePart = func(i int) *setVar {
		if i == 0 {
			return s.partsOf(v, v.heads)
		}
		return s.term(m, kids[i-1])
	}
	if m.Terms[kids[len(kids)-1]].Kind != flowgraph.Nil {
		v.singleton.expand = func(q *query) {
			s.offer(q, v)
			if q.sort == lists {
				s.pull(q, v.part(len(kids)))
			}
		}
	}
	return &v.singleton
}

func (s *solver) mapOf(of shape.ID, entries func() []entry) *setVar {
	var made []entry
	return s.constant(value{sort: maps, shape: of, entries: func() []entry {
		if made == nil {
			made = entries()
		}
		return made
	}})
}

// withEntry returns the set variable for a map that has one entry, beside any others.
func (s *solver) withEntry(key, val *setVar) *setVar {
	return s.mapOf(s.anyEntries, func() []entry { return []entry{{key, val}} })
}
