package flow

import (
	"context"
	"math"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// looseLetter is a sixth letter, which the edges for loose routes need.
const looseLetter = Full + 1

// An Impact tells which flows may have passed through some part of a program,
// as the value itself or inside a carrier. It is not safe for concurrent use.
//
// It errs on the side of yes. A flow may have passed if its definition reaches
// a vertex at which values come into the part, and that reaches its use. Each
// half matches calls and returns; neither matches fields.
type Impact struct {
	*graph
	entries []vertex // by token
	solved  map[Level]halves
}

// halves holds the entries that each vertex reaches, and those that reach it.
type halves struct{ before, after *reach.Propagation }

// Impact prepares for queries about the part that has some named functions.
// Loose routes are taken to use the given edges, which a run has followed.
func (a *Analysis) Impact(inPart func(cfa.Func) bool, taken [][2]cfa.Node) *Impact {
	im := &Impact{graph: a.buildAll(), solved: map[Level]halves{}}
	for _, e := range taken {
		im.addTaken(e[0], e[1])
	}
	im.addChildren()
	inside := make([]bool, len(im.functions))
	for _, f := range im.functions[1:] {
		inside[f.index] = inPart(cfa.Func{Module: f.module.id, ID: f.id})
	}
	for v := vertex(1); int(v) < len(im.vertices); v++ {
		for _, e := range im.in(v) {
			if inside[im.vertices[v].owner] && !inside[im.vertices[e.from].owner] {
				im.entries = append(im.entries, v)
				break
			}
		}
	}
	return im
}

func (im *Impact) addLoose(from, to vertex) {
	im.add(edge{from: from, to: to, edgeKind: edgeKind{transition: jump, needs: looseLetter}})
}

// addTaken lets all that leaves either end of an edge arrive at both, unless the
// graph has the edge. Of a message to a callback it may lack the envelope.
func (im *Impact) addTaken(from, to cfa.Node) {
	source, target := im.functionAt(from), im.functionAt(to)
	if source.Outside || target.Outside {
		return
	}
	start := &source.module.Nodes[from.ID]
	end := &target.module.Nodes[to.ID]
	if im.cfa.Firm(from, to) && (start.Kind != flowgraph.Send || end.Kind != flowgraph.Import) {
		return
	}
	b := im.builder(source)
	hub := im.newVertices(source, 1)
	for _, operand := range b.operands(nil, start.Args) {
		im.addLoose(operand.at, hub)
	}
	switch end.Kind {
	case flowgraph.Import:
		im.addEntry(hub, target)
		im.addLoose(im.generalVariant(target).formalOut, hub)
		im.addLoose(im.raisesOf(target), hub)
		im.addLoose(hub, b.result(from.ID, start))
		im.addLoose(hub, b.handlerOf(start))
	case flowgraph.Receive, flowgraph.Handler, flowgraph.Catch:
		im.addLoose(hub, im.inbound(target, to.ID))
	default: // a request, which takes a reply
		im.addLoose(hub, im.builder(target).result(to.ID, end))
	}
}

func (im *Impact) addEntry(from vertex, f *function) {
	for i := range vertex(f.Arity) {
		im.addLoose(from, im.generalVariant(f).formalIn+i)
	}
	im.addLoose(from, im.environment(f))
}

// addChildren is for a supervisor that plain code has started. No edge then says which functions start its children.
func (im *Impact) addChildren() {
	for _, init := range im.functions[1:] {
		if callback := init.callback(); init.Outside || callback == nil || callback.Children == nil {
			continue
		}
		for _, f := range im.functions[1:] {
			if f.Exported && !f.Outside {
				im.addEntry(im.generalVariant(init).formalOut, f)
			}
		}
	}
}

// Has reports whether a route of a flow, which needs the given joins, may pass through the part.
func (im *Impact) Has(ctx context.Context, f Flow, needs Level, loose bool) (bool, error) {
	if loose {
		needs |= looseLetter
	}
	h, err := im.solve(ctx, needs)
	if err != nil {
		return false, err
	}
	after := h.after.At(descending(im.reads(f.Use)))
	for entry := range h.before.At(ascending(im.defines(f.Def))).All() {
		if after.Has(entry) {
			return true, nil
		}
	}
	return false, nil
}

// As in a solution, each vertex is two nodes: one for each phase.
func ascending(v vertex) reach.Node  { return reach.Node(2 * v) }
func descending(v vertex) reach.Node { return reach.Node(2*v + 1) }

func (im *Impact) solve(ctx context.Context, level Level) (h halves, err error) {
	if h, known := im.solved[level]; known {
		return h, nil
	}
	nodes := 2 * len(im.vertices)
	arcs := len(im.vertices) + 2*len(im.edges)
	forward, backward := reach.NewNetwork(nodes, arcs), reach.NewNetwork(nodes, arcs)
	im.arcs(level, func(from, to reach.Node) {
		forward.AddArc(from, to, 0)
		backward.AddArc(to, from, 0)
	})
	h.before, err = im.propagate(ctx, backward, descending)
	if err != nil {
		return h, err
	}
	h.after, err = im.propagate(ctx, forward, ascending)
	if err != nil {
		return h, err
	}
	im.solved[level] = h
	return h, nil
}

// arcs takes stores and loads for edges like any other.
func (im *Impact) arcs(level Level, add func(from, to reach.Node)) {
	for v := range vertex(len(im.vertices)) {
		add(ascending(v), descending(v))
	}
	for _, e := range im.edges[1:] {
		if !level.Allows(e.needs) {
			continue
		}
		switch e.transition {
		case enter:
			add(descending(e.from), descending(e.to))
		case leave:
			add(ascending(e.from), ascending(e.to))
		case jump:
			add(descending(e.from), ascending(e.to))
		case local, summarized:
			add(ascending(e.from), ascending(e.to))
			add(descending(e.from), descending(e.to))
		}
	}
}

func (im *Impact) propagate(ctx context.Context, network *reach.Network, phase func(vertex) reach.Node) (*reach.Propagation, error) {
	s := network.Propagate(len(im.entries))
	for token, entry := range im.entries {
		s.Seed(s.Component(phase(entry)), reach.Token(token), reach.Token(token+1))
	}
	return s, s.Run(ctx, math.MaxInt/2)
}
