package interp

import (
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A process is an Erlang process.
type process struct {
	*system
	heap *term.Heap // the machine's, one load nearer
	pid  term.Pid

	// The frame is stack[base:top]. The arguments of a call that is being made
	// lie above it, and become the start of the next frame. The rest is nil.
	stack           []term.Term
	frame           []term.Term
	base, top, argc int
	callers         []caller

	at        *instr          // running, or next to run
	closure   *term.Fun       // the fun that is being entered
	native    *function       // the native function that is running
	exception *term.Exception // on its way into a handler
	subjects  [3]term.Term    // what the rows of a node are matched against

	steps, budget int // of this timeslice
	state         state
	busy          bool // in the midst of an instruction

	mailbox
	relations
	dictionary *term.Map
	initial    mfa
	ended      func(value term.Term, e *term.Exception) // tells the run how a call ended; may be nil

	reporter
}

type state uint8

const (
	runnable state = iota
	waiting
	dead
)

// A caller is a frame that waits for a call to return.
type caller struct {
	at   *instr
	base int
}

// What the parts of a process take, in bytes. The replay has a process, a frame and a
// slot for each of ours, and a stack is there twice while it grows.
const (
	processSize = 1024
	callerSize  = 128
	stackSlot   = 64
)

// dispatch runs instructions until the process waits, ends or has used its timeslice.
func (p *process) dispatch() {
	for in := p.at; in != nil; in = in.run(p) {
		p.at = in
		if p.steps >= p.budget && in.preemptible {
			return
		}
		p.steps += in.cost
		p.heap.Settle()
	}
}

// runTimeslice is dispatch, with the handling of exceptions.
func (p *process) runTimeslice() {
	for p.busy = true; p.state == runnable; {
		raised := term.Try(p.dispatch)
		if raised == nil {
			break
		}
		p.unwind(raised)
	}
	p.busy = false
}

// reserve makes the stack at least size slots long.
func (p *process) reserve(size int) {
	if size > len(p.stack) {
		p.growStack(size)
	}
}

func (p *process) growStack(size int) {
	size = max(size, len(p.stack)+len(p.stack)/4, 16)
	p.heap.Reserve(size-len(p.stack), stackSlot)
	p.stack = append(make([]term.Term, 0, size), p.stack...)[:size]
	p.frame = p.stack[p.base:p.top]
}

// args returns the arguments of the call that is being made.
func (p *process) args() []term.Term { return p.stack[p.top : p.top+p.argc] }

func (p *process) dropArgs() {
	clear(p.args())
	p.argc = 0
}

// pushOperands starts a call.
func (p *process) pushOperands(operands []operand) {
	p.reserve(p.top + len(operands))
	p.argc = len(operands)
	args := p.args()
	for i := range operands {
		args[i] = operands[i].get(p)
	}
}

// setArgs replaces the arguments of the call that is being made.
func (p *process) setArgs(args ...term.Term) {
	p.dropArgs()
	p.reserve(p.top + len(args))
	p.argc = copy(p.stack[p.top:], args)
}

// call calls f from the running instruction, and returns the next one.
func (p *process) call(f *function) *instr {
	for f.forward != nil {
		f = f.forward(p, p.args())
		if f == nil {
			return nil
		}
	}
	in := p.at
	if f.module != nil {
		return p.enter(in, f)
	}
	p.native = f
	var value term.Term
	if f.pure != nil {
		value = f.pure(p.heap, p.args())
	} else {
		value = f.native(p, p.args())
		p.considerYield()
	}
	if p.state == dead {
		return nil
	}
	p.native = nil
	p.dropArgs()
	if in.tail {
		return p.leave(value)
	}
	return p.resume(in, value)
}

func (p *process) enter(in *instr, f *function) *instr {
	if f.entry == nil {
		f.module.compile(f.id)
	}
	if in.tail {
		copy(p.stack[p.base:], p.args())
		clear(p.stack[p.base+p.argc : p.top+p.argc])
	} else {
		if len(p.callers) == cap(p.callers) {
			p.heap.Reserve(len(p.callers)/4+1, callerSize)
		}
		p.callers = append(p.callers, caller{in, p.base})
		p.base = p.top
	}
	p.top, p.argc = p.base, 0
	p.reserve(p.base + f.size)
	p.top += f.size
	p.frame = p.stack[p.base:p.top]
	if fun := p.closure; fun != nil {
		for i, slot := range f.captures {
			p.frame[slot] = fun.Env[i]
		}
		p.frame[f.self], p.closure = fun, nil
	}
	return f.entry
}

// pop drops the frame and returns the call that made it, or nil for the first frame.
func (p *process) pop() *instr {
	if len(p.callers) == 0 {
		return nil
	}
	last := p.callers[len(p.callers)-1]
	p.callers = p.callers[:len(p.callers)-1]
	clear(p.frame)
	p.base, p.top = last.base, p.base
	p.frame = p.stack[p.base:p.top]
	return last.at
}

// leave returns a value from the current function.
func (p *process) leave(value term.Term) *instr {
	if in := p.pop(); in != nil {
		return p.resume(in, value)
	}
	if p.ended != nil {
		p.ended(value, nil)
	}
	p.terminate(p, atomNormal)
	return nil
}

// resume goes on after a call.
func (p *process) resume(in *instr, value term.Term) *instr {
	if in.resume != nil {
		p.tag = trace.Unknown
		p.loseUnsent(len(p.callers))
		p.report(in.resume, value)
	}
	p.frame[in.result] = value
	return in.next
}

// funTarget returns the function that calling a term runs, given the arguments that are in place.
func (p *process) funTarget(callee term.Term) *function {
	fun, ok := callee.(*term.Fun)
	switch {
	case !ok:
		panic(term.Failure("badfun", callee))
	case fun.Arity != p.argc:
		panic(term.Failure("badarity", p.heap.Tuple(fun, p.heap.List(p.args()...))))
	case fun.Code == nil:
		return p.link(mfa{fun.Module, fun.Name, fun.Arity}, false)
	}
	p.closure = fun
	return fun.Code.(*function)
}

// dynamicTarget is funTarget for Module:Name.
func (p *process) dynamicTarget(module, name term.Term) *function {
	return p.link(mfa{term.As[term.Atom](module), term.As[term.Atom](name), p.argc}, false)
}

// roots adds what the process holds to a census.
func (p *process) roots(c *term.Census) {
	used := min(p.top+p.argc, len(p.stack))
	c.AddBytes(processSize + callerSize*cap(p.callers) + stackSlot*len(p.stack) - term.SlotSize*used + relationSize*len(p.links))
	c.Add(p.stack[:used]...)
	c.Add(p.subjects[:]...)
	c.Add(p.dictionary)
	p.server.roots(c)
	c.AddBytes(messageSize*len(p.messages) + term.SlotSize*(cap(p.messages)-len(p.messages)))
	for _, m := range p.messages {
		c.Add(m.value)
	}
}
