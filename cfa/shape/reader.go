package shape

import (
	"slices"
	"strings"
	"unicode"

	"erlflow/flowgraph"
)

// Options say how much a Reader looks at.
type Options struct {
	// Bounded keeps shapes few and small, for a client that reads every term and
	// tells values apart by them. It keeps Width elements of a tuple, the name of
	// a record, the beginning of a big constant, and no entry of a map.
	Bounded bool
	// Guards lets the type tests of a guard narrow its patterns.
	Guards bool
	// Variable returns the shape of a variable's values. If it is nil, they may be anything.
	Variable func(flowgraph.VarID) ID
}

// How much of a constant a Bounded reader looks at, so that big tables cost nothing.
const (
	maxDepth = 4
	// MaxLength is the longest list whose elements it keeps.
	MaxLength = 8
)

// A Reader finds the shapes of one module's terms.
type Reader struct {
	guards
	table    *Table
	bounded  bool
	variable func(flowgraph.VarID) ID
	atoms    []ID // by Module.Strings; Any until needed
	// known has the structures that have been read whole, each of which is asked for again with every part of it.
	known map[reading]ID
}

type reading struct {
	term flowgraph.TermID
	context
}

// Reader returns a reader that interns in the table.
func (t *Table) Reader(m *flowgraph.Module, opts Options) *Reader {
	r := &Reader{guards: guards{m, opts.Guards}, table: t, bounded: opts.Bounded, variable: opts.Variable, atoms: make([]ID, len(m.Strings))}
	if !r.bounded {
		r.known = make(map[reading]ID)
	}
	if r.variable == nil {
		r.variable = func(flowgraph.VarID) ID { return Any }
	}
	return r
}

// A context is where a term stands.
type context struct {
	guard     flowgraph.TermID
	depth     uint8 // of constants around it
	inPattern bool
}

// Value returns the shape of an operand, or of the term of an Eval.
func (r *Reader) Value(id flowgraph.TermID) ID { return r.read(id, context{}) }

// Pattern returns the shape of a pattern under a guard, which may be 0.
func (r *Reader) Pattern(id, guard flowgraph.TermID) ID {
	return r.read(id, context{inPattern: true, guard: guard})
}

func (r *Reader) read(id flowgraph.TermID, in context) ID {
	if r.bounded || r.module.Terms[id].Kids.Len() == 0 {
		return r.readAnew(id, in)
	}
	s, ok := r.known[reading{id, in}]
	if !ok {
		s = r.readAnew(id, in)
		r.known[reading{id, in}] = s
	}
	return s
}

func (r *Reader) readAnew(id flowgraph.TermID, in context) ID {
	m := r.module
	switch t := &m.Terms[id]; t.Kind {
	case flowgraph.Atom:
		if r.atoms[t.Ref] == Any {
			r.atoms[t.Ref] = r.table.Atom(m.Strings[t.Ref])
		}
		return r.atoms[t.Ref]
	case flowgraph.Int:
		return r.table.integer(t.Ref)
	case flowgraph.BigInt:
		return r.table.decimal(m.Bigs[t.Ref].String())
	case flowgraph.Float:
		return r.table.Intern(Shape{Kinds: Float, Inexact: true})
	case flowgraph.Nil:
		return Empty
	case flowgraph.String:
		return r.table.text(Cons, m.Strings[t.Ref])
	case flowgraph.UseOf:
		known := r.variable(m.Uses[t.Ref].Var)
		if in.inPattern {
			return r.table.EqualTo(known)
		}
		return known
	case flowgraph.Wildcard:
		return Any
	case flowgraph.Bind:
		return r.guarded(flowgraph.VarID(t.Ref), in.guard)
	case flowgraph.Both:
		return r.table.meet(r.read(m.Kids(id)[0], in), r.read(m.Kids(id)[1], in))
	case flowgraph.Tuple, flowgraph.List:
		return r.compound(t, in)
	case flowgraph.Binary:
		return r.binary(t)
	case flowgraph.Map:
		return r.mapOf(t, in)
	case flowgraph.MapUpdate:
		return AnyMap
	case flowgraph.Native:
		return r.table.Intern(Shape{Kinds: Native, Inexact: true})
	default:
		return Unknown
	}
}

