package criteria

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/analysis/flow"
	"erlflow/analysis/replay"
	"erlflow/flowgraph"
)

// repeats takes every return to a definition for a cycle.
type repeats struct{}

func (repeats) Cut(passed []flow.Def, next flow.Def) int {
	if i := slices.Index(passed, next); i >= 0 {
		return i
	}
	return len(passed)
}

// A value that wanders at random among 30 definitions is on a new set of chains at almost every step.
func TestChainsStayBoundedByLoweringTheCeiling(t *testing.T) {
	for joins, ceiling := range map[flow.Level]flow.Level{flow.Result: flow.StandardLevels[3], flow.Structure: flow.Alias, flow.Alias: flow.Pairs} {
		const allowance = 1000
		c := newChains(flow.Full, allowance, func(*replay.Coverage) cycleFinder { return repeats{} })
		random := rand.New(rand.NewPCG(1, 1))
		way := uint32(0)
		for range 50_000 {
			way = c.Extend(nil, way, flow.Def{ID: flowgraph.VarID(random.IntN(30))}, joins, false)
		}
		assert.Equal(t, ceiling, c.ceiling)
		assert.Less(t, len(c.sets)+len(c.cells), len(flow.StandardLevels)*allowance)
	}
}
