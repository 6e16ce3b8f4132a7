package flow

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A modelCall is one call of a modelled function, while its edges are made.
type modelCall struct {
	builder
	id      flowgraph.NodeID
	args    []value
	callees []target

	item, acc, returned value
	results             sequence
}

// applyModel makes the edges for a call of a library function (rule 8).
func (b builder) applyModel(id flowgraph.NodeID, n *flowgraph.Node, described *model.Model) {
	c := modelCall{builder: b, id: id}
	to := b.result(id, n)
	calls := described.Loop != nil || described.Apply != nil || described.Message != nil
	if !calls && to == 0 {
		return
	}
	c.args = b.operands(make([]value, 0, n.Args.Len()), n.Args)
	if calls {
		c.callees = b.targets(nil, id)
	}
	switch {
	case described.Loop != nil:
		c.loop(described.Loop, b.handlerOf(n))
	case described.Apply != nil:
		c.apply(described.Apply, b.handlerOf(n))
	case described.Message != nil:
		c.message(described.Message)
	}
	if to == 0 {
		return
	}
	result := c.value(described.Result)
	b.copyTo(result, to)
	if described.Apply == nil && described.Message == nil { // those may return errors that the model leaves out
		b.define(n, result.shape)
	}
}

// loop calls the fun once for each element, where there are few, and else once for them all.
func (c *modelCall) loop(l *model.Loop, handler vertex) {
	over := sequence{items: []value{{}}, exact: true}
	if l.Over != nil {
		over = c.sequence(l.Over)
	}
	c.acc = c.value(l.Init)
	c.results.exact = over.exact
	if !over.exact {
		over.items = []value{c.either(over.items...)}
		if l.Next != nil {
			init := c.acc
			c.acc = value{at: c.newVertex()}
			c.copyTo(init, c.acc.at)
		}
	}
	for _, item := range over.items {
		c.item = item
		args := make([]value, len(l.Args))
		for i, arg := range l.Args {
			args[i] = c.value(arg)
		}
		c.newReturned()
		for _, t := range c.callees {
			c.call(t.function, c.args[l.Fun], args, c.returned.at, handler)
		}
		c.results.items = append(c.results.items, c.value(l.Yield))
		if over.exact {
			c.acc = c.value(l.Next)
		} else {
			c.copyTo(c.value(l.Next), c.acc.at)
		}
	}
}

func (c *modelCall) newReturned() {
	if len(c.callees) > 0 && c.follows(Result) {
		c.returned = value{at: c.newVertex()}
	}
}

func (c *modelCall) apply(a *model.Apply, handler vertex) {
	switch a.Where {
	case model.Later:
		return
	case model.Here:
		c.newReturned()
	case model.Remote:
		c.newReturned()
		handler = 0
	case model.Child:
		handler = 0
	}
	closure, list := c.value(a.Fun), c.value(a.Args)
	for _, t := range c.callees {
		c.call(t.function, closure, c.arguments(list, t.Arity), c.returned.at, handler)
	}
}

// arguments returns the elements of an argument list. Handing them over needs no structure awareness.
func (b builder) arguments(list value, arity int) []value {
	takes := edgeKind{op: load, needs: Alias, join: Argument}
	args := make([]value, arity)
	for i := range args {
		args[i] = b.through(list, takes, anyHead)
		args[i].shape = b.partShape(list.shape, head)
		if i+1 < arity {
			rest := b.partShape(list.shape, tail)
			list = b.through(list, takes, anyTail)
			list.shape = rest
		}
	}
	return args
}

// value makes the edges for an expression of the model's algebra, which may be nil.
func (c *modelCall) value(v *model.Value) value {
	if v == nil {
		return value{}
	}
	switch v.Op {
	case model.Fresh, model.Opaque, model.Self, model.Spawned, model.Whereis, model.MakeFun:
		return value{}
	case model.Arg:
		return c.args[v.N]
	case model.Atom:
		return c.atom(v.Atom)
	case model.Item:
		return c.item
	case model.Acc:
		return c.acc
	case model.Returned:
		return c.returned
	case model.If:
		return c.choose(v)
	case model.Tuple:
		parts := make([]value, len(v.Kids))
		for i, kid := range v.Kids {
			parts[i] = c.value(kid)
		}
		return c.tuple(parts...)
	case model.Element:
		return c.part(c.value(v.Kids[0]), label{shape.AnyTuple, c.position(v.By)})
	case model.SetElement:
		return c.setElement(c.value(v.Kids[0]), c.position(v.By), c.value(v.Kids[1]))
	case model.FromElements:
		return c.fromElements(c.sequence(v.Kids[0]))
	case model.Cons:
		return c.cons(0, c.value(v.Kids[0]), c.value(v.Kids[1]))
	case model.Nth:
		return c.nth(v)
	case model.Drop:
		return c.drop(c.value(v.Kids[0]), v.By)
	case model.Append:
		return c.appended(v.Kids[0], c.value(v.Kids[1]))
	case model.Results, model.Elements, model.Take, model.Reverse, model.Pick, model.Omit,
		model.Replace, model.Concat, model.Zip, model.Each, model.Repeat, model.Pairs:
		return c.list(c.sequence(v))
	case model.Get:
		return c.part(c.value(v.Kids[0]), label{shape.AnyMap, c.key(v.By)})
	case model.Put:
		return c.mapPut(v)
	case model.Remove:
		return c.rebuild(c.value(v.Kids[0]), shape.AnyMap, c.key(v.By))
	case model.Retain:
		return c.rebuild(c.value(v.Kids[0]), shape.AnyMap)
	case model.Merge:
		return c.merge(c.value(v.Kids[0]), c.value(v.Kids[1]))
	case model.FromPairs:
		return c.fromPairs(v.Kids[0])
	}
	panic(v.Op.Unread())
}

