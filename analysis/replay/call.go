package replay

import (
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
)

// A call is a call whose callee has not been entered yet.
type call struct {
	fn           *function // nil if the callee is plain code; see anyFunction
	unit         *unit     // in which the callee must be, for any value to get there
	from         *node     // nil if no edge stands for the call
	closure      shadow
	args         []shadow
	continuation *continuation
	via          flow.Level // as in a frame
	state        any        // of the frame that a tail call has popped
}

// anyFunction is the callee of a call that names none. It is whichever is entered next, since the runner reports a Detour otherwise.
var anyFunction = new(function)

// enters reports whether the call is what has entered a function.
func (c *call) enters(fn *function) bool {
	switch {
	case c.fn == fn:
		return true
	case c.fn == nil || c.unit != fn.module.unit:
		return false
	default:
		return c.fn == anyFunction || c.fn.sameName(fn)
	}
}

// A continuation says where the result of a frame goes. A tail call hands it on (rule 10). It has at most one field.
type continuation struct {
	request  *message // of a remote call
	callback *callback
	mock     *interception
}

// The continuations to the frame below.
var toCaller, toLoop = new(continuation), new(continuation)

// An edge is a computed edge that the run has taken.
type edge struct {
	to      *node
	letters flow.Level // loose, or none
	taken   counter
}

// follow counts a computed edge, and returns the letters that it adds to a route (rule 8).
func (r *Replay) follow(from, to *node) flow.Level {
	e := from.lastEdge
	if e == nil || e.to != to {
		e = from.edges[to]
		if e == nil {
			e = newEdge(from, to)
		}
		from.lastEdge = e
	}
	if e.taken.hit(r.testKey) {
		r.steps.note(&e.taken, step{from: from, to: to, computed: true}, r.testKey)
	}
	return e.letters
}

// newEdge leaves an edge that the analysis has ruled out without letters, so
// that the flows along it show up as unpredicted.
func newEdge(from, to *node) *edge {
	e, edges := &edge{to: to}, from.fn.module.unit.edges
	allowed := edges.Open(from.ref()) || from.fn.module.isLater() || to.fn.module.isLater()
	if allowed && !edges.Firm(from.ref(), to.ref()) {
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

// startCall runs a call node up to the entry of its callee.
func (p *process) startCall(f *frame, slots []shadow) {
	n, c := f.at, &p.call
	*c = call{fn: n.callee, unit: n.fn.module.unit, from: n, args: c.args[:0], continuation: toCaller}
	f.progress = waiting

	args := n.args
	switch {
	case n.library != nil && !n.library.Inline():
		c.fn, c.continuation = nil, nil // the model stands in for the callee's code, even where that is measured
		p.startLibraryCall(f, slots)
		return
	case n.library != nil:
		p.applied(c, &libraryCall{node: n}, slots)
		args = nil
	case n.kind == flowgraph.CallFun:
		c.fn = anyFunction
		c.closure = args[0].in(slots)
		args = args[1:]
	case n.kind == flowgraph.CallDynamic:
		c.fn, args = anyFunction, args[2:]
	}
	if c.fn != nil {
		for i := range args {
			c.args = append(c.args, args[i].in(slots))
		}
	}
	if n.tail {
		c.continuation, c.via, c.state = f.continuation, f.via, f.state
		p.discard()
	}
}

// detour gives up the call that has just begun.
func (p *process) detour() {
	if len(p.frames) > 0 && p.top().libraryCall && p.top().at == p.call.from {
		p.cancel(p.libraryCall())
	}
	p.call.fn = nil
}

// expect makes a call the one whose callee comes next.
func (p *process) expect(c *call) {
	buffer := p.call.args[:0]
	p.call = *c
	p.call.args = append(buffer, c.args...) //nolint:gocritic // the buffer is the process's own
}

// enter pushes the frame of a function, and walks past its context.
func (p *process) enter(fn *function) {
	c := &p.call
	if !c.enters(fn) {
		p.calledBack(fn)
	}
	var letters flow.Level
	if c.from != nil {
		letters = p.follow(c.from, fn.entry)
	}
	f := p.push(fn.entry, c.continuation, c.via|letters)
	slots := p.slots(f)
	for i, param := range fn.params {
		var arg shadow
		if i < len(c.args) {
			arg = c.args[i]
		}
		p.bind(slots, param, arg, letters)
	}
	if len(fn.captures) > 0 || fn.self != nil {
		p.bindCaptures(fn, c.closure, letters, slots)
	}
	c.fn = nil

	if fn.entered.hit(p.testKey) {
		p.steps.note(&fn.entered, step{to: fn.entry}, p.testKey)
	}
	if p.Paths != nil {
		f.state = p.Paths.Enter(p.where(fn.module), flowgraph.Ref[flowgraph.FuncID]{Module: fn.module.id, ID: fn.id}, c.state)
	}
	p.pass(f)
	p.pass(f)
}

// calledBack sets the call for a function that plain code has entered (rule 6).
func (p *process) calledBack(fn *function) {
	p.call = call{args: p.call.args[:0]}
	if last := len(p.callbacks) - 1; last >= 0 && !p.callbacks[last].entered {
		p.enterCallback(p.callbacks[last], fn)
	} else if t := p.loop(); t != nil && t.callee == fn {
		p.iterate(t)
	}
}

// bindCaptures defines the variables of a fun's context (rule 3).
func (p *process) bindCaptures(fn *function, closure shadow, letters flow.Level, slots []shadow) {
	if !closure.is(closureObject) || closure.object.word != fn.index {
		closure = shadow{}
	}
	letters |= flow.Closure | closure.route()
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

// leave returns from the top frame (rule 4).
func (p *process) leave(value shadow) {
	f := p.top()
	continuation, letters := f.continuation, flow.Result|f.via
	p.discard()
	if continuation == toCaller && !p.top().at.reportsEnd {
		p.endCall(p.top(), value, letters)
	} else if continuation != nil {
		p.deliver(continuation, p.via(value, letters))
	}
}

// deliver hands a result to what waits for it: a call that will report its end, or plain code.
func (p *process) deliver(continuation *continuation, result shadow) {
	switch {
	case continuation == nil:
	case continuation == toCaller:
		p.returned = result
	case continuation == toLoop:
		if t := p.loop(); t != nil {
			t.returned = result
		}
	case continuation.callback != nil:
		continuation.callback.result = result
	case continuation.mock != nil:
		continuation.mock.returned = result
	default:
		continuation.request.answer(result, 0)
	}
}

// resume takes the return of a call that reports its end.
func (p *process) resume(f *frame, payload []uint32) {
	value := p.returned
	p.call.fn, p.returned = nil, shadow{}
	if f.libraryCall {
		value = p.finishLibraryCall(f, payload)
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
