package replay

import (
	"slices"

	"erlflow/analysis/flow"
	"erlflow/cfa/model"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A term is a flowgraph.Term, less the parts that move no value.
//
// An operand is a UseOf, even if it is constant. A native record is a Map.
type term struct {
	kind    flowgraph.TermKind
	operand operand
	def     *definition // of a Bind
	kids    []*term     // in a pattern, nil where nothing is bound

	// Of an entry, a Field or a map's Generator: a position or a key's word, or
	// if reported, where the payload has the word.
	key      uint32
	reported bool
	native   bool
	size     int // of a record's tuple
}

func (t *term) word(payload []uint32) uint32 {
	if !t.reported {
		return t.key
	}
	return payload[t.key]
}

// keyed returns a term that holds just a key.
func (c *compiler) keyed(key flowgraph.TermID) *term {
	if c.m.Terms[key].Ground {
		return &term{key: c.keys.Constant(c.m.Module, key)}
	}
	return c.reportedKey(model.Key, key)
}

func (c *compiler) reportedKey(kind model.SelectorKind, of flowgraph.TermID) *term {
	i := slices.Index(c.payload, trace.Selector{Kind: kind, Terms: [3]flowgraph.TermID{of}})
	return &term{key: uint32(i), reported: true}
}

// fieldKey returns a term that holds the key of a record's field.
func (c *compiler) fieldKey(key flowgraph.TermID) *term {
	if t := &c.m.Terms[key]; t.Kind == flowgraph.Int {
		return &term{key: uint32(t.Ref - 1)}
	}
	field := c.keyed(key)
	field.native = true
	return field
}

func (c *compiler) expression(id flowgraph.TermID) *term {
	if t := &c.m.Terms[id]; t.Ground || t.Kind == flowgraph.UseOf {
		return &term{kind: flowgraph.UseOf, operand: c.operand(id)}
	}
	return c.structure(id)
}

func (c *compiler) structure(id flowgraph.TermID) *term {
	source, kids := &c.m.Terms[id], c.m.Kids(id)
	t := new(term)
	switch source.Kind {
	case flowgraph.Binary:
		kids = nil
	case flowgraph.Assoc, flowgraph.Exact:
		t = c.keyed(kids[0])
	case flowgraph.Field:
		t, kids = c.fieldKey(kids[1]), kids[:1]
	case flowgraph.Update:
		if record := &c.m.Records[source.Ref]; !record.Native {
			t = &term{kind: flowgraph.Update, size: len(record.Fields) + 1, kids: []*term{c.expression(kids[0])}}
			for _, kid := range kids[1:] {
				field := c.fieldKey(c.m.Kids(kid)[0])
				field.operand = c.operand(c.m.Kids(kid)[1])
				t.kids = append(t.kids, field)
			}
			return t
		}
	default:
	}
	t.kind = asMap(source.Kind)
	for _, kid := range kids {
		if kind := c.m.Terms[kid].Kind; kind == flowgraph.Assoc || kind == flowgraph.Exact {
			t.kids = append(t.kids, c.structure(kid))
		} else {
			t.kids = append(t.kids, c.expression(kid))
		}
	}
	return t
}

// asMap returns the kind of term that serves a native record.
func asMap(kind flowgraph.TermKind) flowgraph.TermKind {
	switch kind {
	case flowgraph.Native:
		return flowgraph.Map
	case flowgraph.Update:
		return flowgraph.MapUpdate
	default:
		return kind
	}
}

// evaluate returns the value of an expression.
func (r *Replay) evaluate(t *term, slots []shadow, payload []uint32) shadow {
	switch t.kind {
	case flowgraph.UseOf:
		return t.operand.in(slots)
	case flowgraph.Tuple:
		o := newObject(tupleObject, 0, len(t.kids))
		for i, kid := range t.kids {
			o.parts[i] = kid.operand.in(slots)
		}
		return shadow{object: o}
	case flowgraph.List:
		last := len(t.kids) - 1
		list := t.kids[last].operand.in(slots)
		for _, kid := range slices.Backward(t.kids[:last]) {
			list = cons(kid.operand.in(slots), list)
		}
		return list
	case flowgraph.Map:
		return r.putAll(shadow{}, t.kids, slots, payload)
	case flowgraph.MapUpdate:
		return r.putAll(r.rebuilt(t.kids[0].operand.in(slots)), t.kids[1:], slots, payload)
	case flowgraph.Field:
		if t.native {
			return r.get(t.kids[0].operand.in(slots), t.key)
		}
		return r.load(t.kids[0].operand.in(slots), tupleObject, int(t.key))
	case flowgraph.Update:
		o := r.renew(t.kids[0].operand.in(slots), tupleObject, t.size)
		for _, field := range t.kids[1:] {
			o.parts[field.key] = field.operand.in(slots)
		}
		return shadow{object: o}
	default:
		return shadow{}
	}
}

func (r *Replay) putAll(trie shadow, entries []*term, slots []shadow, payload []uint32) shadow {
	for _, e := range entries {
		trie = r.put(trie, e.word(payload), e.kids[0].operand.in(slots), e.kids[1].operand.in(slots))
	}
	return trie
}

// pattern compiles a pattern, and returns nil if it binds nothing.
func (c *compiler) pattern(id flowgraph.TermID) *term {
	source, kids := &c.m.Terms[id], c.m.Kids(id)
	t := new(term)
	switch {
	case source.Ground:
		return nil
	case source.Kind == flowgraph.Bind:
		return &term{kind: flowgraph.Bind, def: c.definition(flowgraph.VarID(source.Ref))}
	case source.Kind == flowgraph.Segment:
		return c.pattern(kids[0])
	case source.Kind == flowgraph.Exact:
		t, kids = c.keyed(kids[0]), kids[1:]
	case source.Kind == flowgraph.Generator:
		if over, _ := source.Walks(); over == ast.OfMap {
			t = c.reportedKey(trace.ElementKey, id)
		}
	}
	t.kind = asMap(source.Kind)
	for _, kid := range kids {
		t.kids = append(t.kids, c.pattern(kid))
	}
	if !slices.ContainsFunc(t.kids, func(kid *term) bool { return kid != nil }) {
		return nil
	}
	return t
}

// match binds the variables of a pattern, which may be nil, that a value is known to match.
func (r *Replay) match(t *term, value shadow, letters flow.Level, slots []shadow, payload []uint32) {
	if t == nil {
		return
	}
	switch t.kind {
	case flowgraph.Bind:
		r.bind(slots, t.def, value, letters)
	case flowgraph.Both:
		r.match(t.kids[0], value, letters, slots, payload)
		r.match(t.kids[1], value, letters, slots, payload)
	case flowgraph.Tuple:
		letters |= value.loadLetters()
		for i, kid := range t.kids {
			if kid != nil {
				r.match(kid, value.part(tupleObject, i), letters, slots, payload)
			}
		}
	case flowgraph.List:
		last := len(t.kids) - 1
		for _, kid := range t.kids[:last] {
			letters |= value.loadLetters()
			r.match(kid, value.part(consObject, 0), letters, slots, payload)
			value = value.part(consObject, 1)
		}
		r.match(t.kids[last], value, letters, slots, payload)
	case flowgraph.Map:
		for _, e := range t.kids {
			if e != nil {
				r.match(e.kids[0], r.get(value, e.word(payload)), letters, slots, payload)
			}
		}
	default: // the segments of a binary are new values
		for _, kid := range t.kids {
			r.match(kid, shadow{}, 0, slots, payload)
		}
	}
}
