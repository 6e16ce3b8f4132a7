package instrument

import (
	"erlflow/erlparse/etf"
	"erlflow/flowgraph"
)

// term returns an operand, a pattern or a guard expression. A pattern defines its variables.
func (b *block) term(id flowgraph.TermID) form {
	at, t := b.at, &b.m.Terms[id]
	kids := b.m.List(t.Kids)
	switch t.Kind {
	case flowgraph.Atom:
		return at.atom(b.m.Strings[t.Ref])
	case flowgraph.Int:
		return at.integer(int(t.Ref))
	case flowgraph.BigInt:
		return at.node("integer", etf.Integer(b.m.Bigs[t.Ref]))
	case flowgraph.Float:
		return at.node("float", b.m.Floats[t.Ref])
	case flowgraph.String:
		return at.node("string", etf.String(b.m.Strings[t.Ref]))
	case flowgraph.Nil:
		return at.list()
	case flowgraph.UseOf:
		return b.read(b.m.Vars[b.m.Uses[t.Ref].Var].Slot)
	case flowgraph.Bind:
		return b.define(flowgraph.VarID(t.Ref))
	case flowgraph.Wildcard:
		return at.wildcard()
	case flowgraph.Both:
		return at.node("match", b.terms(kids)...)
	case flowgraph.Tuple:
		return at.tuple(b.terms(kids)...)
	case flowgraph.List:
		elems := b.terms(kids)
		return at.cons(elems[:len(elems)-1], elems[len(elems)-1])
	case flowgraph.Map:
		return at.node("map", b.terms(kids))
	case flowgraph.MapUpdate:
		return at.node("map", b.term(kids[0]), b.terms(kids[1:]))
	case flowgraph.Assoc:
		return at.node("map_field_assoc", b.terms(kids)...)
	case flowgraph.Exact:
		return at.node("map_field_exact", b.terms(kids)...)
	case flowgraph.Binary:
		return at.node("bin", b.terms(kids))
	case flowgraph.Segment:
		return b.segment(id, b.term(kids[0]))
	case flowgraph.Op:
		return at.operation(b.m.Strings[t.Ref], b.terms(kids))
	default:
		return b.record(t, kids)
	}
}

func (b *block) terms(ids []flowgraph.TermID) list {
	forms := make(list, len(ids))
	for i, id := range ids {
		forms[i] = b.term(id)
	}
	return forms
}

// guard returns the tests of a guard, which may be 0.
func (b *block) guard(id flowgraph.TermID) list {
	var alternatives list
	for _, tests := range b.m.Kids(id) {
		alternatives = append(alternatives, b.terms(b.m.Kids(tests)))
	}
	return alternatives
}

// operation applies an operator, or a function of the module erlang.
func (l line) operation(name string, args list) form {
	if flowgraph.IsOperator(name, len(args)) {
		return l.node("op", append(list{atom(name)}, args...)...)
	}
	return l.call("erlang", name, args...)
}

// segment returns a segment with the given value.
func (b *block) segment(id flowgraph.TermID, value form) form {
	var size, types form = atom("default"), atom("default")
	if kids := b.m.Kids(id); len(kids) > 1 {
		size = b.term(kids[1])
	}
	var specifiers list
	t := b.m.BitTypes[b.m.Terms[id].Ref]
	for _, name := range []string{t.Type, t.Sign, t.Endian} {
		if name != "" {
			specifiers = append(specifiers, atom(name))
		}
	}
	if t.Unit != 0 {
		specifiers = append(specifiers, tuple{atom("unit"), int64(t.Unit)})
	}
	if len(specifiers) > 0 {
		types = specifiers
	}
	return b.at.node("bin_element", value, size, types)
}

// record returns a Field, an Update or a Native in the syntax of records, whose errors it then has.
func (b *block) record(t *flowgraph.Term, kids []flowgraph.TermID) form {
	at, record := b.at, &b.m.Records[t.Ref]
	var name form = atom(record.Name)
	switch {
	case record.Native && record.Name == "":
		name = list{}
	case record.Native && record.Fields == nil: // it is not declared here
		name = tuple{atom(record.Module), atom(record.Name)}
	}
	field := func(key flowgraph.TermID) form {
		if record.Native {
			return b.term(key)
		}
		return at.atom(record.Fields[b.m.Terms[key].Ref-2])
	}
	fields := func(pairs []flowgraph.TermID) (fields list) {
		for _, pair := range pairs {
			fields = append(fields, at.node("record_field", field(b.m.Kids(pair)[0]), b.term(b.m.Kids(pair)[1])))
		}
		return fields
	}
	switch t.Kind {
	case flowgraph.Field:
		return at.node("record_field", b.term(kids[0]), name, field(kids[1]))
	case flowgraph.Update:
		return at.node("record", b.term(kids[0]), name, fields(kids[1:]))
	default:
		return at.node("record", name, fields(kids))
	}
}
