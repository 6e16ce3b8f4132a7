// Package covertest measures small projects in memory, for tests.
package covertest

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse/source"
)

// Files are the texts of a project's files, by path.
type Files = map[string]string

// Module returns a project whose one module, m, exports all that some forms define. The forms start on line 2.
func Module(forms string) Files { return Files{"m.erl": "-module(m). -compile(export_all).\n" + forms} }

// TwoApps has a value that goes from front through relay to back, and on into another application.
var TwoApps = Files{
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

// With returns a project with some files added or replaced.
func With(base, changes Files) Files {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	return all
}

// Open finds the modules of a project.
func Open(t testing.TB, files Files) *project.Project {
	t.Helper()
	p, err := project.FromFiles(files, project.Config{})
	require.NoError(t, err)
	return p
}

// Load reads a project, which must have no errors.
func Load(t testing.TB, files Files) *snapshot.Snapshot {
	t.Helper()
	s, err := snapshot.Load(t.Context(), Open(t, files))
	require.NoError(t, err)
	require.False(t, source.HasErrors(s.Diagnostics), "%v in %v", s.Diagnostics, files)
	return s
}

// Cover runs calls in the embedded interpreter, and records every criterion. Without calls there is no data.
func Cover(t testing.TB, files Files, calls ...string) *coverage.Coverage {
	t.Helper()
	s := Load(t, files)
	var data *store.Data
	if len(calls) > 0 {
		all, err := criteria.ParseRecording([]string{"all"})
		require.NoError(t, err)
		run, err := measure.Run(t.Context(), s, measure.Tests{Calls: calls, Criteria: all})
		require.NoError(t, err)
		s = run.Snapshot
		data = run.Data
	}
	c, err := coverage.Join(t.Context(), s, data, "")
	require.NoError(t, err)
	require.Empty(t, c.Incomplete)
	return c
}

// Summary counts every standard level and every criterion that the coverage has.
func Summary(t testing.TB, c *coverage.Coverage) *coverage.Summary {
	t.Helper()
	s, err := c.Summary(t.Context(), coverage.Request{Level: flow.Full, Criteria: c.Criteria(), Recommend: true})
	require.NoError(t, err)
	return s
}

// Requirements lists those of a criterion, which must be within the budget.
func Requirements(t testing.TB, c *coverage.Coverage, name string) (all []coverage.Requirement) {
	t.Helper()
	criterion, err := criteria.Named(name)
	require.NoError(t, err)
	rows, tooMany, err := c.Requirements(t.Context(), criterion, snapshot.Filter{})
	require.NoError(t, err)
	require.Empty(t, tooMany)
	for r := range rows {
		all = append(all, r)
	}
	return all
}
