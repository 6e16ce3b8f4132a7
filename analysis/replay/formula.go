package replay

import (
	"slices"

	"erlflow/analysis/flow"
	"erlflow/cfa/model"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A library is a model, bound to the operands and the payloads of one call.
type library struct {
	*model.Model
	result *formula

	// Of a Loop. An Apply has fun and args[0].
	fun, over, yield, init, next *formula
	args                         []*formula
	count                        selection

	// Of a Message. An Apply in another process has a tag too.
	to, payload                        *formula
	tag, fingerprint, replyFingerprint selection
}

// A formula is a model.Value. The nil formula has an unknown value.
type formula struct {
	op      model.Op
	kids    []*formula
	by      selection
	operand operand // of an Arg or an Atom
}

// A selection says where to find the value of a selector.
type selection struct {
	known     []uint32
	selectors []trace.Selector // or else those of a payload, up to this one
	after     bool             // the payload is that of Resume
	accepted  bool             // it is model.Accepted
}

func (c *compiler) library(n *flowgraph.Node, described *model.Model, after []trace.Selector) *library {
	b := binder{c, n, after}
	l := &library{Model: described, result: b.formula(described.Result), tag: b.selection(model.Selector{Kind: model.Tag})}
	if loop := described.Loop; loop != nil {
		l.fun = b.formula(&model.Value{Op: model.Arg, N: loop.Fun})
		l.over, l.yield, l.init, l.next = b.formula(loop.Over), b.formula(loop.Yield), b.formula(loop.Init), b.formula(loop.Next)
		l.args, l.count = b.formulas(loop.Args), b.selection(loop.Count)
	}
	if apply := described.Apply; apply != nil {
		l.fun, l.args = b.formula(apply.Fun), []*formula{b.formula(apply.Args)}
	}
	if message := described.Message; message != nil {
		l.to, l.payload = b.formula(message.To), b.formula(message.Payload)
		if l.payload != nil {
			l.fingerprint, l.replyFingerprint = b.selection(message.Fingerprint()), b.selection(model.Selector{Kind: model.ReplyFingerprint})
		}
	}
	return l
}

// A binder compiles values for one call.
type binder struct {
	*compiler
	call  *flowgraph.Node
	after []trace.Selector
}

func (b binder) formulas(values []*model.Value) (formulas []*formula) {
	for _, v := range values {
		formulas = append(formulas, b.formula(v))
	}
	return formulas
}

func (b binder) formula(v *model.Value) *formula {
	if v == nil {
		return nil
	}
	switch v.Op {
	case model.Fresh, model.Opaque, model.Self, model.Spawned, model.Whereis, model.MakeFun:
		return nil
	case model.Arg:
		return &formula{operand: b.operand(b.m.List(b.call.Args)[v.N])}
	case model.Atom:
		return &formula{operand: operand{constant: b.atom(v.Atom).object}}
	default:
		return &formula{op: v.Op, kids: b.formulas(v.Kids), by: b.selection(v.By)}
	}
}

func (b binder) selection(s model.Selector) selection {
	switch s.Kind {
	case model.None:
		return selection{}
	case model.Accepted:
		return selection{accepted: true}
	case model.Const:
		return selection{known: []uint32{uint32(s.Args[0])}}
	case model.ConstKey:
		return selection{known: []uint32{b.keys.Atom(s.Atom)}}
	default:
	}
	bound := trace.Bind(b.m.Module, b.call, s)
	if i := slices.Index(b.payload, bound); i >= 0 {
		return selection{selectors: b.payload[:i+1]}
	}
	if i := slices.Index(b.after, bound); i >= 0 {
		return selection{selectors: b.after[:i+1], after: true}
	}
	switch {
	case !bound.Known(b.m.Module):
		return selection{}
	case s.Kind == model.Int:
		return selection{known: []uint32{uint32(max(b.m.Terms[bound.Terms[0]].Ref, 0))}}
	default:
		return selection{known: []uint32{b.keys.Constant(b.m.Module, bound.Terms[0])}}
	}
}

// words returns the value of a selector, as a sequence.
func (t *libraryCall) words(c *selection) []uint32 {
	last := len(c.selectors) - 1
	if c.accepted {
		return t.accepted
	} else if last < 0 {
		return c.known
	}
	payload := t.before
	if c.after {
		payload = t.after
	}
	start, end := offset(c.selectors[:last], payload), offset(c.selectors, payload)
	if end > len(payload) {
		return nil
	}
	if c.selectors[last].Many() {
		start++
	}
	return payload[start:end]
}

// word returns the value of a selector, or for a sequence its length.
func (t *libraryCall) word(c *selection) uint32 {
	words := t.words(c)
	if last := len(c.selectors) - 1; len(words) == 0 || last >= 0 && c.selectors[last].Many() {
		return uint32(len(words))
	}
	return words[0]
}

// compute returns the value of a formula.
func (r *Replay) compute(f *formula, t *libraryCall, slots []shadow) shadow {
	if f == nil {
		return shadow{}
	}
	switch f.op {
	case model.Arg:
		return f.operand.in(slots)
	case model.Item:
		return t.item
	case model.Acc:
		return t.acc
	case model.Returned:
		return t.returned
	case model.Results:
		return listOf(t.results, shadow{})
	case model.If:
		if t.word(&f.by) != 0 {
			return r.compute(f.kids[0], t, slots)
		}
		return r.compute(f.kids[1], t, slots)
	case model.Each:
		return r.each(f, t, slots)
	default:
	}
	var storage [3]shadow
	kids := storage[:0]
	for _, kid := range f.kids {
		kids = append(kids, r.compute(kid, t, slots))
	}
	if f.op >= model.Get {
		return r.onMaps(f.op, kids, t.words(&f.by))
	}
	if f.op >= model.Cons {
		return r.onLists(f.op, kids, int(t.word(&f.by)), t.words(&f.by))
	}
	return r.onTuples(f.op, kids, int(t.word(&f.by)))
}

func (r *Replay) each(f *formula, t *libraryCall, slots []shadow) shadow {
	outer, elements := t.item, r.elements(r.compute(f.kids[0], t, slots), whole)
	for i, element := range elements {
		t.item = element
		elements[i] = r.compute(f.kids[1], t, slots)
	}
	t.item = outer
	return listOf(elements, shadow{})
}

func (r *Replay) onTuples(op model.Op, kids []shadow, n int) shadow {
	switch x := kids[0]; {
	case op == model.Tuple:
		return tuple(kids...)
	case op == model.Element:
		return r.load(x, tupleObject, n-1)
	case op == model.SetElement && n > 0:
		return r.setElement(x, n-1, kids[1])
	case op == model.Elements && x.is(tupleObject):
		elements := make([]shadow, len(x.object.parts))
		for i := range elements {
			elements[i] = r.load(x, tupleObject, i)
		}
		return listOf(elements, shadow{})
	case op == model.FromElements && x.object != nil:
		return tuple(r.padded(x, n)...)
	default:
		return shadow{}
	}
}

func (r *Replay) onLists(op model.Op, kids []shadow, n int, words []uint32) shadow {
	if !slices.ContainsFunc(kids, func(kid shadow) bool { return kid != shadow{} }) {
		return shadow{}
	}
	var elements []shadow
	switch x := kids[0]; op {
	case model.Cons:
		return cons(x, kids[1])
	case model.Nth:
		return r.load(r.drop(x, n-1), consObject, 0)
	case model.Drop:
		return r.via(r.drop(x, n), flow.Structure)
	case model.Append:
		return listOf(r.padded(x, n), r.via(kids[1], flow.Structure))
	case model.Take:
		elements = r.elements(x, n)
	case model.Reverse:
		if x.object != nil {
			elements = r.padded(x, n)
			slices.Reverse(elements)
		}
	case model.Pick, model.Omit:
		elements = sift(r.elements(x, whole), words, op == model.Pick)
	case model.Replace:
		elements = r.elements(x, whole)
		if n > 0 {
			elements = append(elements, make([]shadow, max(n-len(elements), 0))...)
			elements[n-1] = kids[1]
		}
	case model.Concat:
		for i, list := range r.elements(x, len(words)) {
			elements = append(elements, r.padded(list, int(words[i]))...)
		}
	case model.Zip:
		for y := kids[1]; x.is(consObject) || y.is(consObject); {
			var left, right shadow
			left, x = r.pop(x)
			right, y = r.pop(y)
			elements = append(elements, tuple(left, right))
		}
	case model.Repeat:
		elements = slices.Repeat(kids[:1], n)
	default:
	}
	return listOf(elements, shadow{})
}

// sift keeps the elements that are, or are not, at the given positions. Those count from 1 and are in order.
func sift(elements []shadow, positions []uint32, listed bool) []shadow {
	kept := elements[:0]
	for i, element := range elements {
		if _, found := slices.BinarySearch(positions, uint32(i+1)); found == listed {
			kept = append(kept, element)
		}
	}
	return kept
}

func (r *Replay) onMaps(op model.Op, kids []shadow, words []uint32) shadow {
	switch x := kids[0]; {
	case op == model.Get && len(words) > 0:
		return r.get(x, words[0])
	case op == model.Put && len(words) > 0:
		return r.put(x, words[0], kids[1], kids[2])
	case op == model.Remove:
		return r.copyEntries(x, shadow{}, words)
	case op == model.Retain:
		return r.copyEntries(shadow{}, x, words)
	case op == model.Merge:
		return r.copyEntries(x, kids[1], words)
	case op == model.Pairs && x.object != nil:
		return listOf(slices.Collect(r.pairs(x, words)), shadow{})
	case op == model.FromPairs && x.object != nil:
		var trie shadow
		for i, pair := range r.padded(x, len(words)) {
			trie = r.put(trie, words[i], r.load(pair, tupleObject, 0), r.load(pair, tupleObject, 1))
		}
		return trie
	default:
		return shadow{}
	}
}
