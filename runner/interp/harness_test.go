package interp_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/replay"
	"erlflow/cfa"
	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/runner/interp"
	"erlflow/runner/interp/library"
	"erlflow/runner/trace"
)

func parse(t testing.TB, path string, opts erlparse.Options) *ast.Module {
	t.Helper()
	tree, diagnostics := erlparse.Parse(path, opts)
	for _, d := range diagnostics {
		require.NotEqual(t, source.Error, d.Severity, "%v", d)
	}
	return tree
}

// modules parses sources that start with their -module attribute.
func modules(t testing.TB, sources ...string) []*ast.Module {
	t.Helper()
	files := map[string]string{}
	for _, text := range sources {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "-module("), ")")
		files[name+".erl"] = text
	}
	var trees []*ast.Module
	for _, path := range slices.Sorted(maps.Keys(files)) {
		trees = append(trees, parse(t, path, erlparse.Options{Files: library.WithHeaders(erlparse.MemoryLoader(files))}))
	}
	return trees
}

// An execution is a run with coverage on.
type execution struct {
	*interp.Result
	output   string
	coverage *replay.Coverage
}

// execute measures the modules, and requires that the replay can follow every event.
func execute(t testing.TB, config interp.Config, trees ...*ast.Module) execution {
	t.Helper()
	graphs := make([]*flowgraph.Module, len(trees))
	for i, tree := range trees {
		var diagnostics []source.Diagnostic
		graphs[i], diagnostics = flowgraph.Build(tree, nil)
		require.Empty(t, diagnostics)
	}
	program := flowgraph.NewProgram(graphs...)
	plans := plansOf(program)
	for i, plan := range plans {
		config.Modules = append(config.Modules, interp.Module{Plan: plan, Tree: trees[i]})
	}
	var output strings.Builder
	config.Output = &output
	sink := replay.New(interp.Keys{})
	edges, err := cfa.Solve(t.Context(), program)
	require.NoError(t, err)
	coverage := sink.Add(edges, plans)
	result, err := interp.Run(t.Context(), config, sink)
	require.NoError(t, err)
	require.Empty(t, sink.Finish().Incomplete)
	return execution{result, output.String(), coverage}
}

// call runs one expression, with the given modules.
func call(t testing.TB, expr string, sources ...string) execution {
	t.Helper()
	return execute(t, interp.Config{Calls: []string{expr}}, modules(t, sources...)...)
}

// value returns what the only call has returned.
func (e execution) value(t testing.TB) string {
	t.Helper()
	require.Empty(t, e.Stopped)
	require.Len(t, e.Tests, 1)
	require.Empty(t, e.Tests[0].Message)
	return e.Tests[0].Value
}

// plansOf returns the plan of each module, with the events numbered from 1 throughout.
func plansOf(program *flowgraph.Program) []*trace.Plan {
	plans := make([]*trace.Plan, len(program.Modules))
	var base uint32
	for i, m := range program.Modules {
		plans[i] = trace.NewPlan(m, base)
		base += uint32(len(plans[i].Points) - 1)
	}
	return plans
}
