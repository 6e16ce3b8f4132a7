package replay

import (
	"slices"

	"erlflow/cfa/model"
)

// A libraryCall is a call of a modelled function, while it runs (rule 7).
type libraryCall struct {
	node          *node
	before, after []uint32 // the payloads
	returned      shadow
	sent          *message // its message or its spawn
	cancelled     bool     // a mock or plain code has taken the call, so the model does not hold

	// Of a Loop.
	callee    *function // whose entries are the iterations, unless those are reported
	closure   shadow
	rest      shadow // the elements to come
	item, acc shadow
	results   []shadow
	calls     uint32
	accepted  []uint32 // the numbers of the calls that returned true
}

func (p *process) libraryCall() *libraryCall { return &p.libraryCalls[len(p.libraryCalls)-1] }

func (p *process) startLibraryCall(f *frame, slots []shadow) {
	n, l := f.at, f.at.library
	p.libraryCalls, f.libraryCall = slices.Grow(p.libraryCalls, 1)[:len(p.libraryCalls)+1], true
	t := p.libraryCall()
	t.node = n
	if n.reports {
		t.before = append(t.before, p.reported...)
	}
	switch {
	case l.Loop != nil:
		t.closure = p.compute(l.fun, t, slots)
		t.acc = p.compute(l.init, t, slots)
		t.rest = p.compute(l.over, t, slots)
		if !n.iterations && t.closure.is(closureObject) {
			t.callee = p.functions[t.closure.object.word]
		}
	case l.Apply != nil && l.Apply.Where != model.Later:
		p.spawn(t, slots)
	case l.Message != nil:
		p.send(t, slots)
	}
}

// cancel makes a library call forget what its model has foretold.
func (p *process) cancel(t *libraryCall) {
	t.cancelled = true
	if t.sent != nil {
		p.takeMessage(t.sent.tag)
	}
}

// loop returns the library call of the top frame if that is a loop, and else nil.
func (p *process) loop() *libraryCall {
	if len(p.frames) == 0 || !p.top().libraryCall || p.libraryCall().node.library.Loop == nil {
		return nil
	}
	return p.libraryCall()
}

// iteration takes the report of a loop's next iteration.
func (p *process) iteration(measured bool) {
	p.call = call{args: p.call.args[:0]}
	if t := p.loop(); t != nil {
		p.iterate(t)
	}
	if measured && p.call.from != nil {
		p.call.fn = anyFunction
	}
}

// iterate sets the call for the next iteration of the top frame's loop.
func (p *process) iterate(t *libraryCall) {
	slots := p.slots(p.top())
	p.endIteration(t, slots)
	t.calls++
	t.returned = shadow{} // it stays so if the callback ends in plain code
	t.item, t.rest = p.pop(t.rest)
	c := &p.call
	c.unit = t.node.fn.module.unit
	c.from = t.node
	c.closure = t.closure
	c.continuation = toLoop
	for _, arg := range t.node.library.args {
		c.args = append(c.args, p.compute(arg, t, slots))
	}
}

// endIteration gathers what the last call of a loop has returned.
func (p *process) endIteration(t *libraryCall, slots []shadow) {
	if t.calls == 0 {
		return
	}
	l := t.node.library
	if l.yield != nil {
		t.results = append(t.results, p.compute(l.yield, t, slots))
	}
	t.acc = p.compute(l.next, t, slots)
}

// finishLibraryCall returns the result of the frame's call, given the payload of its Resume.
func (p *process) finishLibraryCall(f *frame, payload []uint32) shadow {
	t, l, slots := p.libraryCall(), f.at.library, p.slots(f)
	t.after = payload
	if l.Loop != nil {
		p.endIteration(t, slots)
		if t.calls != t.word(&l.count) {
			t.acc = shadow{}
		}
	}
	if t.sent != nil && t.sent.awaited {
		t.returned = t.sent.await(t.word(&l.replyFingerprint))
	}
	var value shadow
	if !t.cancelled {
		value = p.compute(l.result, t, slots)
	}
	p.endLibraryCall(f)
	return value
}

// endLibraryCall drops the frame's library call, if it has one.
func (p *process) endLibraryCall(f *frame) {
	if !f.libraryCall {
		return
	}
	t := p.libraryCall()
	if t.sent != nil {
		p.inFlight.abandon(t.sent)
	}
	*t = libraryCall{before: t.before[:0]}
	p.libraryCalls, f.libraryCall = p.libraryCalls[:len(p.libraryCalls)-1], false
}

// applied sets the callee and the arguments of a call from an Apply.
func (r *Replay) applied(c *call, t *libraryCall, slots []shadow) {
	l := t.node.library
	c.fn = anyFunction
	c.closure = r.compute(l.fun, t, slots)
	c.args = r.spread(c.args, r.compute(l.args[0], t, slots))
}

// spread appends the known elements of an argument list. To hand them over needs no structure awareness of itself.
func (r *Replay) spread(args []shadow, list shadow) []shadow {
	for letters := list.route(); list.is(consObject); letters |= list.route() {
		args = append(args, r.via(list.object.parts[0], letters))
		list = list.object.parts[1]
	}
	return args
}
