package flow

import (
	"slices"

	"erlflow/analysis/flow/internal/shape"
	"erlflow/flowgraph"
)

// How deep into a constant its shape looks, so that big tables cost nothing.
const constantDepth = 4

// operand returns the value of a variable or a constant.
func (b builder) operand(id flowgraph.TermID) value {
	t := &b.m.Terms[id]
	if t.Kind != flowgraph.UseOf {
		return value{shape: b.shapeOf(id, 0, constantDepth)}
	}
	at := b.fn.variable(b.m.Uses[t.Ref].Var)
	return value{at: at, use: flowgraph.UseID(t.Ref), shape: b.vertices[at].shape}
}

// operands appends the values of some terms.
func (b builder) operands(values []value, terms flowgraph.Terms) []value {
	for _, id := range b.m.List(terms) {
		values = append(values, b.operand(id))
	}
	return values
}

// evaluate makes the edges by which the term of an Eval defines a variable, and returns its shape.
func (b builder) evaluate(id flowgraph.TermID, to vertex) shape.ID {
	t, kids := &b.m.Terms[id], b.m.Kids(id)
	if t.Ground || t.Kind == flowgraph.UseOf {
		v := b.operand(id)
		b.copyTo(v, to)
		return v.shape
	}
	switch t.Kind {
	case flowgraph.Tuple:
		var storage [8]value
		parts := b.operands(storage[:0], t.Kids)
		return b.compose(to, b.tupleShape(t, func(i int) shape.ID { return parts[i].shape }), parts...).shape
	case flowgraph.List:
		list := b.operand(kids[len(kids)-1])
		for _, kid := range slices.Backward(kids[1 : len(kids)-1]) {
			list = b.cons(0, b.operand(kid), list)
		}
		return b.cons(to, b.operand(kids[0]), list).shape
	case flowgraph.Map:
		return b.mapShape(b.putAll(to, shape.AnyMap, kids))
	case flowgraph.Native:
		b.putAll(to, shape.AnyNative, kids)
		return shape.AnyNative
	case flowgraph.MapUpdate:
		set := b.putAll(to, shape.AnyMap, kids[1:])
		b.copyTo(b.rebuild(b.operand(kids[0]), shape.AnyMap, set...), to)
		return b.mapShape(set)
	case flowgraph.Update:
		carrier, set := b.recordShape(t.Ref), make([]field, 0, 4)
		for _, entry := range kids[1:] {
			l := b.recordLabel(carrier, b.m.Kids(entry)[0])
			b.connect(b.operand(b.m.Kids(entry)[1]), to, stores, l)
			set = append(set, l.field)
		}
		b.copyTo(b.rebuild(b.operand(kids[0]), carrier, set...), to)
		return carrier
	case flowgraph.Field:
		b.connect(b.operand(kids[0]), to, loads, b.recordLabel(b.recordShape(t.Ref), kids[1]))
		return shape.Any
	case flowgraph.Binary:
		return b.shapes.Intern(shape.Shape{Kinds: shape.Bits})
	default:
		return shape.Any
	}
}

// putAll stores the entries of a map or a native record, and returns their fields.
func (b builder) putAll(to vertex, carrier shape.ID, entries []flowgraph.TermID) (set []field) {
	for _, entry := range entries {
		key := b.operand(b.m.Kids(entry)[0])
		b.put(to, carrier, key, b.operand(b.m.Kids(entry)[1]))
		set = append(set, b.keyField(key))
	}
	return set
}

func (b builder) mapShape(set []field) shape.ID {
	s := shape.Shape{Kinds: shape.Map}
	for i := range min(len(set), shape.Width) {
		s.Kids[i] = shape.ID(set[i])
	}
	return b.shapes.Intern(s)
}

// recordShape tells only the name and the size, since an update may change all else.
func (b builder) recordShape(ref int32) shape.ID {
	record := &b.m.Records[ref]
	if record.Native {
		return shape.AnyNative
	}
	return b.shapes.Tuple(len(record.Fields)+1, b.atom(record.Name).shape)
}

func (b builder) recordLabel(record shape.ID, key flowgraph.TermID) label {
	if record == shape.AnyNative {
		return label{record, b.keyField(b.operand(key))}
	}
	return label{record, field(b.m.Terms[key].Ref)}
}

// tupleShape returns the shape of a tuple, given those of its elements.
func (b builder) tupleShape(t *flowgraph.Term, kid func(int) shape.ID) shape.ID {
	s := shape.Shape{Kinds: shape.Tuple, Which: int32(t.Kids.Len() + 1)}
	known := min(t.Kids.Len(), shape.Width)
	if b.isRecord(t) {
		known = 1
	}
	for i := range known {
		s.Kids[i] = kid(i)
	}
	s.Picky = slices.ContainsFunc(b.m.List(t.Kids)[known:], b.m.Refutable)
	return b.shapes.Intern(s)
}

// isRecord reports whether a tuple is one of the module's records, however it is written.
func (b builder) isRecord(t *flowgraph.Term) bool {
	if t.Ref != 0 || t.Kids.Len() == 0 {
		return t.Ref != 0
	}
	name, ok := b.m.Atom(b.m.List(t.Kids)[0])
	return ok && slices.ContainsFunc(b.m.Records, func(r flowgraph.Record) bool { return len(r.Fields) == t.Kids.Len()-1 && r.Name == name })
}

