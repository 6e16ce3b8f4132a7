package replay

import (
	"slices"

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
	payload                            *formula
	tag, fingerprint, replyFingerprint selection
}

// A formula is a model.Value. The nil formula has an unknown value.
type formula struct {
	op      model.Op
	kids    []*formula
	by      selection
	operand operand // of an Arg or an Atom
	lazy    bool    // it computes its kids itself, as it needs them
	ofLists bool    // nothing is known of it unless something is of a kid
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
		l.over = b.formula(loop.Over)
		l.yield = b.formula(loop.Yield)
		l.init = b.formula(loop.Init)
		l.next = b.formula(loop.Next)
		l.args = b.formulas(loop.Args)
		l.count = b.selection(loop.Count)
	}
	if apply := described.Apply; apply != nil {
		l.fun = b.formula(apply.Fun)
		l.args = []*formula{b.formula(apply.Args)}
	}
	if message := described.Message; message != nil {
		l.payload = b.formula(message.Payload)
		if l.payload != nil {
			l.tag = b.selection(message.Request())
			l.fingerprint = b.selection(message.Fingerprint())
			l.replyFingerprint = b.selection(model.Selector{Kind: model.ReplyFingerprint})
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
	f := &formula{op: v.Op}
	switch v.Op {
	case model.Fresh, model.Opaque, model.Self, model.Spawned, model.Whereis, model.MakeFun:
		return nil
	case model.Arg:
		f.operand = b.operand(b.m.List(b.call.Args)[v.N])
	case model.Atom: // a constant with no shadow, as the zero operand is
	case model.If, model.Each:
		f.lazy = true
	case model.Cons, model.Nth, model.Drop, model.Take, model.Append, model.Reverse,
		model.Pick, model.Omit, model.Replace, model.Concat, model.Zip, model.Repeat:
		f.ofLists = true
	case model.Item, model.Acc, model.Returned, model.Results,
		model.Tuple, model.Element, model.SetElement, model.Elements, model.FromElements,
		model.Get, model.Put, model.Remove, model.Retain, model.Merge, model.Pairs, model.FromPairs:
	}
	f.kids = b.formulas(v.Kids)
	f.by = b.selection(v.By)
	return f
}

func (b binder) selection(s model.Selector) selection {
	//nolint:exhaustive // a runner reports any other
	switch s.Kind {
	case model.None:
		return selection{}
	case model.Accepted:
		return selection{accepted: true}
	case model.Const:
		return selection{known: []uint32{uint32(s.Args[0])}}
	case model.ConstKey:
		return selection{known: []uint32{b.keys.Atom(s.Atom)}}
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
