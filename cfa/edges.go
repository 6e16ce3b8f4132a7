package cfa

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"erlflow/flowgraph"
)

// Edges are the computed edges of a program. They are safe for concurrent use.
//
// Outside functions have no edges. A dead node has only that of a direct call.
type Edges struct {
	Program *flowgraph.Program
	*solution
}

// A solution does not depend on where the code is written.
type solution struct {
	*linked // has the direct calls
	throws  *throws
	// The other firm edges, by source and by target.
	forward, backward []Edge

	sites        []siteFacts // in order
	siteIndex    map[Node]int32
	otherCallers []otherCallers // by the index of a function
	processes    []Process
	looseIndex
}

// siteFacts is what is kept of a site.
type siteFacts struct {
	node    Node
	edges   []Edge // a part of Edges.forward
	why     Openness
	callee  *calleeHint
	message *messageFacts
	ends    Ends
	starts  []Node
}

func (s *solver) finish(ctx context.Context) (*Edges, error) {
	e := &Edges{Program: s.program, solution: &solution{linked: s.linked, siteIndex: make(map[Node]int32, len(s.sites))}}
	slices.SortFunc(s.sites, func(a, b *site) int { return flowgraph.CompareRefs(a.node, b.node) })
	e.sites = make([]siteFacts, len(s.sites))
	for i, at := range s.sites {
		e.siteIndex[at.node] = int32(i)
	}
	s.sealShapes()
	for _, msg := range s.messages {
		facts := e.site(msg.node)
		facts.message = s.finishMessage(msg)
		facts.ends = s.ends(msg)
		facts.starts = msg.startsOfReceivers()
	}
	slices.SortFunc(s.found, func(a, b Edge) int { return cmp.Or(bySource(a, b), cmp.Compare(a.Via, b.Via)) })
	e.forward = slices.CompactFunc(s.found, func(a, b Edge) bool { return bySource(a, b) == 0 })
	e.backward = slices.Clone(e.forward)
	slices.SortFunc(e.backward, func(a, b Edge) int {
		return cmp.Or(flowgraph.CompareRefs(a.To, b.To), flowgraph.CompareRefs(a.From, b.From))
	})

	rest := e.forward
	for i, at := range s.sites {
		n := 0
		for n < len(rest) && rest[n].From == at.node {
			n++
		}
		facts := &e.sites[i]
		facts.node = at.node
		facts.why = at.why
		facts.callee = at.callee
		facts.edges = rest[:n]
		rest = rest[n:]
	}
	e.otherCallers = make([]otherCallers, len(s.functions))
	for i := range s.functions {
		e.otherCallers[i] = s.functions[i].otherCallers
	}
	e.processes = s.listProcesses()
	throws, err := s.findThrows(ctx)
	if err != nil {
		return nil, err
	}
	e.throws = throws
	return e, nil
}

func bySource(a, b Edge) int {
	return cmp.Or(flowgraph.CompareRefs(a.From, b.From), flowgraph.CompareRefs(a.To, b.To))
}

func (e *Edges) node(n Node) (*linkedModule, *flowgraph.Node) {
	m := e.linkedModules[n.Module]
	return m, &m.Nodes[n.ID]
}

// site returns the facts of a node, which are empty unless it is a site.
func (e *Edges) site(at Node) *siteFacts {
	if m, n := e.node(at); m.isSite(n) {
		if i, ok := e.siteIndex[at]; ok {
			return &e.sites[i]
		}
	}
	return &noSite
}

var noSite siteFacts

// direct returns the edge of a call that names a function in scope (rule 6).
func (e *Edges) direct(from Node) (Edge, bool) {
	m, n := e.node(from)
	if n.Kind != flowgraph.Call || m.targets[n.Ref].ID == 0 || m.Funcs[n.Func].Outside {
		return Edge{}, false
	}
	edge := Edge{From: from, To: e.importOf(m.targets[n.Ref]), Rows: AllRows, Via: Direct}
	if m.models[n.Ref] != nil {
		edge.Via = Modelled
	}
	return edge, true
}

// From yields the firm edges that leave a node: that of a direct call, and then the others by target.
func (e *Edges) From(from Node) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		if _, n := e.node(from); n.Kind == flowgraph.Raise {
			e.throws.from(from, yield)
			return
		}
		if edge, ok := e.direct(from); ok && !yield(edge) {
			return
		}
		slices.Values(e.site(from).edges)(yield)
	}
}

