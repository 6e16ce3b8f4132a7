package replay

import (
	"slices"

	"erlflow/cfa"
	"erlflow/cfa/model"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A node is a flowgraph.Node with all that the walk looks up resolved.
type node struct {
	kind           flowgraph.Kind
	form           flowgraph.Form
	tail           bool
	reports        bool // it has an event of its own before it runs
	reportsEnd     bool // it is a call with a Resume and a Fault
	iterations     bool // it is a loop that reports each of them
	desynchronized bool
	slot           flowgraph.Slot

	uses    []use // of its operands
	result  *definition
	next    *node
	passed  counter // of the edge to next
	args    []operand
	term    *term
	callee  *function // of a Call, a Closure or a FunRef, unless that is plain code
	library *library
	rows    []row

	patternUses []use // of a Match
	handler     *node
	partner     *node
	caught      counter // of the arrivals of exceptions
	raiseIndex  uint32  // of a Raise in Replay.raises, from 1
	lastEdge    *edge
	edges       map[*node]*edge

	fn *function
	id flowgraph.NodeID
}

func (n *node) ref() cfa.Node { return cfa.Node{Module: n.fn.module.id, ID: n.id} }

// A row is a flowgraph.Clause.
type row struct {
	patterns []*term          // nil where one binds nothing
	uses     []use            // those that are sure to happen
	guard    *guard           // may be nil
	merged   []flowgraph.Slot // see Decision
	body     *node
	taken    counter
	id       flowgraph.ClauseID
}

// An operand is a variable or, with slot 0, a constant.
type operand struct {
	slot     flowgraph.Slot
	constant *object
}

func (o *operand) in(slots []shadow) shadow {
	if o.slot == 0 {
		return shadow{object: o.constant}
	}
	return slots[o.slot]
}

// A compiler compiles a named function with its funs.
type compiler struct {
	*Replay
	m     *module
	owner *flowgraph.Func

	nodes    []node
	vars     []definition
	ordinals []int32
	payload  []trace.Selector // of the point at which the terms under way are evaluated
}

func (r *Replay) compile(f *function) {
	m := f.module
	owner := &m.Funcs[m.Funcs[f.id].Owner]
	c := compiler{Replay: r, m: m, owner: owner, nodes: make([]node, owner.Nodes.Len())}
	c.variables()
	for id := range owner.Nodes.All() {
		c.compileNode(id)
	}
}

func (c *compiler) node(id flowgraph.NodeID) *node {
	if id == 0 {
		return nil
	}
	return &c.nodes[id-c.owner.Nodes.Start]
}

func (c *compiler) definition(id flowgraph.VarID) *definition {
	if id == 0 {
		return nil
	}
	return &c.vars[id-c.owner.Vars.Start]
}

// variables numbers the definitions, and gives each use an ordinal that is good for all that reach it.
func (c *compiler) variables() {
	m, vars, uses := c.m, c.owner.Vars, c.owner.Uses
	c.vars = make([]definition, vars.Len())
	c.ordinals = make([]int32, uses.Len())

	leaders := slices.Collect(vars.All())
	leader := func(v flowgraph.VarID) flowgraph.VarID {
		for leaders[v-vars.Start] != v {
			v = leaders[v-vars.Start]
		}
		return v
	}
	for v := range vars.All() {
		for _, def := range m.Merged(v) {
			leaders[leader(def)-vars.Start], leaders[def-vars.Start] = v, v
		}
	}
	for u := range uses.All() {
		d := c.definition(leader(m.Uses[u].Var))
		c.ordinals[u-uses.Start] = int32(len(d.uses))
		d.uses = append(d.uses, u)
	}
	for v := range vars.All() {
		if m.Vars[v].Node != 0 {
			d := c.definition(v)
			*d = definition{slot: m.Vars[v].Slot, index: uint32(len(c.definitions)), module: m, id: v, uses: c.definition(leader(v)).uses}
			c.definitions = append(c.definitions, d)
			d.fresh = c.move(nil, d.index, 0)
		}
	}
}

func (c *compiler) compileNode(id flowgraph.NodeID) {
	m, n := c.m, c.node(id)
	source, points := &m.Nodes[id], m.plan.Nodes[id]
	args := m.List(source.Args)
	*n = node{
		kind: source.Kind, form: source.Form, tail: source.Tail, slot: source.Slot,
		reports: points.Arrive != 0, reportsEnd: points.Resume != 0, iterations: points.Iterations,
		uses: c.usesIn(args...), result: c.definition(source.Result),
		next: c.node(source.Next), handler: c.node(source.Handler), partner: c.node(source.Partner),
		fn: &m.functions[source.Func], id: id,
	}
	for _, arg := range args {
		n.args = append(n.args, c.operand(arg))
	}
	c.attach(points.Fault, n, nil)
	after := c.attach(points.Resume, n, nil)
	c.payload = c.attach(points.Arrive, n, nil)

	switch source.Kind {
	case flowgraph.Import:
		c.compileEntry(n)
	case flowgraph.Eval:
		n.uses = c.usesIn(source.Term)
		n.term = c.expression(source.Term)
	case flowgraph.Match:
		n.patternUses = c.usesIn(source.Term)
		n.term = c.pattern(source.Term)
	case flowgraph.Raise:
		_, reason := m.Raised(source)
		n.args = []operand{c.operand(reason)}
	case flowgraph.Closure:
		n.callee = &m.functions[source.Ref]
	case flowgraph.FunRef, flowgraph.Call:
		n.resolve()
	case flowgraph.Yield:
		if len(args) == 2 {
			n.term = c.keyed(args[0])
		}
	default:
	}
	if described := model.Of(m.Module, source); described != nil {
		n.library = c.library(source, described, after)
	}
	c.compileRows(n, source.Rows)
}

func (c *compiler) compileEntry(entry *node) {
	m, f := c.m, entry.fn
	source := &m.Funcs[f.id]
	f.entry = entry
	f.slots = source.Slots
	f.callback = m.behaviour.Callback(m.Module, f.id)
	for v := range source.Params.All() {
		f.params = append(f.params, c.definition(v))
	}
	for _, v := range source.Captures {
		f.captures = append(f.captures, c.definition(v))
	}
	f.self = c.definition(source.Self)
}

func (c *compiler) compileRows(n *node, ids flowgraph.Range[flowgraph.ClauseID]) {
	m := c.m
	n.rows = make([]row, ids.Len())
	merged := c.mergedIn(nil, m.List(m.Nodes[n.id].Args)...)
	for id := range ids.All() {
		source, r := &m.Clauses[id], &n.rows[id-ids.Start]
		patterns := m.List(source.Patterns)
		*r = row{id: id, body: c.node(source.Body), uses: c.usesIn(patterns...)}
		merged = c.mergedIn(c.mergedIn(merged, patterns...), source.Guard)
		r.merged = merged
		c.payload = c.attach(m.plan.Rows[id], n, r)
		c.compileGuard(r, source.Guard)
		for _, pattern := range patterns {
			r.patterns = append(r.patterns, c.pattern(pattern))
		}
	}
}

// attach ties a point, if there is one, to its node and row, and returns its selectors.
func (c *compiler) attach(id trace.PointID, n *node, r *row) []trace.Selector {
	if id == 0 {
		return nil
	}
	s := &c.points[c.m.plan.Event(id)]
	s.node, s.row = n, r
	return s.plan.Payload
}

func (c *compiler) usesIn(terms ...flowgraph.TermID) (uses []use) {
	m := c.m
	for _, id := range terms {
		m.Walk(id, func(_ flowgraph.TermID, t *flowgraph.Term) {
			if t.Kind == flowgraph.UseOf {
				uses = append(uses, c.use(flowgraph.UseID(t.Ref)))
			}
		})
	}
	return uses
}

func (c *compiler) use(id flowgraph.UseID) use {
	return use{c.m.Vars[c.m.Uses[id].Var].Slot, c.ordinals[id-c.owner.Uses.Start]}
}

func (c *compiler) operand(id flowgraph.TermID) operand {
	m := c.m
	if t := &m.Terms[id]; t.Kind == flowgraph.UseOf {
		return operand{slot: m.Vars[m.Uses[t.Ref].Var].Slot}
	}
	return operand{constant: c.constant(id).object}
}

// constant returns the shadow of a ground term. Only a structure has one, for the positions of its parts.
func (c *compiler) constant(id flowgraph.TermID) shadow {
	switch c.m.Terms[id].Kind {
	case flowgraph.Tuple, flowgraph.List, flowgraph.Map:
		return c.evaluate(c.structure(id), nil, nil)
	default:
		return shadow{}
	}
}
