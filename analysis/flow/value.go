package flow

import (
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A builder adds the edges for the code of one function.
type builder struct {
	*graph
	fn     *function
	module *module
}

func (g *graph) builder(f *function) builder { return builder{g, f, f.module} }

// A value is an operand while the graph is built: what is at a vertex and
// passes a filter. One at no vertex is a constant, or new.
type value struct {
	at     vertex
	use    flowgraph.UseID
	shape  shape.ID
	filter filter
}

func (b builder) newVertex() vertex { return b.newVertices(b.fn, 1) }

// connect adds an edge from a value to a vertex.
func (b builder) connect(v value, to vertex, kind edgeKind, l label) {
	if v.filter != 0 && kind.op != pass && to != 0 {
		v = b.materialize(v)
	}
	b.add(edge{from: v.at, to: to, use: v.use, label: l, filter: v.filter, edgeKind: kind})
}

func (b builder) copyTo(v value, to vertex) { b.connect(v, to, copies, label{}) }

// through returns a value after an edge to a new vertex.
func (b builder) through(v value, kind edgeKind, l label) value {
	if v.at == 0 || !b.follows(kind.needs) {
		return value{}
	}
	to := b.newVertex()
	b.connect(v, to, kind, l)
	return value{at: to}
}

// materialize gives a value a vertex of its own.
func (b builder) materialize(v value) value {
	own := b.through(v, copies, label{})
	own.shape = v.shape
	return own
}

// narrow returns the part of a value that meets a condition.
func (b builder) narrow(v value, kind conditionKind, arg int32) value {
	if v.at != 0 {
		v.filter = b.filters.with(v.filter, condition{kind, arg})
	}
	return v
}

// matching returns the part of a value that may match a pattern.
func (b builder) matching(v value, pattern shape.ID) value {
	if pattern == shape.Any || pattern == shape.Unknown {
		return v
	}
	v = b.narrow(v, matched, int32(pattern))
	if v.shape == shape.Any {
		v.shape = pattern
	}
	return v
}

// rebuild returns a new carrier of the given shape with the fields of an old one, but for some (rule 2).
func (b builder) rebuild(old value, carrier shape.ID, except ...field) value {
	old = b.narrow(old, rebuilt, int32(carrier))
	for _, f := range except {
		if f != anyField {
			old = b.narrow(old, killed, int32(f))
		}
	}
	old.shape = carrier
	return old
}

// part returns a field of a value (rule 2).
func (b builder) part(v value, l label) value {
	part := b.through(v, loads, l)
	part.shape = b.partShape(v.shape, l.field)
	return part
}

func (b builder) partShape(carrier shape.ID, f field) shape.ID {
	return b.shapes.Element(carrier, int(f))
}

// either returns a value that is any of several.
func (b builder) either(values ...value) value {
	if len(values) == 1 {
		return values[0]
	}
	var joined value
	for _, v := range values {
		if v.at != 0 && joined.at == 0 {
			joined.at = b.newVertex()
		}
		b.copyTo(v, joined.at)
	}
	return joined
}

// compose stores parts as the fields of a tuple or a list cell, at a given vertex or else, if need be, a new one (rule 2).
func (b builder) compose(to vertex, carrier shape.ID, parts ...value) value {
	for i, part := range parts {
		if part.at != 0 && to == 0 {
			to = b.newVertex()
		}
		b.connect(part, to, stores, label{carrier, field(i + 1)})
	}
	return value{at: to, shape: carrier}
}

func (b builder) tuple(parts ...value) value {
	var kids [shape.Width]shape.ID
	for i := range min(len(parts), len(kids)) {
		kids[i] = parts[i].shape
	}
	return b.compose(0, b.shapes.Tuple(len(parts), kids[:]...), parts...)
}

func (b builder) cons(to vertex, first, rest value) value {
	return b.compose(to, b.shapes.Pair(shape.Cons, first.shape, rest.shape), first, rest)
}

// repeat returns a value after any number of loads or stores of a list's tail.
func (b builder) repeat(v value, kind edgeKind) value {
	loop := b.through(v, edgeKind{transition: kind.transition, needs: Alias, join: Copy}, label{})
	b.connect(loop, loop.at, kind, anyTail)
	return loop
}

// element returns any element of a list.
func (b builder) element(list value) value { return b.part(b.repeat(list, loads), anyHead) }

// listWith returns a list that has a value at any position.
func (b builder) listWith(element value) value {
	list := b.through(element, stores, anyHead)
	b.connect(list, list.at, stores, anyTail)
	return list
}

// put stores an entry of a map or a native record.
func (b builder) put(to vertex, carrier shape.ID, key, v value) {
	b.connect(key, to, stores, label{carrier, keys})
	b.connect(v, to, stores, label{carrier, b.keyField(key)})
}

func (b builder) keyField(key value) field {
	if b.shapes.Constant(key.shape) {
		return field(key.shape)
	}
	return anyField
}

func (b builder) atom(name string) value { return value{shape: b.shapes.Atom(name)} }
