package replay

import (
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A process is the walk of one Erlang process.
type process struct {
	*Replay
	id   trace.Process
	test trace.TestID

	frames       []frame
	stack        []shadow      // the frames' slots
	libraryCalls []libraryCall // the modelled calls under way

	reported []uint32  // the payload of the last Before
	call     call      // the call whose callee should come next
	returned shadow    // what the callee of a call that reports its end has returned, until its Resume
	raising  bool      // an exception is on its way, and no event but Faults has come since
	raised   exception // that one

	server    *server
	callbacks []*callback     // those under way
	mocks     []*interception // the calls of mocks under way
}

// A frame is an activation of a function.
type frame struct {
	at           *node
	continuation *continuation // where its result goes; nil for plain code
	base         int32         // of its slots
	progress     progress
	via          flow.Level // loose, if any of the calls that led here from there was
	libraryCall  bool       // it has the last of process.libraryCalls
	state        any        // the PathObserver's
}

// Progress says how far a frame has come with its node.
type progress uint8

const (
	arrived  progress = iota
	reported          // the node's own event has come
	waiting           // the operands are used, and only an event can tell what happens next
)

func (p *process) top() *frame { return &p.frames[len(p.frames)-1] }

func (p *process) slots(f *frame) []shadow { return p.stack[f.base:] }

func (p *process) event(s *point, payload []uint32) {
	if s.node == nil {
		p.compile(s.fn)
	}
	n := s.node
	switch s.kind {
	case trace.Row:
		if n.form == flowgraph.Head {
			p.advance(nil)
			p.enter(n.fn)
			p.advance(nil)
			p.take(p.top(), s.row, payload)
		} else {
			p.take(p.reach(n), s.row, payload)
		}
	case trace.Enter:
		p.advance(nil)
		p.enter(n.fn)
	case trace.Before:
		p.before(p.reach(n), payload)
	case trace.Reach:
		p.reach(n).progress = reported
		p.run(p.top())
	case trace.Resume:
		p.resume(p.reach(n), payload)
	case trace.Fault:
		p.fault(n)
		return
	}
	p.raising = false
}

// settle walks as far as the events so far tell, on the account of the process's own test.
func (p *process) settle() {
	current := p.testKey
	p.testKey = testKeyOf(p.test)
	p.advance(nil)
	p.testKey = current
}

// advance walks on until it needs an event, or has arrived at stop (rule 9).
func (p *process) advance(stop *node) {
	for len(p.frames) > 0 {
		f := p.top()
		if f.progress == waiting || f.at == stop || f.at.reports && f.progress == arrived {
			return
		}
		p.run(f)
	}
}

// reach walks on to a node that has reported, and returns its frame.
func (p *process) reach(n *node) *frame {
	for p.advance(nil); len(p.frames) > 0; p.advance(nil) {
		f := p.top()
		if f.at == n {
			return f
		}
		if f.at.kind != flowgraph.Generate || f.at.fn != n.fn {
			break
		}
		p.leaveBy(f, &f.at.rows[len(f.at.rows)-1]) // the end of a loop is silent
	}
	return p.resynchronize(n)
}

// resynchronize makes a frame for an event that the path so far does not explain. Nothing is known of its variables.
func (p *process) resynchronize(n *node) *frame {
	p.desynchronized(n)
	for len(p.frames) > 0 {
		p.discard()
	}
	p.call.fn, p.returned, p.raised = nil, shadow{}, exception{}
	return p.push(n, nil, 0)
}

func (p *process) push(at *node, continuation *continuation, via flow.Level) *frame {
	base := len(p.stack)
	if size := base + at.fn.slots; size <= cap(p.stack) {
		p.stack = p.stack[:size]
	} else {
		p.stack = append(p.stack, make([]shadow, at.fn.slots)...)
	}
	p.frames = append(p.frames, frame{at: at, continuation: continuation, base: int32(base), via: via})
	return p.top()
}

// discard pops the top frame.
func (p *process) discard() {
	f := p.top()
	p.endLibraryCall(f)
	clear(p.slots(f))
	p.stack, p.frames = p.stack[:f.base], p.frames[:len(p.frames)-1]
}

// before takes the event that a node sends before it runs.
func (p *process) before(f *frame, payload []uint32) {
	f.progress = reported
	p.reported = append(p.reported[:0], payload...)
	// Another process may need the message before this one reports again.
	if n := f.at; n.kind == flowgraph.Send {
		p.send(&libraryCall{node: n, before: p.reported}, p.slots(f))
	} else if n.kind.IsCall() {
		p.run(f)
	}
}

// run runs the node of the top frame.
func (p *process) run(f *frame) {
	n, slots := f.at, p.slots(f)
	p.credit(slots, n.uses)
	var value shadow
	switch n.kind {
	case flowgraph.Eval:
		value = p.evaluate(n.term, slots, p.reported)
	case flowgraph.Builtin, flowgraph.Send:
		if l := n.library; l != nil && l.result != nil {
			value = p.compute(l.result, &libraryCall{node: n, before: p.reported}, slots)
		}
	case flowgraph.Match:
		p.match(n.term, n.args[0].in(slots), 0, slots, p.reported)
		p.credit(slots, n.patternUses)
	case flowgraph.Closure, flowgraph.FunRef:
		value = closure(n, slots)
	case flowgraph.Call, flowgraph.CallFun, flowgraph.CallDynamic:
		p.startCall(f, slots)
		return
	case flowgraph.Return:
		p.leave(n.args[0].in(slots))
		return
	case flowgraph.Branch, flowgraph.Receive, flowgraph.Handler, flowgraph.Generate:
		f.progress = waiting
		return
	case flowgraph.Raise:
		p.raise(exception{origin: n, reason: n.args[0].in(slots)})
		return
	case flowgraph.Catch:
		value = p.catch(n)
	case flowgraph.Finally:
		slots[n.slot] = p.keep()
	case flowgraph.EndFinally:
		if kept := slots[n.partner.slot]; kept.is(keptObject) {
			p.raise(p.release(kept))
			return
		}
	case flowgraph.Comprehend, flowgraph.Iterate, flowgraph.Yield, flowgraph.Collect:
		value = p.comprehend(n, slots)
	default:
	}
	if n.result != nil {
		p.bind(slots, n.result, value, 0)
	}
	p.pass(f)
}

// pass moves a frame on to the successor of its node.
func (p *process) pass(f *frame) {
	n := f.at
	if n.passed.hit(p.testKey) || p.Paths != nil {
		p.noteStep(f, &n.passed, step{from: n, to: n.next})
	}
	f.at, f.progress = n.next, arrived
}

// leaveBy moves a frame into a row of its node.
func (p *process) leaveBy(f *frame, r *row) {
	if r.taken.hit(p.testKey) || p.Paths != nil {
		p.noteStep(f, &r.taken, step{from: f.at, to: r.body, row: r.id})
	}
	f.at, f.progress = r.body, arrived
}

func (p *process) noteStep(f *frame, c *counter, s step) {
	if c.testKey != p.testKey {
		p.steps.note(c, s, p.testKey)
	}
	if p.Paths != nil {
		f.state = p.Paths.Step(p.where(s.to.fn.module), s.neighborhood(), f.state)
	}
}

// take takes a row of the frame's node.
func (p *process) take(f *frame, r *row, payload []uint32) {
	n, slots := f.at, p.slots(f)
	switch n.kind {
	case flowgraph.Branch:
		for i, pattern := range r.patterns {
			if pattern != nil {
				p.match(pattern, n.args[i].in(slots), 0, slots, payload)
			}
		}
	case flowgraph.Receive:
		if len(r.patterns) > 0 {
			p.match(r.patterns[0], p.receive(n, payload[0]), 0, slots, payload)
		}
	case flowgraph.Handler:
		p.match(r.patterns[0], shadow{}, 0, slots, payload)
		p.match(r.patterns[1], p.handle(n), 0, slots, payload)
		p.match(r.patterns[2], shadow{}, 0, slots, payload)
	default:
		p.generate(n, r, slots, payload)
	}
	p.credit(slots, r.uses)
	if r.guard != nil {
		p.creditShortCircuits(r.guard.shortCircuits, payload[r.guard.offset:], slots)
	}
	if len(r.merged) > 0 {
		p.decide(r, slots)
	}
	p.leaveBy(f, r)
}
