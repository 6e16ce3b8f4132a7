package flow

import (
	"slices"

	"erlflow/cfa"
	"erlflow/cfa/model"
)

// A module that is started in more places than this has one instance for them all.
const maxInstances = 16

// A server is the callback module of a behaviour.
type server struct {
	*model.Behaviour
	instances []*instance // nil until needed
}

// An instance is the servers that share a state: those that one node starts, or else all of a module.
//
// Instances share their code, so each calls the callbacks as any function would.
// Summaries then take its state and its requests back to it alone.
type instance struct {
	start  cfa.Node            // zero if the module has no other instance
	memory vertex              // the first of the things that it keeps; 0 until needed
	gates  map[*function]*port // nil if the module has no other instance
}

// A turn builds what one instance does around one callback.
type turn struct {
	builder
	*instance
}

// instances returns those of a callback module. It has several only if some request tells them apart.
func (g *graph) instances(m *module) []*instance {
	if m.server.instances != nil {
		return m.server.instances
	}
	var started []*instance
	addressed := false
	for id, f := range m.Functions() {
		if m.server.Callback(m.Module, id) == nil {
			continue
		}
		for e := range g.cfa.To(cfa.Node{Module: m.id, ID: f.Import}) {
			switch {
			case g.cfa.Starts(e.From) == nil:
			case e.Via == cfa.Start:
				started = append(started, &instance{start: e.From, gates: make(map[*function]*port)})
			default:
				addressed = true
			}
		}
	}
	if !addressed || len(started) < 2 || len(started) > maxInstances || !g.follows(Result) {
		started = []*instance{{}}
	}
	m.server.instances = started
	return started
}

// addressed returns the instances of a module that may get the message of a node.
func (g *graph) addressed(m *module, from cfa.Node) (some []*instance) {
	for _, in := range g.instances(m) {
		if slices.Contains(g.cfa.Starts(from), in.start) {
			some = append(some, in)
		}
	}
	if some == nil {
		return g.instances(m)
	}
	return some
}

// gate returns the way through the callback for any message, also one from outside the scope.
func (b turn) gate() *port {
	if b.gates == nil {
		return b.wholePort(b.fn)
	}
	if b.gates[b.fn] == nil {
		b.gates[b.fn] = b.proxy(b.wholePort(b.fn))
	}
	return b.gates[b.fn]
}

// admit returns the way through a port of the callback for one message.
func (b turn) admit(p *port) *port {
	if b.gates == nil {
		return p
	}
	gate, way := b.gate(), b.proxy(p)
	for i := range vertex(b.fn.Arity) {
		b.copyTo(value{at: gate.inlets + i}, way.inlets+i)
	}
	b.copyTo(value{at: way.outlet}, gate.outlet)
	return way
}

// proxy returns a port that calls the function through another.
func (b builder) proxy(p *port) *port {
	proxy := &port{rows: p.rows, inlets: b.newJunctions(b.fn, b.fn.Arity), outlet: b.newJunctions(b.fn, 1)}
	args := make([]value, b.fn.Arity)
	for i := range args {
		args[i].at = proxy.inlets + vertex(i)
	}
	b.callThrough(p, b.fn, value{}, args, proxy.outlet, 0)
	return proxy
}

// newJunctions returns the first of n vertices that other functions may add edges both to and from.
func (g *graph) newJunctions(f *function, n int) vertex {
	first := g.newExits(f, n)
	for i := range vertex(n) {
		g.vertices[first+i].entry = true
	}
	return first
}
