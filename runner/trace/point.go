package trace

import (
	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// A PointID indexes the Points of a Plan. Zero is none.
type PointID uint32

// A PointKind says when a point reports.
type PointKind uint8

// The kinds of point.
const (
	_      PointKind = iota
	Enter            // a function with no head is entered; Node is its Import
	Row              // Row is taken, and for a head the function is entered
	Before           // Node has its operands and is about to run
	Reach            // control reaches a Collect, a Catch or a Finally
	Resume           // the call at Node has returned
	// Fault is an exception at Node: the node itself fails, or no row of it
	// matches, or the exception comes out of the call or the comprehension that
	// it starts. A comprehension's own nodes leave bad generators and bad
	// templates to that. The exception then goes on unchanged.
	Fault
)

// A Point is an instrumentation point: a node or a row that reports.
type Point struct {
	Kind    PointKind
	Node    flowgraph.NodeID
	Row     flowgraph.ClauseID
	Payload []Selector
}

// A Selector is a model's selector on the terms of a node. The terms are
// operands, except that a key in a pattern may be any guard expression.
type Selector struct {
	Kind  model.SelectorKind
	Terms [3]flowgraph.TermID
}

// Selectors that no model needs. They are single words.
const (
	// OriginOf is the Origin of the message that a Receive or a callback takes.
	OriginOf = model.SelectorKind(128 + iota)
	// BirthTag is the tag of the spawn that has started the process.
	BirthTag
	// Evaluated tells how far the guard Terms[0] was evaluated. It is word Terms[1] of that: see ShortCircuit.
	Evaluated
	// ElementKey is the key of the entry that the map Generator Terms[0] has taken.
	ElementKey
)

// Many reports whether the selector is a sequence of words.
func (s Selector) Many() bool { return s.Kind < OriginOf && s.Kind.Many() }

// Bind applies a model's selector to the operands of a node.
func Bind(m *flowgraph.Module, n *flowgraph.Node, s model.Selector) Selector {
	bound := Selector{Kind: s.Kind}
	for i := range s.Kind.Arity() {
		bound.Terms[i] = m.List(n.Args)[s.Args[i]]
	}
	return bound
}

// Known reports whether the graph tells a selector's value, so that no payload has it.
func (s Selector) Known(m *flowgraph.Module) bool {
	t := &m.Terms[s.Terms[0]]
	return s.Kind == model.Key && t.Ground || s.Kind == model.Int && t.Kind == flowgraph.Int
}

// A payload gathers the selectors of a point.
type payload struct {
	m         *flowgraph.Module
	selectors []Selector
}

func (p *payload) add(kind model.SelectorKind, term flowgraph.TermID) {
	p.addBound(Selector{Kind: kind, Terms: [3]flowgraph.TermID{term}})
}

func (p *payload) addBound(s Selector) {
	if !s.Known(p.m) {
		p.selectors = append(p.selectors, s)
	}
}

func (p *payload) addModel(n *flowgraph.Node, selectors []model.Selector) {
	for _, s := range selectors {
		p.addBound(Bind(p.m, n, s))
	}
}

func (p *payload) addGuard(guard flowgraph.TermID) {
	_, words := GuardOf(p.m, guard)
	for word := range flowgraph.TermID(words) {
		p.addBound(Selector{Kind: Evaluated, Terms: [3]flowgraph.TermID{guard, word}})
	}
}

// addKeys adds the keys of the maps that a term builds, matches or walks.
func (p *payload) addKeys(term flowgraph.TermID) {
	p.m.Walk(term, func(id flowgraph.TermID, t *flowgraph.Term) {
		switch kids := p.m.List(t.Kids); {
		case t.Kind == flowgraph.Assoc || t.Kind == flowgraph.Exact:
			p.add(model.Key, kids[0])
		case t.Kind == flowgraph.Generator && len(kids) == 2:
			p.add(ElementKey, id)
		}
	})
}