func (r *Reader) compound(t *flowgraph.Term, in context) ID {
	limited := r.bounded && t.Ground
	if limited {
		if in.depth == maxDepth {
			return Unknown
		}
		in.depth++
	}
	kids := r.module.List(t.Kids)
	if t.Kind == flowgraph.Tuple {
		return r.Tuple(t, func(i int) ID { return r.read(kids[i], in) })
	}
	heads := kids[:len(kids)-1]
	list := Unknown
	if limited && len(heads) > MaxLength {
		heads = heads[:1]
	} else {
		list = r.read(kids[len(heads)], in)
	}
	for _, head := range slices.Backward(heads) {
		list = r.table.Pair(Cons, r.read(head, in), list)
	}
	return list
}

// Tuple returns the shape of a Tuple term, given those of its kids.
func (r *Reader) Tuple(t *flowgraph.Term, kid func(i int) ID) ID {
	kids := r.module.List(t.Kids)
	kept := len(kids)
	switch {
	case r.bounded && r.isRecord(t):
		kept = 1 // an update may change all else
	case r.bounded:
		kept = min(kept, Width)
	}
	elements := make([]ID, 0, 2*Width)
	for i := range kept {
		elements = append(elements, kid(i))
	}
	s := r.table.tuple(len(kids), elements)
	s.Inexact = slices.ContainsFunc(kids[kept:], r.module.Refutable)
	return r.table.Intern(s)
}

// isRecord reports whether a tuple is one of the module's records, however it is written.
func (r *Reader) isRecord(t *flowgraph.Term) bool {
	if t.Ref != 0 || t.Kids.Len() == 0 {
		return t.Ref != 0
	}
	name, ok := r.module.Atom(r.module.List(t.Kids)[0])
	return ok && slices.ContainsFunc(r.module.Records, func(record flowgraph.Record) bool {
		return len(record.Fields) == t.Kids.Len()-1 && record.Name == name
	})
}

func (r *Reader) mapOf(t *flowgraph.Term, in context) ID {
	s := Shape{Kinds: Map, Inexact: t.Kids.Len() > 0}
	if r.bounded {
		return r.table.Intern(s)
	}
	if !in.inPattern {
		s.Detail = closed
	}
	for _, entry := range r.module.List(t.Kids) {
		pair := r.module.Kids(entry)
		key := r.table.EqualTo(r.Value(pair[0]))
		s.Rest = r.table.Pair(Cons, r.table.Tuple(2, key, r.read(pair[1], in)), s.Rest)
	}
	return r.table.Intern(s)
}

// binary knows the value of a binary that is just a string, the usual key of a map.
func (r *Reader) binary(t *flowgraph.Term) ID {
	if text, ok := r.textOf(t); ok {
		return r.table.text(Bits, text)
	}
	return r.table.Intern(Shape{Kinds: Bits, Inexact: true})
}

// textOf returns the string that is a binary's one segment, if each of its characters is one byte as it stands.
func (r *Reader) textOf(binary *flowgraph.Term) (string, bool) {
	m := r.module
	if !binary.Ground || binary.Kids.Len() != 1 {
		return "", false
	}
	segment := &m.Terms[m.List(binary.Kids)[0]]
	content := &m.Terms[m.List(segment.Kids)[0]]
	if content.Kind != flowgraph.String || segment.Kids.Len() != 1 || m.BitTypes[segment.Ref] != (flowgraph.BitType{}) {
		return "", false
	}
	text := m.Strings[content.Ref]
	return text, !strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxLatin1 })
}
