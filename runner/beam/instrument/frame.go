package instrument

import (
	"erlflow/erlparse/beamfile"
	"erlflow/flowgraph"
)

// An offset is added to the line of a call whose frame the plain code does not have; see
// erlflow_stack. The VM has 24 bits for a line.
const (
	hiddenCall          line = 5_000_000
	hiddenComprehension line = 10_000_000
)

// frames says what the compiler has made of a module's calls. It makes a tail
// call of more than the source shows, as of one that it knows never to return.
type frames struct {
	kept    map[compiledCall]bool
	dropped map[beamfile.Name]bool // the callees of tail calls, which have no line
}

type compiledCall struct {
	callee beamfile.Name
	at     line
}

func newFrames(compiled []beamfile.Function) frames {
	f := frames{map[compiledCall]bool{}, map[beamfile.Name]bool{}}
	for _, function := range compiled {
		for _, c := range function.Calls {
			if !c.Tail {
				f.kept[compiledCall{c.Callee, line(c.Line)}] = true
			} else if c.Line > 0 {
				f.dropped[c.Callee] = true
			}
		}
	}
	return f
}

// isTailCall reports whether the plain code has no frame while a call runs.
func (b *block) isTailCall(n *flowgraph.Node) bool {
	if n.Tail || n.Kind != flowgraph.Call {
		return n.Tail
	}
	callee := b.m.Callee(n)
	name := beamfile.Name{Module: callee.Module, Function: callee.Name, Arity: callee.Arity}
	return b.frames.dropped[name] && !b.frames.kept[compiledCall{name, b.at}]
}

// isTailComprehension reports whether the plain code ends in a call of the function that a comprehension becomes.
func (b *block) isTailComprehension(start *flowgraph.Node) bool {
	collect := &b.m.Nodes[start.Partner]
	returned := collect.Result != 0 && b.m.Vars[collect.Result].Kind == flowgraph.Ret
	return returned && collect.Handler == 0 && b.m.Nodes[collect.Next].Kind == flowgraph.Return && start.Form != flowgraph.MapOf
}

// rethrow returns a clause that ends b by raising again whatever it catches.
// If the call that has raised is hidden, its frame is taken out of the stack trace.
func (b *block) rethrow(hidden bool) form {
	at := b.at
	class, reason, stack := at.variable(b.fresh()), at.variable(b.fresh()), at.variable(b.fresh())
	if hidden {
		current := at.call("erlang", "process_info", at.call("erlang", "self"), at.atom("current_stacktrace"))
		b.add(at.call(stacks, "unwind", class, reason, stack, current))
	} else {
		b.add(at.call(stacks, "reraise", class, reason, stack))
	}
	return at.handler(class, reason, stack, b.body...)
}

// cleanStack makes the variable that a handler has bound to a stack trace hold the plain code's.
func (b *block) cleanStack(pattern flowgraph.TermID) {
	if t := &b.m.Terms[pattern]; t.Kind == flowgraph.Bind {
		v := flowgraph.VarID(t.Ref)
		clean := b.at.call(stacks, "caught", b.read(b.m.Vars[v].Slot))
		b.add(b.at.match(b.define(v), clean))
	}
}