// shapeOf returns the shape of a constant, or of a pattern under a guard.
func (b builder) shapeOf(id, guard flowgraph.TermID, depth int) shape.ID {
	t := &b.m.Terms[id]
	switch t.Kind {
	case flowgraph.Atom:
		if b.m.atoms[t.Ref] == shape.Any {
			b.m.atoms[t.Ref] = b.atom(b.m.Strings[t.Ref]).shape
		}
		return b.m.atoms[t.Ref]
	case flowgraph.Int:
		return b.shapes.Int(t.Ref)
	case flowgraph.Nil:
		return shape.Empty
	case flowgraph.String:
		return b.shapes.Text(shape.Cons, b.m.Strings[t.Ref])
	case flowgraph.Wildcard:
		return shape.Any
	case flowgraph.Bind:
		return b.guardedShape(flowgraph.VarID(t.Ref), guard)
	case flowgraph.Both:
		x, y := b.shapeOf(b.m.Kids(id)[0], guard, depth), b.shapeOf(b.m.Kids(id)[1], guard, depth)
		if x != shape.Any && y != shape.Any {
			return b.shapes.Picky(max(x, y))
		}
		return max(x, y)
	case flowgraph.Tuple, flowgraph.List:
		return b.compoundShape(t, guard, depth)
	case flowgraph.Binary:
		return b.binaryShape(t)
	case flowgraph.Map:
		return b.shapes.Intern(shape.Shape{Kinds: shape.Map, Picky: t.Kids.Len() > 0})
	case flowgraph.Native:
		return b.shapes.Picky(shape.AnyNative)
	case flowgraph.Float:
		return b.shapes.Intern(shape.Shape{Kinds: shape.Float, Picky: true})
	default:
		return shape.Unknown
	}
}

func (b builder) compoundShape(t *flowgraph.Term, guard flowgraph.TermID, depth int) shape.ID {
	if t.Ground {
		if depth--; depth < 0 {
			return shape.Unknown
		}
	}
	kids := b.m.List(t.Kids)
	if t.Kind == flowgraph.Tuple {
		return b.tupleShape(t, func(i int) shape.ID { return b.shapeOf(kids[i], guard, depth) })
	}
	list, last := shape.Unknown, len(kids)-1
	if t.Ground && last > maxUnrolled {
		last = 1
	} else {
		list = b.shapeOf(kids[last], guard, depth)
	}
	for _, kid := range slices.Backward(kids[:last]) {
		list = b.shapes.Pair(shape.Cons, b.shapeOf(kid, guard, depth), list)
	}
	return list
}

// binaryShape knows the value of a binary that is just a string, the usual key of a map.
func (b builder) binaryShape(t *flowgraph.Term) shape.ID {
	if t.Ground && t.Kids.Len() == 1 {
		segment := &b.m.Terms[b.m.List(t.Kids)[0]]
		text := &b.m.Terms[b.m.List(segment.Kids)[0]]
		if text.Kind == flowgraph.String && segment.Kids.Len() == 1 && b.m.BitTypes[segment.Ref] == (flowgraph.BitType{}) {
			return b.shapes.Text(shape.Bits, b.m.Strings[text.Ref])
		}
	}
	return b.shapes.Intern(shape.Shape{Kinds: shape.Bits, Picky: true})
}

// What the type tests let through.
var typeTests = map[string]shape.Shape{
	"is_atom":      {Kinds: shape.Atom},
	"is_boolean":   {Kinds: shape.Atom, Picky: true},
	"is_integer":   {Kinds: shape.Integer},
	"is_float":     {Kinds: shape.Float},
	"is_number":    {Kinds: shape.Integer | shape.Float},
	"is_list":      {Kinds: shape.Nil | shape.Cons},
	"is_tuple":     {Kinds: shape.Tuple},
	"is_map":       {Kinds: shape.Map},
	"is_binary":    {Kinds: shape.Bits, Picky: true},
	"is_bitstring": {Kinds: shape.Bits},
	"is_function":  {Kinds: shape.Fun},
	"is_pid":       {Kinds: shape.Handle, Picky: true},
	"is_port":      {Kinds: shape.Handle, Picky: true},
	"is_reference": {Kinds: shape.Handle, Picky: true},
}

// conjuncts returns the tests of a guard that has no alternatives.
func (b builder) conjuncts(guard flowgraph.TermID) []flowgraph.TermID {
	if guard == 0 || len(b.m.Kids(guard)) != 1 {
		return nil
	}
	return b.m.Kids(b.m.Kids(guard)[0])
}

// typeTest returns the variable whose type a guard test checks, or 0, and that type.
func (b builder) typeTest(id flowgraph.TermID) (flowgraph.VarID, shape.Shape) {
	if t := &b.m.Terms[id]; t.Kind == flowgraph.Op && t.Kids.Len() == 1 {
		if tested := &b.m.Terms[b.m.Kids(id)[0]]; tested.Kind == flowgraph.UseOf {
			if s, ok := typeTests[b.m.Strings[t.Ref]]; ok {
				return b.m.Uses[tested.Ref].Var, s
			}
		}
	}
	return 0, shape.Shape{}
}

func (b builder) guardedShape(v flowgraph.VarID, guard flowgraph.TermID) shape.ID {
	for _, id := range b.conjuncts(guard) {
		if tested, s := b.typeTest(id); tested == v {
			return b.shapes.Intern(s)
		}
	}
	return shape.Any
}
