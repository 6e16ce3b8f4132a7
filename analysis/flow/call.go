package flow

import (
	"slices"
	"sort"

	"erlflow/cfa"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A call that can take more rows than this is taken to reach them all.
const maxVariantRows = 32

// formals is the vertices through which values enter and leave a function. Most are 0 until needed.
type formals struct {
	closure    vertex // takes the closure that is called
	raises     vertex // has the exceptions that leave
	rowResults vertex // has, for each row of the head, what that row returns
	// subjects is what the head's uses of the parameters read: the parameters, and their copies in the variants.
	subjects vertex

	headMatrix *matrix
	general    variant
	variants   []*variant
}

// A variant is a function as the calls see it that can take only some rows of its head (rule 9).
// The variants share its body, but each has its own formal-in and formal-out vertices.
type variant struct {
	rows      []flowgraph.ClauseID // nil for all
	formalIn  vertex               // one for each parameter
	formalOut vertex
	replies   vertex // of a behaviour's callback
}

type callSiteID int32

// A callSite is a call of one function, which returns or raises to the caller.
type callSite struct {
	caller, callee    *function
	formalOut, raises vertex // in the callee
	result, handler   vertex // in the caller
	entries           flowgraph.Range[edgeID]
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

func (b builder) headMatrix() *matrix {
	if b.fn.headMatrix == nil {
		t := b.matrix(&b.module.Nodes[b.fn.Head], b.fn.Arity)
		b.fn.headMatrix = &t
	}
	return b.fn.headMatrix
}

// generalVariant returns the variant for the calls that can take any row.
func (g *graph) generalVariant(f *function) *variant {
	if f.general.formalIn != 0 {
		return &f.general
	}
	f.general.formalIn = f.variable(f.Params.Start)
	if g.follows(Result) {
		rows := f.module.Nodes[f.Head].Rows.Len()
		f.rowResults = g.newExits(f, rows+1)
		f.general.formalOut = f.rowResults + vertex(rows)
		for exit := f.rowResults; exit < f.general.formalOut; exit++ {
			g.add(edge{from: exit, to: f.general.formalOut, edgeKind: copies})
		}
	}
	return &f.general
}

// resultAt returns the vertex for what the function returns from the row of its head that holds a node.
func (b builder) resultAt(id flowgraph.NodeID) vertex {
	if formalOut := b.generalVariant(b.fn).formalOut; formalOut == 0 || b.fn.Head == 0 {
		return formalOut
	}
	rows := b.module.Nodes[b.fn.Head].Rows
	after := sort.Search(rows.Len(), func(i int) bool { return b.module.Clauses[int(rows.Start)+i].Body > id })
	return b.fn.rowResults + vertex(after-1)
}

func (b builder) returns(n *flowgraph.Node) {
	returned := b.operand(b.module.List(n.Args)[0])
	if returned.use == 0 {
		return
	}
	for def := range b.module.Reaching(returned.use) {
		b.copyTo(value{at: b.fn.variable(def), use: returned.use}, b.resultAt(b.module.Vars[def].Node))
	}
}

// variant returns the variant for a call with the given arguments, which can take only the allowed rows.
func (g *graph) variant(f *function, args []value, allowed cfa.Rows) *variant {
	general := g.generalVariant(f)
	if f.Head == 0 || allowed == cfa.AllRows && !slices.ContainsFunc(args, func(v value) bool { return v.shape != shape.Any }) {
		return general
	}
	b := g.builder(f)
	t := b.headMatrix()
	rows := slices.DeleteFunc(t.feasible(make([]flowgraph.ClauseID, 0, maxVariantRows), args),
		func(row flowgraph.ClauseID) bool { return !allowed.Has(int(row - t.Start)) })
	if len(rows) == t.Len() || len(rows) > maxVariantRows {
		return general
	}
	for _, callee := range f.variants {
		if slices.Equal(callee.rows, rows) {
			return callee
		}
	}
	return b.newVariant(append([]flowgraph.ClauseID{}, rows...))
}

// newVariant gives each parameter a copy, which leads only to the given rows.
func (b builder) newVariant(rows []flowgraph.ClauseID) *variant {
	f := b.fn
	callee := &variant{rows: rows, formalIn: b.newVertices(f, f.Arity)}
	f.variants = append(f.variants, callee)
	subjects := b.operands(nil, b.module.Nodes[f.Head].Args)
	for i := range subjects {
		formalIn := callee.formalIn + vertex(i)
		b.vertices[formalIn].def = f.Params.Start + flowgraph.VarID(i)
		subjects[i].at = formalIn
		b.add(edge{from: formalIn, to: f.subjects + vertex(i), edgeKind: reaches})
	}
	if f.rowResults != 0 {
		callee.formalOut = b.newExits(f, 1)
	}
	for _, row := range rows {
		b.matchRow(f.headMatrix, row, subjects)
		b.add(edge{from: f.rowResults + vertex(row-f.headMatrix.Start), to: callee.formalOut, edgeKind: copies})
	}
	return callee
}

// read returns the vertex whose values a use of f sees.
func (f *function) read(use *flowgraph.Use) vertex {
	if use.Node == f.Head && use.Clause == 0 {
		return f.subjects + vertex(use.Var-f.Params.Start)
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
	described := b.module.model(n)
	if described != nil {
		b.applyModel(id, n, described)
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
	args := b.operands(operands[:0], n.Args)
	var closure value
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
	enters  = edgeKind{transition: enter, needs: Alias, join: Argument}
	returns = edgeKind{transition: leave, needs: Alias | Result, join: Return}
)

// call makes the edges for a call of f (rule 3). The result and the handler may be 0.
func (b builder) call(f *function, closure value, args []value, result, handler vertex) {
	if len(args) == f.Arity {
		b.callThrough(b.variant(f, args, cfa.AllRows), f, closure, args, result, handler)
	}
}

func (b builder) callThrough(callee *variant, f *function, closure value, args []value, result, handler vertex) {
	var id callSiteID
	if callee.formalOut != 0 && (result != 0 || handler != 0) {
		id = callSiteID(len(b.callSites))
		b.callSites = append(b.callSites, callSite{caller: b.fn, callee: f, formalOut: callee.formalOut, raises: b.raisesOf(f), result: result, handler: handler})
		b.add(edge{from: callee.formalOut, to: result, callSite: id, edgeKind: returns})
		b.add(edge{from: f.raises, to: handler, callSite: id, edgeKind: returns})
	}
	first := edgeID(len(b.edges))
	hand := func(v value, to vertex) {
		b.add(edge{from: v.at, to: to, use: v.use, filter: v.filter, callSite: id, edgeKind: enters})
	}
	for i, arg := range args {
		hand(arg, callee.formalIn+vertex(i))
	}
	if len(f.Captures) > 0 && b.follows(Closure) {
		hand(closure, b.environment(f))
	}
	if id != 0 {
		b.callSites[id].entries = flowgraph.Range[edgeID]{Start: first, End: edgeID(len(b.edges))}
	}
}
