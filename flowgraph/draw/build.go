package draw

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"erlflow/erlparse/format"
	"erlflow/flowgraph"
)

// A builder gathers a view.
type builder struct {
	Options
	program *flowgraph.Program
	view    View

	expanded map[funcRef]*folding
	boxed    map[funcRef]bool
	drawn    map[[3]string]bool // the edges, by kind and ends
	links    int
}

// New returns a view of some functions of a program. The functions at the far
// ends of their computed edges are drawn too, folded.
func New(program *flowgraph.Program, options Options) *View {
	l := &options.Limits
	for _, limit := range []*int{&l.Function, &l.Rows, &l.Nodes, &l.Folded, &l.Links, &l.Fan} {
		*limit = cmp.Or(*limit, math.MaxInt32)
	}
	b := &builder{
		Options: options, program: program, view: View{Frames: []Frame{}, Nodes: []Node{}, Edges: []Edge{}},
		expanded: map[funcRef]*folding{}, boxed: map[funcRef]bool{}, drawn: map[[3]string]bool{},
	}
	var listed []funcRef
	list := func(f funcRef, expand bool) {
		switch {
		case b.expanded[f] != nil || b.boxed[f]:
			return
		case expand && len(b.view.Nodes) < l.Nodes && program.Modules[f.Module].Funcs[f.ID].Import != 0:
			b.expand(f)
		case !b.box(f):
			b.view.Omitted.Functions++
			return
		}
		listed = append(listed, f)
	}
	for _, f := range options.Expanded {
		list(f, true)
	}
	for _, f := range options.Folded {
		list(f, false)
	}
	if options.Links != nil {
		b.link(listed)
	}
	return &b.view
}

// box draws a function as one node, if there is room.
func (b *builder) box(f funcRef) bool {
	if b.boxed[f] || len(b.boxed) >= b.Limits.Folded {
		return b.boxed[f]
	}
	b.boxed[f] = true
	m := b.program.Modules[f.Module]
	fn := &m.Funcs[f.ID]
	node := Node{ID: frameID(m, f.ID), Kind: KindFunction, Label: b.title(f), Extent: ExtentOf(m, fn.Span), Hidden: fn.Nodes.Len()}
	if fn.Import != 0 {
		node.State = b.state(nodeRef{Module: f.Module, ID: fn.Import})
	}
	b.view.Nodes = append(b.view.Nodes, node)
	return true
}

// title names a function, without its module if that is the view's own.
func (b *builder) title(f funcRef) string {
	m := b.program.Modules[f.Module]
	fn := &m.Funcs[f.ID]
	home := b.Folded
	if len(b.Expanded) > 0 {
		home = b.Expanded
	}
	switch {
	case fn.IsFun() && b.expanded[funcRef{Module: f.Module, ID: fn.Owner}] == nil:
		return fmt.Sprintf("fun at %s:%d", m.Name, m.Files.Position(fn.Span.Start).Line)
	case fn.IsFun():
		return fmt.Sprintf("fun/%d, line %d", fn.Arity, m.Files.Position(fn.Span.Start).Line)
	case f.Module == home[0].Module:
		return fmt.Sprintf("%s/%d", format.Atom(fn.Name), fn.Arity)
	}
	return m.MFA(f.ID).String()
}

// expand draws a function node by node, as far as the limits allow.
func (b *builder) expand(f funcRef) {
	m := b.program.Modules[f.Module]
	folds := fold(m, f.ID, b.Limits, b.Reveal)
	b.expanded[f] = folds
	label := Label
	if b.Named {
		label = (*flowgraph.Module).FormatNode
	}
	framed := map[flowgraph.FuncID]bool{}
	for id := range m.Funcs[f.ID].Nodes.All() {
		n := &m.Nodes[id]
		at := folds.at(id)
		if !at.shown && at.fold != id {
			continue
		}
		frame := n.Func
		if !at.shown && n.Kind == flowgraph.Import { // a folded fun stays in the frame that makes it
			frame = m.Nodes[m.Funcs[frame].Origin].Func
		}
		if !framed[frame] {
			framed[frame] = true
			b.view.Frames = append(b.view.Frames, Frame{frameID(m, frame), b.title(funcRef{Module: f.Module, ID: frame})})
		}
		node := Node{ID: folds.standIn(id), Kind: KindFold, Frame: frameID(m, frame), Extent: ExtentOf(m, n.Span), Hidden: at.hides}
		if at.shown {
			node.Kind = KindOf(m, id)
			node.Label = label(m, id)
			node.Tail = n.Tail
			node.State = b.state(nodeRef{Module: f.Module, ID: id})
			node.Rows = b.rows(f.Module, id, folds)
		} else {
			node.Label = count(at.hides, "more step")
		}
		b.view.Nodes = append(b.view.Nodes, node)
	}
	for id := range m.Funcs[f.ID].Nodes.All() {
		for edge := range successors(m, id) {
			from := folds.standIn(id)
			kind := Neighborhood
			if edge.Row != 0 && folds.at(id).shown {
				from = folds.rowStandIn(edge.Row)
			}
			if m.Nodes[edge.To].Kind == flowgraph.Import {
				kind = Closure
			}
			// The arms behind a folded row are not drawn, so nothing leads into them.
			if to := folds.standIn(edge.To); from != to && folds.at(edge.To).row == 0 {
				b.edge(Edge{Kind: kind, From: from, To: to})
			}
		}
	}
}

