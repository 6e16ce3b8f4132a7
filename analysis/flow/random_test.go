package flow_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/measure"
	"erlflow/analysis/snapshot"
)

var programs = flag.Int("programs", 25, "how many random programs each test makes")

// A generator writes random programs from templates. In those, $e is an
// expression, $v a variable in scope, $f an earlier function, and $A to $C are new variables.
type generator struct {
	*rand.Rand
	templates []string
	functions int
	names     int
}

var hole = regexp.MustCompile(`\$[evfA-C]`)

func (g *generator) expression(depth int, scope []string) string {
	if depth == 0 {
		return scope[g.IntN(len(scope))]
	}
	fresh := map[string]string{}
	return "(" + hole.ReplaceAllStringFunc(g.templates[g.IntN(len(g.templates))], func(h string) string {
		switch h {
		case "$e":
			return g.expression(depth-1, scope)
		case "$v":
			return g.expression(0, scope)
		case "$f":
			return fmt.Sprint("f", g.IntN(g.functions))
		}
		if fresh[h] == "" {
			g.names++
			fresh[h] = fmt.Sprint("V", g.names)
		}
		return fresh[h]
	}) + ")"
}

// program returns functions of two values that call only earlier ones, and run/0, which calls each.
func (g *generator) program(helpers ...string) []string {
	lines := append(slices.Clip(helpers), "f0(X, _) -> X.")
	calls := []string{"ok"}
	for g.functions = 1; g.functions < 5; g.functions++ {
		lines = append(lines, fmt.Sprintf("f%d(X, Y) ->\n Z = %s,\n %s.", g.functions, g.expression(2, []string{"X", "Y"}), g.expression(2, []string{"X", "Y", "Z", "Z"})))
		for range 3 {
			calls = append(calls, fmt.Sprintf("f%d(%s, %s)", g.functions, g.expression(1, []string{"A", "B"}), g.expression(2, []string{"A", "B"})))
		}
	}
	return append(lines, "run() -> A = make_ref(), B = make_ref(),\n "+strings.Join(calls, ",\n ")+".")
}

// Expressions that give a value for any values.
var anything = []string{
	"{$e, $e}", "{ok, $e}", "{error, $e}", "[$e, $e]", "[$e | $e]", "#r{a = $e, b = $e}", "#{k => $e, $v => $e}", "none",
	"$f($e, $e)", "$f($e, $e)", "apply(m, $f, [$e, $e])", "(fun($A) -> {$A, $v} end)($e)", "fun() -> $e end",
	"case $e of {ok, $A} -> $A; {$A, _} -> $A; [_ | $A] -> $A; $A -> $A end",
	"case $e of [$A] -> $A; [_, $A | _] -> $A; #{k := $A} -> $A; #r{b = $A} -> $A; _ -> $e end",
	"case $e of $A when is_function($A, 0) -> $A(); $A when is_list($A) -> rev($A, []); {_, _} = $A -> flip($A); $A -> {$A} end",
	"case $e of #r{} = $A -> $A#r{a = $e}; #{} = $A -> $A#{k => $e}; $A -> last($A) end",
	"catch throw($e)", "catch exit($e)", "try fail($e) catch throw:{ok, $A} -> $A; _:$B -> [$B] end",
	"try (try fail($e) catch throw:[$A | _] -> $A after ok end) catch _:$B -> $B end",
	"begin self() ! {note, $e}, receive {note, $A} -> $A end end",
	"catch [{$A} || $A <- $e]", "catch [$A || {ok, $A} <- [$e, $e]]", "catch element(2, $e)", "catch setelement(1, $e, $e)",
	"catch hd($e)", "catch tl($e)", "catch lists:reverse($e)", "catch $e ++ $e", "catch tuple_to_list($e)", "catch list_to_tuple($e)",
	"catch lists:map(fun($A) -> $f($A, $v) end, $e)", "catch lists:foldl(fun $f/2, $e, $e)", "catch lists:keyfind(ok, 1, [$e | $e])",
	"catch lists:mapfoldl(fun($A, $B) -> {$B, $A} end, $e, [$e, $e])", "catch lists:split(1, $e)", "catch lists:append([$e, [$e]])",
	"catch lists:keystore(ok, 1, $e, {ok, $e})", "catch lists:unzip($e)", "catch proplists:get_value(ok, [$e, $e], $e)",
	"catch maps:get(k, $e, $e)", "catch maps:to_list($e)", "catch maps:merge($e, #{j => $e})", "catch maps:from_list([{k, $e}, $e])",
	"catch maps:fold(fun($A, $B, $C) -> [$A, $B | $C] end, [], $e)", "max($e, $e)",
}

