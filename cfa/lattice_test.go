package cfa

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"erlflow/cfa/shape"
)

func TestSetLaws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			s                         set
			added, dropped, published []valueID
		)
		limit := rapid.IntRange(1, 12).Draw(t, "limit")
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				// Multiples of 16 collide in the filter.
				id := valueID(rapid.IntRange(0, 12).Draw(t, "id") * rapid.SampledFrom([]int{1, 16}).Draw(t, "step"))
				added = append(added, id)
				s.add(id, limit, func(id valueID) { dropped = append(dropped, id) })
			},
			"publish": func(*rapid.T) { published = append(published, s.takeDelta()...) },
			"": func(t *rapid.T) {
				require.True(t, slices.Equal(published, s.ids[:s.propagated]), "nothing published is taken back")
				require.Len(t, slices.Compact(slices.Sorted(slices.Values(s.ids))), len(s.ids), "no repeats")
				require.LessOrEqual(t, len(s.ids), limit+1)
				for _, id := range added {
					require.True(t, s.has(id) || s.has(widened) && slices.Contains(dropped, id), "%d is covered", id)
				}
				for _, id := range s.ids {
					require.True(t, slices.Contains(added, id) || id == widened && s.full, "%d was not invented", id)
				}
			},
		})
	})
}

// Whatever the order of constraints and queries, a query ends with the values
// that can reach it, or is widened and has some of them.
func TestPropagationFindsTheLeastFixedPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 12
		s := newSolver(&linked{shapes: shape.NewTable()})
		setVars := make([]*setVar, size)
		sources := make([][]int, size)
		seeds := make([][]valueID, size)
		for i := range setVars {
			setVars[i] = s.union()
		}
		asked := map[int]*query{}
		budget := rapid.SampledFrom([]int{0, 1000}).Draw(t, "budget")
		anySetVar := rapid.IntRange(0, size-1)
		t.Repeat(map[string]func(*rapid.T){
			"seed": func(t *rapid.T) {
				to := anySetVar.Draw(t, "to")
				for range rapid.SampledFrom([]int{1, 1, 1, 40}).Draw(t, "values") {
					v := s.newValue(value{sort: atoms})
					s.include(setVars[to], &v.singleton)
					seeds[to] = append(seeds[to], v.id)
				}
			},
			"include": func(t *rapid.T) {
				to, from := anySetVar.Draw(t, "to"), anySetVar.Draw(t, "from")
				s.include(setVars[to], setVars[from])
				sources[to] = append(sources[to], from)
			},
			"ask": func(t *rapid.T) {
				i := anySetVar.Draw(t, "place")
				asked[i] = s.ask(setVars[i], atoms, 0)
			},
			"run": func(t *rapid.T) {
				require.NoError(t, s.run(t.Context(), budget))
				for i, q := range asked {
					want := reaching(i, sources, seeds)
					if q.has(widened) {
						require.True(t, budget == 0 || len(want) > atoms.limit(), "widened without a cause")
						require.Subset(t, append(want, widened), q.ids)
					} else {
						require.ElementsMatch(t, want, q.ids)
					}
				}
			},
		})
	})
}

func reaching(to int, sources [][]int, seeds [][]valueID) (values []valueID) {
	seen := []int{to}
	for next := 0; next < len(seen); next++ {
		values = append(values, seeds[seen[next]]...)
		for _, from := range sources[seen[next]] {
			if !slices.Contains(seen, from) {
				seen = append(seen, from)
			}
		}
	}
	return values
}