func (b *builder) rows(module flowgraph.ModuleID, id flowgraph.NodeID, folds *folding) []Row {
	m := b.program.Modules[module]
	var rows []Row
	for clause := range m.Nodes[id].Rows.All() {
		id := folds.rowStandIn(clause)
		if len(rows) == 0 || rows[len(rows)-1].ID != id {
			rows = append(rows, Row{ID: id, Extent: ExtentOf(m, m.Clauses[clause].Span)})
		}
		row := &rows[len(rows)-1]
		if folds.rowFolds[clause] != 0 {
			row.Hidden++
			row.Label = count(row.Hidden, "more clause")
			continue
		}
		row.Label = RowLabel(m, clause)
		if b.Named {
			row.Label = m.FormatRow(clause)
		}
		if b.Taken != nil && m.Measured(m.Clauses[clause].Node) {
			row.State = stateOf(b.Taken(flowgraph.Ref[flowgraph.ClauseID]{Module: module, ID: clause}))
		}
	}
	return rows
}

func (b *builder) state(ref nodeRef) State {
	switch m := b.program.Modules[ref.Module]; {
	case m.Nodes[ref.ID].Dead:
		return Dead
	case b.Ran == nil || !m.Measured(ref.ID):
		return ""
	}
	return stateOf(b.Ran(ref))
}

func stateOf(covered bool) State {
	if covered {
		return Covered
	}
	return Missed
}

// link draws the computed edges: first those that leave the functions, then those that enter expanded ones.
func (b *builder) link(functions []funcRef) {
	links := make([][]Link, len(functions))
	for i, f := range functions {
		links[i] = b.Links(f)
	}
	seen := map[Link]bool{}
	for _, leaving := range []bool{true, false} {
		fan := map[nodeRef]int{}
		for i, f := range functions {
			for _, link := range links[i] {
				near, far := link.From, link.To
				if !leaving {
					near, far = far, near
				}
				if seen[link] || b.owner(near) != f || !leaving && b.expanded[f] == nil {
					continue
				}
				seen[link] = true
				fan[near]++
				other := b.holder(far)
				present := b.expanded[other] != nil || b.boxed[other]
				if folds := b.expanded[f]; folds != nil && !folds.at(near.ID).shown && b.expanded[other] == nil {
					continue // it is folded away with its node
				}
				if b.links >= b.Limits.Links || !present && (fan[near] > b.Limits.Fan || !b.box(other)) {
					b.view.Omitted.Edges++
				} else if b.edge(b.edgeOf(link)) {
					b.links++
				}
			}
		}
	}
}

func (b *builder) owner(ref nodeRef) funcRef {
	return funcRef{Module: ref.Module, ID: b.program.Modules[ref.Module].Owner(ref.ID)}
}

// holder returns the function that is expanded or folded for a node. A call of a fun
// shows which fun, unless the function around that is in the view already.
func (b *builder) holder(ref nodeRef) funcRef {
	owner := b.owner(ref)
	n := &b.program.Modules[ref.Module].Nodes[ref.ID]
	if n.Kind == flowgraph.Import && b.expanded[owner] == nil && !slices.Contains(b.Folded, owner) {
		return funcRef{Module: ref.Module, ID: n.Func}
	}
	return owner
}

func (b *builder) edgeOf(link Link) Edge {
	end := func(ref nodeRef) (drawn, actual string) {
		m := b.program.Modules[ref.Module]
		owner := b.holder(ref)
		if folds := b.expanded[owner]; folds != nil {
			return folds.standIn(ref.ID), NodeID(m, ref.ID)
		}
		return frameID(m, owner.ID), NodeID(m, ref.ID)
	}
	edge := Edge{Kind: link.Kind, Doubtful: link.Doubtful}
	edge.From, edge.Source = end(link.From)
	edge.To, edge.Target = end(link.To)
	return edge
}

// edge adds an edge, unless the view has one like it.
func (b *builder) edge(e Edge) bool {
	key := [3]string{string(e.Kind), e.From, e.To}
	if b.drawn[key] {
		return false
	}
	b.drawn[key] = true
	b.view.Edges = append(b.view.Edges, e)
	return true
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
