package cfa_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/project"
	"erlflow/cfa"
	"erlflow/cfa/model"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/internal/erltest"
)

// installed lowers some applications of the Erlang on PATH, or with none all of it.
func installed(t testing.TB, apps ...string) ([]*project.Module, *flowgraph.Program) {
	t.Helper()
	p, err := project.Open([]string{erltest.Text(t, erltest.Eval(t, "code:root_dir()", 0))}, project.Config{})
	require.NoError(t, err)
	files := slices.DeleteFunc(slices.Clone(p.Modules), func(m *project.Module) bool {
		return m.IsBeam() || len(apps) > 0 && !slices.Contains(apps, m.App.Name)
	})
	modules := make([]*flowgraph.Module, len(files))
	crashes, err := project.Each(t.Context(), files, func(i int, m *project.Module) []source.Diagnostic {
		tree, _ := m.Parse()
		modules[i], _ = flowgraph.Build(tree, nil)
		return nil
	})
	require.NoError(t, err)
	require.Empty(t, crashes)
	return files, flowgraph.NewProgram(modules...)
}

// A tracedCall is a dynamic call that really happened. The site and a closure are {Module, Line, Column}.
type tracedCall struct {
	site    etf.Tuple
	closure bool
	callee  etf.Tuple
}

// loops maps each library function that a program gives a fun to the position of that argument.
func loops(program *flowgraph.Program) etf.Map {
	found := etf.Map{{Key: etf.Tuple{etf.Atom("erlang"), etf.Atom("apply"), 2}, Value: 1}}
	seen := map[flowgraph.MFA]bool{}
	for _, m := range program.Modules {
		for _, f := range m.Callees {
			if described := model.Lookup(f.MFA); described != nil && described.Loop != nil && !seen[f.MFA] {
				seen[f.MFA] = true
				found = append(found, etf.Pair{Key: etf.Tuple{etf.Atom(f.Module), etf.Atom(f.Name), f.Arity}, Value: described.Loop.Fun + 1})
			}
		}
	}
	return found
}

// trace runs testdata/workload.erl with probes in some modules.
func trace(t testing.TB, program *flowgraph.Program, files []*project.Module) (instrumented int, calls []tracedCall) {
	t.Helper()
	var sources etf.List
	for _, m := range files {
		includes := etf.List{}
		for _, dir := range m.Options().Includes {
			includes = append(includes, etf.String(dir))
		}
		sources = append(sources, etf.Tuple{etf.Atom(m.Name), etf.String(m.Path), includes})
	}
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	result := erltest.Eval(t, `{Dir, Sources, Loops} = In,
		[{ok, _} = c:c(filename:join(Dir, Name)) || Name <- ["probe", "workload"]],
		probe:trace(Sources, Loops, fun workload:run/0)`, etf.Tuple{etf.String(testdata), sources, loops(program)}).(etf.Tuple)
	for _, call := range result[1].(etf.List) {
		callee := call.(etf.Tuple)[1].(etf.Tuple)
		calls = append(calls, tracedCall{call.(etf.Tuple)[0].(etf.Tuple), callee[0] == etf.Atom("closure"), callee[1].(etf.Tuple)})
	}
	return int(result[0].(int64)), calls
}

// A tally sorts traced calls into those with a firm edge, those whose site is open, and those that were missed.
type tally struct {
	firm, open int
	missed     []tracedCall
}

func judge(edges *cfa.Edges, calls []tracedCall) (t tally) {
	type spot struct {
		module       etf.Term
		line, column etf.Term
	}
	spotOf := func(m *flowgraph.Module, pos source.Pos) spot {
		at := m.Files.Position(pos)
		return spot{etf.Atom(m.Name), int64(at.Line), int64(at.Column)}
	}
	sites := map[spot][]cfa.Site{} // the calls in one use of a macro share a position
	for site := range edges.Sites() {
		m := edges.Program.Modules[site.Node.Module]
		at := spotOf(m, m.Nodes[site.Node.ID].At)
		sites[at] = append(sites[at], site)
	}
	for _, call := range calls {
		reaches := func(e cfa.Edge) bool {
			m := edges.Program.Modules[e.To.Module]
			f := &m.Funcs[m.Nodes[e.To.ID].Func]
			if call.closure {
				return f.IsFun() && spotOf(m, f.At) == spot{call.callee[0], call.callee[1], call.callee[2]}
			}
			return !f.IsFun() && slices.Equal(call.callee, etf.Tuple{etf.Atom(m.Name), etf.Atom(f.Name), int64(f.Arity)})
		}
		switch there := sites[spot{call.site[0], call.site[1], call.site[2]}]; {
		case slices.ContainsFunc(there, func(s cfa.Site) bool { return slices.ContainsFunc(s.Edges, reaches) }):
			t.firm++
		case slices.ContainsFunc(there, func(s cfa.Site) bool { return s.Why != 0 }):
			t.open++
		default:
			t.missed = append(t.missed, call)
		}
	}
	return t
}

func TestEveryTracedCallHasAnEdgeOrIsOpen(t *testing.T) {
	files, program := installed(t, "stdlib", "xmerl", "compiler")
	probed := []string{"erl_eval", "dict", "zip", "digraph_utils", "xmerl", "xmerl_xpath", "xmerl_xpath_pred", "cerl_trees", "beam_ssa_opt", "v3_core"}
	instrumented, calls := trace(t, program, slices.DeleteFunc(files, func(m *project.Module) bool { return !slices.Contains(probed, m.Name) }))
	require.Equal(t, len(probed), instrumented)
	got := judge(solve(t, program), calls)
	assert.Empty(t, got.missed)
	assert.Greater(t, got.firm, 50)
	assert.Greater(t, got.firm, got.open, "being open is sound, but says little")
}

// BenchmarkSoundness is the same experiment at full size: all of three applications have probes, and all of OTP is in scope.
func BenchmarkSoundness(b *testing.B) {
	files, program := installed(b)
	instrumented, calls := trace(b, program, slices.DeleteFunc(files, func(m *project.Module) bool {
		return !slices.Contains([]string{"stdlib", "xmerl", "compiler"}, m.App.Name)
	}))
	var got tally
	for b.Loop() {
		got = judge(solve(b, program), calls)
	}
	b.ReportMetric(float64(instrumented), "modules")
	b.ReportMetric(float64(got.firm), "firm")
	b.ReportMetric(float64(got.open), "open")
	b.ReportMetric(float64(len(got.missed)), "missed")
	assert.Empty(b, got.missed)
}

func BenchmarkSolveRelease(b *testing.B) {
	_, program := installed(b)
	for b.Loop() {
		solve(b, program)
	}
}

// Each edit exports a function of gen_server, or takes that back, so that the last solution never does.
func BenchmarkSolveStdlibAfterEdit(b *testing.B) {
	_, program := installed(b, "stdlib")
	id, _ := program.Module("gen_server")
	var cache cfa.Cache
	for b.Loop() {
		modules := slices.Clone(program.Modules)
		edited := new(*modules[id])
		edited.Funcs = slices.Clone(edited.Funcs)
		edited.Funcs[1].Exported = !edited.Funcs[1].Exported
		modules[id] = edited
		program = flowgraph.NewProgram(modules...)
		_, err := cache.Solve(b.Context(), program)
		require.NoError(b, err)
	}
}
