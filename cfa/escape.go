package cfa

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// escapeBudget bounds the uses that are read for one fun. Past it, the fun escapes.
const escapeBudget = 1 << 13

// escapes reports whether the fun in a variable may get to code outside the
// scope (rule 4). It does not if it only passes through this module's variables, to be called.
//
// Values are otherwise found backwards, and that direction cannot tell where a value ends up.
func (facts *moduleFacts) escapes(fun flowgraph.VarID) bool {
	holders := append(make([]flowgraph.VarID, 0, 8), fun)
	budget := escapeBudget
	for i := 0; i < len(holders); i++ {
		v := holders[i]
		if v == 0 {
			continue
		}
		uses := facts.Funcs[facts.Nodes[facts.Vars[v].Node].Func].Uses
		budget -= uses.Len()
		if budget < 0 {
			return true
		}
		for id := range uses.All() {
			use := &facts.Uses[id]
			if use.Clause != 0 || use.Var != v && !slices.Contains(facts.Merged(use.Var), v) {
				continue
			}
			next, ok := facts.passedTo(&facts.Nodes[use.Node], id)
			budget -= len(next) * len(holders)
			if !ok || budget < 0 {
				return true
			}
			for _, holder := range next {
				if !slices.Contains(holders, holder) {
					holders = append(holders, holder)
				}
			}
		}
	}
	return false
}

// passedTo returns the variables to which a node hands the fun that a use
// reads. It reports false if the fun may go anywhere else.
func (facts *moduleFacts) passedTo(n *flowgraph.Node, use flowgraph.UseID) ([]flowgraph.VarID, bool) {
	isUse := func(t flowgraph.TermID) bool {
		return facts.Terms[t].Kind == flowgraph.UseOf && facts.Terms[t].Ref == int32(use)
	}
	position := slices.IndexFunc(facts.List(n.Args), isUse)
	switch {
	case n.Kind == flowgraph.Eval:
		return []flowgraph.VarID{n.Result}, isUse(n.Term)
	case position < 0:
		return nil, true // a comparison in a pattern
	case n.Kind == flowgraph.CallFun:
		return nil, position == 0
	case n.Kind == flowgraph.Closure:
		return facts.Funcs[n.Ref].Captures[position : position+1], true
	case n.Kind == flowgraph.Match:
		return facts.wholeBinds(nil, n.Term), true
	case n.Kind == flowgraph.Branch:
		var binds []flowgraph.VarID
		for row := range n.Rows.All() {
			binds = facts.wholeBinds(binds, facts.List(facts.Clauses[row].Patterns)[position])
		}
		return binds, true
	case n.Kind == flowgraph.Call && facts.Callees[n.Ref].Local != 0:
		callee := &facts.Funcs[facts.Callees[n.Ref].Local]
		return []flowgraph.VarID{callee.Params.Start + flowgraph.VarID(position)}, !callee.Outside
	default:
		return nil, onlyCalls(facts.modelOf(n), position)
	}
}

// wholeBinds appends the variables that a pattern binds to its whole subject.
func (facts *moduleFacts) wholeBinds(binds []flowgraph.VarID, pattern flowgraph.TermID) []flowgraph.VarID {
	switch t := &facts.Terms[pattern]; t.Kind {
	case flowgraph.Bind:
		return append(binds, flowgraph.VarID(t.Ref))
	case flowgraph.Both:
		for _, kid := range facts.Kids(pattern) {
			binds = facts.wholeBinds(binds, kid)
		}
	}
	return binds
}

// onlyCalls reports whether an argument is the fun that a model calls. The model may be nil.
func onlyCalls(m *model.Model, position int) bool {
	switch {
	case m == nil:
		return false
	case m.Loop != nil:
		return m.Loop.Fun == position
	default:
		return m.Apply != nil && m.Apply.Fun != nil && m.Apply.Fun.Op == model.Arg && m.Apply.Fun.N == position
	}
}
