package cfa_test

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/cfa"
	"erlflow/cfa/model"
	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// build lowers sources, given as a name and a text in turn. Functions named like tests are Outside.
func build(t testing.TB, files ...string) *flowgraph.Program {
	t.Helper()
	var modules []*flowgraph.Module
	for file := range slices.Chunk(files, 2) {
		tree, faults := erlparse.Parse(file[0], erlparse.Options{Files: erlparse.MemoryLoader(map[string]string{file[0]: file[1]})})
		require.Empty(t, slices.DeleteFunc(faults, func(d source.Diagnostic) bool { return d.Severity != source.Error }))
		m, refusals := flowgraph.Build(tree, func(f *ast.Function) bool { return strings.HasSuffix(f.Name, "_test") })
		require.Empty(t, refusals)
		modules = append(modules, m)
	}
	return flowgraph.NewProgram(modules...)
}

func solve(t testing.TB, program *flowgraph.Program) *cfa.Edges {
	t.Helper()
	edges, err := cfa.Solve(t.Context(), program)
	require.NoError(t, err)
	return edges
}

func nodes(program *flowgraph.Program) (all []cfa.Node) {
	for id, m := range program.Modules {
		for node := 1; node < len(m.Nodes); node++ {
			all = append(all, cfa.Node{Module: flowgraph.ModuleID(id), ID: flowgraph.NodeID(node)})
		}
	}
	return all
}

type line struct {
	file   string
	number int
}

func lineOf(program *flowgraph.Program, node cfa.Node) line {
	m := program.Modules[node.Module]
	at := m.Files.Position(m.Nodes[node.ID].Span.Start)
	return line{at.File, at.Line}
}

// eachCase runs a test on each archive in testdata/edges.
func eachCase(t *testing.T, test func(*testing.T, *txtar.Archive, *flowgraph.Program)) {
	t.Helper()
	paths, err := filepath.Glob("testdata/edges/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			var files []string
			for _, f := range archive.Files {
				files = append(files, f.Name, string(f.Data))
			}
			test(t, archive, build(t, files...))
		})
	}
}

// A comment "@name" labels its line. A comment "-> a b[0,2] ~c | unknown" lists
// all the edges from its line but those of direct calls: to the line a, to rows
// 0 and 2 of the line b, and loosely to c. The reasons for being open come last.
// Loose edges are compared for messages, and where the comment names one.
var annotation = regexp.MustCompile(`%%(?: @(\w+))?( ->([^|]*)(?:\|(.*))?)?$`)

func TestEdges(t *testing.T) {
	eachCase(t, func(t *testing.T, archive *txtar.Archive, program *flowgraph.Program) {
		labels, wanted := map[line]string{}, map[line][]string{}
		for _, f := range archive.Files {
			for i, text := range strings.Split(string(f.Data), "\n") {
				if match := annotation.FindStringSubmatch(text); match != nil {
					labels[line{f.Name, i + 1}] = match[1]
					if match[2] != "" {
						wanted[line{f.Name, i + 1}] = match[3:]
					}
				}
			}
		}
		edges := solve(t, program)
		for at, want := range wanted {
			targets, why := observe(edges, at, labels, strings.Contains(want[0], "~"))
			assert.ElementsMatch(t, strings.Fields(want[0]), targets, "the edges from %v", at)
			assert.ElementsMatch(t, strings.Fields(want[1]), why.Names(), "why %v is open", at)
		}
	})
}

func observe(edges *cfa.Edges, at line, labels map[line]string, loose bool) (targets []string, why cfa.Openness) {
	for _, node := range nodes(edges.Program) {
		m := edges.Program.Modules[node.Module]
		if lineOf(edges.Program, node) != at {
			continue
		}
		if n := &m.Nodes[node.ID]; n.Kind != flowgraph.Call || model.Of(m, n) != nil {
			why |= edges.Why(node)
		}
		for _, edge := range slices.AppendSeq(slices.Collect(edges.From(node)), edges.LooseFrom(node)) {
			if edge.Via > cfa.Modelled && (!edge.Loose || loose || edge.Kind() == cfa.Message) {
				targets = append(targets, describe(edges.Program, edge, labels))
			}
		}
	}
	return targets, why
}

func describe(program *flowgraph.Program, edge cfa.Edge, labels map[line]string) string {
	at := lineOf(program, edge.To)
	text := cmp.Or(labels[at], fmt.Sprint(at))
	if edge.Loose {
		text = "~" + text
	}
	if edge.Rows == cfa.AllRows || edge.Via == cfa.Start {
		return text
	}
	var rows []string
	for i := range 64 {
		if edge.Rows.Has(i) {
			rows = append(rows, strconv.Itoa(i))
		}
	}
	return text + "[" + strings.Join(rows, ",") + "]"
}

