package instrument_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/flowgraph"
	"erlflow/internal/erltest"
	"erlflow/internal/golden"
	"erlflow/runner/beam/instrument"
	"erlflow/runner/trace"
)

// The tests of package beam run instrumented code. This one lists its probes, each with its points and their lines.
func TestPointsShareProbes(t *testing.T) {
	tree, diagnostics := erlparse.Parse("testdata/sample.erl", erlparse.Options{})
	require.Empty(t, diagnostics)
	graph, _ := flowgraph.Build(tree, nil)
	plan := trace.NewPlan(graph, 0)
	kinds := [...]string{trace.Enter: "enter", trace.Row: "row", trace.Before: "before", trace.Reach: "reach", trace.Resume: "resume", trace.Fault: "fault"}
	var text strings.Builder
	instrument.Module(erltest.Forms(tree), nil, plan, func(paths []instrument.Path) uint32 {
		for _, path := range paths {
			text.WriteString(graph.MFA(graph.Nodes[plan.Points[path[0]].Node].Func).Name + ":")
			for _, id := range path {
				point := plan.Points[id]
				at := cmp.Or(graph.Clauses[point.Row].At, graph.Nodes[point.Node].At)
				fmt.Fprintf(&text, " %s@%d", kinds[point.Kind], graph.Files.Position(at).Line)
			}
			text.WriteByte('\n')
		}
		return 1
	})
	golden.Equal(t, "testdata/sample.golden", text.String())
}
