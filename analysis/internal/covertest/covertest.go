// Package covertest measures small projects in memory, for tests.
package covertest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis"
	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/store"
)

// Files are the texts of a project's files, by path.
type Files = map[string]string

// Module returns a project whose one module, m, exports all that some forms define. The forms start on line 2.
func Module(forms string) Files { return Files{"m.erl": "-module(m). -compile(export_all).\n" + forms} }

// Load reads a project, which must have no errors.
func Load(t testing.TB, files Files) *analysis.Snapshot {
	t.Helper()
	p, err := project.FromFiles(files, project.Config{})
	require.NoError(t, err)
	s, err := analysis.Load(t.Context(), p)
	require.NoError(t, err)
	require.False(t, analysis.HasErrors(s.Diagnostics), "%v in %v", s.Diagnostics, files)
	return s
}

// Cover runs calls in the embedded interpreter, and records every criterion. Without calls there is no data.
func Cover(t testing.TB, files Files, calls ...string) *analysis.Coverage {
	t.Helper()
	s := Load(t, files)
	var data *store.Data
	if len(calls) > 0 {
		all, err := criteria.Choose([]string{"all"})
		require.NoError(t, err)
		run, err := s.Cover(t.Context(), analysis.Tests{Calls: calls, Criteria: all})
		require.NoError(t, err)
		s, data = run.Snapshot, run.Data
	}
	c, err := s.Coverage(t.Context(), data, "")
	require.NoError(t, err)
	require.Empty(t, c.Incomplete)
	return c
}

// Summary counts every level of the ladder and every criterion that the coverage has.
func Summary(t testing.TB, c *analysis.Coverage) *analysis.Summary {
	t.Helper()
	s, err := c.Summary(t.Context(), analysis.Request{Level: flow.Full, Criteria: c.Criteria(), Recommend: true})
	require.NoError(t, err)
	return s
}

// Requirements lists those of a criterion, which must be within the budget.
func Requirements(t testing.TB, c *analysis.Coverage, name string) (all []analysis.Requirement) {
	t.Helper()
	criterion, err := criteria.Named(name)
	require.NoError(t, err)
	rows, tooMany, err := c.Requirements(t.Context(), criterion, analysis.Filter{})
	require.NoError(t, err)
	require.Empty(t, tooMany)
	for r := range rows {
		all = append(all, r)
	}
	return all
}
