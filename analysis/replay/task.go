package replay

import (
	"slices"

	"erlflow/cfa/model"
)

// A task is a call of a modelled function, while it runs.
type task struct {
	node          *node
	before, after []uint32 // the payloads
	returned      shadow
	sent          *message // its message or its spawn
	cancelled     bool     // a mock or plain code has taken the call, so the model does not hold

	// Of a Loop.
	callee    *function // whose entries are the rounds, unless those are reported
	closure   shadow
	rest      shadow // the elements to come
	item, acc shadow
	results   []shadow
	calls     uint32
	accepted  []uint32 // the numbers of the calls that returned true
}

func (p *process) task() *task { return &p.tasks[len(p.tasks)-1] }

func (p *process) startTask(f *frame, slots []shadow) {
	n, l := f.at, f.at.library
	p.tasks, f.task = slices.Grow(p.tasks, 1)[:len(p.tasks)+1], true
	t := p.task()
	t.node = n
	if n.reports {
		t.before = append(t.before, p.reported...)
	}
	switch {
	case l.Loop != nil:
		t.closure = p.compute(l.fun, t, slots)
		t.acc = p.compute(l.init, t, slots)
		t.rest = p.compute(l.over, t, slots)
		if !n.rounds && t.closure.is(closureObject) {
			t.callee = p.functions[t.closure.object.word]
		}
	case l.Apply != nil && l.Apply.Where != model.Later:
		p.spawn(t, slots)
	case l.Message != nil:
		p.send(t, slots)
	}
}

// cancel makes a task forget what its model has foretold.
func (p *process) cancel(t *task) {
	t.cancelled = true
	if t.sent != nil {
		p.takeMessage(t.sent.tag)
	}
}

// loop returns the task of the top frame if that is a loop, and else nil.
func (p *process) loop() *task {
	if len(p.frames) == 0 || !p.top().task || p.task().node.library.Loop == nil {
		return nil
	}
	return p.task()
}

// round takes the report of a loop's next round.
func (p *process) round(measured bool) {
	p.call = call{args: p.call.args[:0]}
	if t := p.loop(); t != nil {
		p.iterate(t)
	}
	if measured && p.call.from != nil {
		p.call.fn = anyFunction
	}
}

// iterate sets the call for the next round of the top frame's loop.
func (p *process) iterate(t *task) {
	slots := p.slots(p.top())
	p.endRound(t, slots)
	t.calls++
	t.returned = shadow{} // it stays so if the callback ends in plain code
	t.item, t.rest = p.pop(t.rest)
	c := &p.call
	c.unit, c.from, c.closure, c.link = t.node.fn.module.unit, t.node, t.closure, toLoop
	for _, arg := range t.node.library.args {
		c.args = append(c.args, p.compute(arg, t, slots))
	}
}

// endRound gathers what the last call of a loop has returned.
func (p *process) endRound(t *task, slots []shadow) {
	if t.calls == 0 {
		return
	}
	l := t.node.library
	if l.yield != nil {
		t.results = append(t.results, p.compute(l.yield, t, slots))
	}
	t.acc = p.compute(l.next, t, slots)
}

// finishTask returns the result of the frame's call, given the payload of its Resume.
func (p *process) finishTask(f *frame, payload []uint32) shadow {
	t, l, slots := p.task(), f.at.library, p.slots(f)
	t.after = payload
	if l.Loop != nil {
		if p.endRound(t, slots); t.calls != t.word(&l.count) {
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
	p.endTask(f)
	return value
}

// endTask drops the frame's task, if it has one.
func (p *process) endTask(f *frame) {
	if !f.task {
		return
	}
	t := p.task()
	if t.sent != nil {
		p.post.abandon(t.sent)
	}
	*t = task{before: t.before[:0]}
	p.tasks, f.task = p.tasks[:len(p.tasks)-1], false
}

// applied sets the callee and the arguments of a call from an Apply.
func (r *Replay) applied(c *call, t *task, slots []shadow) {
	l := t.node.library
	c.fn, c.closure = anyFunction, r.compute(l.fun, t, slots)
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
