package flow

import (
	"iter"
	"math"

	"erlflow/cfa"
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A graph is the value-flow graph of a scope. It grows one named function at
// a time, as far as the queries need. Row 0 of each table is a dummy.
type graph struct {
	cfa     *cfa.Edges
	without Level
	needed  Level // by some edge
	scoped  bool  // modules has the whole scope
	modules map[flowgraph.ModuleID]*module

	functions []*function
	vertices  []vertexInfo
	edges     []edge
	callSites []callSite
	inbounds  map[cfa.Node]vertex

	// fuel is the work that a query may still cause, in units of about one edge.
	fuel int

	shapes  *shape.Table
	filters filters
	summaries
	summaryEdges
}

// A vertex is a variable, or an intermediate value that has no name.
type vertex int32

type vertexInfo struct {
	owner   int32           // in graph.functions, the named function whose code uses the vertex
	def     flowgraph.VarID // the definition that a value makes by coming here, if any
	shape   shape.ID        // of the definition's values
	out, in edgeID
	// Of a vertex without a definition: whether other functions add edges that reach it, and that leave it.
	entry, exit bool
}

type edgeID int32

// An edge takes values from one vertex to another.
type edge struct {
	from, to        vertex
	nextOut, nextIn edgeID
	use             flowgraph.UseID // which reads from, if that is a variable
	callSite        callSiteID      // of an edge that enters or leaves a call that returns
	label                           // of a store or a load
	filter          filter          // of a pass
	edgeKind
}

// edgeKind says what an edge does.
type edgeKind struct {
	op         op
	transition transition
	needs      Level
	join       Join
}

type op uint8

const (
	pass  op = iota // the value itself goes on
	store           // it goes into a field of a new carrier
	load            // what the field of a carrier holds comes out
)

// A transition says what an edge does to the calls that a value has entered and not left.
type transition uint8

const (
	local      transition = iota // nothing
	summarized                   // nothing: it is part of a summary, and stands for a whole call
	enter                        // it enters one more
	leave                        // it may be taken only if there are none
	jump                         // it forgets them
)

// The commonest kinds of edge.
var (
	reaches = edgeKind{}
	copies  = edgeKind{needs: Alias, join: Copy}
	stores  = edgeKind{op: store, needs: Alias, join: Element}
	loads   = edgeKind{op: load, needs: Alias | Structure, join: Element}
)

// A module is a module of the scope.
type module struct {
	*flowgraph.Module
	id        flowgraph.ModuleID
	functions []*function // by FuncID; nil until needed
	reader    *shape.Reader
	models    []knownModel
	server    *server // if it is the callback module of a behaviour
}

type knownModel struct {
	*model.Model
	known bool
}

// A function is a named function or a fun.
type function struct {
	*flowgraph.Func
	module *module
	id     flowgraph.FuncID
	owner  *function

	// Of a named function.
	index             int32
	vars              vertex // the vertex of a variable is this plus its VarID
	built, hasCallers bool

	formals
}

func newGraph(edges *cfa.Edges, opts Options) *graph {
	g := &graph{
		cfa: edges, without: opts.Without, modules: make(map[flowgraph.ModuleID]*module),
		functions: make([]*function, 1), vertices: make([]vertexInfo, 1), edges: make([]edge, 1), callSites: make([]callSite, 1),
		inbounds: make(map[cfa.Node]vertex), shapes: shape.NewTable(),
		summaries: summaries{byEnds: make(map[[2]vertex]*summary)}, fuel: math.MaxInt,
		summaryEdges: summaryEdges{loaded: make(map[prefix]vertex), stored: make(map[suffix]vertex)},
	}
	for _, id := range opts.Scope {
		g.module(id)
	}
	g.scoped = opts.Scope != nil
	return g
}

// module returns a module, or nil if it is out of scope.
func (g *graph) module(id flowgraph.ModuleID) *module {
	m := g.modules[id]
	if m != nil || g.scoped {
		return m
	}
	code := g.cfa.Program.Modules[id]
	m = &module{
		Module: code, id: id, functions: make([]*function, len(code.Funcs)),
		reader: g.shapes.Reader(code, shape.Options{Bounded: true, Guards: true}), models: make([]knownModel, len(code.Callees)),
	}
	if behaviour := model.BehaviourOf(code); behaviour != nil {
		m.server = &server{Behaviour: behaviour}
	}
	g.modules[id] = m
	return m
}

// model is like model.Of, but looks each callee up once.
func (m *module) model(n *flowgraph.Node) *model.Model {
	if n.Kind != flowgraph.Builtin && n.Kind != flowgraph.Call && n.Kind != flowgraph.Send {
		return nil
	}
	if !m.models[n.Ref].known {
		m.models[n.Ref] = knownModel{model.Of(m.Module, n), true}
	}
	return m.models[n.Ref].Model
}

// function returns a function, whose variables then have vertices.
func (g *graph) function(m *module, id flowgraph.FuncID) *function {
	if f := m.functions[id]; f != nil {
		return f
	}
	f := &function{Func: &m.Funcs[id], module: m, id: id}
	m.functions[id] = f
	f.owner = g.function(m, f.Owner)
	if f.owner == f {
		g.declare(f)
	}
	if f.Head != 0 {
		f.subjects = g.newVertices(f, f.Arity)
		for i := range vertex(f.Arity) {
			g.add(edge{from: f.variable(f.Params.Start) + i, to: f.subjects + i, edgeKind: reaches})
			g.vertices[f.subjects+i].entry = true
		}
	}
	return f
}

func (g *graph) declare(f *function) {
	f.index = int32(len(g.functions))
	f.vars = vertex(len(g.vertices)) - vertex(f.Vars.Start)
	g.functions = append(g.functions, f)
	for v := f.Vars.Start; v < f.Vars.End; v++ {
		info := vertexInfo{owner: f.index}
		if f.module.Vars[v].Node != 0 {
			info.def = v
		}
		g.vertices = append(g.vertices, info)
	}
}

// functionAt returns the function of a node, or nil if it is out of scope.
func (g *graph) functionAt(node cfa.Node) *function {
	m := g.module(node.Module)
	if m == nil {
		return nil
	}
	return g.function(m, m.Nodes[node.ID].Func)
}

func (f *function) variable(v flowgraph.VarID) vertex { return f.owner.vars + vertex(v) }

func (f *function) node(id flowgraph.NodeID) cfa.Node { return cfa.Node{Module: f.module.id, ID: id} }

// owner returns the named function whose code uses a vertex.
func (g *graph) owner(v vertex) *function { return g.functions[g.vertices[v].owner] }

// def returns the definition that a value makes by coming to a vertex. Its ID is 0 if there is none.
func (g *graph) def(v vertex) Def { return Def{Module: g.owner(v).module.id, ID: g.vertices[v].def} }

// newVertices returns the first of n new vertices.
func (g *graph) newVertices(f *function, n int) vertex {
	for range n {
		g.vertices = append(g.vertices, vertexInfo{owner: f.owner.index})
	}
	return vertex(len(g.vertices) - n)
}

// inbound returns the vertex at which messages or exceptions wait for a node of f.
func (g *graph) inbound(f *function, id flowgraph.NodeID) vertex {
	v, ok := g.inbounds[f.node(id)]
	if !ok {
		v = g.newVertices(f, 1)
		g.vertices[v].entry = f.module.Nodes[id].Kind == flowgraph.Receive || f.module.Nodes[id].Kind == flowgraph.Call
		g.inbounds[f.node(id)] = v
	}
	return v
}

// follows reports whether some level of the analysis allows the joins.
func (g *graph) follows(needs Level) bool { return needs&g.without == 0 }

// add adds an edge, unless it has no end or no level needs it.
func (g *graph) add(e edge) {
	if e.from == 0 || e.to == 0 || !g.follows(e.needs) {
		return
	}
	id := edgeID(len(g.edges))
	from := &g.vertices[e.from]
	to := &g.vertices[e.to]
	e.nextOut = from.out
	from.out = id
	e.nextIn = to.in
	to.in = id
	g.edges = append(g.edges, e)
	g.fuel -= 2
	g.needed |= e.needs
}

// out yields the edges that leave a vertex. The graph may grow meanwhile.
func (g *graph) out(v vertex) iter.Seq2[edgeID, *edge] {
	return func(yield func(edgeID, *edge) bool) {
		id := g.vertices[v].out
		for id != 0 && yield(id, &g.edges[id]) {
			id = g.edges[id].nextOut
		}
	}
}

// in yields the edges that reach a vertex. The graph may grow meanwhile.
func (g *graph) in(v vertex) iter.Seq2[edgeID, *edge] {
	return func(yield func(edgeID, *edge) bool) {
		id := g.vertices[v].in
		for id != 0 && yield(id, &g.edges[id]) {
			id = g.edges[id].nextIn
		}
	}
}

// buildWithCallers builds all the code that can add edges to the vertices of a named function.
func (g *graph) buildWithCallers(f *function) {
	if f.hasCallers || f.Outside {
		return
	}
	f.hasCallers = true
	g.build(f)
	m := f.module
	for id := range f.Nodes.All() {
		if kind := m.Nodes[id].Kind; kind != flowgraph.Import && kind != flowgraph.Receive && kind != flowgraph.Call {
			continue
		}
		for e := range g.cfa.To(f.node(id)) {
			if from := g.functionAt(e.From); from != nil && e.Via != cfa.Modelled {
				g.build(from.owner)
			}
		}
	}
	if f.callback() != nil {
		for id := range m.Functions() {
			if m.server.Callback(m.Module, id) != nil {
				g.buildWithCallers(g.function(m, id))
			}
		}
	}
}
