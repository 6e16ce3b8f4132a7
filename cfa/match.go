package cfa

import (
	"slices"

	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// reader returns what finds the shapes of a module's terms. They are whole, since few are asked for.
func (s *solver) reader(m *module) *shape.Reader {
	if m.reader == nil {
		m.reader = s.shapes.Reader(m.Module, shape.Options{Variable: func(v flowgraph.VarID) shape.ID { return s.variableShape(m, v) }})
	}
	return m.reader
}

// variableShape returns what the node that defines a variable shows of its values.
func (s *solver) variableShape(m *module, v flowgraph.VarID) shape.ID {
	switch n := &m.Nodes[m.Vars[v].Node]; {
	case n.Kind == flowgraph.Eval:
		return m.reader.Value(n.Term)
	case n.Kind == flowgraph.Context && v != m.Funcs[n.Func].Self:
		return m.reader.Value(captured(m.Module, n.Func, v))
	case makesHandle(m.Module, n):
		return s.shapes.Of(shape.Handle)
	default:
		return shape.Any
	}
}

// captured returns the operand, where a fun is made, from which it gets one of its Captures.
func captured(m *flowgraph.Module, fun flowgraph.FuncID, v flowgraph.VarID) flowgraph.TermID {
	f := &m.Funcs[fun]
	return m.List(m.Nodes[f.Origin].Args)[slices.Index(f.Captures, v)]
}

// makesHandle reports whether a node's value is a new pid or reference. Those tag most replies.
func makesHandle(m *flowgraph.Module, n *flowgraph.Node) bool {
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

// matrix returns the patterns of a Receive, a Handler or the Head of a callback.
func (s *solver) matrix(m *module, id flowgraph.NodeID) *shape.Matrix {
	if m.matrices[id] != nil {
		return m.matrices[id]
	}
	n := &m.Nodes[id]
	columns := n.Args.Len()
	switch n.Kind {
	case flowgraph.Receive:
		columns = 1
	case flowgraph.Handler:
		columns = 3 // the class, the reason and the stack trace
	}
	m.matrices[id] = new(s.reader(m).Matrix(n, columns))
	return m.matrices[id]
}

// sealShapes reads every pattern that a throw edge or a loose edge may be held against.
// Those are found on several cores, which may only read the shapes.
func (s *solver) sealShapes() {
	for _, m := range s.modules {
		for _, tr := range m.transfers {
			if tr.kind == flowgraph.Receive || tr.kind == flowgraph.Handler {
				s.matrix(m, tr.node)
			}
		}
		for id, f := range m.Functions() {
			if s.function(m.function(id)).callback && f.Head != 0 {
				s.matrix(m, f.Head)
			}
		}
	}
	s.shapes.Seal()
}

// matchRows returns the rows that some subjects may take, and whether they are sure to take one.
func matchRows(matrix *shape.Matrix, subjects ...shape.ID) (rows Rows, sure bool) {
	sure = matrix.Match(subjects, func(row flowgraph.ClauseID) { rows |= rowBit(int(row - matrix.Start)) })
	return rows, sure
}

// shapesIn returns the shapes of the values that a query has found.
func (s *solver) shapesIn(q *query) []shape.ID {
	if q.tops != 0 {
		return []shape.ID{shape.Any}
	}
	shapes := make([]shape.ID, len(q.ids))
	for i, id := range q.ids {
		shapes[i] = s.values[id].shape
	}
	slices.Sort(shapes)
	return slices.Compact(shapes)
}

// mayHaveSize reports whether a tuple may have a size.
func (s *solver) mayHaveSize(tuple *value, wanted int) bool {
	size, known := s.shapes.SizeOf(tuple.shape)
	return !known || size == wanted
}

// atomOf returns the name of the atom that has a shape, or else "".
func (s *solver) atomOf(id shape.ID) string {
	name, _ := s.shapes.AtomOf(id)
	return name
}
