package shape

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// exact draws the shape of one value.
func exact(t *rapid.T, table *Table, depth int) ID {
	switch rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind") {
	case 0:
		return table.Atom(rapid.SampledFrom([]string{"ok", "error"}).Draw(t, "atom"))
	case 1:
		return table.integer(rapid.Int32Range(-1, 1).Draw(t, "int"))
	case 2:
		return Empty
	case 3:
		return table.Pair(Cons, exact(t, table, depth-1), exact(t, table, depth-1))
	default:
		elements := make([]ID, rapid.SampledFrom([]int{2, 2, Width + 1}).Draw(t, "size"))
		for i := range elements {
			elements[i] = exact(t, table, depth-1)
		}
		return table.Tuple(len(elements), elements...)
	}
}

// blur forgets some parts of a shape.
func blur(t *rapid.T, table *Table, id ID) ID {
	s := table.Get(id)
	switch rapid.IntRange(0, 4).Draw(t, "forget") {
	case 0:
		return Any
	case 1:
		s.Detail = 0
	case 2:
		return table.Outline(id)
	}
	for i, kid := range s.Kids {
		if kid != Any {
			s.Kids[i] = blur(t, table, kid)
		}
	}
	if s.Rest != Any {
		s.Rest = blur(t, table, s.Rest)
	}
	return table.Intern(s)
}

func TestRelationsErrOnTheSafeSide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := NewTable()
		value, other := exact(t, table, 2), exact(t, table, 2)
		known, pattern := blur(t, table, value), blur(t, table, other)
		matches := table.Overlap(pattern, value)
		require.Equal(t, value == other, table.Overlap(value, other))
		require.True(t, table.Covers(known, value))
		require.Equal(t, matches, table.Covers(pattern, value))
		require.True(t, !matches || table.Overlap(pattern, known))
		require.True(t, matches || !table.Covers(pattern, known))
		require.True(t, table.Overlap(table.EqualTo(known), value))
		require.False(t, table.Covers(table.EqualTo(known), value))
		require.Equal(t, matches, table.Covers(table.meet(pattern, known), value))
		require.Equal(t, matches, table.Overlap(table.meet(known, pattern), value))
	})
}
