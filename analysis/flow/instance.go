package flow

import (
	"slices"

	"erlflow/cfa"
	"erlflow/cfa/model"
)

// A module that is started at more nodes than this has one instance for them all.
const maxInstances = 16

// A server is the callback module of a behaviour.
type server struct {
	*model.Behaviour
	instances []*instance // nil until needed
}

// An instance is the servers that share a state: those that one node starts, or else all of a module (rule 7).
//
// Instances share their code, so each calls the callbacks as any function would.
// Summaries then take its state and its requests back to it alone.
type instance struct {
	start    cfa.Node               // zero if the module has no other instance
	slots    vertex                 // the first of the things that it keeps; 0 until needed
	wrappers map[*function]*variant // nil if the module has no other instance
}

// A loopBuilder builds what one instance does around one callback.
type loopBuilder struct {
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
				started = append(started, &instance{start: e.From, wrappers: make(map[*function]*variant)})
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

// instanceVariant returns the way through the callback for any message, also one from outside the scope.
func (b loopBuilder) instanceVariant() *variant {
	if b.wrappers == nil {
		return b.generalVariant(b.fn)
	}
	if b.wrappers[b.fn] == nil {
		b.wrappers[b.fn] = b.wrapper(b.generalVariant(b.fn))
	}
	return b.wrappers[b.fn]
}

// requestVariant returns the way through a variant of the callback for one message.
func (b loopBuilder) requestVariant(callee *variant) *variant {
	if b.wrappers == nil {
		return callee
	}
	shared := b.instanceVariant()
	request := b.wrapper(callee)
	for i := range vertex(b.fn.Arity) {
		b.copyTo(value{at: shared.formalIn + i}, request.formalIn+i)
	}
	b.copyTo(value{at: request.formalOut}, shared.formalOut)
	return request
}

// wrapper returns a variant that calls the function through another.
func (b builder) wrapper(callee *variant) *variant {
	wrapper := &variant{rows: callee.rows, formalIn: b.newEntryExits(b.fn, b.fn.Arity), formalOut: b.newEntryExits(b.fn, 1)}
	args := make([]value, b.fn.Arity)
	for i := range args {
		args[i].at = wrapper.formalIn + vertex(i)
	}
	b.callThrough(callee, b.fn, value{}, args, wrapper.formalOut, 0)
	return wrapper
}

// newEntryExits returns the first of n vertices that other functions may add edges both to and from.
func (g *graph) newEntryExits(f *function, n int) vertex {
	first := g.newExits(f, n)
	for i := range vertex(n) {
		g.vertices[first+i].entry = true
	}
	return first
}
