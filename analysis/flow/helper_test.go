package flow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/flowgraph"
)

var everyLevel = func() []flow.Level {
	levels := []flow.Level{flow.Pairs}
	for level := flow.Alias; level <= flow.Full; level += 2 {
		levels = append(levels, level)
	}
	return levels
}()

// A subject is some modules under test, as one scope.
type subject struct {
	*flow.Analysis
	t      testing.TB
	loaded *snapshot.Snapshot
	unit   *snapshot.Unit
}

func load(t testing.TB, files map[string]string) subject {
	t.Helper()
	p, err := project.FromFiles(files, project.Config{})
	require.NoError(t, err)
	loaded, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)
	require.Empty(t, loaded.Diagnostics, files)
	s := subject{t: t, loaded: loaded, unit: loaded.Units(snapshot.AllScope)[0]}
	return s.with(flow.Options{})
}

// module loads the given lines as the module m, from line 2.
func module(t testing.TB, lines ...string) subject {
	t.Helper()
	return load(t, map[string]string{"m.erl": "-module(m). -compile([export_all, nowarn_export_all]).\n" + strings.Join(lines, "\n")})
}

func (s subject) From(def flow.Def, level flow.Level) []flow.Flow {
	answer, err := s.Destinations(s.t.Context(), def, flow.QueryOptions{Level: level, Exhaustive: true})
	require.NoError(s.t, err)
	return answer.Flows
}

func (s subject) To(use flow.Use, level flow.Level) []flow.Flow {
	answer, err := s.Origins(s.t.Context(), use, flow.QueryOptions{Level: level, Exhaustive: true})
	require.NoError(s.t, err)
	return answer.Flows
}

func (s subject) Levels(f flow.Flow) flow.Levels {
	levels, err := s.Analysis.Levels(s.t.Context(), f)
	require.NoError(s.t, err)
	return levels
}

func (s subject) Witness(f flow.Flow, level flow.Level) flow.Chain {
	chain, err := s.Analysis.Witness(s.t.Context(), f, level)
	require.NoError(s.t, err)
	return chain
}

// eachExample runs a test on each file of testdata.
func eachExample(t *testing.T, test func(t *testing.T, s subject, source string)) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.erl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			test(t, load(t, map[string]string{filepath.Base(path): string(source)}), string(source))
		})
	}
}

// with returns the subject with a new analysis.
func (s subject) with(opts flow.Options) subject {
	edges, err := s.unit.Edges(s.t.Context())
	require.NoError(s.t, err)
	s.Analysis = flow.Analyze(edges, opts)
	return s
}

func (s subject) at(level flow.Level) *flow.Set {
	set, err := s.At(s.t.Context(), level)
	require.NoError(s.t, err)
	return set
}

func (s subject) code(id flowgraph.ModuleID) *flowgraph.Module { return s.unit.Program.Modules[id] }

// name returns a definition or a use as X@3, for the variable X on line 3.
func (s subject) name(r entity.Ref) string {
	place := s.unit.Place(r)
	return fmt.Sprintf("%s@%d", place.Var, place.Line)
}

func (s subject) describe(f flow.Flow) string {
	return s.name(entity.OfDef(f.Def)) + " " + s.name(entity.OfUse(f.Use))
}

// find returns the last flow that describe gives the text for.
func (s subject) find(text string) (found flow.Flow) {
	for f := range s.at(flow.Full).All() {
		if s.describe(f) == text {
			found = f
		}
	}
	require.NotZero(s.t, found, text)
	return found
}

// run runs calls on the embedded interpreter.
func (s subject) run(calls ...string) *coverage.Coverage {
	return s.cover(measure.Tests{Calls: calls, Scope: snapshot.AllScope})
}

func (s subject) cover(tests measure.Tests) *coverage.Coverage {
	run, err := measure.Run(s.t.Context(), s.loaded, tests)
	require.NoError(s.t, err)
	require.Zero(s.t, run.Status, "%+v %s", run.Results, run.Stopped)
	c, err := coverage.Join(s.t.Context(), run.Snapshot, run.Data, snapshot.AllScope)
	require.NoError(s.t, err)
	return c
}

// checkLaws checks what must hold of the flows of any program.
func (s subject) checkLaws() {
	for _, level := range everyLevel {
		flows := slices.Collect(s.at(level).All())
		assert.Len(s.t, flows, s.at(level).Count())
		for _, stronger := range everyLevel {
			if set := s.at(stronger); stronger.Allows(level) {
				assert.False(s.t, slices.ContainsFunc(flows, func(f flow.Flow) bool { return !set.Has(f) }), "%v has more than %v", level, stronger)
			}
		}
	}
	var pairs []flow.Flow
	for id, m := range s.unit.Program.Modules {
		for def, use := range m.Pairs() {
			pairs = append(pairs, flow.Flow{Def: flow.Def{Module: flowgraph.ModuleID(id), ID: def}, Use: flow.Use{Module: flowgraph.ModuleID(id), ID: use}})
		}
	}
	assert.Equal(s.t, pairs, slices.Collect(s.at(flow.Pairs).All()))
	for _, level := range []flow.Level{flow.StandardLevels[3], flow.Full} {
		s.checkQuestions(level)
		for f := range s.at(level).All() {
			s.checkWitness(f, level, s.at(level).Witness(f))
		}
	}
}

// checkQuestions checks that the answers from slices, each of a graph that has just begun, are those of the whole.
func (s subject) checkQuestions(level flow.Level) {
	from, to := map[flow.Def][]flow.Flow{}, map[flow.Use][]flow.Flow{}
	for f := range s.at(level).All() {
		from[f.Def] = append(from[f.Def], f)
		to[f.Use] = append(to[f.Use], f)
	}
	for def, want := range from {
		require.Equal(s.t, want, s.with(flow.Options{}).From(def, level), "from %s at %v", s.name(entity.OfDef(def)), level)
		last := want[len(want)-1]
		s.checkWitness(last, level, s.Witness(last, level))
	}
	for use, want := range to {
		require.Equal(s.t, want, s.with(flow.Options{}).To(use, level), "to %s at %v", s.name(entity.OfUse(use)), level)
	}
}

// checkWitness checks that a chain is made of du-pairs, by joins that the level allows, from one end of a flow to the other.
func (s subject) checkWitness(f flow.Flow, level flow.Level, chain flow.Chain) {
	require.NotEmpty(s.t, chain, "%s has no witness at %v", s.describe(f), level)
	require.Equal(s.t, f.Def, chain[0].Def)
	require.Equal(s.t, f.Use, chain[len(chain)-1].Use)
	needs := [...]flow.Level{
		flow.Copy: flow.Alias, flow.Argument: flow.Alias, flow.Element: flow.Alias, flow.Return: flow.Result, flow.Throw: flow.Result,
		flow.Capture: flow.Closure, flow.Send: flow.Message, flow.State: flow.Result | flow.Structure,
	}
	for i, step := range chain {
		if !s.at(flow.Pairs).Has(step.Flow) || !level.Allows(needs[step.Join]) || (step.Join == flow.Start) != (i == 0) {
			require.Failf(s.t, "not a chain", "%s at %v: step %d, %v to %s", s.describe(f), level, i, step.Join, s.describe(step.Flow))
		}
	}
}
