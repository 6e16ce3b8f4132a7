package interp

import (
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// An instr is a node, compiled.
type instr struct {
	run         step
	next        *instr
	cost        int  // in steps
	result      int  // the slot that takes its value
	tail        bool // a call that takes the place of its frame
	preemptible bool // the timeslice may end just before it

	fault, resume *point
	handler       *instr // takes its exceptions
	within        *instr // the start of the innermost comprehension around it

	fn    *function
	node  *flowgraph.Node
	frame *term.Tuple // its entry in stack traces, once one has needed it
}

// A step does the work of an instruction. It returns the next one, or nil if the process cannot go on now.
type step func(p *process) *instr

// An operand is a constant, or else a slot of the frame.
type operand struct {
	constant term.Term
	slot     int
}

func (o *operand) get(p *process) term.Term {
	if o.constant != nil {
		return o.constant
	}
	return p.frame[o.slot]
}

// termsPerStep is how many terms of a node count as one more step, so that no step takes long.
const termsPerStep = 16

// codeSize is about what a node takes once compiled, in bytes.
const codeSize = 256

// A compiler compiles one named function with its funs.
type compiler struct {
	*module
	first  flowgraph.NodeID
	instrs []instr
	fn     *function // of the node at hand
	terms  int       // compiled for the node at hand
}

// compile compiles the named function that holds a function or fun.
func (m *module) compile(id flowgraph.FuncID) {
	g := m.graph
	nodes := g.Funcs[g.Funcs[id].Owner].Nodes
	before := m.heap.Allocated()
	defer func() { m.machine.codeBytes += int(m.heap.Allocated() - before) }()
	m.heap.Reserve(nodes.Len(), codeSize)
	c := compiler{module: m, first: nodes.Start, instrs: make([]instr, nodes.Len())}
	var enclosing []*instr // the comprehensions whose text has begun and not ended
	var imports []flowgraph.NodeID
	for id := range nodes.All() {
		n, in := &g.Nodes[id], c.instr(id)
		c.fn = m.function(n.Func)
		c.terms = 0
		switch n.Kind {
		case flowgraph.Import:
			c.layOut(&g.Funcs[n.Func])
			imports = append(imports, id)
		case flowgraph.Collect:
			enclosing = enclosing[:len(enclosing)-1]
		default:
		}
		if len(enclosing) > 0 && enclosing[len(enclosing)-1].fn == c.fn {
			in.within = enclosing[len(enclosing)-1]
		}
		if n.Kind == flowgraph.Comprehend {
			enclosing = append(enclosing, in)
		}
		c.node(id, n, in)
	}
	for _, id := range imports {
		f := m.function(g.Nodes[id].Func)
		f.entry = c.target(id)
		f.entry.preemptible = true
	}
}

// layOut numbers the slots of a frame so that the parameters come first, where a call has left them.
func (c *compiler) layOut(f *flowgraph.Func) {
	fn := c.fn
	fn.slots = make([]int, f.Slots)
	fn.size = f.Arity
	fn.captures = nil
	isParam := make([]bool, f.Slots)
	for v := range f.Params.All() {
		slot := c.graph.Vars[v].Slot
		fn.slots[slot] = int(v - f.Params.Start)
		isParam[slot] = true
	}
	for slot := range fn.slots {
		if !isParam[slot] {
			fn.slots[slot] = fn.size
			fn.size++
		}
	}
	for _, v := range f.Captures {
		fn.captures = append(fn.captures, c.slotOf(v))
	}
	fn.self = c.slotOf(f.Self)
}

// slotOf returns the slot of a variable. That of no variable takes the values that are dropped.
func (c *compiler) slotOf(v flowgraph.VarID) int { return c.fn.slots[c.graph.Vars[v].Slot] }

func (c *compiler) instr(id flowgraph.NodeID) *instr {
	if id == 0 {
		return nil
	}
	return &c.instrs[id-c.first]
}

// target returns the first instruction from a node on that has something to do.
func (c *compiler) target(id flowgraph.NodeID) *instr {
	for {
		switch n := &c.graph.Nodes[id]; {
		case n.Kind == flowgraph.Context, n.Kind == flowgraph.Try, n.Kind == flowgraph.Import && c.points(id).Arrive == 0:
			id = n.Next
		default:
			return c.instr(id)
		}
	}
}

func (c *compiler) points(id flowgraph.NodeID) trace.NodePoints {
	if c.plan == nil {
		return trace.NodePoints{}
	}
	return c.plan.Nodes[id]
}

func (c *compiler) node(id flowgraph.NodeID, n *flowgraph.Node, in *instr) {
	points := c.points(id)
	in.fn = c.fn
	in.node = n
	in.result = c.slotOf(n.Result)
	in.next = c.target(n.Next)
	in.handler = c.instr(n.Handler)
	in.fault = c.point(points.Fault)
	in.resume = c.point(points.Resume)
	in.tail = n.Tail && in.resume == nil
	if n.Tail && !in.tail {
		in.next = &instr{fn: c.fn, node: n, run: func(p *process) *instr { return p.leave(p.frame[in.result]) }}
	}
	run := c.step(n, in)
	if c.fn.measured && n.Kind.IsCall() {
		run = c.checked(n, points.Iterations, run)
	}
	in.run = run
	if arrive := c.point(points.Arrive); arrive != nil {
		in.run = func(p *process) *instr {
			p.report(arrive, nil)
			return run(p)
		}
	}
	in.cost = 1 + c.terms/termsPerStep
}

func (c *compiler) step(n *flowgraph.Node, in *instr) step {
	args := c.operands(n.Args)
	switch n.Kind {
	case flowgraph.Return:
		return func(p *process) *instr { return p.leave(args[0].get(p)) }
	case flowgraph.Eval:
		return assign(in, c.expr(n.Term))
	case flowgraph.Match:
		return c.match(n, in, args[0])
	case flowgraph.Closure:
		return assign(in, c.closure(flowgraph.FuncID(n.Ref), args))
	case flowgraph.FunRef:
		return assign(in, c.funRef(c.graph.Callee(n)))
	case flowgraph.Builtin:
		return shortcut(c.graph.Callee(n).Name, in, args, c.staticCall(n, args))
	case flowgraph.Call, flowgraph.Send, flowgraph.Raise:
		in.preemptible = c.graph.Callee(n).Local == 0
		return c.staticCall(n, args)
	case flowgraph.CallFun:
		return func(p *process) *instr {
			p.pushOperands(args[1:])
			return p.call(p.funTarget(args[0].get(p)))
		}
	case flowgraph.CallDynamic:
		return func(p *process) *instr {
			p.pushOperands(args[2:])
			return p.call(p.dynamicTarget(args[0].get(p), args[1].get(p)))
		}
	case flowgraph.Branch:
		return c.branch(n, args)
	case flowgraph.Receive:
		return c.receive(n, in, args)
	case flowgraph.Handler, flowgraph.Catch, flowgraph.Finally, flowgraph.EndFinally:
		return c.handling(n, in)
	case flowgraph.Comprehend, flowgraph.Iterate, flowgraph.Generate, flowgraph.Yield, flowgraph.Collect:
		return c.comprehension(n, in, args)
	default:
		return func(*process) *instr { return in.next }
	}
}

func assign(in *instr, value expr) step {
	return func(p *process) *instr {
		p.frame[in.result] = value(p)
		return in.next
	}
}

func (c *compiler) operands(terms flowgraph.Terms) []operand {
	operands := make([]operand, terms.Len())
	for i, id := range c.graph.List(terms) {
		if t := &c.graph.Terms[id]; t.Ground {
			operands[i].constant = c.constant(id)
		} else {
			operands[i].slot = c.slotOf(c.graph.Uses[t.Ref].Var)
		}
	}
	c.terms += len(operands)
	return operands
}

// staticCall links its callee when it first runs, so that a module is read only if the run comes to it.
func (c *compiler) staticCall(n *flowgraph.Node, args []operand) step {
	m, callee := c.module, c.graph.Callee(n)
	var target *function
	return func(p *process) *instr {
		if target == nil {
			target = m.resolve(callee)
		}
		p.pushOperands(args)
		return p.call(target)
	}
}

// shortcut adds a quick way for the commonest operators to the general one.
func shortcut(operator string, in *instr, args []operand, general step) step {
	if len(args) != 2 {
		return general
	}
	x, y := args[0], args[1]
	if holds := comparisons[operator]; holds != nil {
		return assign(in, func(p *process) term.Term { return term.Bool(holds(p.heap, x.get(p), y.get(p))) })
	}
	op := arithmetic[operator]
	if op == nil {
		return general
	}
	return func(p *process) *instr {
		a, b := x.get(p), y.get(p)
		if !term.Is[term.Int](a) || !term.Is[term.Int](b) {
			return general(p)
		}
		p.frame[in.result] = op(p.heap, a, b)
		return in.next
	}
}

// arithmetic has the operators that cannot fail on small integers.
var arithmetic = map[string]func(h *term.Heap, a, b term.Term) term.Term{
	"+": (*term.Heap).Add, "-": (*term.Heap).Sub, "*": (*term.Heap).Mul,
	"band": (*term.Heap).And, "bor": (*term.Heap).Or, "bxor": (*term.Heap).Xor,
}

func (c *compiler) closure(id flowgraph.FuncID, captured []operand) expr {
	f := c.function(id)
	return func(p *process) term.Term {
		fun := f.asFun(p.heap)
		fun.Env = p.heap.Slots(len(captured))
		for i := range captured {
			fun.Env[i] = captured[i].get(p)
		}
		return fun
	}
}

func (c *compiler) funRef(callee *flowgraph.Callee) expr {
	if callee.Local != 0 {
		return always(c.function(callee.Local).asFun(c.heap))
	}
	return always(&term.Fun{Module: term.NewAtom(callee.Module), Name: term.NewAtom(callee.Name), Arity: callee.Arity})
}
