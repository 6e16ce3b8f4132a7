// Package reach finds which tokens reach each node of a directed graph, for
// all the tokens at once.
//
// It collapses the cycles of plain arcs, and then pushes sparse bit sets
// through what is left in topological order, passing on only what a node has
// gained. An arc may have a filter, and arcs may be added on the way; either
// can close a cycle, which costs further sweeps. When those grow costly, it
// collapses the new cycles too.
package reach

import (
	"slices"

	"erlflow/internal/scc"
)

// A Node is a node of a Network, from 0.
type Node int32

// A Filter names a test that the tokens on an arc must pass. Filter 0 passes all.
type Filter int32

// A Network is a directed graph. Propagations collapse its cycles in place, each going on from the last.
type Network struct {
	component []Node  // of each node; nil before the first collapse
	first     []int32 // of each component, the last arc added, or 0
	arcs      []arc   // between components
}

type arc struct {
	to     Node
	next   int32
	filter Filter
}

// NewNetwork returns a network of the given nodes, with room for some arcs.
func NewNetwork(nodes, arcs int) *Network {
	return &Network{first: make([]int32, nodes), arcs: make([]arc, 1, arcs+1)}
}

// AddArc adds an arc. Once a Propagation has the network, only that may add more.
func (n *Network) AddArc(from, to Node, filter Filter) {
	n.arcs = append(withRoom(n.arcs), arc{to, n.first[from], filter})
	n.first[from] = int32(len(n.arcs) - 1)
}

// withRoom doubles a full slice. Append grows a long one by a quarter, and so copies it many times over.
func withRoom[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

// components returns the strongly connected component of each node, over the arcs without a filter, and their number.
func (n *Network) components() (of []int32, count int) {
	successors := make([]Node, 0, len(n.arcs))
	return scc.Components(len(n.first), func(v Node) []Node {
		start := len(successors)
		for i := n.first[v]; i != 0; i = n.arcs[i].next {
			if n.arcs[i].filter == 0 {
				successors = append(successors, n.arcs[i].to)
			}
		}
		return successors[start:]
	})
}

// condense joins the components on each cycle, and returns what has become of
// each. They are then in reverse postorder over all arcs, those with filters too;
// where the arcs leave a choice, their order stays.
func (n *Network) condense() (now []Node) {
	of, count := n.components()
	condensed := NewNetwork(count, len(n.arcs)*5/4)
	for v, first := range n.first {
		for i := first; i != 0; i = n.arcs[i].next {
			if a := n.arcs[i]; of[v] != of[a.to] {
				condensed.AddArc(Node(of[v]), Node(of[a.to]), a.filter)
			}
		}
	}
	o := postorder{Network: condensed, rank: make([]Node, count), left: Node(count)}
	for _, c := range slices.Backward(of) {
		o.visit(Node(c))
	}
	n.first = n.first[:count]
	n.arcs = condensed.arcs
	for c, rank := range o.rank {
		n.first[rank-1] = condensed.first[c]
	}
	for i := 1; i < len(n.arcs); i++ {
		n.arcs[i].to = o.rank[n.arcs[i].to] - 1
	}
	now = make([]Node, len(of))
	for v, c := range of {
		now[v] = o.rank[c] - 1
	}
	n.component = slices.Clone(n.component) // an earlier Propagation still reads the old
	if n.component == nil {
		n.component = now
		return now
	}
	for v, c := range n.component {
		n.component[v] = now[c]
	}
	return now
}

// A postorder ranks nodes from the last down to 1.
type postorder struct {
	*Network
	rank []Node
	left Node
}

func (o *postorder) visit(v Node) {
	if o.rank[v] != 0 {
		return
	}
	o.rank[v] = -1
	for i := o.first[v]; i != 0; i = o.arcs[i].next {
		o.visit(o.arcs[i].to)
	}
	o.rank[v] = o.left
	o.left--
}
