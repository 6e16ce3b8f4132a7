package flow

import (
	"slices"

	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// operand returns the value of a variable or a constant.
func (b builder) operand(id flowgraph.TermID) value {
	t := &b.module.Terms[id]
	if t.Kind != flowgraph.UseOf {
		return value{shape: b.module.reader.Value(id)}
	}
	at := b.fn.variable(b.module.Uses[t.Ref].Var)
	return value{at: at, use: flowgraph.UseID(t.Ref), shape: b.vertices[at].shape}
}

// operands appends the values of some terms.
func (b builder) operands(values []value, terms flowgraph.Terms) []value {
	for _, id := range b.module.List(terms) {
		values = append(values, b.operand(id))
	}
	return values
}

// evaluate makes the edges by which the term of an Eval defines a variable, and returns its shape.
func (b builder) evaluate(id flowgraph.TermID, to vertex) shape.ID {
	t := &b.module.Terms[id]
	kids := b.module.Kids(id)
	if t.Ground || t.Kind == flowgraph.UseOf {
		v := b.operand(id)
		b.copyTo(v, to)
		return v.shape
	}
	switch t.Kind {
	case flowgraph.Tuple:
		var storage [8]value
		parts := b.operands(storage[:0], t.Kids)
		return b.compose(to, b.module.reader.Tuple(t, func(i int) shape.ID { return parts[i].shape }), parts...).shape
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
		carrier := b.recordShape(t.Ref)
		set := make([]field, 0, 4)
		for _, entry := range kids[1:] {
			l := b.recordLabel(carrier, b.module.Kids(entry)[0])
			b.connect(b.operand(b.module.Kids(entry)[1]), to, stores, l)
			set = append(set, l.field)
		}
		b.copyTo(b.rebuild(b.operand(kids[0]), carrier, set...), to)
		return carrier
	case flowgraph.Field:
		b.connect(b.operand(kids[0]), to, loads, b.recordLabel(b.recordShape(t.Ref), kids[1]))
		return shape.Any
	case flowgraph.Binary:
		return b.shapes.Of(shape.Bits)
	default:
		return shape.Any
	}
}

// putAll stores the entries of a map or a native record, and returns their fields.
func (b builder) putAll(to vertex, carrier shape.ID, entries []flowgraph.TermID) (set []field) {
	for _, entry := range entries {
		key := b.operand(b.module.Kids(entry)[0])
		b.put(to, carrier, key, b.operand(b.module.Kids(entry)[1]))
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
	record := &b.module.Records[ref]
	if record.Native {
		return shape.AnyNative
	}
	return b.shapes.Tuple(len(record.Fields)+1, b.atom(record.Name).shape)
}

func (b builder) recordLabel(record shape.ID, key flowgraph.TermID) label {
	if record == shape.AnyNative {
		return label{record, b.keyField(b.operand(key))}
	}
	return label{record, field(b.module.Terms[key].Ref)}
}
