package infeasible

import (
	"erlflow/analysis/entity"
	"erlflow/flowgraph"
)

// block notes that a node or a row never runs, and so neither does what control
// can reach only through it or through others that are blocked.
func (all *Marks) block(m *flowgraph.Module, dead entity.Ref, mark *Mark) {
	all.blocked[dead] = mark
	at := func(kind entity.Kind, id int32) entity.Ref {
		return entity.Ref{Module: dead.Module, Kind: kind, ID: id}
	}
	feasible := func(kind entity.Kind, id int32) bool { return all.blocked[at(kind, id)] == nil }
	block := func(kind entity.Kind, id int32) {
		if feasible(kind, id) {
			all.blocked[at(kind, id)] = mark
		}
	}

	node, _ := dead.Locate(m)
	f := &m.Funcs[m.Owner(node)]
	reached := map[flowgraph.NodeID]bool{f.Import: true}
	for id := range f.Nodes.All() { // edges lead onward, or back to a node that is reached already
		n := &m.Nodes[id]
		if !reached[id] || !feasible(entity.Node, int32(id)) {
			block(entity.Node, int32(id))
			continue
		}
		for e := range m.Edges(id) {
			reached[e.To] = reached[e.To] || feasible(entity.Row, int32(e.Row))
		}
		switch n.Kind {
		case flowgraph.Try:
			reached[n.Partner] = true
		case flowgraph.Closure:
			reached[m.Funcs[n.Ref].Import] = true
		default:
		}
	}

	for row := range f.Clauses.All() {
		c := &m.Clauses[row]
		if feasible(entity.Node, int32(c.Node)) && feasible(entity.Row, int32(row)) {
			continue
		}
		block(entity.Row, int32(row))
		for _, pattern := range m.List(c.Patterns) {
			m.Walk(pattern, func(_ flowgraph.TermID, t *flowgraph.Term) {
				if t.Kind == flowgraph.Bind {
					block(entity.Def, t.Ref)
				}
			})
		}
	}
	for def := range f.Vars.All() {
		if !feasible(entity.Node, int32(m.Vars[def].Node)) {
			block(entity.Def, int32(def))
		}
	}
	for id := range f.Uses.All() {
		if use := &m.Uses[id]; !feasible(entity.Node, int32(use.Node)) || !feasible(entity.Row, int32(use.Clause)) {
			block(entity.Use, int32(id))
		}
	}
}
