package flowgraph

import (
	"reflect"
	"slices"

	"erlflow/erlparse/source"
)

// SameCode reports whether two modules differ at most in where their parts are
// written, as after an edit to comments, types or layout. Their IDs then agree.
func SameCode(a, b *Module) bool {
	if a == b {
		return true
	}
	x, y := *a, *b
	ok := sameTable(&x.Nodes, &y.Nodes, func(n *Node) { n.Span, n.At = source.Span{}, 0 }) &&
		sameTable(&x.Clauses, &y.Clauses, func(c *Clause) { c.Span, c.At, c.HeadEnd = source.Span{}, 0, 0 }) &&
		sameTable(&x.Vars, &y.Vars, func(v *Var) { v.Span = source.Span{} }) &&
		sameTable(&x.Uses, &y.Uses, func(u *Use) { u.Span = source.Span{} }) &&
		sameTable(&x.Terms, &y.Terms, func(*Term) {})
	if !ok {
		return false
	}
	for _, m := range []*Module{&x, &y} {
		m.Files = nil
		m.Statements = nil
		m.Funcs = slices.Clone(m.Funcs)
		for i := range m.Funcs {
			m.Funcs[i].Span, m.Funcs[i].At = source.Span{}, 0
		}
	}
	return reflect.DeepEqual(x, y) // so that no table can be forgotten
}

// sameTable compares two large tables without their positions, and drops both.
func sameTable[T comparable](a, b *[]T, clearPositions func(*T)) bool {
	var x, y T
	same := slices.EqualFunc(*a, *b, func(p, q T) bool {
		x, y = p, q
		clearPositions(&x)
		clearPositions(&y)
		return x == y
	})
	*a, *b = nil, nil
	return same
}
