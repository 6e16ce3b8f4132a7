package draw

import (
	"github.com/rivo/uniseg"

	"erlflow/flowgraph/draw/layout"
)

// The measures of a picture, in pixels.
const (
	columns     = 38  // of the longest label
	columnWidth = 7.2 // of a monospace font of 12 pixels
	padding     = 12
	markWidth   = 12 // room for the mark of coverage, kept whether or not there is any
	nodeHeight  = 26
	rowHeight   = 22
	gapHeight   = 12 // between the nodes of a stack
)

// An arrangement is a view as a problem of layout. The steps of a straight run
// of code are stacked in one box, which keeps the picture narrow and its layout quick.
type arrangement struct {
	layout.Graph
	stacks [][]*Node
	ports  map[string]layout.Port // of nodes and rows
	wires  []wire
	inner  []*Edge // those between neighbors in a stack
}

// A wire is an edge that the layout routes.
type wire struct {
	*Edge
	backward bool // it closes a cycle, so it is routed from its end to its start
}

func (v *View) arrange() *arrangement {
	a := &arrangement{ports: map[string]layout.Port{}}
	nodes := map[string]*Node{}
	for i := range v.Nodes {
		nodes[v.Nodes[i].ID] = &v.Nodes[i]
	}
	leaving, entering := map[string]int{}, map[string]int{}
	for _, e := range v.Edges {
		if e.Kind == Neighborhood {
			leaving[e.From]++
			entering[e.To]++
		}
	}
	below, stacked := map[*Node]*Node{}, map[*Node]bool{}
	for i := range v.Edges {
		e := &v.Edges[i]
		from, to := nodes[e.From], nodes[e.To]
		if e.Kind == Neighborhood && from != nil && leaving[e.From] == 1 && entering[e.To] == 1 && from.Frame == to.Frame {
			below[from], stacked[to], a.inner = to, true, append(a.inner, e)
		} else {
			a.wires = append(a.wires, wire{Edge: e})
		}
	}

	groups := map[string]int{}
	for i, frame := range v.Frames {
		groups[frame.ID] = i + 1
	}
	a.Groups = len(v.Frames)
	for i := range v.Nodes {
		// A function that ends only in tail calls has a return that would stand alone.
		if n := &v.Nodes[i]; !stacked[n] && (n.Kind != "return" || n.State != Dead || entering[n.ID] > 0) {
			a.stack(n, below, groups[n.Frame])
		}
	}
	a.connect()
	return a
}

// stack adds the box that starts with a node.
func (a *arrangement) stack(first *Node, below map[*Node]*Node, group int) {
	box := layout.Box{Group: group}
	var stack []*Node
	cell := func(id, label string, height int) {
		a.ports[id] = layout.Port{Box: len(a.Boxes), Cell: len(box.Cells)}
		box.Cells = append(box.Cells, height)
		box.Width = max(box.Width, int(columnWidth*float64(uniseg.StringWidth(shorten(label, columns))))+2*padding+markWidth)
	}
	for n := first; n != nil; n = below[n] {
		if n != first {
			box.Cells = append(box.Cells, gapHeight)
		}
		stack = append(stack, n)
		cell(n.ID, n.Label, nodeHeight)
		for _, row := range n.Rows {
			cell(row.ID, row.Label, rowHeight)
		}
	}
	a.Boxes, a.stacks = append(a.Boxes, box), append(a.stacks, stack)
}

// connect adds the wires, turning those round that a search finds to close a cycle.
func (a *arrangement) connect() {
	leaving := make([][]*wire, len(a.Boxes))
	for _, control := range []bool{true, false} { // a function's own order comes first
		for i := range a.wires {
			if w := &a.wires[i]; (w.Kind == Neighborhood) == control {
				leaving[a.ports[w.From].Box] = append(leaving[a.ports[w.From].Box], w)
			}
		}
	}
	visited, active := make([]bool, len(a.Boxes)), make([]bool, len(a.Boxes))
	var visit func(box int)
	visit = func(box int) {
		if visited[box] {
			return
		}
		visited[box], active[box] = true, true
		for _, w := range leaving[box] {
			to := a.ports[w.To].Box
			w.backward = active[to]
			visit(to)
		}
		active[box] = false
	}
	for box := range a.Boxes {
		visit(box)
	}
	for _, w := range a.wires {
		routed := layout.Wire{From: a.ports[w.From], To: a.ports[w.To], Weight: 1}
		if w.backward {
			routed.From, routed.To = routed.To, routed.From
		} else if w.Kind == Neighborhood {
			routed.Weight = 4
		}
		a.Wires = append(a.Wires, routed)
	}
}
