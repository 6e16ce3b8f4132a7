package interp

import (
	"slices"

	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// unwind takes an exception to its handler, or ends the process.
func (p *process) unwind(e *term.Exception) {
	if e.Stack == nil {
		e = &term.Exception{Class: e.Class, Reason: e.Reason, Stack: p.stackTrace()}
	}
	p.dropArgs()
	p.native, p.closure, p.tag = nil, nil, trace.Unknown
	for in := p.at; in != nil; in = p.pop() {
		p.report(in.fault, nil)
		for loop := in.within; loop != nil && loop.handler == in.handler; loop = loop.within {
			p.report(loop.fault, nil)
		}
		if in.handler != nil {
			p.at, p.exception = in.handler, e
			return
		}
	}
	reason := p.exitReason(e)
	if p.ended != nil {
		p.ended(nil, e)
	} else if e.Class != term.Exit {
		p.write(false, "Error in process "+p.show(p.pid)+": "+p.explain(e)+"\n")
	}
	p.terminate(p, reason)
}

// exitReason returns the reason with which an exception ends a process.
func (p *process) exitReason(e *term.Exception) term.Term {
	switch e.Class {
	case term.Exit:
		return e.Reason
	case term.Throw:
		return p.heap.Tuple(p.heap.Tuple(term.NewAtom("nocatch"), e.Reason), e.Stack)
	}
	return p.heap.Tuple(e.Reason, e.Stack)
}

// caught returns the exception that has led to the running instruction, if any.
func (p *process) caught() *term.Exception {
	e := p.exception
	p.exception = nil
	return e
}

// handling compiles the nodes that take exceptions.
func (c *compiler) handling(n *flowgraph.Node, in *instr) step {
	switch n.Kind {
	case flowgraph.Handler:
		rows := c.rows(n.Rows)
		return func(p *process) *instr {
			e := p.caught()
			p.subjects = [3]term.Term{e.Class, e.Reason, e.Stack}
			if r := p.choose(rows, p.subjects[:]); r != nil {
				return p.take(r)
			}
			panic(e)
		}
	case flowgraph.Catch:
		return assign(in, func(p *process) term.Term {
			e := p.caught()
			if e.Class == term.Throw {
				return e.Reason
			}
			return p.heap.Tuple(atomEXIT, p.exitReason(e))
		})
	case flowgraph.Finally:
		kept := c.fn.slots[n.Slot]
		return func(p *process) *instr {
			p.frame[kept] = nil
			if e := p.caught(); e != nil {
				p.frame[kept] = p.heap.Tuple(e.Class, e.Reason, e.Stack)
			}
			return in.next
		}
	default:
		kept := c.fn.slots[c.graph.Nodes[n.Partner].Slot]
		return func(p *process) *instr {
			if e := term.Elems(p.frame[kept], 3); e != nil {
				panic(&term.Exception{Class: term.As[term.Atom](e[0]), Reason: e[1], Stack: e[2]})
			}
			return in.next
		}
	}
}

const (
	traceDepth  = 8   // entries in a stack trace, as on the BEAM
	traceSearch = 256 // frames in which to look for them; those of a recursion make one entry
)

// stackTrace returns the stack trace of the running instruction.
func (p *process) stackTrace() term.Term {
	var entries []term.Term
	if f := p.native; f != nil {
		entries = append(entries, p.heap.Tuple(f.mfa.module, f.name, p.heap.List(p.args()...), term.Nil))
	}
	if p.at.fn != nil {
		entries = append(entries, p.at.traceEntry())
	}
	var previous *instr
	for _, c := range slices.Backward(p.callers[max(0, len(p.callers)-traceSearch):]) {
		if c.at != previous && len(entries) < traceDepth {
			entries = append(entries, c.at.traceEntry())
		}
		previous = c.at
	}
	return p.heap.List(entries...)
}

// failureWithArgs returns an error whose stack trace starts with the arguments of the running function.
func (p *process) failureWithArgs(reason, args term.Term) *term.Exception {
	stack := p.stackTrace()
	if top, ok := stack.(*term.Cons); ok && term.IsList(args) {
		entry := term.Elems(top.Head, 4)
		top.Head = p.heap.Tuple(entry[0], entry[1], args, entry[3])
	}
	return &term.Exception{Class: term.Error, Reason: reason, Stack: stack}
}

func (in *instr) traceEntry() term.Term {
	if in.frame == nil {
		f := in.fn
		h, location := f.module.heap, term.Nil
		if !f.module.trusted { // the lines of our library would be taken for OTP's
			at := f.module.position(in.node.At)
			location = h.List(h.Tuple(atomFile, h.String(at.File)), h.Tuple(atomLine, term.Int(at.Line)))
		}
		in.frame = h.Tuple(f.mfa.module, f.name, term.Int(f.arity), location)
	}
	return in.frame
}

var exceptionNatives = natives{
	"throw/1": raising(term.Throw),
	"exit/1":  raising(term.Exit),
	"error/1": raising(term.Error),
	"error/2": errorWithArgs,
	"error/3": errorWithArgs,
	"raise/3": func(p *process, a []term.Term) term.Term {
		if !slices.Contains([]term.Term{term.Error, term.Exit, term.Throw}, a[0]) || !p.isStackTrace(a[2]) {
			return term.Badarg.Reason
		}
		panic(&term.Exception{Class: term.As[term.Atom](a[0]), Reason: a[1], Stack: a[2]})
	},
	"nif_error/1": missingNativeCode,
	"nif_error/2": missingNativeCode,
}

func raising(class term.Atom) native {
	return func(p *process, a []term.Term) term.Term {
		p.native = nil
		panic(&term.Exception{Class: class, Reason: a[0]})
	}
}

func errorWithArgs(p *process, a []term.Term) term.Term {
	p.native = nil
	panic(p.failureWithArgs(a[0], a[1]))
}

func missingNativeCode(p *process, _ []term.Term) term.Term {
	if p.at.fn == nil {
		panic(&term.Unsupported{What: "native code"})
	}
	panic(&term.Unsupported{What: p.at.fn.String()})
}

func (p *process) isStackTrace(stack term.Term) bool {
	if _, proper := p.heap.Length(stack); !proper {
		return false
	}
	for entry := range p.heap.Each(stack) {
		t, ok := entry.(*term.Tuple)
		if !ok || len(t.Elems) < 2 || len(t.Elems) > 4 {
			return false
		}
		named := len(t.Elems) > 2 && term.Is[term.Atom](t.Elems[0]) && term.Is[term.Atom](t.Elems[1])
		if !named && (len(t.Elems) == 4 || !term.Is[*term.Fun](t.Elems[0])) {
			return false
		}
	}
	return true
}
