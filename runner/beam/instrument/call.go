package instrument

import (
	"strings"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// invocation returns the expression of a node that calls something.
func (b *block) invocation(n *flowgraph.Node) form {
	at, args := b.at, b.terms(b.m.List(n.Args))
	switch n.Kind {
	case flowgraph.CallFun:
		return at.node("call", args[0], args[1:])
	case flowgraph.CallDynamic:
		return at.node("call", at.node("remote", args[0], args[1]), args[2:])
	default:
	}
	switch callee := b.m.Callee(n); {
	case callee.Local != 0, n.Bare && callee.Module == b.m.Name: // the compiler adds module_info
		return at.node("call", at.atom(callee.Name), args)
	case callee.Module != "erlang":
		return at.call(callee.Module, callee.Name, args...)
	case showsLog(callee.Name, callee.Arity):
		return at.hidingLog(callee.Name, args)
	case n.Kind == flowgraph.Send && n.Bare:
		return at.operation("!", args)
	default:
		return at.operation(callee.Name, args)
	}
}

func (b *block) funRef(n *flowgraph.Node) form {
	at, callee := b.at, b.m.Callee(n)
	if n.Bare {
		return at.node("fun", tuple{atom("function"), atom(callee.Name), int64(callee.Arity)})
	}
	return at.node("fun", tuple{atom("function"), at.atom(callee.Module), at.atom(callee.Name), at.integer(callee.Arity)})
}

// call evaluates a call or a send, and reports whether control comes back from it.
func (b *block) call(id flowgraph.NodeID, n *flowgraph.Node) bool {
	at, sites, described := b.at, b.plan.Nodes[id], model.Of(b.m, n)
	if n.Tail && sites.Resume == 0 {
		b.report()
		b.add(b.invocation(n))
		return false
	}
	if !isPure(b.m.Callee(n), described) {
		b.report()
	}
	untag := b.untag
	b.untag = nil
	value := b.invocation(n)
	if failed := b.faulty(id); failed != nil {
		failed.body = append(untag, failed.body...)
		value = at.try(list{value}, nil, list{failed.rethrow(b.tailCallee(n)...)}, nil)
	}
	value = b.let(value)
	b.body = append(b.body, untag...)
	if described != nil && awaits(described) {
		b.add(at.call(probes, "stamp"))
	}
	b.passWith(sites.Resume, []form{value})
	if n.Result != 0 {
		b.result(n, value)
	}
	return true
}

// tailCallee names the callee of a modelled call in tail position, whose caller keeps a frame that stack traces must not show.
func (b *block) tailCallee(n *flowgraph.Node) []form {
	if !n.Tail {
		return nil
	}
	at, callee := b.at, b.m.Callee(n)
	return []form{at.tuple(at.atom(callee.Module), at.atom(callee.Name), at.integer(callee.Arity))}
}

// awaits reports whether a call returns only after another process has done something.
func awaits(described *model.Model) bool {
	if m := described.Message; m != nil {
		return m.Channel&(model.Call|model.Start) != 0
	}
	return described.Apply != nil && described.Apply.Where == model.Remote
}

// isPure reports whether a callee, which may be nil, only computes, and runs no measured code.
func isPure(callee *flowgraph.Callee, described *model.Model) bool {
	if callee == nil || callee.Local != 0 {
		return false
	}
	switch callee.Module {
	case "lists", "maps":
		return described != nil && described.Loop == nil
	case "erlang":
		return strings.Contains(callee.Name, "_to_") // the conversions
	default:
		return false
	}
}
