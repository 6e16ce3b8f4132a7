package shape_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/cfa/shape"
	"erlflow/erlparse"
	"erlflow/erlparse/etf"
	"erlflow/flowgraph"
	"erlflow/internal/erltest"
)

// Each of these is a value and a pattern, of which the whole shape tells all.
var constants = []string{
	`a`, `b`, `0`, `1`, `-1`, `-2`, `2147483647`, `4294967295`, `4294967296`, `[]`, `[a]`, `[a, b]`, `[a | b]`,
	`[1, 2, 3, 4, 5, 6, 7, 8, 9]`, `[1, 2, 3, 4, 5, 6, 7, 8, 0]`, `{}`, `{a}`, `{a, b}`, `{{{{{a}}}}}`, `{{{{{b}}}}}`,
	`{a, b, c, d, e}`, `{a, b, c, d, f}`, `{1, 2, 3, 4, 5, 6, 7, 8, 9}`, `{1, 2, 3, 4, 5, 6, 7, 8, 0}`, `{r, 1}`, `{r, 2}`,
}

var otherValues = []string{
	`1.0`, `"a"`, `"ab"`, `[97]`, `<<"a">>`, `<<"b">>`, `<<97>>`, `<<"\x{161}">>`,
	`#{}`, `#{a => 1}`, `#{a => 1, a => 2}`, `#{1.0 => a}`, `#{a => {b}, b => 2}`,
}

var otherPatterns = []string{
	`_`, `1.0`, `"a"`, `"a" ++ _`, `<<"a">>`, `<<_>>`, `1 + 0`, `[_ | _]`, `[_, _ | _]`, `{_, _, _, _, _}`, `#r{x = 1}`, `#r{}`,
	`#{}`, `#{a := 1}`, `#{a := 2}`, `#{1 := _}`, `#{a := {_}} = #{b := _}`, `{a, _} = {_, b}`, `{a, _} = {b, _}`, `{Same, Same}`,
	`A when is_atom(A)`, `{A, _} when is_integer(A)`, `A = {_} when is_tuple(A)`, `A when is_list(A), A /= []`,
}

// matcher returns a function that holds its argument against one pattern.
func matcher(pattern string) string {
	return "fun(X) -> case X of " + pattern + " -> true; _ -> false end end"
}

// verdicts returns whether a value may, and must, match a pattern by their shapes.
func verdicts(t *testing.T, value, pattern string, opts shape.Options) (may, must bool) {
	t.Helper()
	text := fmt.Sprintf("-module(m). -export([v/0, p/1]). -record(r, {x}).\nv() -> %s.\np(X) -> case X of %s -> true end.", value, pattern)
	tree, _ := erlparse.Parse("m.erl", erlparse.Options{Files: erlparse.MemoryLoader(map[string]string{"m.erl": text})})
	m, refusals := flowgraph.Build(tree, nil)
	require.Empty(t, refusals)
	table := shape.NewTable()
	var reader *shape.Reader
	opts.Variable = func(v flowgraph.VarID) shape.ID {
		if n := &m.Nodes[m.Vars[v].Node]; n.Kind == flowgraph.Eval {
			return reader.Value(n.Term)
		}
		return shape.Any
	}
	reader = table.Reader(m, opts)
	returned := m.List(m.Nodes[m.Funcs[m.Lookup("v", 0)].Return].Args)[0]
	branch := slices.IndexFunc(m.Nodes, func(n flowgraph.Node) bool { return n.Kind == flowgraph.Branch && n.Form == flowgraph.Case })
	matrix := reader.Matrix(&m.Nodes[branch], 1)
	must = matrix.Match([]shape.ID{reader.Value(returned)}, func(flowgraph.ClauseID) { may = true })
	return may, must
}

// realVerdicts returns, for each pattern and each value, whether the installed Erlang matches them.
func realVerdicts(t *testing.T, values, patterns []string) etf.List {
	t.Helper()
	matchers := make([]string, len(patterns))
	for i, pattern := range patterns {
		matchers[i] = matcher(strings.NewReplacer("#r{x = 1}", "{r, 1}", "#r{}", "{r, _}").Replace(pattern))
	}
	code := fmt.Sprintf("[[Matches(V) || V <- [%s]] || Matches <- [%s]]", strings.Join(values, ", "), strings.Join(matchers, ", "))
	return erltest.Eval(t, code, 0).(etf.List)
}

func TestShapesMatchAsErlangDoes(t *testing.T) {
	values, patterns := slices.Concat(constants, otherValues), slices.Concat(constants, otherPatterns)
	for p, row := range realVerdicts(t, values, patterns) {
		for v, verdict := range row.(etf.List) {
			matches := verdict == etf.Atom("true")
			for _, opts := range []shape.Options{{}, {Bounded: true, Guards: true}} {
				may, must := verdicts(t, values[v], patterns[p], opts)
				pair := fmt.Sprintf("%s = %s, with %+v", patterns[p], values[v], opts)
				assert.True(t, may || !matches, "ruled out: %s", pair)
				assert.True(t, matches || !must, "taken for sure: %s", pair)
				if !opts.Bounded && p < len(constants) && v < len(constants) {
					assert.Equal(t, must, may, "left in doubt: %s", pair)
				}
			}
		}
	}
}

func TestAWholeMapHasOnlyItsEntries(t *testing.T) {
	for _, pattern := range []string{`#{b := _}`, `#{a := 2}`, `#{a := _} = #{b := _}`} {
		may, _ := verdicts(t, `#{a => 1}`, pattern, shape.Options{})
		assert.False(t, may, pattern)
	}
}