// choose makes the edges for the sides of an If that can be taken.
func (c *modelCall) choose(v *model.Value) value {
	may := true
	must := false
	//nolint:exhaustive // any other may go either way
	switch by := v.By; by.Kind {
	case model.Has:
		key := c.args[by.Args[0]].shape
		known := c.shapes.Get(c.args[by.Args[1]].shape)
		must = c.shapes.Constant(key) && known.Kinds == shape.Map && slices.Contains(known.Kids[:], key)
	case model.KeyPosition:
		may, must = c.finds(by, c.args[by.Args[2]].shape)
	case model.Property:
		may, must = c.finds(by, c.args[by.Args[1]].shape)
	}
	switch {
	case must:
		return c.value(v.Kids[0])
	case may:
		return c.either(c.value(v.Kids[0]), c.value(v.Kids[1]))
	default:
		return c.value(v.Kids[1])
	}
}

// number returns the value of a selector, if the source tells it.
func (c *modelCall) number(by model.Selector) (n int, known bool) {
	//nolint:exhaustive // only a run knows any other
	switch by.Kind {
	case model.Const:
		return by.Args[0], true
	case model.Int:
		return c.shapes.IntOf(c.args[by.Args[0]].shape)
	case model.Length:
		return c.shapes.Length(c.args[by.Args[0]].shape, maxUnrolled)
	default:
		return 0, false
	}
}

func (c *modelCall) position(by model.Selector) field {
	if n, known := c.number(by); known {
		return field(n)
	}
	return anyField
}

// setElement moves the other elements to a tuple of unknown shape, as what the old shape told may be false now.
func (c *modelCall) setElement(old value, position field, element value) value {
	result := c.newVertex()
	rest := old
	c.connect(element, result, stores, label{shape.AnyTuple, position})
	if position > shape.Width {
		c.copyTo(c.rebuild(old, shape.AnyTuple, position), result)
		return value{at: result}
	}
	for f := field(1); f <= maxUnrolled; f++ {
		if f != position {
			l := label{shape.AnyTuple, f}
			c.connect(c.part(old, l), result, stores, l)
		}
		rest = c.rebuild(rest, shape.AnyTuple, f)
	}
	c.connect(c.part(rest, label{shape.AnyTuple, anyField}), result, stores, label{shape.AnyTuple, anyField})
	return value{at: result}
}

func (c *modelCall) fromElements(s sequence) value {
	if s.exact {
		return c.tuple(s.items...)
	}
	return c.through(c.either(s.items...), stores, label{shape.AnyTuple, anyField})
}

// key returns the field of the one key that a selector names.
func (c *modelCall) key(by model.Selector) field {
	//nolint:exhaustive // any other may name any key
	switch by.Kind {
	case model.Key:
		return c.keyField(c.args[by.Args[0]])
	case model.ConstKey:
		return c.keyField(c.atom(by.Atom))
	default:
		return anyField
	}
}

func (c *modelCall) fromPairs(pairs *model.Value) value {
	result := c.newVertex()
	for _, pair := range c.sequence(pairs).items {
		c.put(result, shape.AnyMap, c.part(pair, label{shape.AnyTuple, 1}), c.part(pair, label{shape.AnyTuple, 2}))
	}
	return value{at: result, shape: shape.AnyMap}
}

func (c *modelCall) mapPut(v *model.Value) value {
	old := c.value(v.Kids[0])
	key := c.key(v.By)
	result := c.newVertex()
	c.copyTo(c.rebuild(old, shape.AnyMap, key), result)
	c.put(result, shape.AnyMap, c.value(v.Kids[1]), c.value(v.Kids[2]))
	return value{at: result, shape: c.mapShape([]field{key})}
}

func (c *modelCall) merge(older, newer value) value {
	return c.either(c.rebuild(older, shape.AnyMap, c.knownKeys(newer.shape)...), c.rebuild(newer, shape.AnyMap))
}

func (c *modelCall) knownKeys(id shape.ID) (fields []field) {
	if s := c.shapes.Get(id); s.Kinds == shape.Map {
		for _, key := range s.Kids {
			fields = append(fields, field(key))
		}
	}
	return fields
}
