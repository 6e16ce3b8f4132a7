package flow

import (
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// An exception is a carrier of its reason, which leaves calls as a second kind of result.
var (
	throws  = how{op: store, needs: Alias | Result, join: Throw}
	catches = how{op: load, needs: Alias | Result, join: Throw}
)

// The fields for the reason. No runner knows what a catch makes of an exception whose class is computed.
const ofKnownClass, ofComputedClass field = 1, 2

// handlerOf returns the vertex that takes the exceptions of a node.
func (b builder) handlerOf(n *flowgraph.Node) vertex {
	if !b.follows(Result) {
		return 0
	}
	for n.Handler != 0 && b.m.Nodes[n.Handler].Kind == flowgraph.Finally {
		n = &b.m.Nodes[n.Handler]
	}
	if n.Handler == 0 {
		return b.raisesOf(b.fn)
	}
	return b.box(b.fn, n.Handler)
}

func (b builder) raise(id flowgraph.NodeID, n *flowgraph.Node) {
	name, term := b.m.Raised(n)
	reason, class, f := b.operand(term), shape.Any, ofComputedClass
	if reason.at == 0 || !b.follows(Result) || len(b.targets(nil, id)) == 0 {
		return
	}
	if name != "" {
		class, f = b.atom(name).shape, ofKnownClass
	}
	b.connect(reason, b.handlerOf(n), throws, label{b.shapes.Pair(shape.Exception, class, reason.shape), f})
}

func (b builder) handle(id flowgraph.NodeID, n *flowgraph.Node) {
	onward := value{at: b.box(b.fn, id)}
	for row := range n.Rows.All() {
		c := &b.m.Clauses[row]
		patterns := b.m.List(c.Patterns)
		reason := b.m.reader.Pattern(patterns[1], c.Guard)
		exception := b.shapes.Pair(shape.Exception, b.m.reader.Pattern(patterns[0], c.Guard), reason)
		if b.binds(patterns[1]) {
			b.match(patterns[1], c.Guard, reason, b.through(onward, catches, label{exception, anyField}))
		}
		if b.m.reader.Decides(c) {
			onward = b.narrow(onward, missed, int32(exception))
		}
	}
	if !b.m.Exhaustive(n) {
		b.copyTo(onward, b.handlerOf(n))
	}
}

func (b builder) catch(id flowgraph.NodeID, n *flowgraph.Node) {
	to := b.result(id, n)
	if to == 0 {
		return
	}
	reason := func(class string) value {
		exception := b.shapes.Pair(shape.Exception, b.atom(class).shape, shape.Any)
		return b.through(value{at: b.box(b.fn, id)}, catches, label{exception, ofKnownClass})
	}
	b.copyTo(reason("throw"), to)
	b.copyTo(b.tuple(b.atom("EXIT"), reason("exit")), to)
	b.copyTo(b.tuple(b.atom("EXIT"), b.tuple(reason("error"), value{})), to)
}
