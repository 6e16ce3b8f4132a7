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
	request       *message // whose reply the call waits for

	// Of a Loop.
	callee    *function
	closure   shadow
	rest      shadow // the elements to come
	item, acc shadow
	results   []shadow
	calls     uint32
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
		if t.callee = p.target(n, t.closure, len(l.args)); t.callee != nil {
			t.rest = p.compute(l.over, t, slots)
		}
	case l.Apply != nil && l.Apply.Where != model.Later:
		p.spawn(t, slots)
	case l.Message != nil:
		p.send(t, slots)
	}
}

// iterate sets the call for the next round of a loop.
func (p *process) iterate(t *task, slots []shadow) {
	p.endRound(t, slots)
	t.calls++
	t.returned = shadow{} // it stays so if the callback ends in plain code
	t.item, t.rest = p.pop(t.rest)
	c := &p.call
	c.from, c.closure, c.link = t.node, t.closure, toLoop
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
	if t.request != nil {
		t.returned = t.request.await()
	}
	value := p.compute(l.result, t, slots)
	p.endTask(f)
	return value
}

// endTask drops the frame's task, if it has one.
func (p *process) endTask(f *frame) {
	if !f.task {
		return
	}
	t := p.task()
	if t.request != nil {
		p.post.abandon(t.request)
	}
	*t = task{before: t.before[:0]}
	p.tasks, f.task = p.tasks[:len(p.tasks)-1], false
}

// applied sets the callee and the arguments of a call from an Apply.
func (r *Replay) applied(c *call, t *task, slots []shadow) {
	n, l := t.node, t.node.library
	arity := 0
	if l.Apply.Args != nil {
		arity = int(t.word(&l.callee[len(l.callee)-1]))
	}
	if l.Apply.Fun != nil {
		c.closure = r.compute(l.fun, t, slots)
		c.fn = r.target(n, c.closure, arity)
	} else {
		c.fn = r.lookup(n.fn.module.unit, dynamicName{t.word(&l.callee[0]), t.word(&l.callee[1]), arity})
	}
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
