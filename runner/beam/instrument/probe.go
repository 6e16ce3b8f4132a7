package instrument

import (
	"slices"
	"strings"

	"erlflow/cfa/model"
	"erlflow/erlparse/beamfile"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// Each Fault repeats what is held, so this keeps long straight code linear.
const maxHeld = 16

// held is the points that have been passed and not yet reported.
type held struct {
	path      Path
	payload   []form
	sequences bool
}

func (h held) clipped() held { return held{slices.Clip(h.path), slices.Clip(h.payload), h.sequences} }

// IsProbe reports whether a call in compiled code logs a path.
func IsProbe(c beamfile.Call) bool {
	return c.Callee.Module == probes && strings.HasPrefix(c.Callee.Function, "path")
}

// pass notes a point, which may be 0, and computes its payload.
func (b *block) pass(id trace.PointID) { b.passWith(id, nil) }

// passWith is pass for a point whose selectors need more than their terms: the
// result of a call, or in order the keys that map generators have taken.
func (b *block) passWith(id trace.PointID, extra []form) {
	if id == 0 {
		return
	}
	if len(b.held.path) == maxHeld {
		b.report()
	}
	point := &b.plan.Points[id]
	b.held.path = append(b.held.path, id)
	for _, s := range point.Payload {
		b.held.payload = append(b.held.payload, b.let(b.selector(&b.m.Nodes[point.Node], s, extra)))
		b.held.sequences = b.held.sequences || s.Many()
		if s.Kind == trace.ElementKey {
			extra = extra[1:]
		}
	}
}

// report adds the probe for what is held.
func (b *block) report() {
	h := b.held
	if len(h.path) == 0 {
		return
	}
	code := b.at.node("integer", nil)
	b.paths = append(b.paths, h.path)
	b.codes = append(b.codes, code)
	b.held = held{}
	if h.sequences || len(h.payload) > 1 {
		b.add(b.at.call(probes, "path_with", code, b.at.list(h.payload...)))
	} else {
		b.add(b.at.call(probes, "path", append([]form{code}, h.payload...)...))
	}
}

// faulty returns an arm that has reported the Fault of a node, or nil if the node has none.
func (b *block) faulty(id flowgraph.NodeID) *block {
	if point := b.plan.Nodes[id].Fault; point != 0 {
		return b.failing(point)
	}
	return nil
}

// failing returns an arm that has reported a Fault, which may be 0.
func (b *block) failing(point trace.PointID) *block {
	failed := &block{generator: b.generator, at: b.at, frame: b.frame, held: b.held.clipped()} // it defines nothing
	failed.pass(point)
	failed.report()
	return failed
}

// The functions of erlflow_select.
var selectorNames = map[model.SelectorKind]string{
	model.Int: "int", model.Key: "key", model.Length: "cells", model.Size: "elements", model.Has: "has",
	model.KeyPosition: "key_position", model.Property: "property", model.Greater: "greater", model.Less: "less",
	model.Count: "count", model.Dropped: "dropped", model.Kept: "kept", model.Lengths: "lengths",
	model.Keys: "keys", model.IteratedKeys: "iterated_keys", model.PairKeys: "pair_keys", model.ListKeys: "list_keys",

	model.None: "", model.Const: "", model.ConstKey: "", model.Accepted: "", // in no payload
	model.Tag: "", model.Fingerprint: "", model.ReplyFingerprint: "", // other modules have these
}

func (b *block) selector(n *flowgraph.Node, s trace.Selector, extra []form) form {
	at := b.at
	//nolint:exhaustive // selectorNames has the others
	switch s.Kind {
	case trace.OriginOf:
		label := b.label
		b.label = nil
		return at.call(tags, "of_message", label)
	case trace.Evaluated:
		return b.evaluated(s.Terms[0], int(s.Terms[1]))
	case trace.ElementKey:
		return at.call(selectors, "key", extra[0])
	case model.Tag:
		return b.tag(n)
	case model.Fingerprint:
		return at.call(fingerprints, "of_term", b.term(s.Terms[0]))
	case model.ReplyFingerprint:
		return at.call(tags, "of_reply", extra...)
	}
	terms := s.Terms[:s.Kind.Arity()]
	value := at.call(selectors, selectorNames[s.Kind], append(b.terms(terms), resultFor(s, extra)...)...)
	if slices.ContainsFunc(terms, b.isComputed) { // a key in a pattern, which is yet to be matched
		return at.try(list{value}, nil, list{at.handler(at.wildcard(), at.wildcard(), at.wildcard(), at.integer(0))}, nil)
	}
	return value
}

func resultFor(s trace.Selector, result []form) []form {
	if s.Kind.NeedsResult() {
		return result
	}
	return nil
}

func (b *block) isComputed(id flowgraph.TermID) bool {
	t := &b.m.Terms[id]
	return !t.Ground && t.Kind != flowgraph.UseOf
}

// tag labels what a call sends or spawns, and returns the expression of the tag.
func (b *block) tag(n *flowgraph.Node) form {
	at, message := b.at, model.Of(b.m, n).Message
	arg := func(v *model.Value) form { return b.term(b.m.List(n.Args)[v.N]) }
	b.label = b.let(at.call(tags, "save"))
	switch {
	case message == nil:
		return at.call(tags, "set", at.atom("spawn"))
	case message.Channel == model.Info:
		return at.call(tags, "set_message", arg(message.Payload), b.label)
	case message.To == nil:
		return at.call(tags, "set", at.atom("start"))
	default:
		return at.call(tags, "set", at.tuple(at.atom("request"), arg(message.To)))
	}
}
