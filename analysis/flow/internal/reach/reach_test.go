package reach

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A filter f passes the tokens that f+1 does not divide.
func passes(f Filter, t Token) bool { return f == 0 || t%Token(f+1) != 0 }

// The spread must end where plain iteration does, also when tokens open further arcs.
func TestSpreadIsTheLeastFixedPoint(t *testing.T) {
	const tokens = 500
	type link struct {
		from, to Node
		filter   Filter
		opener   Token // if not 0, the arc exists once this token has reached from
	}
	rapid.Check(t, func(t *rapid.T) {
		nodes := rapid.IntRange(1, 30).Draw(t, "nodes")
		node := rapid.Map(rapid.IntRange(0, nodes-1), func(n int) Node { return Node(n) })
		network, want := NewNetwork(nodes, 0), make([][tokens]bool, nodes)
		var links, gated []link
		for range rapid.IntRange(0, 3*nodes).Draw(t, "arcs") {
			l := link{from: node.Draw(t, "from"), to: node.Draw(t, "to")}
			if rapid.Bool().Draw(t, "gated") {
				l.opener = Token(rapid.IntRange(1, tokens-1).Draw(t, "opener"))
				gated = append(gated, l)
			} else {
				l.filter = Filter(rapid.IntRange(0, 2).Draw(t, "filter"))
				network.AddArc(l.from, l.to, l.filter)
			}
			links = append(links, l)
		}
		s := network.Spread(tokens)
		for range 4 {
			at, start := node.Draw(t, "seed"), rapid.IntRange(0, tokens-1).Draw(t, "start")
			end := rapid.IntRange(start+1, tokens).Draw(t, "end")
			s.Seed(s.Component(at), Token(start), Token(end))
			copy(want[at][start:end], slices.Repeat([]bool{true}, end-start))
		}
		s.Admit = func(f Filter, w Word) Word { return w.Keep(func(t Token) bool { return passes(f, t) }) }
		for _, l := range gated {
			s.Watched = append(s.Watched, l.from)
		}
		opened := make([]bool, len(gated))
		s.Gained = func(i int, gained Set) {
			if gained.Has(gated[i].opener) && !opened[i] {
				opened[i] = true
				hub := s.AddNode()
				s.AddArc(gated[i].from, hub)
				s.AddArc(hub, gated[i].to)
			}
		}
		require.NoError(t, s.Run(t.Context(), math.MaxInt))

		for changed := true; changed; {
			changed = false
			for _, l := range links {
				for token := range Token(tokens) {
					if (l.opener == 0 || want[l.from][l.opener]) && want[l.from][token] && passes(l.filter, token) && !want[l.to][token] {
						want[l.to][token], changed = true, true
					}
				}
			}
		}
		for v := range Node(nodes) {
			var got [tokens]bool
			for token := range s.At(v).All() {
				got[token] = true
			}
			require.Equal(t, want[v], got)
			require.Len(t, slices.Collect(s.At(v).All()), s.At(v).Len())
		}
	})
}
