package flow_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/flow"
)

func (s subject) routes(level flow.Level, text string) (routes []string) {
	for chain := range s.at(level).Chains(s.find(text)) {
		routes = append(routes, s.route(chain))
	}
	return routes
}

// Rule 17.
func TestChainsDifferByTheirDefinitions(t *testing.T) {
	s := module(t,
		"f(C, X) ->",
		"  Y = X,",
		"  if C == 1 -> g(X); C == 2 -> g(X); true -> g(Y) end.",
		"g(Z) -> io:write(Z).")
	assert.ElementsMatch(t, []string{"start X@2, argument Z@5", "start X@2, copy Y@3, argument Z@5"}, s.routes(flow.Alias, "X@2 Z@5"))
}

// Rule 17.
func TestRecursionIsCutFromChains(t *testing.T) {
	s := module(t,
		"f(X) -> loop(X).",
		"loop(V) -> W = V, io:write(W), loop(W).")
	assert.Equal(t, []string{"start X@2, argument V@3, copy W@3"}, s.routes(flow.Alias, "X@2 W@3"))
	x := s.find("X@2 X@2").Def
	v := s.find("V@3 V@3").Def
	w := s.find("W@3 W@3").Def
	assert.Equal(t, 2, s.Cut([]flow.Def{x, v}, w))
	assert.Equal(t, 1, s.Cut([]flow.Def{x, v, w}, v))
}

func TestTwoCallsOfOneFunctionAreNoCycle(t *testing.T) {
	s := module(t,
		"id(V) -> V.",
		"f(X) -> Y = id(X),",
		"  Z = id(Y), io:write(Z).")
	f := s.find("X@3 Z@4")
	assert.Equal(t, []string{s.route(s.Witness(f, flow.Full))}, s.routes(flow.Full, "X@3 Z@4"))
	var passed []flow.Def
	for _, step := range s.Witness(f, flow.Full) {
		assert.Len(t, passed, s.Cut(passed, step.Def))
		passed = append(passed, step.Def)
	}
}

func TestACarrierKeepsItsCallsApart(t *testing.T) {
	s := module(t,
		"wrap(In) -> {box, [In]}.",
		"unwrap({box, [Out]}) -> Out.",
		"f(X) -> Y = unwrap(wrap(X)),",
		"  Z = unwrap(wrap(Y)), io:write(Z).")
	round := "argument In@2, element Out@3, copy ~Ret~@3, return "
	assert.Equal(t, []string{"start X@4, " + round + "Y@4, " + round + "Z@5"}, s.routes(flow.Full, "X@4 Z@5"))
	assert.Len(t, s.Witness(s.find("X@4 Z@5"), flow.Full), 9)
}

// Each choice doubles the chains, and only returns join them.
func choices(t *testing.T, n int) subject {
	t.Helper()
	lines := []string{"left(L) -> L.", "right(R) -> R.", "f(C, X0) ->"}
	for i := range n {
		lines = append(lines, fmt.Sprintf("X%d = if C -> left(X%d); true -> right(X%[2]d) end,", i+1, i))
	}
	return module(t, append(lines, fmt.Sprintf("io:write(X%d).", n))...)
}

func TestChainsAreCountedWithinABudget(t *testing.T) {
	s := choices(t, 3)
	assert.Len(t, s.routes(flow.Full, "X0@4 X3@8"), 8)
	n := len(slices.Collect(s.at(flow.Full).ChainsInModule(0)))
	assert.Equal(t, flow.ChainCount{N: n}, s.at(flow.Full).CountChains(0, n))
	assert.Equal(t, flow.ChainCount{N: n - 1, More: true}, s.at(flow.Full).CountChains(0, n-1))
	assert.Equal(t, flow.ChainCount{N: s.at(flow.Pairs).Count()}, s.at(flow.Pairs).CountChains(0, n))
}

func TestRecommendedLevel(t *testing.T) {
	for n, want := range map[int]string{3: "asrfm", 40: "asf"} {
		level, err := choices(t, n).Recommended(t.Context(), 0, flow.ChainBudget)
		require.NoError(t, err)
		assert.Equal(t, want, level.String())
	}
}
