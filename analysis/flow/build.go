package flow

import (
	"erlflow/cfa/shape"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
)

// build adds the edges for a named function and its funs, unless they are there (rule 1).
// It takes the nodes in order, so a variable has its shape before it is used.
func (g *graph) build(f *function) {
	if f.built || f.Outside {
		return
	}
	f.built = true
	m := f.module
	for v := range f.Vars.All() {
		for _, def := range m.Merged(v) {
			g.add(edge{from: f.variable(def), to: f.variable(v), edgeKind: reaches})
		}
	}
	w := walker{builder: g.builder(f), first: f.Nodes.Start, reached: make([]bool, f.Nodes.Len())}
	w.reach(f.Import)
	for id := range f.Nodes.All() {
		if n := &m.Nodes[id]; w.reached[id-w.first] && !n.Dead {
			if n.Func != w.fn.id {
				w.fn = g.function(m, n.Func)
			}
			w.visit(id, n)
		}
	}
	if callback := f.callback(); callback != nil {
		for _, in := range g.instances(m) {
			loopBuilder{g.builder(f), in}.connectCallback(callback)
		}
	}
}

// A walker builds the nodes that can run. It passes over the rows that the shapes rule out.
type walker struct {
	builder
	first   flowgraph.NodeID
	reached []bool
}

func (w *walker) reach(id flowgraph.NodeID) {
	if id != 0 {
		w.reached[id-w.first] = true
	}
}

func (w *walker) visit(id flowgraph.NodeID, n *flowgraph.Node) {
	if n.Kind == flowgraph.Branch {
		w.branch(id, n)
		return
	}
	for e := range w.module.Edges(id) {
		w.reach(e.To)
	}
	switch n.Kind {
	case flowgraph.Try:
		w.reach(n.Partner)
	case flowgraph.Context:
		w.thaw()
	case flowgraph.Return:
		w.returns(n)
	case flowgraph.Eval:
		if n.Result != 0 {
			w.define(n, w.evaluate(n.Term, w.fn.variable(n.Result)))
		}
	case flowgraph.Match:
		w.matchAlone(n.Term, 0, w.operand(w.module.List(n.Args)[0]))
	case flowgraph.Closure:
		w.reach(w.module.Funcs[n.Ref].Import)
		w.freeze(n)
	case flowgraph.Builtin, flowgraph.Send, flowgraph.Call, flowgraph.CallFun, flowgraph.CallDynamic:
		w.callNode(id, n)
	case flowgraph.Receive:
		t := w.matrix(n, 1)
		for row := range n.Rows.All() {
			w.matchRow(&t, row, []value{{at: w.inbound(w.fn, id)}})
		}
	case flowgraph.Raise:
		w.raise(id, n)
	case flowgraph.Handler:
		w.handle(id, n)
	case flowgraph.Catch:
		w.catch(id, n)
	case flowgraph.Generate:
		w.generate(n)
	case flowgraph.Yield:
		w.yield(n)
	default:
	}
}

// result returns the vertex that takes the value of a node, or 0.
func (b builder) result(id flowgraph.NodeID, n *flowgraph.Node) vertex {
	switch {
	case n.Tail:
		return b.resultAt(id)
	case n.Result != 0:
		return b.fn.variable(n.Result)
	default:
		return 0
	}
}

// define notes the shape of a node's result.
func (b builder) define(n *flowgraph.Node, s shape.ID) {
	if n.Result != 0 {
		b.vertices[b.fn.variable(n.Result)].shape = s
	}
}

func (w *walker) branch(id flowgraph.NodeID, n *flowgraph.Node) {
	var subjects [4]value
	var rows [8]flowgraph.ClauseID
	values := w.operands(subjects[:0], n.Args)
	var t matrix
	if id == w.fn.Head {
		t = *w.headMatrix()
	} else {
		t = w.matrix(n, len(values))
	}
	for _, row := range t.feasible(rows[:0], values) {
		w.reach(w.module.Clauses[row].Body)
		w.matchRow(&t, row, values)
	}
}

func (b builder) closureShape(fun flowgraph.FuncID) shape.ID {
	return b.shapes.Intern(shape.Shape{Kinds: shape.Fun, Detail: int32(b.environment(b.function(b.module, fun)))})
}

// A closure is a carrier, with a field for each variable that it captures.
var (
	freezes = edgeKind{op: store, needs: Alias | Closure, join: Capture}
	thaws   = edgeKind{op: load, needs: Alias | Closure, join: Capture}
)

// freeze stores the variables that a fun captures in its closure (rule 5).
func (b builder) freeze(n *flowgraph.Node) {
	if n.Result == 0 {
		return
	}
	closure := b.closureShape(flowgraph.FuncID(n.Ref))
	b.define(n, closure)
	for i, captured := range b.module.List(n.Args) {
		b.connect(b.operand(captured), b.fn.variable(n.Result), freezes, label{closure, field(i + 1)})
	}
}

// thaw loads them again, at the Context of the fun (rule 5).
func (b builder) thaw() {
	for i, captured := range b.fn.Captures {
		l := label{b.closureShape(b.fn.id), field(i + 1)}
		v := b.fn.variable(captured)
		b.connect(value{at: b.environment(b.fn)}, v, thaws, l)
		if b.fn.Self != 0 {
			b.connect(value{at: v}, b.fn.variable(b.fn.Self), freezes, l)
		}
	}
}

func (b builder) generate(n *flowgraph.Node) {
	take, _, _ := b.module.Loop(n)
	sources := b.module.List(b.module.Nodes[n.Partner].Args)
	for i, generator := range b.module.List(b.module.Clauses[take].Patterns) {
		source := b.operand(sources[i])
		patterns := b.module.Kids(generator)
		switch over, _ := b.module.Terms[generator].Walks(); over {
		case ast.OfList:
			b.matchPart(patterns[0], 0, b.repeat(source, loads), anyHead)
		case ast.OfMap:
			b.matchPart(patterns[0], 0, source, label{shape.AnyMap, keys})
			b.matchPart(patterns[1], 0, source, label{shape.AnyMap, anyField})
		case ast.OfBinary:
		}
	}
}

func (b builder) yield(n *flowgraph.Node) {
	start := &b.module.Nodes[n.Partner]
	to := b.result(start.Partner, &b.module.Nodes[start.Partner])
	args := b.module.List(n.Args)
	switch {
	case to == 0:
	case start.Form == flowgraph.ListOf:
		b.copyTo(b.listWith(b.operand(args[0])), to)
	case start.Form == flowgraph.MapOf:
		b.put(to, shape.AnyMap, b.operand(args[0]), b.operand(args[1]))
	}
}
