package trace_test

import (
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
	for source, open := range map[string]bool{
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
		assert.Equal(t, open, p.Nodes[first].Resume != 0, source)
	}
}

func TestPayloadsHoldOnlyWhatTheGraphCannotTell(t *testing.T) {
	for source, words := range map[string]int{
		"f(T) -> element(2, T).":             0,
		"f(I, T) -> element(I, T).":          1,
		"f(M) -> #{k := V} = M, M#{j => V}.": 0,
		"f(K, M) -> M#{K => 1}.":             1,
		"f(M) -> M:g().":                     1,
		"f(P) -> P ! x.":                     1,
		"f() -> receive a -> 1; b -> 2 end.": 2,
	} {
		total := 0
		for _, site := range plan(t, source).Sites {
			total += len(site.Payload)
		}
		assert.Equal(t, words, total, source)
	}
}

func TestPlainCodeHasNoSites(t *testing.T) {
	assert.Len(t, plan(t, "outside(a) -> fun(X) -> X + 1 end; outside(_) -> other:g().").Sites, 1)
}
