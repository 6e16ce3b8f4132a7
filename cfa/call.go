package cfa

import (
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// maxSpread is the longest argument list whose positions are told apart.
const maxSpread = 24

// A site is a node whose edges depend on values.
type site struct {
	m    *module
	node Node
	why  Openness
	// What the text says of the callee, for the loose edges of a call.
	callee *calleeHint
}

type calleeHint struct {
	via          Via
	module, name string // "" where only a run knows
	byName       bool   // it is M:F, and not a fun
	arity        int    // -1 if only a run knows
}

func (s *solver) newSite(m *module, id flowgraph.NodeID) *site {
	at := &site{m: m, node: Node{Module: m.id, ID: id}}
	s.sites = append(s.sites, at)
	return at
}

func (at *site) caller() Func { return at.m.function(at.m.Nodes[at.node.ID].Func) }

// A call joins the functions that a site may call with the argument lists that it may pass.
type call struct {
	*site
	via    Via
	result *place
	child  *process // in which the callee runs, unless that is the caller's
	remote bool     // the caller waits for the child
	opened bool

	waiting []Func // for an argument list of their arity

	args    []*place // by position
	arities uint32
	// anyArg is set once the length of the list is not known. It holds the elements.
	anyArg *place
}

func (s *solver) newCall(at *site, via Via) *call {
	if at.callee == nil {
		at.callee = &calleeHint{via: via, arity: -1}
	}
	return &call{site: at, via: via, result: s.union()}
}

func (s *solver) dynamicCall(m *module, id flowgraph.NodeID) *place {
	n := &m.Nodes[id]
	operands := make([]*place, n.Args.Len())
	for i := range operands {
		operands[i] = s.operand(m, n, i)
	}
	c := s.newCall(s.newSite(m, id), Dynamic)
	if n.Kind == flowgraph.CallFun {
		c.pass(operands[1:])
		s.callFun(c, operands[0])
	} else {
		c.pass(operands[2:])
		s.callNamed(c, operands[0], operands[1])
	}
	return c.result
}

// pass gives a call its one list of arguments.
func (c *call) pass(args []*place) { c.args, c.callee.arity = args, len(args) }

func (c *call) accepts(arity int) bool {
	return arity == c.callee.arity || c.anyArg != nil || arity <= maxSpread && c.arities&(1<<arity) != 0
}

// spread gives a call the elements of a list as its arguments.
func (s *solver) spread(c *call, list *place) {
	var rests [maxSpread + 1]*place // what may follow so many elements
	var follow func(offset int, rest *place)
	follow = func(offset int, rest *place) {
		if rests[offset] != nil {
			s.include(rests[offset], rest)
			return
		}
		rests[offset] = s.union(rest)
		s.watch(rests[offset], anything, func(v *value) {
			switch {
			case v.shape == shape.Empty:
				c.arities |= 1 << offset
				s.linkAccepted(c)
			case v.heads > 0 && offset+v.heads <= maxSpread:
				for i := range v.heads {
					s.include(s.position(c, offset+i), v.part(i+1))
				}
				follow(offset+v.heads, v.part(v.heads+1))
			case v.isOpen() || s.shapes.Overlap(v.shape, shape.AnyCons):
				s.spreadAnywhere(c, list)
			}
		})
	}
	follow(0, list)
}

func (s *solver) spreadAnywhere(c *call, list *place) {
	if c.anyArg == nil {
		c.anyArg = s.elements(list)
		for _, arg := range c.args {
			s.include(arg, c.anyArg)
		}
		s.linkAccepted(c)
	}
}

func (s *solver) position(c *call, i int) *place {
	for len(c.args) <= i {
		arg := s.union()
		if c.anyArg != nil {
			s.include(arg, c.anyArg)
		}
		c.args = append(c.args, arg)
	}
	return c.args[i]
}

func (s *solver) callFun(c *call, fun *place) {
	s.watch(fun, funs, func(v *value) {
		if v.isOpen() {
			s.openCall(c, v.id)
		} else {
			s.propose(c, v.fun)
		}
	})
}

func (s *solver) callNamed(c *call, module, name *place) {
	if c.via != Child {
		c.callee.byName, c.callee.module, c.callee.name = true, s.atomOf(module.knownShape()), s.atomOf(name.knownShape())
	}
	s.watchExports(module, name, func(id valueID) { s.openCall(c, id) }, func(f Func) { s.propose(c, f) })
}

// watchExports finds the exported functions, of any arity, that have one of some modules and one of some names.
func (s *solver) watchExports(modules, names *place, open func(valueID), found func(Func)) {
	var (
		seenModules []*module
		seenNames   []string
	)
	join := func(m *module, name string) {
		if len(m.exports[name]) == 0 {
			open(leaves)
		}
		for _, f := range m.exports[name] {
			found(m.function(f))
		}
	}
	s.watch(modules, atoms, func(v *value) {
		id, inScope := s.program.Module(s.atomOf(v.shape))
		switch {
		case v.isOpen():
			open(v.id)
		case !inScope:
			open(leaves)
		default:
			seenModules = append(seenModules, s.modules[id])
			for _, name := range seenNames {
				join(s.modules[id], name)
			}
		}
	})
	s.watch(names, atoms, func(v *value) {
		if v.isOpen() {
			open(v.id)
			return
		}
		seenNames = append(seenNames, s.atomOf(v.shape))
		for _, m := range seenModules {
			join(m, s.atomOf(v.shape))
		}
	})
}

// openCall notes that a call may run code that the solver does not see.
func (s *solver) openCall(c *call, id valueID) {
	if c.why |= id.openness(); c.opened {
		return
	}
	c.opened = true
	s.include(c.result, s.unknown)
	if c.child != nil {
		s.include(c.child.inbox, s.open(shared))
	}
	if c.via.inProcess() {
		s.include(s.inbox(c.caller()), s.open(shared))
	}
}

// propose adds a function that the call reaches if it has the right number of arguments. The function may be zero.
func (s *solver) propose(c *call, f Func) {
	switch {
	case f.ID == 0:
		s.openCall(c, leaves)
	case c.accepts(s.modules[f.Module].Funcs[f.ID].Arity):
		s.linkCall(c, f)
	case c.callee.arity < 0:
		c.waiting = append(c.waiting, f)
	}
}

func (s *solver) linkAccepted(c *call) {
	waiting := c.waiting
	c.waiting = nil
	for _, f := range waiting {
		s.propose(c, f)
	}
}

func (s *solver) linkCall(c *call, f Func) {
	callee := &s.modules[f.Module].Funcs[f.ID]
	if callee.Outside {
		s.openCall(c, leaves)
		return
	}
	s.found = append(s.found, Edge{From: c.node, To: s.importOf(f), Rows: AllRows, Via: c.via})
	for i := range callee.Arity {
		s.include(s.parameterOf(f, i), s.position(c, i))
	}
	s.include(c.result, s.result(f))
	if c.child != nil {
		s.runIn(c.child, f)
	}
	if c.remote {
		s.calledRemotely = append(s.calledRemotely, f)
	}
	if c.via == Child {
		s.include(s.self(f), s.open(shared)) // the supervisor's
	}
	if c.via.inProcess() {
		s.include(s.self(f), s.self(c.caller()))
		s.include(s.inbox(c.caller()), s.inbox(f))
		s.propagateExceptions(c.site, f)
	}
}
