package flow

import (
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// An exception is a carrier of its reason, which leaves calls as a second kind of result.
var (
	throws  = edgeKind{op: store, needs: Alias | Result, join: Throw}
	catches = edgeKind{op: load, needs: Alias | Result, join: Throw}
)

// The fields for the reason. No runner knows what a catch makes of an exception whose class is computed.
const ofKnownClass, ofComputedClass field = 1, 2

// handlerOf returns the vertex that takes the exceptions of a node.
func (b builder) handlerOf(n *flowgraph.Node) vertex {
	if !b.follows(Result) {
		return 0
	}
	for n.Handler != 0 && b.module.Nodes[n.Handler].Kind == flowgraph.Finally {
		n = &b.module.Nodes[n.Handler]
	}
	if n.Handler == 0 {
		return b.raisesOf(b.fn)
	}
	return b.inbound(b.fn, n.Handler)
}

// raise stores a reason in an exception, which goes to the handler or out of the function (rule 4).
func (b builder) raise(id flowgraph.NodeID, n *flowgraph.Node) {
	name, term := b.module.Raised(n)
	reason := b.operand(term)
	if reason.at == 0 || !b.follows(Result) || len(b.targets(nil, id)) == 0 {
		return
	}
	class := shape.Any
	reasonField := ofComputedClass
	if name != "" {
		class = b.atom(name).shape
		reasonField = ofKnownClass
	}
	b.connect(reason, b.handlerOf(n), throws, label{b.shapes.Pair(shape.Exception, class, reason.shape), reasonField})
}

// handle loads the reasons that the rows of a Handler take, and passes on the other exceptions (rule 4).
func (b builder) handle(id flowgraph.NodeID, n *flowgraph.Node) {
	onward := value{at: b.inbound(b.fn, id)}
	for row := range n.Rows.All() {
		c := &b.module.Clauses[row]
		patterns := b.module.List(c.Patterns)
		reason := b.module.reader.Pattern(patterns[1], c.Guard)
		exception := b.shapes.Pair(shape.Exception, b.module.reader.Pattern(patterns[0], c.Guard), reason)
		if b.binds(patterns[1]) {
			b.match(patterns[1], c.Guard, reason, b.through(onward, catches, label{exception, anyField}))
		}
		if b.module.reader.Decides(c) {
			onward = b.narrow(onward, missed, int32(exception))
		}
	}
	if !b.module.Exhaustive(n) {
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
		return b.through(value{at: b.inbound(b.fn, id)}, catches, label{exception, ofKnownClass})
	}
	b.copyTo(reason("throw"), to)
	b.copyTo(b.tuple(b.atom("EXIT"), reason("exit")), to)
	b.copyTo(b.tuple(b.atom("EXIT"), b.tuple(reason("error"), value{})), to)
}
