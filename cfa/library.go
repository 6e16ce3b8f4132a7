package cfa

import (
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A modelCall is a model at one call: the meaning of its algebra, over set variables.
type modelCall struct {
	*solver
	module *module
	node   *flowgraph.Node

	item, acc, returned, yielded *setVar
	spawned                      *process
}

// applyModel applies a model at a node, and returns the set variable for the result (rule 5).
func (s *solver) applyModel(m *module, id flowgraph.NodeID, described *model.Model) *setVar {
	a := &modelCall{solver: s, module: m, node: &m.Nodes[id]}
	if m.isSite(a.node) {
		at := s.newSite(m, id)
		switch {
		case described.Loop != nil:
			a.loop(at, described.Loop)
		case described.Apply != nil:
			a.apply(at, described.Apply)
		case described.Message != nil:
			a.message(at, described.Message)
		case described.Enter != nil:
			a.enter(at, described.Enter)
		}
		if r := described.Register; r != nil {
			s.register(a.eval(r.Name), a.eval(r.Pid))
		}
	}
	result := a.eval(described.Result)
	if a.spawned != nil && described.Apply == nil { // a behaviour may fail to start
		return s.union(result, s.atom("ignore"), s.tupleOf(s.atom("error"), s.unknown))
	}
	return result
}

func (a *modelCall) loop(at *site, l *model.Loop) {
	c := a.newCall(at, Looped)
	a.returned = c.result
	if l.Over != nil {
		a.item = a.elements(a.eval(l.Over))
	}
	if l.Init != nil {
		a.acc = a.union(a.eval(l.Init))
		a.include(a.acc, a.eval(l.Next))
	}
	if l.Yield != nil {
		a.yielded = a.eval(l.Yield)
	}
	c.pass(a.evalAll(l.Args))
	a.callFun(c, a.arg(l.Fun))
}

func (a *modelCall) apply(at *site, apply *model.Apply) {
	c := a.newCall(at, viaOf(apply))
	a.returned = c.result
	switch c.via {
	case Child:
		at.why = Shared // the supervisor may have a start function of its own
	case Spawn:
		c.child = a.newProcess(at.node)
		a.spawned = c.child
	}
	c.remote = apply.Where == model.Remote
	if c.remote {
		// The library catches what the callee raises, and may run it in the caller's process.
		a.include(c.result, a.unknown)
		a.include(c.child.receivers, a.top(shared))
		a.include(a.receives(at.caller()), a.top(shared))
	}
	if apply.Args == nil {
		c.pass(nil)
	} else {
		a.passList(c, a.eval(apply.Args))
	}
	if apply.Fun != nil {
		a.callFun(c, a.eval(apply.Fun))
	} else {
		a.callNamed(c, a.eval(apply.Module), a.eval(apply.Name))
	}
}

func viaOf(apply *model.Apply) Via {
	switch apply.Where {
	case model.Here:
		return Dynamic
	case model.Later:
		if apply.Supervised {
			return Child
		}
	case model.Child, model.Remote:
	}
	return Spawn
}

func (a *modelCall) arg(i int) *setVar { return a.operand(a.module, a.node, i) }

func (a *modelCall) evalAll(values []*model.Value) []*setVar {
	setVars := make([]*setVar, len(values))
	for i, v := range values {
		setVars[i] = a.eval(v)
	}
	return setVars
}

func (a *modelCall) eval(v *model.Value) *setVar {
	var kids []*setVar
	if v.Op != model.Each { // which binds Item for its second kid
		kids = a.evalAll(v.Kids)
	}
	switch v.Op {
	case model.Arg:
		return a.arg(v.N)
	case model.Fresh:
		return a.unknown
	case model.Atom:
		return a.atom(v.Atom)
	case model.If:
		return a.union(kids...)
	case model.Opaque:
		return kids[0]

	case model.Item:
		return a.item
	case model.Acc:
		return a.acc
	case model.Returned:
		return a.returned
	case model.Results:
		return a.listOf(a.yielded)

	case model.Self:
		return a.self(a.module.function(a.node.Func))
	case model.Spawned:
		return a.child().pid
	case model.Whereis:
		return a.union(a.pids(kids[0]), a.atom("undefined"))
	case model.MakeFun:
		return a.makeFun(kids[0], kids[1], kids[2].knownShape())

	case model.Tuple:
		return a.tupleOf(kids...)
	case model.Element:
		return a.element(kids[0], a.ordinal(v.By), shape.Any)
	case model.SetElement:
		return a.setElement(kids[0], a.ordinal(v.By), kids[1])
	case model.Elements:
		return a.listOf(a.element(kids[0], 0, shape.Any))
	case model.FromElements:
		elements := a.elements(kids[0])
		return a.tuple(shape.AnyTuple, func(int) *setVar { return elements })

	case model.Cons:
		return a.union(a.listOf(kids[0]), a.sublist(kids[1]))
	case model.Nth:
		return a.withKey(a.elements(kids[0]), v.By)
	case model.Drop:
		return a.union(a.tail(kids[0]), kids[0])
	case model.Take, model.Reverse, model.Pick, model.Omit:
		return a.sublist(kids[0])
	case model.Append:
		return a.union(a.sublist(kids[0]), kids[1])
	case model.Replace:
		return a.union(a.sublist(kids[0]), a.listOf(kids[1]))
	case model.Concat:
		return a.union(a.emptyList, a.someList, a.elements(kids[0]))
	case model.Zip:
		return a.listOf(a.tupleOf(a.elements(kids[0]), a.elements(kids[1])))
	case model.Each:
		return a.each(v.Kids[0], v.Kids[1])
	case model.Repeat:
		return a.listOf(kids[0])

	case model.Get:
		return a.valueAt(kids[0], a.key(v.By))
	case model.Put:
		return a.union(kids[0], a.withEntry(kids[1], kids[2]))
	case model.Remove, model.Retain, model.Merge:
		// The empty map stands for a result whose keys are not those of either.
		return a.union(append(kids, a.withEntry(a.nothing, a.nothing))...)
	case model.Pairs:
		return a.listOf(a.tupleOf(a.keys(kids[0]), a.valueAt(kids[0], shape.Any)))
	case model.FromPairs:
		return a.fromPairs(a.elements(kids[0]))
	}
	panic(v.Op.Unread())
}

func (a *modelCall) each(list, body *model.Value) *setVar {
	outer := a.item
	a.item = a.elements(a.eval(list))
	element := a.eval(body)
	a.item = outer
	return a.listOf(element)
}

// child returns the process that the call starts.
func (a *modelCall) child() *process {
	if a.spawned == nil { // one that runs only the library's code, such as an event manager
		a.spawned = a.newProcess(Node{})
		a.include(a.spawned.receivers, a.top(shared))
		a.include(a.spawned.callbacks, a.top(shared))
	}
	return a.spawned
}

// ordinal returns the position that a selector gives, or 0 if only a run knows it.
func (a *modelCall) ordinal(by model.Selector) int {
	if by.Kind == model.Const {
		return by.Args[0]
	}
	if i, known := a.shapes.IntOf(a.arg(by.Args[0]).knownShape()); known && i > 0 && i <= maxIndex {
		return i
	}
	return 0
}

// maxIndex keeps a huge constant in element/2 from making a table of parts as large.
const maxIndex = 1 << 10

func (a *modelCall) key(by model.Selector) shape.ID {
	if by.Kind == model.ConstKey {
		return a.atom(by.Atom).knownShape()
	}
	return a.arg(by.Args[0]).knownShape()
}

// withKey narrows a list's elements to those that a search by key can find.
func (a *modelCall) withKey(elements *setVar, by model.Selector) *setVar {
	if by.Kind != model.KeyPosition && by.Kind != model.Property {
		return elements
	}
	key := a.shapes.EqualTo(a.key(by))
	position := 1
	if by.Kind == model.KeyPosition {
		position = a.ordinal(model.Selector{Kind: model.Int, Args: [3]int{by.Args[1]}})
	}
	keyed := a.projection(elements, tuples, func(q *query, v *value) {
		if a.shapes.Overlap(key, a.shapes.Element(v.shape, position)) {
			a.offer(q, v)
		}
	})
	if by.Kind == model.Property { // an atom on its own is short for {Atom, true}
		return a.union(keyed, a.tupleOf(a.arg(by.Args[0]), a.atom("true")))
	}
	return keyed
}

func (s *solver) setElement(base *setVar, position int, element *setVar) *setVar {
	return s.tuple(shape.AnyTuple, func(i int) *setVar {
		switch {
		case i == 0 || position == 0:
			return s.union(s.element(base, i, shape.Any), element)
		case i == position:
			return element
		default:
			return s.element(base, i, shape.Any)
		}
	})
}

// fromPairs returns the set variable for a map, with an entry for each kind of pair so that keys stay apart.
func (s *solver) fromPairs(pairs *setVar) *setVar {
	at := s.union(s.withEntry(s.nothing, s.nothing))
	started := false
	at.expand = func(*query) {
		if started {
			return
		}
		started = true
		s.watch(pairs, tuples, func(v *value) {
			if v.isTop() {
				s.include(at, &v.singleton)
			} else if s.mayHaveSize(v, 2) {
				s.include(at, s.withEntry(v.part(1), v.part(2)))
			}
		})
	}
	return at
}

func (s *solver) makeFun(module, name *setVar, arity shape.ID) *setVar {
	wanted, known := s.shapes.IntOf(arity)
	return s.lazy(func(q *query) {
		if q.sort != funs {
			s.pull(q, s.outsideFun) // as a whole, one fun is like another
			return
		}
		s.watchExports(module, name, func(id valueID) { s.pull(q, s.top(id)) }, func(f Func) {
			if !known || s.modules[f.Module].Funcs[f.ID].Arity == wanted {
				s.pull(q, s.funOf(f))
			}
		})
	})
}
