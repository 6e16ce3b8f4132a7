package analysis_test

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/store"
)

type files = map[string]string

// twoApps has a value that goes from front through relay to back, and on into another application.
var twoApps = files{
	"rebar.config": "",
	"apps/one/src/front.erl": `-module(front).
-export([run/1, got/1]).
-include("one.hrl").
run(Sent) -> relay:pass(Sent, ?EXTRA).
got(Got) -> other:id(Got).
`,
	"apps/one/src/relay.erl":   "-module(relay).\n-export([pass/2]).\npass(X, _) -> front:got(X).\n",
	"apps/one/include/one.hrl": "-define(EXTRA, 1).\n",
	"apps/two/src/other.erl":   "-module(other).\n-export([id/1]).\nid(Far) -> Far.\n",
}

func with(base, changes files) files {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	return all
}

func open(t testing.TB, contents files) *project.Project {
	t.Helper()
	p, err := project.FromFiles(contents, project.Config{})
	require.NoError(t, err)
	return p
}

func load(t testing.TB, contents files) *analysis.Snapshot {
	t.Helper()
	s, err := analysis.Load(t.Context(), open(t, contents))
	require.NoError(t, err)
	require.Empty(t, s.Diagnostics)
	return s
}

func cover(t testing.TB, s *analysis.Snapshot, tests analysis.Tests) *store.Data {
	t.Helper()
	run, err := s.Cover(t.Context(), tests)
	require.NoError(t, err)
	require.Zero(t, run.Status, "%v %s", run.Results, run.Stopped)
	return run.Data
}

func lay(t testing.TB, s *analysis.Snapshot, data *store.Data, scope analysis.Scope) *analysis.Coverage {
	t.Helper()
	c, err := s.Coverage(t.Context(), data, scope)
	require.NoError(t, err)
	return c
}

