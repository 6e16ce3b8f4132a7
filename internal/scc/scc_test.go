package scc_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"erlflow/internal/scc"
)

func TestComponentsAreMutualReachability(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 9
		edges := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, n-1), 0, 3), n, n).Draw(t, "edges")
		var reaches [n][n]bool
		var mark func(from, v int32)
		mark = func(from, v int32) {
			if !reaches[from][v] {
				reaches[from][v] = true
				for _, next := range edges[v] {
					mark(from, next)
				}
			}
		}
		for v := range int32(n) {
			mark(v, v)
		}
		component, _ := scc.Components(n, func(v int32) []int32 { return edges[v] })
		for v := range n {
			for w := range n {
				require.Equal(t, reaches[v][w] && reaches[w][v], component[v] == component[w])
				require.False(t, reaches[v][w] && component[v] < component[w])
			}
		}
	})
}
