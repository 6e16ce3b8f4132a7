package cfa

import (
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// maxListedArgs is the longest argument list whose positions are told apart.
const maxListedArgs = 24

// A site is a node whose edges depend on values.
type site struct {
	module *module
	node   Node
	why    Openness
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
	at := &site{module: m, node: Node{Module: m.id, ID: id}}
	s.sites = append(s.sites, at)
	return at
}

func (at *site) caller() Func { return at.module.function(at.module.Nodes[at.node.ID].Func) }

// A call joins the functions that a site may call with the argument lists that it may pass.
type call struct {
	*site
	via    Via
	result *setVar
	child  *process // in which the callee runs, unless that is the caller's
	remote bool     // the caller waits for the child
	opened bool

	waiting []Func // for an argument list of their arity

	args    []*setVar // by position
	arities uint32
	// anyArg is set once the length of the list is not known. It holds the elements.
	anyArg *setVar
}

func (s *solver) newCall(at *site, via Via) *call {
	if at.callee == nil {
		at.callee = &calleeHint{via: via, arity: -1}
	}
	return &call{site: at, via: via, result: s.union()}
}

// dynamicCall finds the callees of a CallFun or a CallDynamic, and returns the set variable for its result (rule 7).
func (s *solver) dynamicCall(m *module, id flowgraph.NodeID) *setVar {
	n := &m.Nodes[id]
	operands := make([]*setVar, n.Args.Len())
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
func (c *call) pass(args []*setVar) {
	c.args = args
	c.callee.arity = len(args)
}

func (c *call) accepts(arity int) bool {
	return arity == c.callee.arity || c.anyArg != nil || arity <= maxListedArgs && c.arities&(1<<arity) != 0
}

// passList gives a call the elements of a list as its arguments.
func (s *solver) passList(c *call, list *setVar) {
	var rests [maxListedArgs + 1]*setVar // what may follow so many elements
	var follow func(offset int, rest *setVar)
	follow = func(offset int, rest *setVar) {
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
			case v.heads > 0 && offset+v.heads <= maxListedArgs:
				for i := range v.heads {
					s.include(s.position(c, offset+i), v.part(i+1))
				}
				follow(offset+v.heads, v.part(v.heads+1))
			case v.isTop() || s.shapes.Overlap(v.shape, shape.AnyCons):
				s.passAnyList(c, list)
			}
		})
	}
	follow(0, list)
}

func (s *solver) passAnyList(c *call, list *setVar) {
	if c.anyArg == nil {
		c.anyArg = s.elements(list)
		for _, arg := range c.args {
			s.include(arg, c.anyArg)
		}
		s.linkAccepted(c)
	}
}

func (s *solver) position(c *call, i int) *setVar {
	for len(c.args) <= i {
		arg := s.union()
		if c.anyArg != nil {
			s.include(arg, c.anyArg)
		}
		c.args = append(c.args, arg)
	}
	return c.args[i]
}

func (s *solver) callFun(c *call, fun *setVar) {
	s.watch(fun, funs, func(v *value) {
		if v.isTop() {
			s.openCall(c, v.id)
		} else {
			s.addCallee(c, v.fun)
		}
	})
}

func (s *solver) callNamed(c *call, module, name *setVar) {
	if c.via != Child {
		c.callee.byName = true
		c.callee.module = s.atomOf(module.knownShape())
		c.callee.name = s.atomOf(name.knownShape())
	}
	s.watchExports(module, name, func(id valueID) { s.openCall(c, id) }, func(f Func) { s.addCallee(c, f) })
}

// watchExports finds the exported functions, of any arity, that have one of some modules and one of some names.
func (s *solver) watchExports(modules, names *setVar, unresolved func(valueID), found func(Func)) {
	var (
		seenModules []*module
		seenNames   []string
	)
	join := func(m *module, name string) {
		if len(m.exports[name]) == 0 {
			unresolved(leaves)
		}
		for _, f := range m.exports[name] {
			found(m.function(f))
		}
	}
	s.watch(modules, atoms, func(v *value) {
		id, inScope := s.program.Module(s.atomOf(v.shape))
		switch {
		case v.isTop():
			unresolved(v.id)
		case !inScope:
			unresolved(leaves)
		default:
			seenModules = append(seenModules, s.modules[id])
			for _, name := range seenNames {
				join(s.modules[id], name)
			}
		}
	})
	s.watch(names, atoms, func(v *value) {
		if v.isTop() {
			unresolved(v.id)
			return
		}
		seenNames = append(seenNames, s.atomOf(v.shape))
		for _, m := range seenModules {
			join(m, s.atomOf(v.shape))
		}
	})
}

// openCall notes that a call may run code that the solver does not see (rule 7).
func (s *solver) openCall(c *call, id valueID) {
	c.why |= id.openness()
	if c.opened {
		return
	}
	c.opened = true
	s.include(c.result, s.unknown)
	if c.child != nil {
		s.include(c.child.receivers, s.top(shared))
	}
	if c.via.inProcess() {
		s.include(s.receives(c.caller()), s.top(shared))
	}
}

// addCallee adds a function that the call reaches if it has the right number of arguments. The function may be zero.
func (s *solver) addCallee(c *call, f Func) {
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
		s.addCallee(c, f)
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
		s.include(s.self(f), s.top(shared)) // the supervisor's
	}
	if c.via.inProcess() {
		s.include(s.self(f), s.self(c.caller()))
		s.include(s.receives(c.caller()), s.receives(f))
		s.propagateExceptions(c.site, f)
	}
}
