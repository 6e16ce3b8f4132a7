package flowgraph

import "iter"

// An Edge is a neighborhood edge: one step of control within a function.
type Edge struct {
	From, To NodeID
	Row      ClauseID // the row that the edge leaves, if From has rows
}

// Edges yields the neighborhood edges that leave a node. A Try has one into
// its region and, unless it is that of an after section, one to its handler.
// Tail calls, raises and returns have none.
func (m *Module) Edges(id NodeID) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		n := &m.Nodes[id]
		switch {
		case n.Tail || n.Kind == Raise || n.Kind == Return:
		case n.Rows.Len() > 0:
			for row := range n.Rows.All() {
				if !yield(Edge{id, m.Clauses[row].Body, row}) {
					return
				}
			}
		case yield(Edge{From: id, To: n.Next}) && n.Kind == Try && m.Nodes[n.Partner].Kind != Finally:
			yield(Edge{From: id, To: n.Partner})
		}
	}
}
