package flow_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/internal/erltest"
)

// installed returns the edges of a folder of the OTP on PATH, which an Erlang expression names.
func installed(b *testing.B, folder string, selection project.Selection) *cfa.Edges {
	b.Helper()
	p, err := project.Open([]string{erltest.Text(b, erltest.Eval(b, folder, 0))}, project.Config{Selection: selection})
	require.NoError(b, err)
	loaded, err := snapshot.Load(b.Context(), p)
	require.NoError(b, err)
	edges, err := loaded.Units(snapshot.AllScope)[0].Edges(b.Context())
	require.NoError(b, err)
	return edges
}

// BenchmarkCountOTP counts the asf flows of each module of OTP, on one core.
func BenchmarkCountOTP(b *testing.B) {
	edges := installed(b, "code:root_dir()", project.Selection{Generated: true})
	flows := 0
	for b.Loop() {
		flows = 0
		for id := range edges.Program.Modules {
			opts := flow.Options{Scope: []flowgraph.ModuleID{flowgraph.ModuleID(id)}, Without: flow.Result | flow.Message}
			set, err := flow.Analyze(edges, opts).At(b.Context(), flow.StandardLevels[3])
			require.NoError(b, err)
			require.Empty(b, set.Incomplete())
			flows += set.Count()
		}
	}
	b.ReportMetric(float64(flows), "flows")
}

// BenchmarkApplication finds all the flows of an application, at the strongest level.
func BenchmarkApplication(b *testing.B) {
	for _, app := range []string{"eunit", "mnesia", "ssl", "dialyzer", "compiler", "stdlib"} {
		b.Run(app, func(b *testing.B) {
			edges := installed(b, "code:lib_dir("+app+")", project.Selection{})
			for b.Loop() {
				set, err := flow.Analyze(edges, flow.Options{}).At(b.Context(), flow.Full)
				require.NoError(b, err)
				b.ReportMetric(float64(len(set.Incomplete())), "incomplete")
				b.ReportMetric(float64(set.Count()), "flows")
			}
		})
	}
}

// BenchmarkEditor asks about random variables of stdlib, each time of a new analysis, as after an edit.
func BenchmarkEditor(b *testing.B) {
	edges := installed(b, "code:lib_dir(stdlib)", project.Selection{})
	var pairs []flow.Flow
	for i, m := range edges.Program.Modules {
		for def, use := range m.Pairs() {
			if id := flowgraph.ModuleID(i); m.Vars[def].Kind == flowgraph.Named {
				pairs = append(pairs, flow.Flow{Def: flow.Def{Module: id, ID: def}, Use: flow.Use{Module: id, ID: use}})
			}
		}
	}
	for _, level := range []flow.Level{flow.StandardLevels[3], flow.Full} {
		b.Run(level.String(), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			stopped := 0
			var times []time.Duration
			for b.Loop() {
				pair := pairs[random.IntN(len(pairs))]
				a := flow.Analyze(edges, flow.Options{})
				start := time.Now()
				var answer *flow.Answer
				var err error
				if len(times)%2 == 0 {
					answer, err = a.Destinations(b.Context(), pair.Def, flow.QueryOptions{Level: level})
				} else {
					answer, err = a.Origins(b.Context(), pair.Use, flow.QueryOptions{Level: level})
				}
				require.NoError(b, err)
				times = append(times, time.Since(start))
				if !answer.Complete {
					stopped++
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms-median")
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "ms-p99")
			b.ReportMetric(100*float64(stopped)/float64(len(times)), "%-stopped")
		})
	}
}