// To yields the firm edges that reach a node: those of direct calls, and then the others by source.
func (e *Edges) To(to Node) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		switch _, n := e.node(to); n.Kind {
		case flowgraph.Handler, flowgraph.Catch:
			e.throws.to(to, yield)
			return
		case flowgraph.Import:
			for _, c := range e.callersOf(Func{Module: to.Module, ID: n.Func}) {
				from := Node{Module: c.module, ID: e.linkedModules[c.module].transfers[c.transfer].node}
				if edge, _ := e.direct(from); !yield(edge) {
					return
				}
			}
		}
		i, _ := slices.BinarySearchFunc(e.backward, to, func(edge Edge, to Node) int { return flowgraph.CompareRefs(edge.To, to) })
		for i < len(e.backward) && e.backward[i].To == to && yield(e.backward[i]) {
			i++
		}
	}
}

// All yields the firm edges, by source. Those of the given kinds are enough, if there are any.
func (e *Edges) All(kinds ...Kind) iter.Seq[Edge] {
	wanted := func(k Kind) bool { return len(kinds) == 0 || slices.Contains(kinds, k) }
	return func(yield func(Edge) bool) {
		for _, m := range e.linkedModules {
			for id := range flowgraph.NodeID(len(m.Nodes)) {
				kind := m.Nodes[id].Kind
				if !kind.IsCall() && kind != flowgraph.Send && (kind != flowgraph.Raise || !wanted(Throw)) {
					continue
				}
				for edge := range e.From(Node{Module: m.id, ID: id}) {
					if wanted(edge.Kind()) && !yield(edge) {
						return
					}
				}
			}
		}
	}
}

// Count returns the number of firm edges that come about in each way, without listing them.
func (e *Edges) Count() map[Via]int {
	counts := map[Via]int{Raise: e.throws.count()}
	modelled := 0
	for _, c := range e.calls {
		if m := e.linkedModules[c.module]; m.models[m.transfers[c.transfer].callee] != nil {
			modelled++
		}
	}
	counts[Direct] = len(e.calls) - modelled
	counts[Modelled] = modelled
	for _, edge := range e.forward {
		counts[edge.Via]++
	}
	return counts
}

// Firm reports whether a firm edge joins two nodes.
func (e *Edges) Firm(from, to Node) bool {
	if _, n := e.node(from); n.Kind == flowgraph.Raise {
		_, b, bit := e.throws.find(from)
		return b.at(to)&bit != 0
	}
	if edge, ok := e.direct(from); ok && edge.To == to {
		return true
	}
	_, ok := slices.BinarySearchFunc(e.site(from).edges, to, func(edge Edge, to Node) int { return flowgraph.CompareRefs(edge.To, to) })
	return ok
}

// Open reports whether a node may also reach something to which it has no firm edge.
func (e *Edges) Open(from Node) bool { return e.Why(from) != 0 }

// Why returns the reasons for which a node is open.
func (e *Edges) Why(from Node) Openness {
	switch m, n := e.node(from); {
	case n.Kind == flowgraph.Raise:
		if _, b, bit := e.throws.find(from); b.leaves&bit != 0 {
			return Leaves
		}
	case n.Kind == flowgraph.Call && m.models[n.Ref] == nil && m.targets[n.Ref].ID == 0:
		return Leaves
	}
	return e.site(from).why
}

// Starts returns the nodes that start the processes to which a send, a request or
// a behaviour's start hands its message. It is nil if the message may go to any other process.
func (e *Edges) Starts(from Node) []Node { return e.site(from).starts }

// isExposed reports whether code outside the scope may call a function.
func (e *Edges) isExposed(f Func) bool { return e.otherCallers[e.index(f)].exposed }

// A Site is a node whose edges depend on values: a dynamic call, a call of a
// function that takes a fun, a spawn, a send, a request or a reply.
type Site struct {
	Node  Node
	Via   Via
	Edges []Edge // the firm ones, but for that of a direct call
	Why   Openness
	Ends  // of a send or a request
}

// Sites yields the sites in order.
func (e *Edges) Sites() iter.Seq[Site] {
	return func(yield func(Site) bool) {
		for i := range e.sites {
			at := &e.sites[i]
			site := Site{Node: at.node, Edges: at.edges, Why: at.why, Ends: at.ends}
			switch m, n := e.node(at.node); {
			case at.message != nil:
				site.Via = at.message.via()
			case at.callee != nil:
				site.Via = at.callee.via
			case m.modelOf(n).Message != nil:
				site.Via = Reply
			default:
				continue // it only registers a name, or enters a loop
			}
			if !yield(site) {
				return
			}
		}
	}
}
