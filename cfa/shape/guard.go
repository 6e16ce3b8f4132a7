package shape

import (
	"slices"

	"erlflow/flowgraph"
)

// What the type tests let through.
var typeTests = map[string]Shape{
	"is_atom":      {Kinds: Atom},
	"is_boolean":   {Kinds: Atom, Inexact: true},
	"is_integer":   {Kinds: Integer},
	"is_float":     {Kinds: Float},
	"is_number":    {Kinds: Number},
	"is_list":      {Kinds: List},
	"is_tuple":     {Kinds: Tuple},
	"is_map":       {Kinds: Map},
	"is_binary":    {Kinds: Bits, Inexact: true},
	"is_bitstring": {Kinds: Bits},
	"is_function":  {Kinds: Fun},
	"is_pid":       {Kinds: Handle, Inexact: true},
	"is_port":      {Kinds: Handle, Inexact: true},
	"is_reference": {Kinds: Handle, Inexact: true},
}

// guards reads the type tests in the guards of a module, if that is enabled.
type guards struct {
	module  *flowgraph.Module
	enabled bool
}

// conjuncts returns the tests of a guard that has no alternatives.
func (g guards) conjuncts(guard flowgraph.TermID) []flowgraph.TermID {
	if !g.enabled || guard == 0 || len(g.module.Kids(guard)) != 1 {
		return nil
	}
	return g.module.Kids(g.module.Kids(guard)[0])
}

// typeTest returns the variable whose type a guard test checks, or 0, and that type.
func (g guards) typeTest(id flowgraph.TermID) (flowgraph.VarID, Shape) {
	m := g.module
	test := &m.Terms[id]
	if test.Kind != flowgraph.Op || test.Kids.Len() != 1 {
		return 0, Shape{}
	}
	tested := &m.Terms[m.Kids(id)[0]]
	if tested.Kind != flowgraph.UseOf {
		return 0, Shape{}
	}
	if s, ok := typeTests[m.Strings[test.Ref]]; ok {
		return m.Uses[tested.Ref].Var, s
	}
	return 0, Shape{}
}

// Decides reports whether the shapes of a row's patterns tell all that its guard asks.
func (g guards) Decides(c *flowgraph.Clause) bool {
	tests := g.conjuncts(c.Guard)
	if len(tests) != 1 {
		return c.Guard == 0
	}
	tested, _ := g.typeTest(tests[0])
	return tested != 0 && slices.ContainsFunc(g.module.List(c.Patterns), func(id flowgraph.TermID) bool {
		t := &g.module.Terms[id]
		return t.Kind == flowgraph.Bind && t.Ref == int32(tested)
	})
}

// guarded returns the shape of a variable that a pattern binds under a guard.
func (r *Reader) guarded(v flowgraph.VarID, guard flowgraph.TermID) ID {
	for _, id := range r.conjuncts(guard) {
		if tested, s := r.typeTest(id); tested == v {
			return r.table.Intern(s)
		}
	}
	return Any
}