// covered says of each flow, by the names at its ends, whether it is covered.
func covered(t testing.TB, c *analysis.Coverage) map[string]bool {
	t.Helper()
	flows, err := c.Flows(t.Context(), flow.Full, analysis.Filter{})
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

func TestReloadRedoesOnlyWhatChanged(t *testing.T) {
	before := load(t, twoApps)
	reload := func(changes files) (redone []string, next *analysis.Snapshot) {
		next, err := before.Reload(t.Context(), open(t, with(twoApps, changes)))
		require.NoError(t, err)
		for _, m := range next.Modules {
			if m.Graph != before.Module(m.Name).Graph {
				redone = append(redone, m.Name)
			}
		}
		return redone, next
	}
	redone, _ := reload(nil)
	assert.Empty(t, redone)
	redone, _ = reload(files{"erlflow.config": "{exclude, [relay]}."})
	assert.Equal(t, []string{"relay"}, redone)
	redone, _ = reload(files{"apps/two/rebar.config": "{erl_opts, [{d, 'X'}]}."})
	assert.Equal(t, []string{"other"}, redone)

	old := before.Units(analysis.AppScope)
	redone, next := reload(files{"apps/one/include/one.hrl": "-define(EXTRA, 2).\n"})
	assert.Equal(t, []string{"front"}, redone)
	now := next.Units(analysis.AppScope)
	assert.NotSame(t, old[0].Program, now[0].Program)
	assert.Same(t, old[1].Program, now[1].Program)
}

func TestScopesEndFlows(t *testing.T) {
	s := load(t, twoApps)
	for scope, want := range map[analysis.Scope][]string{
		analysis.ModuleScope: {"Sent -> Sent"},
		analysis.AppScope:    {"Sent -> Sent", "Sent -> Got"},
		analysis.AllScope:    {"Sent -> Sent", "Sent -> Got", "Sent -> Far"},
	} {
		got := covered(t, lay(t, s, cover(t, s, analysis.Tests{Calls: []string{"front:run(1)"}, Scope: scope}), ""))
		for _, name := range []string{"Sent -> Sent", "Sent -> Got", "Sent -> Far"} {
			isCovered, listed := got[name]
			assert.Equal(t, slices.Contains(want, name), listed, "%s in %s", name, scope)
			assert.Equal(t, listed, isCovered, "%s in %s", name, scope)
		}
	}
}

func TestAnotherScopeIsCreditedOnlyWithPairs(t *testing.T) {
	s := load(t, twoApps)
	c := lay(t, s, cover(t, s, analysis.Tests{Calls: []string{"front:run(1)"}, Scope: analysis.AllScope}), analysis.AppScope)
	got := covered(t, c)
	assert.True(t, got["Sent -> Sent"])
	assert.False(t, got["Sent -> Got"])
	assert.Len(t, c.Incomplete, 1)
}

func TestAFlowThroughChangedCodeIsNotCredited(t *testing.T) {
	data := cover(t, load(t, twoApps), analysis.Tests{Calls: []string{"front:run(1)"}})
	edited := load(t, with(twoApps, files{"apps/one/src/relay.erl": "-module(relay).\n-export([pass/2]).\npass(X, _Other) -> front:got(X).\n"}))
	c := lay(t, edited, data, "")
	assert.Equal(t, []analysis.Stale{{Module: "relay", File: "apps/one/src/relay.erl"}}, c.Stale)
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
	c := lay(t, s, cover(t, s, analysis.Tests{EUnit: true}), "")
	assert.NotZero(t, c.Snapshot.Module("m").Graph.Lookup("f_test", 0))
	assert.NotContains(t, covered(t, c), "Plain -> Plain")
	assert.Contains(t, covered(t, c), "X -> X")
}

func TestAFlowThatTheAnalysisLacksIsUnpredicted(t *testing.T) {
	s := load(t, files{"m.erl": "-module(m).\n-export([f/2]).\nf(A, B) -> {A, B}.\n"})
	data := cover(t, s, analysis.Tests{Calls: []string{"m:f(1, 2)"}})
	forged := store.KeyOf("m:f/2 3:3-3:4 def A", "m:f/2 3:16-3:17 use B")
	summary := func() *analysis.Summary {
		summary, err := lay(t, s, data, "").Summary(t.Context(), analysis.Request{Level: flow.Full})
		require.NoError(t, err)
		return summary
	}
	plain := summary().Figures["asrfm"]

	data.Layers[0].Criterion("loose flows a").Add(forged, store.Tally{Hits: 1})
	assert.Zero(t, summary().Unpredicted)
	assert.Equal(t, plain.Plus(analysis.Count{Required: 1, Covered: 1}), summary().Figures["asrfm"])

	delete(data.Layers[0].Criteria, "loose flows a")
	data.Layers[0].Criterion("flows a").Add(forged, store.Tally{Hits: 1})
	assert.Equal(t, 1, summary().Unpredicted)
	assert.Equal(t, plain, summary().Figures["asrfm"])
}

func TestACancelledRequestCostsTheNextNothing(t *testing.T) {
	c := lay(t, load(t, twoApps), nil, "")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.Flows(cancelled, flow.Full, analysis.Filter{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, covered(t, c), "Sent -> Got")
}

func TestPlacesShowWhatAMadeUpVariableNames(t *testing.T) {
	c := lay(t, load(t, files{"m.erl": "-module(m).\n-export([f/1]).\nf(É) -> g(É  +\n  1).\ng(Y) -> Y.\n"}), nil, "")
	flows, err := c.Flows(t.Context(), flow.Alias, analysis.Filter{})
	require.NoError(t, err)
	all := slices.Collect(flows)
	i := slices.IndexFunc(all, func(f analysis.Flow) bool { return f.From.Var == "~Var1~" && f.To.Var == "Y" })
	require.GreaterOrEqual(t, i, 0)
	from := all[i].From
	from.Module, from.Node = nil, 0
	assert.Equal(t, analysis.Place{File: "m.erl", Line: 3, Column: 11, EndLine: 4, EndColumn: 4, Function: "m:f/1", Var: "~Var1~", Text: "É + 1"}, from)
}
