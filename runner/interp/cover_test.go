package interp_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/internal/erltest"
)

var oldestRelease = regexp.MustCompile(`OTP (\d+)\+`)

func TestBothRunnersCoverTheSameFlows(t *testing.T) {
	t.Setenv("ERLFLOW_CACHE", t.TempDir())
	release := erltest.Release(t)
	var paths, calls []string
	for name, path := range languageCases(t) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		needed, err := strconv.Atoi(string(oldestRelease.FindSubmatch(text)[1]))
		require.NoError(t, err)
		if needed <= release && refused[name] == "" {
			paths, calls = append(paths, path), append(calls, name+":run()")
		}
	}
	slices.Sort(calls)
	p, err := project.Open(paths, project.Config{})
	require.NoError(t, err)
	s, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)

	covered := func(runner measure.Runner) (flows []string) {
		run, err := measure.Run(t.Context(), s, measure.Tests{Runner: runner, Calls: calls, Scope: snapshot.ModuleScope})
		require.NoError(t, err)
		require.Zero(t, run.Status)
		c, err := coverage.Join(t.Context(), run.Snapshot, run.Data, snapshot.ModuleScope)
		require.NoError(t, err)
		for _, level := range []flow.Level{flow.Alias, flow.Full} {
			listed, err := c.Flows(t.Context(), level, snapshot.Filter{})
			require.NoError(t, err)
			for f := range listed {
				if f.Covered {
					flows = append(flows, fmt.Sprintf("%v: %v to %v", level, f.From, f.To))
				}
			}
		}
		return flows
	}
	onBEAM := covered(measure.Beam)
	assert.Greater(t, len(onBEAM), 1000)
	assert.Equal(t, onBEAM, covered(measure.Embedded))
}

func TestUploadedCodeGetsOTPsPureModules(t *testing.T) {
	p, err := project.FromFiles(map[string]string{"m.erl": "-module(m). -export([f/0]). f() -> queue:to_list(queue:in(a, queue:new()))."}, project.Config{})
	require.NoError(t, err)
	s, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)
	run, err := measure.Run(t.Context(), s, measure.Tests{Calls: []string{"m:f()"}})
	require.NoError(t, err)
	assert.Equal(t, "[a]", run.Results[0].Value)
}
