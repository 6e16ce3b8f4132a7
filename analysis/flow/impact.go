package flow

import (
	"context"
	"math"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// loosely is a sixth letter, which the edges for loose routes need.
const loosely = Full + 1

// An Impact tells which flows may have passed through some part of a program,
// as the value itself or inside a carrier. It is not safe for concurrent use.
//
// It errs on the side of yes. A flow may have passed if its definition reaches
// a vertex at which values come into the part, and that reaches its use. Each
// half matches calls and returns; neither matches fields.
type Impact struct {
	*graph
	inlets []vertex // by token
	solved map[Level]halves
}

// halves holds the inlets that each vertex reaches, and those that reach it.
type halves struct{ before, after *reach.Spread }

// Impact prepares for questions about the part that has some named functions.
// Loose routes are taken to use the given edges, which a run has followed.
func (a *Analysis) Impact(inPart func(cfa.Func) bool, taken [][2]cfa.Node) *Impact {
	p := &Impact{graph: a.buildAll(), solved: map[Level]halves{}}
	for _, e := range taken {
		p.addTaken(e[0], e[1])
	}
	p.addChildren()
	inside := make([]bool, len(p.functions))
	for _, f := range p.functions[1:] {
		inside[f.index] = inPart(cfa.Func{Module: f.module.id, ID: f.id})
	}
	for v := vertex(1); int(v) < len(p.vertices); v++ {
		for _, e := range p.in(v) {
			if inside[p.vertices[v].owner] && !inside[p.vertices[e.from].owner] {
				p.inlets = append(p.inlets, v)
				break
			}
		}
	}
	return p
}

func (p *Impact) addLoose(from, to vertex) {
	p.add(edge{from: from, to: to, how: how{route: jump, needs: loosely}})
}

// addTaken lets all that leaves either end of an edge arrive at both, unless the
// graph has the edge. Of a message to a callback it may lack the envelope.
func (p *Impact) addTaken(from, to cfa.Node) {
	source, target := p.functionAt(from), p.functionAt(to)
	if source.Outside || target.Outside {
		return
	}
	start, end := &source.module.Nodes[from.ID], &target.module.Nodes[to.ID]
	if p.cfa.Firm(from, to) && (start.Kind != flowgraph.Send || end.Kind != flowgraph.Import) {
		return
	}
	b, hub := p.builder(source), p.newVertices(source, 1)
	for _, operand := range b.operands(nil, start.Args) {
		p.addLoose(operand.at, hub)
	}
	switch end.Kind {
	case flowgraph.Import:
		p.addEntry(hub, target)
		p.addLoose(p.wholePort(target).outlet, hub)
		p.addLoose(p.raisesOf(target), hub)
		p.addLoose(hub, b.result(from.ID, start))
		p.addLoose(hub, b.handlerOf(start))
	case flowgraph.Receive, flowgraph.Handler, flowgraph.Catch:
		p.addLoose(hub, p.box(target, to.ID))
	default: // a request, which takes a reply
		p.addLoose(hub, p.builder(target).result(to.ID, end))
	}
}

func (p *Impact) addEntry(from vertex, f *function) {
	for i := range vertex(f.Arity) {
		p.addLoose(from, p.wholePort(f).inlets+i)
	}
	p.addLoose(from, p.environment(f))
}

// addChildren is for a supervisor that plain code has started. No edge then says which functions start its children.
func (p *Impact) addChildren() {
	for _, init := range p.functions[1:] {
		if callback := init.callback(); init.Outside || callback == nil || callback.Children == nil {
			continue
		}
		for _, f := range p.functions[1:] {
			if f.Exported && !f.Outside {
				p.addEntry(p.wholePort(init).outlet, f)
			}
		}
	}
}

// Has reports whether a route of a flow, which needs the given joins, may pass through the part.
func (p *Impact) Has(ctx context.Context, f Flow, needs Level, loose bool) (bool, error) {
	if loose {
		needs |= loosely
	}
	h, err := p.solve(ctx, needs)
	if err != nil {
		return false, err
	}
	after := h.after.At(within(p.reads(f.Use)))
	for inlet := range h.before.At(without(p.defines(f.Def))).All() {
		if after.Has(inlet) {
			return true, nil
		}
	}
	return false, nil
}

// As in a solution, each vertex is two nodes: the value is without any call that it has entered, or may be within one.
func without(v vertex) reach.Node { return reach.Node(2 * v) }
func within(v vertex) reach.Node  { return reach.Node(2*v + 1) }

func (p *Impact) solve(ctx context.Context, level Level) (h halves, err error) {
	if h, known := p.solved[level]; known {
		return h, nil
	}
	nodes, arcs := 2*len(p.vertices), len(p.vertices)+2*len(p.edges)
	forward, backward := reach.NewNetwork(nodes, arcs), reach.NewNetwork(nodes, arcs)
	p.arcs(level, func(from, to reach.Node) {
		forward.AddArc(from, to, 0)
		backward.AddArc(to, from, 0)
	})
	if h.before, err = p.spread(ctx, backward, within); err != nil {
		return h, err
	}
	if h.after, err = p.spread(ctx, forward, without); err != nil {
		return h, err
	}
	p.solved[level] = h
	return h, nil
}

// arcs takes stores and loads for edges like any other.
func (p *Impact) arcs(level Level, add func(from, to reach.Node)) {
	for v := range vertex(len(p.vertices)) {
		add(without(v), within(v))
	}
	for _, e := range p.edges[1:] {
		if !level.Allows(e.needs) {
			continue
		}
		switch e.route {
		case enter:
			add(within(e.from), within(e.to))
		case leave:
			add(without(e.from), without(e.to))
		case jump:
			add(within(e.from), without(e.to))
		case local, shortcut:
			add(without(e.from), without(e.to))
			add(within(e.from), within(e.to))
		}
	}
}

func (p *Impact) spread(ctx context.Context, network *reach.Network, phase func(vertex) reach.Node) (*reach.Spread, error) {
	s := network.Spread(len(p.inlets))
	for token, inlet := range p.inlets {
		s.Seed(s.Component(phase(inlet)), reach.Token(token), reach.Token(token+1))
	}
	return s, s.Run(ctx, math.MaxInt/2)
}