func TestQueriesAgree(t *testing.T) {
	eachCase(t, func(t *testing.T, _ *txtar.Archive, program *flowgraph.Program) {
		edges := solve(t, program)
		var from, to, looseFrom, looseTo []cfa.Edge
		for _, node := range nodes(program) {
			from, to = slices.AppendSeq(from, edges.From(node)), slices.AppendSeq(to, edges.To(node))
			looseFrom, looseTo = slices.AppendSeq(looseFrom, edges.LooseFrom(node)), slices.AppendSeq(looseTo, edges.LooseTo(node))
		}
		assert.Equal(t, from, slices.Collect(edges.All()))
		assert.ElementsMatch(t, from, to)
		assert.ElementsMatch(t, looseFrom, looseTo)

		joined := map[[2]cfa.Node]bool{}
		counts := edges.Count()
		for _, edge := range from {
			joined[[2]cfa.Node{edge.From, edge.To}] = true
			counts[edge.Via]--
		}
		for via, left := range counts {
			assert.Zero(t, left, via)
		}
		for _, a := range nodes(program) {
			for _, b := range nodes(program) {
				if edges.Firm(a, b) != joined[[2]cfa.Node{a, b}] {
					t.Errorf("Firm(%v, %v) disagrees with From", a, b)
				}
			}
		}
		for _, edge := range looseFrom {
			assert.True(t, edges.Open(edge.From) && !edges.Firm(edge.From, edge.To), edge)
		}
	})
}

// Rule 6.
func TestDirectCalls(t *testing.T) {
	edges := solve(t, build(t, "m.erl", `-module(m). -export([f/0]).
		f() -> g(), lists:reverse([]), elsewhere:f(), throw(x), g().
		g() -> ok.`,
		"lists.erl", `-module(lists). -export([reverse/1]). reverse(L) -> L.`))
	var calls []string
	for edge := range edges.All(cfa.Call) {
		m := edges.Program.Modules[edge.To.Module]
		require.Equal(t, flowgraph.Import, m.Nodes[edge.To.ID].Kind)
		calls = append(calls, fmt.Sprint(edge.Via, " ", m.MFA(m.Nodes[edge.To.ID].Func)))
	}
	assert.Equal(t, []string{"direct m:g/0", "modelled lists:reverse/1", "direct m:g/0"}, calls, "a dead call has its edge too")
	open := slices.DeleteFunc(nodes(edges.Program), func(n cfa.Node) bool { return !edges.Open(n) })
	assert.Len(t, open, 2, "the call of elsewhere:f/0, and the throw")
}

// Rule 16.
func TestWideningOpensWhatItTouches(t *testing.T) {
	sitesWith := func(funs int) []cfa.Site {
		source := "-module(m). -export([f/0]).\nrun(F) -> F(fun a/0).\na() -> a.\nf() -> ok" + strings.Repeat(",\nrun(fun(G) -> G() end)", funs) + "."
		return slices.Collect(solve(t, build(t, "m.erl", source)).Sites())
	}
	assert.Len(t, sitesWith(300)[0].Edges, 300, "a small program has the high limit")
	sites := sitesWith(600)
	require.Len(t, sites, 601)
	assert.Equal(t, cfa.Widened, sites[0].Why)
	for _, site := range sites[1:] {
		assert.True(t, len(site.Edges) == 1 || site.Why != 0, "a fun that was left out may be called with anything")
	}
}

// Rule 17.
func TestHorizonOpensWhatItHides(t *testing.T) {
	chain := func(length int) cfa.Site {
		var source strings.Builder
		source.WriteString("-module(m). -export([f/0]). f() -> (g0())().\n")
		for i := range length {
			fmt.Fprintf(&source, "g%d() -> g%d().\n", i, i+1)
		}
		fmt.Fprintf(&source, "g%d() -> fun f/0.", length)
		return slices.Collect(solve(t, build(t, "m.erl", source.String())).Sites())[0]
	}
	near, far := chain(1000), chain(25_000)
	assert.Len(t, near.Edges, 1)
	assert.Zero(t, near.Why)
	assert.Empty(t, far.Edges)
	assert.Equal(t, cfa.Widened, far.Why)
}

// Rules 8 and 9.
func TestProcesses(t *testing.T) {
	edges := solve(t, build(t, "m.erl", `-module(m). -export([start/0]).
		start() -> register(sink, spawn(fun sink/0)), spawn(fun source/0).
		source() -> sink ! x.
		sink() -> receive x -> ok end.`))
	name := func(f cfa.Func) string { return edges.Program.Modules[0].Funcs[f.ID].Name }
	processes := edges.Processes()
	require.Len(t, processes, 2)
	assert.Equal(t, "sink", name(processes[1].Initial))
	assert.Equal(t, []string{"sink"}, processes[1].Names)
	assert.Len(t, processes[1].Starts, 1)
	send := slices.Collect(edges.Sites())[2]
	assert.Equal(t, []cfa.Func{processes[0].Initial}, send.Senders)
	assert.Equal(t, []cfa.Func{processes[1].Initial}, send.Receivers)
}

func TestCacheAndCoresChangeNothing(t *testing.T) {
	eachCase(t, func(t *testing.T, _ *txtar.Archive, program *flowgraph.Program) {
		var cache cfa.Cache
		_, err := cache.Solve(t.Context(), flowgraph.NewProgram(program.Modules[len(program.Modules)-1]))
		require.NoError(t, err)
		want := slices.Collect(solve(t, program).All())
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
		again, err := cache.Solve(t.Context(), program)
		require.NoError(t, err)
		assert.Equal(t, want, slices.Collect(again.All()))
	})
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := cfa.Solve(ctx, build(t, "m.erl", "-module(m)."))
	assert.ErrorIs(t, err, context.Canceled)
}
