package coverage_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/internal/covertest"
	"erlflow/analysis/measure"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
)

type files = map[string]string

func load(t testing.TB, contents files) *snapshot.Snapshot {
	t.Helper()
	s, err := snapshot.Load(t.Context(), covertest.Open(t, contents))
	require.NoError(t, err)
	require.Empty(t, s.Diagnostics)
	return s
}

func cover(t testing.TB, s *snapshot.Snapshot, tests measure.Tests) *store.Data {
	t.Helper()
	run, err := measure.Run(t.Context(), s, tests)
	require.NoError(t, err)
	require.Zero(t, run.Status, "%v %s", run.Results, run.Stopped)
	return run.Data
}

func lay(t testing.TB, s *snapshot.Snapshot, data *store.Data, scope snapshot.Scope) *coverage.Coverage {
	t.Helper()
	c, err := coverage.Join(t.Context(), s, data, scope)
	require.NoError(t, err)
	return c
}

// covered says of each flow, by the names at its ends, whether it is covered.
func covered(t testing.TB, c *coverage.Coverage) map[string]bool {
	t.Helper()
	flows, err := c.Flows(t.Context(), flow.Full, snapshot.Filter{})
	require.NoError(t, err)
	all := map[string]bool{}
	for f := range flows {
		all[f.From.Text+" -> "+f.To.Text] = f.Covered
	}
	unpredicted, err := c.Unpredicted(t.Context(), flow.Full)
	require.NoError(t, err)
	assert.Empty(t, unpredicted)
	return all
}

func TestScopesEndFlows(t *testing.T) {
	s := load(t, covertest.TwoApps)
	for scope, want := range map[snapshot.Scope][]string{
		snapshot.ModuleScope: {"Sent -> Sent"},
		snapshot.AppScope:    {"Sent -> Sent", "Sent -> Got"},
		snapshot.AllScope:    {"Sent -> Sent", "Sent -> Got", "Sent -> Far"},
	} {
		got := covered(t, lay(t, s, cover(t, s, measure.Tests{Calls: []string{"front:run(1)"}, Scope: scope}), ""))
		for _, name := range []string{"Sent -> Sent", "Sent -> Got", "Sent -> Far"} {
			isCovered, listed := got[name]
			assert.Equal(t, slices.Contains(want, name), listed, "%s in %s", name, scope)
			assert.Equal(t, listed, isCovered, "%s in %s", name, scope)
		}
	}
}

func TestAnotherScopeIsCreditedOnlyWithPairs(t *testing.T) {
	s := load(t, covertest.TwoApps)
	c := lay(t, s, cover(t, s, measure.Tests{Calls: []string{"front:run(1)"}, Scope: snapshot.AllScope}), snapshot.AppScope)
	got := covered(t, c)
	assert.True(t, got["Sent -> Sent"])
	assert.False(t, got["Sent -> Got"])
	assert.Len(t, c.Incomplete, 1)
}

func TestAFlowThroughChangedCodeIsNotCredited(t *testing.T) {
	data := cover(t, load(t, covertest.TwoApps), measure.Tests{Calls: []string{"front:run(1)"}})
	edited := load(t, covertest.With(covertest.TwoApps, files{"apps/one/src/relay.erl": "-module(relay).\n-export([pass/2]).\npass(X, _Other) -> front:got(X).\n"}))
	c := lay(t, edited, data, "")
	assert.Equal(t, []coverage.Stale{{Module: "relay", File: "apps/one/src/relay.erl"}}, c.Stale)
	got := covered(t, c)
	assert.Subset(t, got, map[string]bool{"Sent -> Sent": true, "Got -> Got": true, "Far -> Far": true, "X -> X": false, "Sent -> Got": false})
}

func TestCoverageHasTheCodeThatRan(t *testing.T) {
	s := load(t, files{"m.erl": `-module(m).
-export([f/1]).
-ifdef(TEST).
-include_lib("eunit/include/eunit.hrl").
f(Tested) -> Tested.
f_test() -> f(1).
-else.
f(Plain) -> Plain.
-endif.
g(X) -> X.
`})
	c := lay(t, s, cover(t, s, measure.Tests{EUnit: true}), "")
	assert.NotZero(t, c.Snapshot.Module("m").Graph.Lookup("f_test", 0))
	assert.NotContains(t, covered(t, c), "Plain -> Plain")
	assert.Contains(t, covered(t, c), "X -> X")
}

func TestAFlowThatTheAnalysisLacksIsUnpredicted(t *testing.T) {
	s := load(t, files{"m.erl": "-module(m).\n-export([f/2]).\nf(A, B) -> {A, B}.\n"})
	data := cover(t, s, measure.Tests{Calls: []string{"m:f(1, 2)"}})
	forged := store.KeyOf("m:f/2 3:3-3:4 def A", "m:f/2 3:16-3:17 use B")
	summary := func() *coverage.Summary {
		summary, err := lay(t, s, data, "").Summary(t.Context(), coverage.Request{Level: flow.Full})
		require.NoError(t, err)
		return summary
	}
	plain := summary().Figures["asrfm"]

	data.Layers[0].Criterion("loose flows a").Add(forged, store.Tally{Hits: 1})
	assert.Zero(t, summary().Unpredicted)
	assert.Equal(t, plain.Plus(coverage.Count{Required: 1, Covered: 1}), summary().Figures["asrfm"])

	delete(data.Layers[0].Criteria, "loose flows a")
	data.Layers[0].Criterion("flows a").Add(forged, store.Tally{Hits: 1})
	assert.Equal(t, 1, summary().Unpredicted)
	assert.Equal(t, plain, summary().Figures["asrfm"])
}

func TestACancelledRequestCostsTheNextNothing(t *testing.T) {
	c := lay(t, load(t, covertest.TwoApps), nil, "")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.Flows(cancelled, flow.Full, snapshot.Filter{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, covered(t, c), "Sent -> Got")
}

func TestPlacesShowWhatAMadeUpVariableNames(t *testing.T) {
	c := lay(t, load(t, files{"m.erl": "-module(m).\n-export([f/1]).\nf(É) -> g(É  +\n  1).\ng(Y) -> Y.\n"}), nil, "")
	flows, err := c.Flows(t.Context(), flow.Alias, snapshot.Filter{})
	require.NoError(t, err)
	all := slices.Collect(flows)
	i := slices.IndexFunc(all, func(f coverage.Flow) bool { return f.From.Var == "~Var1~" && f.To.Var == "Y" })
	require.GreaterOrEqual(t, i, 0)
	from := all[i].From
	from.Module, from.Node = nil, 0
	assert.Equal(t, snapshot.Place{File: "m.erl", Line: 3, Column: 11, EndLine: 4, EndColumn: 4, Function: "m:f/1", Var: "~Var1~", Text: "É + 1"}, from)
}
