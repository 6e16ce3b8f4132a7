package trace

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
	"erlflow/internal/scc"
)

// localCalls decides which calls of a module need not report their end.
type localCalls struct {
	m *flowgraph.Module
	// A function leaks if it may end in a tail call of plain code, so that its
	// own events do not show whether it returned.
	leaks     []bool
	component []int32 // in the graph of local calls
}

func newLocalCalls(m *flowgraph.Module) *localCalls {
	c := &localCalls{m: m, leaks: make([]bool, len(m.Funcs))}
	callees := make([][]flowgraph.FuncID, len(m.Funcs))
	tailCallers := make([][]flowgraph.FuncID, len(m.Funcs))
	var leaking []flowgraph.FuncID
	for i := range m.Nodes {
		n := &m.Nodes[i]
		callee := c.local(n)
		if callee != 0 {
			callees[n.Func] = append(callees[n.Func], callee)
		}
		switch {
		case !n.Tail:
		case callee != 0:
			tailCallers[callee] = append(tailCallers[callee], n.Func)
		case !c.reportsEnd(n):
			leaking = append(leaking, n.Func)
		}
	}
	nifs := slices.ContainsFunc(m.Callees, func(c flowgraph.Callee) bool { return c.Module == "erlang" && c.Name == "load_nif" })
	for id, f := range m.Functions() {
		if f.Outside || nifs { // native code may have replaced any function
			leaking = append(leaking, id)
		}
	}
	for len(leaking) > 0 {
		f := leaking[len(leaking)-1]
		leaking = leaking[:len(leaking)-1]
		if !c.leaks[f] {
			c.leaks[f] = true
			leaking = append(leaking, tailCallers[f]...)
		}
	}
	c.component, _ = scc.Components(len(m.Funcs), func(f flowgraph.FuncID) []flowgraph.FuncID { return callees[f] })
	return c
}

func (c *localCalls) local(n *flowgraph.Node) flowgraph.FuncID {
	if n.Kind != flowgraph.Call {
		return 0
	}
	return c.m.Callees[n.Ref].Local
}

// reportsEnd reports whether a call reports Resume and Fault.
func (c *localCalls) reportsEnd(n *flowgraph.Node) bool {
	if described := model.Of(c.m, n); described != nil && !described.Inline() {
		return true
	}
	if n.Tail {
		return false
	}
	callee := c.local(n)
	// As a recursion unwinds in silence, a Fault could be that of any of its frames.
	return callee == 0 || c.leaks[callee] || c.component[callee] == c.component[n.Func] && c.mayFaultFrom(n.Next)
}

// needsIterations reports whether the entries of a loop's fun may fail to show its
// iterations. They show them if the fun is made right there, and while the loop's
// frame is the top one no plain code can call it: it has no name, or it does not leak.
func (c *localCalls) needsIterations(n *flowgraph.Node, loop *model.Loop) bool {
	m := c.m
	operand := &m.Terms[m.List(n.Args)[loop.Fun]]
	if loop.Filters || operand.Kind != flowgraph.UseOf {
		return true
	}
	fun := &m.Vars[m.Uses[operand.Ref].Var]
	switch made := &m.Nodes[fun.Node]; made.Kind {
	case flowgraph.Closure:
		hasName := fun.Kind != flowgraph.Temp || m.Funcs[made.Ref].Self != 0
		return hasName && c.leaks[made.Ref]
	case flowgraph.FunRef:
		local := m.Callee(made).Local
		return local == 0 || c.leaks[local]
	default:
		return true
	}
}

// mayFaultFrom reports whether a node may fail on the straight path that starts at id.
func (c *localCalls) mayFaultFrom(id flowgraph.NodeID) bool {
	for ; ; id = c.m.Nodes[id].Next {
		switch n := &c.m.Nodes[id]; n.Kind {
		case flowgraph.Eval, flowgraph.Match, flowgraph.Builtin:
			if c.m.Fallible(n) {
				return true
			}
		case flowgraph.Closure, flowgraph.FunRef, flowgraph.Try, flowgraph.EndFinally, flowgraph.Comprehend:
		default:
			return false
		}
	}
}