var anythingHelpers = []string{
	"-record(r, {a, b}).",
	"rev([H | T], Acc) -> rev(T, [H | Acc]); rev(_, Acc) -> Acc.",
	"last([X]) -> X; last([_ | T]) -> last(T); last(X) -> X.",
	"flip({L, R}) -> {flip(R), flip(L)}; flip(X) -> X.",
	"fail({error, X}) -> error(X); fail(X) -> throw(X).",
}

// Whatever a run does at a level must be listed at that level.
func TestEveryFlowThatHappensIsListed(t *testing.T) {
	for seed := range uint64(*programs) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), templates: anything}
			lines := g.program(anythingHelpers...)
			s := module(t, lines...)
			c := s.run("m:run()")
			for _, level := range everyLevel {
				unpredicted, err := c.Unpredicted(t.Context(), level)
				require.NoError(t, err)
				for _, f := range unpredicted {
					require.Failf(t, "unpredicted", "%s at %v in\n\n%s", s.describe(f.ID), level, strings.Join(lines, "\n"))
				}
			}
		})
	}
}

// Expressions without a choice, which give back one of their operands.
var detours = []string{
	"$f($e, $e)", "$f($e, $e)", "apply(m, $f, [$e, $e])", "(fun() -> $e end)()", "(constant($e))()",
	"element(2, {$e, $e})", "begin {ok, $A} = {ok, $e}, $A end", "hd(tl([$e, $e]))", "unwrap(wrap($e))",
	"(#r{a = $e, b = $e}#r{a = $e})#r.b", "maps:get(k, #{k => $e, j => $e})", "catch fail($e)",
	"hd(lists:reverse([$e, $e]))", "hd(lists:map(fun($A) -> $A end, [$e, $e]))",
}

var detourHelpers = []string{
	"-record(r, {a, b}).",
	"constant(X) -> fun() -> X end.",
	"wrap(X) -> {box, [X]}.",
	"unwrap({box, [X]}) -> X.",
	"fail(X) -> throw(X).",
	"warm() -> A = make_ref(), {(constant(A))(), unwrap(wrap(A)), catch fail(A), f0(A, A)}.",
}

// Where nothing depends on a choice, one run takes every listed flow from a variable of the source.
func TestEveryListedFlowHappens(t *testing.T) {
	for seed := range uint64(*programs) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{Rand: rand.New(rand.NewPCG(seed, 2)), templates: detours}
			lines := g.program(detourHelpers...)
			s := module(t, lines...)
			c := s.run("m:run()", "m:warm()")
			for _, level := range everyLevel {
				flows, err := c.Flows(t.Context(), level, snapshot.Filter{})
				require.NoError(t, err)
				for f := range flows {
					madeUp := strings.HasPrefix(f.From.Var, "~") // the result of fail/1 is never defined
					require.True(t, f.Covered || madeUp, "%s at %v in\n\n%s", s.describe(f.ID), level, strings.Join(lines, "\n"))
				}
			}
		})
	}
}

func TestEveryChainThatHappensIsListed(t *testing.T) {
	chains, err := criteria.ParseRecording([]string{criteria.Chains})
	require.NoError(t, err)
	checked := 0
	for seed := range uint64(*programs / 2) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 4)), templates: detours}
		s := module(t, g.program(detourHelpers...)...)
		if s.at(flow.Full).CountChains(0, flow.ChainBudget/4).More {
			continue
		}
		listed := map[string]bool{}
		for chain := range s.at(flow.Full).ChainsInModule(0) {
			listed[fmt.Sprint([]entity.Ref(criteria.OfChain(chain)))] = true
		}
		unit := s.cover(measure.Tests{Calls: []string{"m:run()"}, Scope: snapshot.AllScope, Criteria: chains}).Units[0]
		for _, criterion := range chains.Criteria {
			for met := range unit.AllStored(criterion.Name) {
				checked++
				require.True(t, listed[fmt.Sprint(met.Entities)], "seed %d: %v", seed, met.Entities)
			}
		}
	}
	require.Positive(t, checked)
}

func TestLawsOnRandomPrograms(t *testing.T) {
	for seed := range uint64(*programs / 8) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 3)), templates: anything}
		module(t, g.program(anythingHelpers...)...).checkLaws()
	}
}
