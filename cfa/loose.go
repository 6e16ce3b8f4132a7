package cfa

import (
	"iter"
	"sync"

	"erlflow/flowgraph"
)

// looseIndex lists the nodes that a loose edge can reach. It is made on first use.
type looseIndex struct {
	once      sync.Once
	imports   []Node // of the functions that outside code can get hold of
	receivers []Node // the receives, and the imports of callbacks
}

func (e *Edges) looseTargets(at *siteFacts) []Node {
	e.once.Do(func() {
		for _, u := range e.units {
			for id := range flowgraph.NodeID(len(u.Nodes)) {
				if !u.Measured(id) {
					continue
				}
				node, n := Node{Module: u.id, ID: id}, &u.Nodes[id]
				if n.Kind == flowgraph.Import && e.isEntered(Func{Module: u.id, ID: n.Func}) {
					e.imports = append(e.imports, node)
				}
				if e.receives(u, n) {
					e.receivers = append(e.receivers, node)
				}
			}
		}
	})
	if at.letter != nil {
		return e.receivers
	}
	return e.imports
}

func (e *Edges) receives(u *unit, n *flowgraph.Node) bool {
	return n.Kind == flowgraph.Receive || n.Kind == flowgraph.Import && e.roles[u.base+int32(n.Func)].callback
}

// LooseFrom yields the loose edges that leave a node, by target. They are computed as they are asked for.
//
// A call whose callee is unknown or widened has one to each function that it
// could name. A message whose destination is, or is crowded, has one to each receive or callback that can match.
func (e *Edges) LooseFrom(from Node) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		at := e.site(from)
		if !at.isLoose() {
			return
		}
		for _, to := range e.looseTargets(at) {
			if edge, ok := e.loose(at, to); ok && !yield(edge) {
				return
			}
		}
	}
}

// LooseTo yields the loose edges that reach a node, by source. They are computed as they are asked for.
func (e *Edges) LooseTo(to Node) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		if !e.units[to.Module].Measured(to.ID) {
			return
		}
		for i := range e.sites {
			if at := &e.sites[i]; at.isLoose() {
				if edge, ok := e.loose(at, to); ok && !yield(edge) {
					return
				}
			}
		}
	}
}

func (at *siteFacts) isLoose() bool {
	return at.why&(Unknown|Widened|Crowded) != 0 && (at.letter != nil || at.callee != nil)
}

func (e *Edges) loose(at *siteFacts, to Node) (Edge, bool) {
	u, n := e.node(to)
	edge := Edge{From: at.node, To: to, Loose: true}
	switch {
	case at.letter != nil && e.receives(u, n):
		edge.Via, edge.Rows = at.letter.via(), e.rowsAt(at.letter, to)
	case at.letter == nil && n.Kind == flowgraph.Import && at.callee.allows(u, n.Func) && e.isEntered(Func{Module: u.id, ID: n.Func}):
		edge.Via, edge.Rows = at.callee.via, AllRows
	}
	return edge, edge.Rows != 0 && !e.Firm(at.node, to)
}

func (h *calleeHint) allows(u *unit, id flowgraph.FuncID) bool {
	f := &u.Funcs[id]
	if h.arity >= 0 && h.arity != f.Arity {
		return false
	}
	return !h.byName || f.Exported && (h.module == "" || h.module == u.Name) && (h.name == "" || h.name == f.Name)
}
