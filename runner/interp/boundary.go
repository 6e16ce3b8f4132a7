package interp

import (
	"erlflow/cfa/model"
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// checked adds to the step of a measured call the markers that tell where it goes. No module can be replaced here.
func (c *compiler) checked(n *flowgraph.Node, iterations bool, call step) step {
	args, described := c.operands(n.Args), model.Of(c.graph, n)
	var isDirect func(p *process) bool
	switch {
	case iterations:
		return c.loop(n, described.Loop)
	case n.Kind == flowgraph.CallFun:
		isDirect = func(p *process) bool { return p.entersMeasured(args[0].get(p), len(args)-1) }
	case n.Kind == flowgraph.CallDynamic:
		isDirect = func(p *process) bool { return p.exportsMeasured(args[0].get(p), args[1].get(p), len(args)-2) }
	case described != nil && described.Apply != nil && described.Apply.Where != model.Later:
		isDirect = func(p *process) bool { return p.appliesMeasured(described.Apply, args) }
	default:
		return call
	}
	return func(p *process) *instr {
		if !isDirect(p) {
			p.reportMarker(trace.Detour)
		}
		return call(p)
	}
}

func (p *process) entersMeasured(callee term.Term, arity int) bool {
	fun, ok := callee.(*term.Fun)
	switch {
	case !ok || fun.Arity != arity:
		return false
	case fun.Code == nil:
		return p.exportsMeasured(fun.Module, fun.Name, arity)
	default:
		return fun.Code.(*function).measured
	}
}

func (p *process) exportsMeasured(module, name term.Term, arity int) bool {
	m, isModule := module.(term.Atom)
	f, isName := name.(term.Atom)
	return isModule && isName && p.program[m] != nil && p.link(mfa{m, f, arity}, false).measured
}

func (p *process) appliesMeasured(apply *model.Apply, args []operand) bool {
	arity, proper := 0, true
	if apply.Args != nil {
		arity, proper = p.heap.Length(args[apply.Args.N].get(p))
	}
	if apply.Fun != nil {
		return proper && p.entersMeasured(args[apply.Fun.N].get(p), arity)
	}
	return proper && p.exportsMeasured(args[apply.Module.N].get(p), args[apply.Name.N].get(p), arity)
}

// loop returns the step of a call that hands the library a fun which reports each iteration.
func (c *compiler) loop(n *flowgraph.Node, loop *model.Loop) step {
	m, callee, args := c.module, c.graph.Callee(n), c.operands(n.Args)
	return func(p *process) *instr {
		p.pushOperands(args)
		fun, ok := p.args()[loop.Fun].(*term.Fun)
		if ok && (loop.Filters || p.entersMeasured(fun, len(loop.Args))) {
			wrapper := *fun
			wrapper.Code = iteration
			wrapper.Env = p.heap.Slots(1)
			wrapper.Env[0], p.args()[loop.Fun] = fun, &wrapper
		}
		return p.call(m.resolve(callee))
	}
}

// iteration is the code of such a fun.
var iteration = new(function)

func init() { iteration.forward = beginIteration } // a declaration would refer to itself

func beginIteration(p *process, args []term.Term) *function {
	fun := p.closure.Env[0]
	p.closure = nil
	p.reportMarker(trace.Iteration, bit(p.entersMeasured(fun, len(args))))
	return p.funTarget(fun)
}

// accepted is erlflow:accepted(Test, Result), by which a loop that filters tells what its fun has returned.
func accepted(p *process, a []term.Term) term.Term {
	if fun, ok := a[0].(*term.Fun); ok && fun.Code == iteration && a[1] == term.True {
		p.reportMarker(trace.Accept)
	}
	return a[1]
}
