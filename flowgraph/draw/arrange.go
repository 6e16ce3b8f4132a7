package draw

import (
	"github.com/rivo/uniseg"

	"erlflow/flowgraph/draw/layout"
)

// The measures of a picture, in pixels.
const (
	columns     = 34  // of the longest label
	columnWidth = 7.2 // of a monospace font of 12 pixels
	padding     = 12
	markWidth   = 12 // room for the mark of coverage, kept whether or not there is any
	nodeHeight  = 26
	rowHeight   = 22
	spaceBelow  = 12 // between the nodes of a stack
	spaceBeside = 34 // between a node and the function beside it
)

// broadest is the most arms that are drawn side by side. A function with more is drawn from left to right.
const broadest = 4

// An arrangement is a view as a problem of layout. The steps of a straight run
// of code are stacked in one box, and a folded function that is the only target
// of a step is repeated beside it. That leaves few connectors, and a quick layout.
type arrangement struct {
	layout.Graph
	stacks     [][]*Node
	ports      map[string]layout.Port // of nodes and rows
	connectors []connector
	below      map[*Node]neighbor
	beside     map[*Node]neighbor
}

// A neighbor is a node that is drawn next to another, with the edge that leads to it.
type neighbor struct {
	*Node
	edge *Edge
}

// A connector is an edge that the layout routes.
type connector struct {
	*Edge
	backward bool // it closes a cycle, so it is routed from its end to its start
}

func (v *View) arrange() *arrangement {
	a := &arrangement{ports: map[string]layout.Port{}, below: map[*Node]neighbor{}, beside: map[*Node]neighbor{}}
	nodes := map[string]*Node{} // by their own IDs and those of their rows
	for i := range v.Nodes {
		nodes[v.Nodes[i].ID] = &v.Nodes[i]
		for _, row := range v.Nodes[i].Rows {
			nodes[row.ID] = &v.Nodes[i]
		}
	}
	leaving := map[*Node]int{}
	entering := map[*Node]int{}
	linked := map[*Node]int{}
	for _, e := range v.Edges {
		from, to := nodes[e.From], nodes[e.To]
		if e.Kind == Neighborhood {
			leaving[from]++
			entering[to]++
		} else {
			linked[from]++
			linked[to]++
		}
	}
	placed := map[*Node]bool{}
	connected := map[*Node]bool{}
	for i := range v.Edges {
		e := &v.Edges[i]
		from, to := nodes[e.From], nodes[e.To]
		switch {
		case e.Kind == Neighborhood && len(from.Rows) <= 1 && leaving[from] == 1 && entering[to] == 1 && from.Frame == to.Frame:
			a.below[from] = neighbor{to, e}
			placed[to] = true
		case to.Kind == KindFunction && from.Frame != "" && from.ID == e.From && linked[from] == 1:
			a.beside[from] = neighbor{to, e}
			placed[to] = true
		default:
			a.connectors = append(a.connectors, connector{Edge: e})
			connected[from] = true
			connected[to] = true
		}
	}

	groups := map[string]int{}
	for i, frame := range v.Frames {
		groups[frame.ID] = i + 1
	}
	a.Groups = len(v.Frames)
	for i := range v.Nodes {
		n := &v.Nodes[i]
		// A function that ends only in tail calls has a return that would stand alone.
		idle := n.Kind == "return" && n.State == Dead && !connected[n]
		if !placed[n] && !idle || n.Kind == KindFunction && connected[n] {
			a.stack(n, groups[n.Frame])
		}
	}
	a.connect()
	return a
}

// stack adds the box that starts with a node.
func (a *arrangement) stack(first *Node, group int) {
	box := layout.Box{Group: group}
	var stack []*Node
	cell := func(id, label string, height int) {
		a.ports[id] = layout.Port{Box: len(a.Boxes), Cell: len(box.Cells)}
		box.Cells = append(box.Cells, height)
		box.Width = max(box.Width, widthOf(label))
	}
	for n := first; n != nil; n = a.below[n].Node {
		if n != first {
			box.Cells = append(box.Cells, spaceBelow)
		}
		stack = append(stack, n)
		cell(n.ID, n.Label, nodeHeight)
		for _, row := range n.Rows {
			cell(row.ID, row.Label, rowHeight)
		}
		if far := a.beside[n]; far.Node != nil {
			box.Margin = max(box.Margin, spaceBeside+widthOf(far.Label))
		}
	}
	a.Boxes = append(a.Boxes, box)
	a.stacks = append(a.stacks, stack)
}

func widthOf(label string) int {
	return int(columnWidth*float64(uniseg.StringWidth(shorten(label, columns)))) + 2*padding + markWidth
}

// connect adds the connectors, turning those round that a search finds to close a cycle.
func (a *arrangement) connect() {
	leaving := make([][]*connector, len(a.Boxes))
	for _, control := range []bool{true, false} { // a function's own order comes first
		for i := range a.connectors {
			if w := &a.connectors[i]; (w.Kind == Neighborhood) == control {
				leaving[a.ports[w.From].Box] = append(leaving[a.ports[w.From].Box], w)
			}
		}
	}
	visited := make([]bool, len(a.Boxes))
	active := make([]bool, len(a.Boxes))
	var visit func(box int)
	visit = func(box int) {
		if visited[box] {
			return
		}
		visited[box] = true
		active[box] = true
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
	a.Across = a.Groups == 0 || a.breadth() > broadest
	for _, w := range a.connectors {
		a.Connectors = append(a.Connectors, a.route(w))
	}
}

// breadth estimates how many arms of the first frame would lie side by side.
// The others have no say, so that expanding a callee does not turn the picture.
func (a *arrangement) breadth() int {
	arms := 1
	for i, stack := range a.stacks {
		if a.Boxes[i].Group == 1 {
			arms += max(len(stack[len(stack)-1].Rows)-1, 0)
		}
	}
	return arms
}

// route chooses the sides by which a connector leaves and enters.
func (a *arrangement) route(w connector) layout.Connector {
	from := a.ports[w.From]
	to := a.ports[w.To]
	weight := 1
	if w.backward {
		from, to = to, from
	}
	from.Side, to.Side = layout.Right, layout.Right
	last := a.stacks[from.Box][len(a.stacks[from.Box])-1]
	ends := last.Tail || last.Kind == "throw" || last.Kind == KindFunction // no step follows it
	below := len(a.Boxes[from.Box].Cells) - 1 - from.Cell
	control := w.Kind == Neighborhood && !w.backward
	if control {
		weight = 4
	}
	switch {
	case from.Box == to.Box:
	case a.Across:
		to.Side = layout.Left
	case w.backward && w.Kind == Neighborhood:
		from.Side, to.Side = layout.Left, layout.Left
	case w.backward:
	default:
		if to.Cell == 0 {
			to.Side = layout.Top
		}
		if below == 0 && (control || ends) {
			from.Side = layout.Bottom
		} else if control && below >= (len(last.Rows)+1)/2 { // the upper rows go left, so that the first arm comes first
			from.Side = layout.Left
		}
	}
	return layout.Connector{From: from, To: to, Weight: weight}
}
