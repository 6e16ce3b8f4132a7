package cfa

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// escapeBudget bounds the uses that are read for one fun. Past it, the fun escapes.
const escapeBudget = 1 << 13

// escapes reports whether the fun in a variable may get to code outside the
// scope. It does not if it only passes through this module's variables, to be called.
//
// Values are otherwise found backwards, and that direction cannot tell where a value ends up.
func (s *summary) escapes(fun flowgraph.VarID) bool {
	holders, budget := append(make([]flowgraph.VarID, 0, 8), fun), escapeBudget
	for i := 0; i < len(holders); i++ {
		v := holders[i]
		if v == 0 {
			continue
		}
		uses := s.Funcs[s.Nodes[s.Vars[v].Node].Func].Uses
		if budget -= uses.Len(); budget < 0 {
			return true
		}
		for id := range uses.All() {
			use := &s.Uses[id]
			if use.Clause != 0 || use.Var != v && !slices.Contains(s.Merged(use.Var), v) {
				continue
			}
			next, ok := s.passedTo(&s.Nodes[use.Node], id)
			if budget -= len(next) * len(holders); !ok || budget < 0 {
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
func (s *summary) passedTo(n *flowgraph.Node, use flowgraph.UseID) ([]flowgraph.VarID, bool) {
	isUse := func(t flowgraph.TermID) bool {
		return s.Terms[t].Kind == flowgraph.UseOf && s.Terms[t].Ref == int32(use)
	}
	position := slices.IndexFunc(s.List(n.Args), isUse)
	switch {
	case n.Kind == flowgraph.Eval:
		return []flowgraph.VarID{n.Result}, isUse(n.Term)
	case position < 0:
		return nil, true // a comparison in a pattern
	case n.Kind == flowgraph.CallFun:
		return nil, position == 0
	case n.Kind == flowgraph.Closure:
		return s.Funcs[n.Ref].Captures[position : position+1], true
	case n.Kind == flowgraph.Match:
		return s.wholeBinds(nil, n.Term), true
	case n.Kind == flowgraph.Branch:
		var binds []flowgraph.VarID
		for row := range n.Rows.All() {
			binds = s.wholeBinds(binds, s.List(s.Clauses[row].Patterns)[position])
		}
		return binds, true
	case n.Kind == flowgraph.Call && s.Callees[n.Ref].Local != 0:
		callee := &s.Funcs[s.Callees[n.Ref].Local]
		return []flowgraph.VarID{callee.Params.Start + flowgraph.VarID(position)}, !callee.Outside
	default:
		return nil, onlyCalls(s.modelOf(n), position)
	}
}

// wholeBinds appends the variables that a pattern binds to its whole subject.
func (s *summary) wholeBinds(binds []flowgraph.VarID, pattern flowgraph.TermID) []flowgraph.VarID {
	switch t := &s.Terms[pattern]; t.Kind {
	case flowgraph.Bind:
		return append(binds, flowgraph.VarID(t.Ref))
	case flowgraph.Both:
		for _, kid := range s.Kids(pattern) {
			binds = s.wholeBinds(binds, kid)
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
