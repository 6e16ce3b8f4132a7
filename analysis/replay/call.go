package replay

import (
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A call is a call whose callee has not been entered yet. A callback from plain
// code looks just like that entry, so arguments are bound only if the function is the same.
type call struct {
	fn      *function // nil if the callee is plain code, or unknown
	from    *node     // nil if no edge stands for the call
	closure shadow
	args    []shadow
	link    *link
	via     flow.Level // as in a frame
	state   any        // of the frame that a tail call has popped
}

// A link says where the result of a frame goes. A tail call hands it on.
type link struct {
	request  *message  // of a remote call, or of a callback that answers one
	callback *callback // of a behaviour
}

// The links to the frame below.
var toCaller, toLoop = new(link), new(link)

// An edge is a computed edge that the run has taken.
type edge struct {
	to      *node
	letters flow.Level // loose, or none
	taken   counter
}

// follow counts a computed edge, and returns the letters that it adds to a route.
func (r *Replay) follow(from, to *node) flow.Level {
	e := from.lastEdge
	if e == nil || e.to != to {
		if e = from.edges[to]; e == nil {
			e = newEdge(from, to)
		}
		from.lastEdge = e
	}
	if e.taken.hit(r.stamp) {
		r.steps.note(&e.taken, step{from: from, to: to, computed: true}, r.stamp)
	}
	return e.letters
}

// newEdge leaves an edge that the analysis has ruled out without letters, so
// that the flows along it show up as unpredicted.
func newEdge(from, to *node) *edge {
	e, edges := &edge{to: to}, from.fn.module.unit.edges
	if !edges.Firm(from.ref(), to.ref()) && edges.Open(from.ref()) {
		e.letters = loose
	}
	if from.edges == nil {
		from.edges = map[*node]*edge{}
	}
	from.edges[to] = e
	return e
}

// closure returns the value of a Closure or a FunRef.
func closure(n *node, slots []shadow) shadow {
	if n.callee == nil {
		return shadow{}
	}
	o := newObject(closureObject, n.callee.index, len(n.args))
	for i := range n.args {
		o.parts[i] = n.args[i].in(slots)
	}
	return shadow{object: o}
}

// someTarget is the callee of a fun whose shadow was lost on the way, as in lists:sort, at
// a call that cannot leave the scope. The function that is entered next is then the one called.
var someTarget = new(function)

// enters reports whether a call from n, which expects the given callee, is what has entered fn.
func (n *node) enters(callee, fn *function) bool {
	return callee == fn || callee == someTarget && n.fn.module.unit.edges.Firm(n.ref(), fn.entry.ref())
}

// target returns the function that a call of a fun from a node enters, or nil.
func (r *Replay) target(from *node, fun shadow, arity int) *function {
	if fun.is(closureObject) {
		if f := r.functions[fun.object.word]; f.arity == arity {
			return f
		}
	}
	if module, name := fun.part(namedObject, 0), fun.part(namedObject, 1); module.is(atomObject) && name.is(atomObject) {
		return r.lookup(from.fn.module.unit, dynamicName{module.object.word, name.object.word, arity})
	}
	if fun.object == nil && !from.fn.module.unit.edges.Open(from.ref()) {
		return someTarget
	}
	return nil
}

// startCall runs a call node up to the entry of its callee.
func (p *process) startCall(f *frame, slots []shadow) {
	n, c := f.at, &p.call
	c.fn, c.from, c.closure, c.args = n.callee, n, shadow{}, c.args[:0]
	c.link, c.via, c.state = toCaller, 0, nil
	f.phase = waiting

	args := n.args
	switch {
	case n.library != nil && !n.library.Inline():
		c.link = nil // the model stands in for the callee's code, even where that is measured
		p.startTask(f, slots)
		return
	case n.library != nil:
		p.applied(c, &task{node: n, before: p.reported}, slots)
		args = nil
	case n.kind == flowgraph.CallFun:
		c.closure, args = args[0].in(slots), args[1:]
		c.fn = p.target(n, c.closure, len(args))
	case n.kind == flowgraph.CallDynamic:
		args = args[2:]
		c.fn = p.lookup(n.fn.module.unit, dynamicName{n.term.kids[0].word(p.reported), n.term.kids[1].word(p.reported), len(args)})
	}
	if c.fn != nil {
		for i := range args {
			c.args = append(c.args, args[i].in(slots))
		}
	}
	if n.tail {
		c.link, c.via, c.state = f.link, f.via, f.state
		p.discard()
	}
}

// enter pushes the frame of a function, and walks past its context.
func (p *process) enter(fn *function, payload []uint32) {
	c := &p.call
	if !c.from.enters(c.fn, fn) {
		p.calledBack(fn, payload)
	}
	var letters flow.Level
	if c.from != nil {
		letters = p.follow(c.from, fn.entry)
	}
	f := p.push(fn.entry, c.link, c.via|letters)
	slots := p.slots(f)
	for i, param := range fn.params {
		var arg shadow
		if i < len(c.args) {
			arg = c.args[i]
		}
		p.bind(slots, param, arg, letters)
	}
	if len(fn.captures) > 0 || fn.self != nil {
		p.thaw(fn, c.closure, letters, slots)
	}
	c.fn = nil

	if fn.entered.hit(p.stamp) {
		p.steps.note(&fn.entered, step{to: fn.entry}, p.stamp)
	}
	if p.Paths != nil {
		f.state = p.Paths.Enter(p.where(fn.module), flowgraph.Ref[flowgraph.FuncID]{Module: fn.module.id, ID: fn.id}, c.state)
	}
	p.pass(f)
	p.pass(f)
}

// calledBack sets the call for a function that plain code has entered.
func (p *process) calledBack(fn *function, payload []uint32) {
	p.call = call{args: p.call.args[:0]}
	switch {
	case len(p.frames) > 0 && p.top().task && p.task().node.enters(p.task().callee, fn):
		p.iterate(p.task(), p.slots(p.top()))
	case fn.callback != nil && payload[0] != trace.Direct:
		p.dispatch(fn, payload[0])
	case len(p.frames) == 0 && p.server != nil:
		p.startChild(fn)
	}
}

// thaw defines the variables of a fun's context.
func (p *process) thaw(fn *function, closure shadow, letters flow.Level, slots []shadow) {
	letters |= flow.Freeze | closure.route()
	for i, captured := range fn.captures {
		p.bind(slots, captured, closure.part(closureObject, i), letters)
	}
	if fn.self != nil {
		self := newObject(closureObject, fn.index, len(fn.captures))
		for i, captured := range fn.captures {
			self.parts[i] = slots[captured.slot]
		}
		p.bind(slots, fn.self, shadow{object: self}, 0)
	}
}

// leave returns from the top frame.
func (p *process) leave(value shadow) {
	f := p.top()
	link, letters := f.link, flow.Result|f.via
	p.discard()
	switch {
	case link == toCaller && !p.top().at.open:
		p.endCall(p.top(), value, letters)
	case link == toCaller:
		p.returned = p.via(value, letters)
	case link == toLoop:
		p.task().returned = p.via(value, letters)
	case link == nil:
	case link.callback != nil:
		p.conclude(link, p.via(value, letters))
	default:
		link.request.answer(p.via(value, letters))
	}
}

// resume takes the return of an open call.
func (p *process) resume(f *frame, payload []uint32) {
	value := p.returned
	p.call.fn, p.returned = nil, shadow{}
	if f.task {
		value = p.finishTask(f, payload)
	}
	if f.at.tail {
		p.leave(value)
	} else {
		p.endCall(f, value, 0)
	}
}

func (p *process) endCall(f *frame, value shadow, letters flow.Level) {
	if f.at.result != nil {
		p.bind(p.slots(f), f.at.result, value, letters)
	}
	p.pass(f)
}
