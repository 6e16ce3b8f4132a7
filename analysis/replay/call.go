package replay

import (
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
)

// A call is a call whose callee has not been entered yet.
type call struct {
	fn      *function // nil if the callee is plain code; see anyFunction
	unit    *unit     // in which the callee must be, for any value to get there
	from    *node     // nil if no edge stands for the call
	closure shadow
	args    []shadow
	link    *link
	via     flow.Level // as in a frame
	state   any        // of the frame that a tail call has popped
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

// A link says where the result of a frame goes. A tail call hands it on. It has at most one field.
type link struct {
	request  *message // of a remote call
	callback *callback
	mock     *interception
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
	c.fn, c.unit, c.from, c.closure, c.args = n.callee, n.fn.module.unit, n, shadow{}, c.args[:0]
	c.link, c.via, c.state = toCaller, 0, nil
	f.phase = waiting

	args := n.args
	switch {
	case n.library != nil && !n.library.Inline():
		c.fn, c.link = nil, nil // the model stands in for the callee's code, even where that is measured
		p.startTask(f, slots)
		return
	case n.library != nil:
		p.applied(c, &task{node: n}, slots)
		args = nil
	case n.kind == flowgraph.CallFun:
		c.fn, c.closure, args = anyFunction, args[0].in(slots), args[1:]
	case n.kind == flowgraph.CallDynamic:
		c.fn, args = anyFunction, args[2:]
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

// detour gives up the call that has just begun.
func (p *process) detour() {
	if len(p.frames) > 0 && p.top().task && p.top().at == p.call.from {
		p.cancel(p.task())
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
func (p *process) calledBack(fn *function) {
	p.call = call{args: p.call.args[:0]}
	if last := len(p.callbacks) - 1; last >= 0 && !p.callbacks[last].entered {
		p.enterCallback(p.callbacks[last], fn)
	} else if t := p.loop(); t != nil && t.callee == fn {
		p.iterate(t)
	}
}

// thaw defines the variables of a fun's context.
func (p *process) thaw(fn *function, closure shadow, letters flow.Level, slots []shadow) {
	if !closure.is(closureObject) || closure.object.word != fn.index {
		closure = shadow{}
	}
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
	if link == toCaller && !p.top().at.open {
		p.endCall(p.top(), value, letters)
	} else if link != nil {
		p.deliver(link, p.via(value, letters))
	}
}

// deliver hands a result to what waits for it: a call that will report its end, or plain code.
func (p *process) deliver(link *link, result shadow) {
	switch {
	case link == nil:
	case link == toCaller:
		p.returned = result
	case link == toLoop:
		if t := p.loop(); t != nil {
			t.returned = result
		}
	case link.callback != nil:
		link.callback.result = result
	case link.mock != nil:
		link.mock.returned = result
	default:
		link.request.answer(result, 0)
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
