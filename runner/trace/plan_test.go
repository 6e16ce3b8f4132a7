package trace_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

func plan(t *testing.T, functions string) *trace.Plan {
	t.Helper()
	tree, diagnostics := erlparse.Parse("m.erl", erlparse.Options{Files: erlparse.MemoryLoader(map[string]string{"m.erl": "-module(m).\n" + functions})})
	require.Empty(t, diagnostics)
	m, _ := flowgraph.Build(tree, func(f *ast.Function) bool { return f.Name == "outside" })
	return trace.NewPlan(m, 0)
}

func TestWhichCallsReportTheirEnd(t *testing.T) {
	for source, reports := range map[string]bool{
		"f() -> {g()}. g() -> ok.":                       false,
		"f() -> other:g().":                              false,
		"f() -> {other:g()}.":                            true,
		"f() -> {g()}. g() -> h(). h() -> other:g().":    true,
		"f() -> {outside()}. outside() -> ok.":           true,
		"f() -> lists:reverse([]).":                      true,
		"f() -> apply(other, g, []).":                    false,
		"f([_ | T]) -> [x | f(T)]; f([]) -> [].":         false,
		"f([_ | T]) -> 1 + f(T); f([]) -> 0.":            true,
		"f() -> {g()}. g() -> erlang:load_nif(x, 0), 1.": true,
	} {
		p := plan(t, source)
		first := flowgraph.NodeID(1)
		for p.Module.Nodes[first].Kind != flowgraph.Call {
			first++
		}
		assert.Equal(t, reports, p.Nodes[first].Resume != 0, source)
	}
}

func TestPayloadsHoldOnlyWhatTheGraphCannotTell(t *testing.T) {
	for source, words := range map[string]int{
		"f(T) -> element(2, T).":                       0,
		"f(I, T) -> element(I, T).":                    1,
		"f(M) -> #{k := V} = M, M#{j => V}.":           0,
		"f(K, M) -> M#{K => 1}.":                       1,
		"f(M) -> M:g().":                               0,
		"f(P) -> P ! x.":                               2,
		"f(A, B) when A > 1, B > 1 -> ok.":             0,
		"f(A, B) when A > 1, A < 9; B orelse A -> ok.": 1,
		"f() -> receive a -> 1; b -> 2 end.":           2,
	} {
		total := 0
		for _, point := range plan(t, source).Points {
			total += len(point.Payload)
		}
		assert.Equal(t, words, total, source)
	}
}

func TestWhichLoopsReportTheirIterations(t *testing.T) {
	for source, iterations := range map[string]bool{
		"f(L) -> lists:map(fun(X) -> other:g(X) end, L).":        false,
		"f(L) -> lists:map(fun g/1, L). g(X) -> {other:g(X)}.":   false,
		"f(L) -> lists:map(fun g/1, L). g(X) -> other:g(X).":     true,
		"f(L) -> lists:map(fun G(X) -> other:g(G, X) end, L).":   true,
		"f(L) -> G = fun(X) -> other:g(X) end, lists:map(G, L).": true,
		"f(F, L) -> lists:map(F, L).":                            true,
		"f(L) -> lists:filter(fun(X) -> X end, L).":              true,
	} {
		assert.Equal(t, iterations, slices.ContainsFunc(plan(t, source).Nodes, func(p trace.NodePoints) bool { return p.Iterations }), source)
	}
}

func TestPlainCodeHasNoPoints(t *testing.T) {
	assert.Len(t, plan(t, "outside(a) -> fun(X) -> X + 1 end; outside(_) -> other:g().").Points, 1)
}
