package syntax

import "erlflow/erlparse/ast"

// An arena allocates the common nodes in batches. A module's trees live and
// die together, so nothing is lost by that, and most of the cost of parsing is saved.
type arena struct {
	atoms    slab[ast.Atom]
	vars     slab[ast.Var]
	integers slab[ast.Integer]
	tuples   slab[ast.Tuple]
	lists    slab[ast.List]
	matches  slab[ast.Match]
	calls    slab[ast.Call]
	remotes  slab[ast.Remote]
	clauses  slab[ast.Clause]
	named    slab[ast.NamedType]
	compound slab[ast.CompoundType]

	exprLists   lists[ast.Expr]
	clauseLists lists[*ast.Clause]
}

func (a *arena) abandonLists() {
	a.exprLists.stack = a.exprLists.stack[:0]
	a.clauseLists.stack = a.clauseLists.stack[:0]
}

// A slab hands out the elements of batches, which grow with the number used so far.
type slab[T any] struct {
	batch []T
	used  int
}

func (s *slab[T]) refill(atLeast int) {
	s.batch = make([]T, max(atLeast, min(2*len(s.batch)+8, 128)))
	s.used = 0
}

func (s *slab[T]) new(value T) *T {
	if s.used == len(s.batch) {
		s.refill(1)
	}
	node := &s.batch[s.used]
	s.used++
	*node = value
	return node
}

// lists builds slices whose length is not known ahead. Lists under way nest, so they share one stack.
type lists[T any] struct {
	slab[T]
	stack []T
}

// begin starts a list. Pass its result to end.
func (l *lists[T]) begin() (mark int) { return len(l.stack) }

func (l *lists[T]) add(item T) { l.stack = append(l.stack, item) }

func (l *lists[T]) end(mark int) []T {
	items := l.stack[mark:]
	if len(items) > len(l.batch)-l.used {
		l.refill(len(items))
	}
	start := l.used
	l.used += copy(l.batch[start:], items)
	l.stack = l.stack[:mark]
	return l.batch[start:l.used:l.used]
}
