package flow

import (
	"slices"
	"sort"

	"erlflow/cfa"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A call that can take more rows than this is taken to reach them all.
const maxPortRows = 32

// A boundary is the vertices through which values enter and leave a function. Most are 0 until needed.
type boundary struct {
	closure vertex // takes the closure that is called
	raises  vertex // has the exceptions that leave
	exits   vertex // has, for each row of the head, what that row returns
	// heads is what the head's uses of the parameters read: the parameters, and their stand-ins in the ports.
	heads vertex

	table *table
	whole port
	ports []*port
}

// A port is a way through a function, for the calls that can take only some rows of its head.
type port struct {
	rows    []flowgraph.ClauseID // nil for all
	inlets  vertex               // one for each parameter
	outlet  vertex
	replies vertex // of a behaviour's callback
}

type siteID int32

// A site is a call of one function, which returns or raises to the caller.
type site struct {
	caller, callee  *function
	outlet, raises  vertex // in the callee
	result, handler vertex // in the caller
	entries         flowgraph.Range[edgeID]
}

func (g *graph) newExits(f *function, n int) vertex {
	first := g.newVertices(f, n)
	for i := range n {
		g.vertices[first+vertex(i)].exit = true
	}
	return first
}

func (g *graph) environment(f *function) vertex {
	if f.closure == 0 {
		f.closure = g.newVertices(f, 1)
		g.vertices[f.closure].entry = true
	}
	return f.closure
}

func (g *graph) raisesOf(f *function) vertex {
	if f.raises == 0 {
		f.raises = g.newExits(f, 1)
	}
	return f.raises
}

func (b builder) headTable() *table {
	if b.fn.table == nil {
		t := b.table(&b.m.Nodes[b.fn.Head], b.fn.Arity)
		b.fn.table = &t
	}
	return b.fn.table
}

// wholePort returns the port for the calls that can take any row.
func (g *graph) wholePort(f *function) *port {
	if f.whole.inlets != 0 {
		return &f.whole
	}
	f.whole.inlets = f.variable(f.Params.Start)
	if g.follows(Result) {
		rows := f.module.Nodes[f.Head].Rows.Len()
		f.exits = g.newExits(f, rows+1)
		f.whole.outlet = f.exits + vertex(rows)
		for exit := f.exits; exit < f.whole.outlet; exit++ {
			g.add(edge{from: exit, to: f.whole.outlet, how: copies})
		}
	}
	return &f.whole
}

// exitAt returns the vertex for what the function returns from the row of its head that holds a node.
func (b builder) exitAt(id flowgraph.NodeID) vertex {
	if outlet := b.wholePort(b.fn).outlet; outlet == 0 || b.fn.Head == 0 {
		return outlet
	}
	rows := b.m.Nodes[b.fn.Head].Rows
	after := sort.Search(rows.Len(), func(i int) bool { return b.m.Clauses[int(rows.Start)+i].Body > id })
	return b.fn.exits + vertex(after-1)
}

func (b builder) returns(n *flowgraph.Node) {
	returned := b.operand(b.m.List(n.Args)[0])
	if returned.use == 0 {
		return
	}
	for def := range b.m.Reaching(returned.use) {
		b.copyTo(value{at: b.fn.variable(def), use: returned.use}, b.exitAt(b.m.Vars[def].Node))
	}
}

// port returns the port for a call with the given arguments, which can take only the allowed rows.
func (g *graph) port(f *function, args []value, allowed cfa.Rows) *port {
	whole := g.wholePort(f)
	if f.Head == 0 || allowed == cfa.AllRows && !slices.ContainsFunc(args, func(v value) bool { return v.shape != shape.Any }) {
		return whole
	}
	b := g.builder(f)
	t := b.headTable()
	rows := slices.DeleteFunc(t.feasible(make([]flowgraph.ClauseID, 0, maxPortRows), args),
		func(row flowgraph.ClauseID) bool { return !allowed.Has(int(row - t.Start)) })
	if len(rows) == t.Len() || len(rows) > maxPortRows {
		return whole
	}
	for _, p := range f.ports {
		if slices.Equal(p.rows, rows) {
			return p
		}
	}
	return b.newPort(append([]flowgraph.ClauseID{}, rows...))
}

// newPort gives each parameter a stand-in, which leads only to the given rows.
func (b builder) newPort(rows []flowgraph.ClauseID) *port {
	f := b.fn
	p := &port{rows: rows, inlets: b.newVertices(f, f.Arity)}
	f.ports = append(f.ports, p)
	subjects := b.operands(nil, b.m.Nodes[f.Head].Args)
	for i := range subjects {
		inlet := p.inlets + vertex(i)
		b.vertices[inlet].def, subjects[i].at = f.Params.Start+flowgraph.VarID(i), inlet
		b.add(edge{from: inlet, to: f.heads + vertex(i), how: reaches})
	}
	if f.exits != 0 {
		p.outlet = b.newExits(f, 1)
	}
	for _, row := range rows {
		b.matchRow(f.table, row, subjects)
		b.add(edge{from: f.exits + vertex(row-f.table.Start), to: p.outlet, how: copies})
	}
	return p
}

// read returns the vertex whose values a use of f sees.
func (f *function) read(use *flowgraph.Use) vertex {
	if use.Node == f.Head && use.Clause == 0 {
		return f.heads + vertex(use.Var-f.Params.Start)
	}
	return f.variable(use.Var)
}

// A target is a function in scope that an edge reaches.
type target struct {
	*function
	cfa.Edge
}

// targets appends what the firm edges from a node reach, but for the code that a model stands in for.
func (b builder) targets(targets []target, id flowgraph.NodeID) []target {
	for e := range b.cfa.From(b.fn.node(id)) {
		if e.Via != cfa.Modelled {
			if f := b.functionAt(e.To); f != nil {
				targets = append(targets, target{f, e})
			}
		}
	}
	return targets
}

func (b builder) callNode(id flowgraph.NodeID, n *flowgraph.Node) {
	described := b.m.model(n)
	if described != nil {
		b.libraryCall(id, n, described)
		return
	}
	if !n.Kind.IsCall() {
		return
	}
	var operands [8]value
	var callees [2]target
	targets := b.targets(callees[:0], id)
	if len(targets) == 0 {
		return
	}
	args, closure := b.operands(operands[:0], n.Args), value{}
	switch n.Kind {
	case flowgraph.CallFun:
		closure, args = args[0], args[1:]
	case flowgraph.CallDynamic:
		args = args[2:]
	default:
	}
	for _, t := range targets {
		b.call(t.function, closure, args, b.result(id, n), b.handlerOf(n))
	}
}

var (
	enters  = how{route: enter, needs: Alias, join: Argument}
	returns = how{route: leave, needs: Alias | Result, join: Return}
)

// call makes the edges for a call of f. The result and the handler may be 0.
func (b builder) call(f *function, closure value, args []value, result, handler vertex) {
	if len(args) == f.Arity {
		b.callThrough(b.port(f, args, cfa.AllRows), f, closure, args, result, handler)
	}
}

func (b builder) callThrough(p *port, f *function, closure value, args []value, result, handler vertex) {
	var id siteID
	if p.outlet != 0 && (result != 0 || handler != 0) {
		id = siteID(len(b.sites))
		b.sites = append(b.sites, site{caller: b.fn, callee: f, outlet: p.outlet, raises: b.raisesOf(f), result: result, handler: handler})
		b.add(edge{from: p.outlet, to: result, site: id, how: returns})
		b.add(edge{from: f.raises, to: handler, site: id, how: returns})
	}
	first := edgeID(len(b.edges))
	hand := func(v value, to vertex) {
		b.add(edge{from: v.at, to: to, use: v.use, filter: v.filter, site: id, how: enters})
	}
	for i, arg := range args {
		hand(arg, p.inlets+vertex(i))
	}
	if len(f.Captures) > 0 && b.follows(Freeze) {
		hand(closure, b.environment(f))
	}
	if id != 0 {
		b.sites[id].entries = flowgraph.Range[edgeID]{Start: first, End: edgeID(len(b.edges))}
	}
}
