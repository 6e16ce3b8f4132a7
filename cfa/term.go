package cfa

import (
	"erlflow/cfa/shape"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
)

// maxUpdates is how many updates of one record a module may have and still keep them apart.
// A server's state passes through all of its updates, so beyond a few they would only fill its sets.
const maxUpdates = 6

// term returns the set variable for an operand, or for the term of an Eval.
func (s *solver) term(m *module, id flowgraph.TermID) *setVar {
	t := &m.Terms[id]
	kids := m.Kids(id)
	switch t.Kind {
	case flowgraph.UseOf:
		return s.variable(m, m.Uses[t.Ref].Var)
	case flowgraph.Atom:
		return s.atom(m.Strings[t.Ref])
	case flowgraph.Int:
		return s.constant(value{sort: anything, shape: s.reader(m).Value(id)})
	case flowgraph.BigInt, flowgraph.Float:
		return s.number
	case flowgraph.Binary:
		return s.bits
	case flowgraph.Nil:
		return s.emptyList
	case flowgraph.String:
		return s.someText
	case flowgraph.Tuple:
		return s.tuple(s.reader(m).Value(id), func(i int) *setVar { return s.term(m, kids[i-1]) })
	case flowgraph.List:
		return s.cons(m, id)
	case flowgraph.Map:
		return s.mapTerm(m, s.reader(m).Value(id), kids)
	case flowgraph.Native:
		defaults := s.withEntry(s.unknown, s.unknown)
		return s.union(s.mapTerm(m, s.anyEntries, kids), defaults)
	case flowgraph.Field:
		if record := &m.Records[t.Ref]; !record.Native {
			return s.recordField(s.term(m, kids[0]), record, int(m.Terms[kids[1]].Ref))
		}
		return s.valueAt(s.term(m, kids[0]), s.reader(m).Value(kids[1]))
	case flowgraph.MapUpdate, flowgraph.Update:
		if t.Kind == flowgraph.Update && !m.Records[t.Ref].Native {
			return s.updatedRecord(m, id)
		}
		return s.union(s.term(m, kids[0]), s.mapTerm(m, s.anyEntries, kids[1:]))
	default:
		return s.unknown
	}
}

func (s *solver) operand(m *module, n *flowgraph.Node, i int) *setVar {
	return s.term(m, m.List(n.Args)[i])
}

func (s *solver) mapTerm(m *module, of shape.ID, fields []flowgraph.TermID) *setVar {
	return s.mapOf(of, func() []entry {
		entries := make([]entry, len(fields))
		for i, field := range fields {
			pair := m.Kids(field)
			entries[i] = entry{s.term(m, pair[0]), s.term(m, pair[1])}
		}
		return entries
	})
}

func (s *solver) updatedRecord(m *module, update flowgraph.TermID) *setVar {
	ref := m.Terms[update].Ref
	if len(m.updates[ref]) <= maxUpdates {
		return s.updatedBy(m, &m.Records[ref], update)
	}
	if m.mergedUpdates[ref] == nil {
		m.mergedUpdates[ref] = s.updatedBy(m, &m.Records[ref], m.updates[ref]...)
	}
	return m.mergedUpdates[ref]
}

// updatedBy returns the set variable for one record that stands for the results of some updates.
func (s *solver) updatedBy(m *module, record *flowgraph.Record, updates ...flowgraph.TermID) *setVar {
	bases := s.lazy(func(q *query) {
		for _, update := range updates {
			s.pull(q, s.term(m, m.Kids(update)[0]))
		}
	})
	of := s.tagged(recordTag(record))
	return s.tuple(of, func(i int) *setVar {
		var sources []*setVar
		for _, update := range updates {
			for _, field := range m.Kids(update)[1:] {
				if pair := m.Kids(field); int(m.Terms[pair[0]].Ref) == i {
					sources = append(sources, s.term(m, pair[1]))
					break
				}
			}
		}
		if len(sources) < len(updates) {
			sources = append(sources, s.recordField(bases, record, i))
		}
		return s.union(sources...)
	})
}

// generated returns what pattern i of a generator is matched against.
func (s *solver) generated(generator *flowgraph.Term, i int, source *setVar) *setVar {
	switch over, _ := generator.Walks(); over {
	case ast.OfList:
		return s.elements(source)
	case ast.OfBinary:
		return s.bits
	}
	// The source may be an iterator, which only a library function makes: that is an unknown value.
	if i == 0 {
		return s.keys(source)
	}
	return s.valueAt(source, shape.Any)
}

// collected returns the set variable for a comprehension's result.
func (s *solver) collected(m *module, collect flowgraph.NodeID) *setVar {
	start := m.Nodes[collect].Partner
	yielded := func(i int) *setVar {
		return s.lazy(func(q *query) {
			for id := start; id < collect; id++ {
				if n := &m.Nodes[id]; n.Kind == flowgraph.Yield && n.Partner == start {
					s.pull(q, s.operand(m, n, i))
				}
			}
		})
	}
	switch m.Nodes[start].Form {
	case flowgraph.ListOf:
		return s.listOf(yielded(0))
	case flowgraph.MapOf:
		return s.withEntry(yielded(0), yielded(1))
	default:
		return s.bits
	}
}
