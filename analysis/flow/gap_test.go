package flow_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
)

// gaps returns the groups of gaps that some calls leave.
func (s subject) gaps(calls ...string) (groups [][]string) {
	found, err := s.run(calls...).Gaps(s.t.Context(), flow.Full, snapshot.Filter{})
	require.NoError(s.t, err)
	for _, group := range found {
		var gaps []string
		for _, gap := range group.Gaps {
			gaps = append(gaps, s.describe(gap.ID))
		}
		groups = append(groups, gaps)
	}
	return groups
}

// Rule 18.
func TestOnlyTheShortestUncoveredFlowsAreGaps(t *testing.T) {
	s := module(t,
		"f(C, D) ->",
		"  if C -> X = 1;",
		"     true -> X = 2 end,",
		"  if D -> g(X);",
		"     true -> io:write(X) end.",
		"g(Y) -> io:write(Y).")
	assert.ElementsMatch(t, [][]string{{"X@4 X@5"}, {"X@3 X@6"}}, s.gaps("m:f(true, true)", "m:f(false, false)"))
	assert.Empty(t, s.gaps("m:f(true, true)"), "line coverage shows what has not run")
	assert.Empty(t, s.gaps("m:f(true, true)", "m:f(false, false)", "m:f(true, false)", "m:f(false, true)"))
}

func TestAStoredValueThatWasNeverReadComesFirst(t *testing.T) {
	s := module(t,
		"-record(state, {queue, other}).",
		"run(Requests) -> {ok, P} = gen_server:start(m, [], []), [gen_server:call(P, R) || R <- Requests].",
		"init(_) -> Empty = lists:seq(1, 0), {ok, #state{queue = Empty}}.",
		"handle_call(fill, _, State) -> Full = lists:seq(1, 3), {reply, ok, State#state{queue = Full}};",
		"handle_call(size, _, #state{queue = Queue} = State) ->",
		"  {reply, length(Queue) + length(Queue), State};",
		"handle_call(ping, _, State) -> {reply, pong, State}.",
		"handle_cast(_, State) -> {noreply, State}.")
	groups := s.gaps("m:run([size, ping, fill])")
	require.Greater(t, len(groups), 1)
	assert.Equal(t, []string{"Full@5 Queue@7", "Full@5 Queue@7"}, groups[0])
	for _, group := range s.gaps("m:run([size, ping, fill, size])") {
		assert.NotContains(t, group, "Full@5 Queue@7")
	}
}

func TestARouteThatNeverRanHidesNoGap(t *testing.T) {
	s := module(t,
		"a(Go) -> A = make_ref(), pass(A, Go, plain).",
		"pass(X, Go, plain) -> out(X, Go);",
		"pass(Y, Go, other) -> out(Y, Go).",
		"c(Go, How) -> C = make_ref(), pass(C, Go, How).",
		"out(Z, true) -> io:write(Z);",
		"out(_, false) -> ok.")
	assert.Equal(t, [][]string{{"C@5 Z@6"}}, s.gaps("m:a(true)", "m:c(false, plain)"), "C might also go by Y")
}

func TestGapsOnACycleDoNotHideEachOther(t *testing.T) {
	s := module(t,
		"run(Requests) -> loop(Requests, {none}).",
		"loop([], _) -> ok;",
		"loop([set | Rest], _) -> New = make_ref(), loop(Rest, {New});",
		"loop([show | Rest], {Shown}) -> loop(Rest, {Shown});",
		"loop([log | Rest], {Logged}) -> loop(Rest, {Logged}).")
	gaps := slices.Concat(s.gaps("m:run([show, log, show, log, set])")...)
	assert.Subset(t, gaps, []string{"New@4 Shown@5", "New@4 Logged@6"}, "each also has a chain through the other")
}

func TestAGapThroughAHelperWithManyCallers(t *testing.T) {
	lines := []string{
		"id(X) -> X.",
		"f(C, D) -> if C -> A = make_ref();",
		"              true -> A = self() end,",
		"  B = id(A), if D -> io:write(B); true -> ok end.",
	}
	for i := range 30 {
		lines = append(lines, fmt.Sprintf("g%d(Y) -> io:write(id(Y)).", i))
	}
	assert.Equal(t, [][]string{{"A@4 B@5"}}, module(t, lines...).gaps("m:f(true, true)", "m:f(false, false)", "m:g1(1)"))
}
