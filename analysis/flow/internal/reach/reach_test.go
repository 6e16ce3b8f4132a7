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

// The propagation must end where plain iteration does, also when tokens add further arcs.
func TestPropagationIsTheLeastFixedPoint(t *testing.T) {
	const tokens = 500
	type link struct {
		from, to Node
		filter   Filter
		trigger  Token // if not 0, the arc exists once this token has reached from
	}
	rapid.Check(t, func(t *rapid.T) {
		nodes := rapid.IntRange(1, 30).Draw(t, "nodes")
		node := rapid.Map(rapid.IntRange(0, nodes-1), func(n int) Node { return Node(n) })
		network := NewNetwork(nodes, 0)
		want := make([][tokens]bool, nodes)
		var links, conditional []link
		for range rapid.IntRange(0, 3*nodes).Draw(t, "arcs") {
			l := link{from: node.Draw(t, "from"), to: node.Draw(t, "to")}
			if rapid.Bool().Draw(t, "conditional") {
				l.trigger = Token(rapid.IntRange(1, tokens-1).Draw(t, "trigger"))
				conditional = append(conditional, l)
			} else {
				l.filter = Filter(rapid.IntRange(0, 2).Draw(t, "filter"))
				network.AddArc(l.from, l.to, l.filter)
			}
			links = append(links, l)
		}
		s := network.Propagate(tokens)
		for range 4 {
			at := node.Draw(t, "seed")
			start := rapid.IntRange(0, tokens-1).Draw(t, "start")
			end := rapid.IntRange(start+1, tokens).Draw(t, "end")
			s.Seed(s.Component(at), Token(start), Token(end))
			copy(want[at][start:end], slices.Repeat([]bool{true}, end-start))
		}
		s.Admit = func(f Filter, w Word) Word { return w.Keep(func(t Token) bool { return passes(f, t) }) }
		for _, l := range conditional {
			s.Watched = append(s.Watched, l.from)
		}
		added := make([]bool, len(conditional))
		s.Gained = func(i int, gained Set) {
			if gained.Has(conditional[i].trigger) && !added[i] {
				added[i] = true
				hub := s.AddNode()
				s.AddArc(conditional[i].from, hub)
				s.AddArc(hub, conditional[i].to)
			}
		}
		require.NoError(t, s.Run(t.Context(), math.MaxInt))

		for changed := true; changed; {
			changed = false
			for _, l := range links {
				for token := range Token(tokens) {
					if (l.trigger == 0 || want[l.from][l.trigger]) && want[l.from][token] && passes(l.filter, token) && !want[l.to][token] {
						want[l.to][token] = true
						changed = true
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
