package instrument

import (
	"slices"
	"strings"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// invocation returns the expression of a node that calls something.
func (b *block) invocation(at line, n *flowgraph.Node, args list) form {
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

// builtin returns the expression of a Builtin or a Raise.
func (b *block) builtin(n *flowgraph.Node) form {
	return b.invocation(b.at, n, b.terms(b.m.List(n.Args)))
}

// call evaluates a call or a send, and reports whether control comes back from it.
func (b *block) call(id flowgraph.NodeID, n *flowgraph.Node) bool {
	at, points, described := b.at, b.plan.Nodes[id], model.Of(b.m, n)
	leaves := n.Tail && points.Resume == 0
	if leaves || !isPure(b.m.Callee(n), described) {
		b.report()
	}
	if leaves {
		b.add(b.checked(at, id, n))
		return false
	}
	if described != nil && described.Message != nil && described.Message.Channel == model.Reply {
		b.label = b.let(at.call(tags, "save"))
		b.add(at.call(tags, "set_reply", b.label))
	}
	var restore list
	if b.label != nil {
		restore, b.label = list{at.call(tags, "restore", b.label)}, nil
	}
	hidden, shown := b.isTailCall(n), at
	if hidden {
		shown += hiddenCall
	}
	value := b.checked(shown, id, n)
	if hidden || points.Fault != 0 {
		failed := b.failing(points.Fault)
		failed.body = append(restore, failed.body...)
		value = at.try(list{value}, nil, list{failed.rethrow(hidden)}, nil)
	}
	value = b.let(value)
	if described != nil && awaits(described) {
		b.add(at.call(probes, "stamp"))
	}
	b.passWith(points.Resume, []form{value}) // it may read the label of a reply
	b.body = append(b.body, restore...)
	if n.Result != 0 {
		b.result(n, value)
	}
	return true
}

// checked returns the expression of a call, after the checks that tell where it goes.
func (b *block) checked(at line, id flowgraph.NodeID, n *flowgraph.Node) form {
	args, callee := b.terms(b.m.List(n.Args)), b.m.Callee(n)
	// A target is a fun, or a module and a name.
	unlessMocked := func(target list, arity, arguments form) form {
		isMocked := b.at.call(calls, "is_mocked", append(slices.Clip(target), arity)...)
		return at.choose(isMocked, at.call(mocks, "call", append(slices.Clip(target), arguments)...), b.invocation(at, n, args))
	}
	switch described := model.Of(b.m, n); {
	case described != nil && callee.Module == "erlang" && callee.Name == "apply":
		target, arguments := args[:len(args)-1], args[len(args)-1]
		return unlessMocked(target, b.at.call(calls, "arity", arguments), arguments)
	case described != nil:
		b.checkModelled(callee, described, b.plan.Nodes[id].Iterations, args)
	case n.Kind == flowgraph.CallFun:
		return unlessMocked(args[:1], at.integer(len(args)-1), at.list(args[1:]...))
	case n.Kind == flowgraph.CallDynamic:
		return unlessMocked(args[:2], at.integer(len(args)-2), at.list(args[2:]...))
	case callee.Local == 0 && callee.Module != "erlang":
		module := at.atom(callee.Module)
		isMocked := b.at.call(loadedCode, "is_replaced", module)
		return at.choose(isMocked, at.call(mocks, "call", module, at.atom(callee.Name), at.list(args...)), b.invocation(at, n, args))
	}
	return b.invocation(at, n, args)
}

// checkModelled adds the checks of a modelled call. It may put another fun among the arguments.
func (b *block) checkModelled(callee *flowgraph.Callee, described *model.Model, iterations bool, args list) {
	at := b.at
	if model.IsMockable(callee.Module) {
		b.add(at.call(calls, "to_library", at.atom(callee.Module)))
	}
	switch loop, apply := described.Loop, described.Apply; {
	case iterations && loop.Filters:
		args[loop.Fun] = b.let(at.call(calls, "filter", args[loop.Fun]))
	case iterations:
		args[loop.Fun] = b.let(at.call(calls, "iterations", args[loop.Fun], at.integer(len(loop.Args))))
	case apply != nil && apply.Where != model.Later:
		arity := at.integer(0)
		if apply.Args != nil {
			arity = at.call(calls, "arity", args[apply.Args.N])
		}
		if apply.Fun != nil {
			b.add(at.call(calls, "to_fun", args[apply.Fun.N], arity))
		} else {
			b.add(at.call(calls, "to_function", args[apply.Module.N], args[apply.Name.N], arity))
		}
	}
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
