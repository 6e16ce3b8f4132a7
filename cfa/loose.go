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
		for _, m := range e.linkedModules {
			for id := range flowgraph.NodeID(len(m.Nodes)) {
				if !m.Measured(id) {
					continue
				}
				node := Node{Module: m.id, ID: id}
				n := &m.Nodes[id]
				if n.Kind == flowgraph.Import && e.isExposed(Func{Module: m.id, ID: n.Func}) {
					e.imports = append(e.imports, node)
				}
				if e.isReceiver(m, n) {
					e.receivers = append(e.receivers, node)
				}
			}
		}
	})
	if at.message != nil {
		return e.receivers
	}
	return e.imports
}

func (e *Edges) isReceiver(m *linkedModule, n *flowgraph.Node) bool {
	return n.Kind == flowgraph.Receive || n.Kind == flowgraph.Import && e.otherCallers[m.base+int32(n.Func)].callback
}

// LooseFrom yields the loose edges that leave a node, by target (rule 15). They are computed as they are asked for.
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
		if !e.linkedModules[to.Module].Measured(to.ID) {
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
	return at.why&(Unknown|Widened|Crowded) != 0 && (at.message != nil || at.callee != nil)
}

func (e *Edges) loose(at *siteFacts, to Node) (Edge, bool) {
	m, n := e.node(to)
	edge := Edge{From: at.node, To: to, Loose: true}
	switch {
	case at.message != nil && e.isReceiver(m, n):
		edge.Via = at.message.via()
		edge.Rows = e.rowsAt(at.message, to)
	case at.message == nil && n.Kind == flowgraph.Import && at.callee.allows(m, n.Func) && e.isExposed(Func{Module: m.id, ID: n.Func}):
		edge.Via = at.callee.via
		edge.Rows = AllRows
	}
	return edge, edge.Rows != 0 && !e.Firm(at.node, to)
}

func (h *calleeHint) allows(m *linkedModule, id flowgraph.FuncID) bool {
	f := &m.Funcs[id]
	if h.arity >= 0 && h.arity != f.Arity {
		return false
	}
	return !h.byName || f.Exported && (h.module == "" || h.module == m.Name) && (h.name == "" || h.name == f.Name)
}
