package interp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/runner/interp"
	"erlflow/runner/trace"
)

const racy = `-module(m).
-export([lost_update/0, winner/0, embrace/0]).
cell(N) -> receive {get, From} -> From ! N, cell(N); {set, New} -> cell(New) end.
read(Cell) -> Cell ! {get, self()}, receive N when is_integer(N) -> N end.
lost_update() ->
    Cell = spawn(fun() -> cell(0) end),
    {_, Ref} = spawn_monitor(fun() -> Cell ! {set, read(Cell) + 1} end),
    Cell ! {set, read(Cell) + 1},
    receive {'DOWN', Ref, _, _, _} -> read(Cell) end.
winner() ->
    Self = self(),
    [spawn(fun() -> Self ! Name end) || Name <- [a, b]],
    receive a -> a; b -> b end.
embrace() ->
    case winner() of a -> ok; b -> receive never -> ok end end.
`

func TestSchedulesAddUpTheirCoverage(t *testing.T) {
	trees, calls := modules(t, racy), []string{"m:winner()"}
	one, many := execute(t, interp.Config{Calls: calls}, trees...), execute(t, interp.Config{Calls: calls, Schedules: 20}, trees...)
	assert.Equal(t, "a", many.value(t))
	assert.Len(t, many.coverage.Rows, len(one.coverage.Rows)+1)
}

func TestAFailureNamesASeedThatRepeatsIt(t *testing.T) {
	trees := modules(t, racy)
	for expr, want := range map[string]string{
		"a = m:winner()": "error: {badmatch,b}",
		"m:embrace()":    "deadlock: every process waits for a message, and no timer is running\n  <0.71.0> waits in m:embrace/0 (m.erl:15)",
	} {
		found := execute(t, interp.Config{Calls: []string{expr}, Schedules: 20}, trees...).Tests[0]
		require.Equal(t, trace.Failed, found.Outcome)
		assert.NotZero(t, found.Seed)
		assert.Contains(t, found.Message, want)
		assert.Contains(t, found.Message, fmt.Sprintf("--seed %d ", found.Seed))
		assert.Equal(t, found, execute(t, interp.Config{Calls: []string{expr}, Seed: found.Seed}, trees...).Tests[0])
	}
}

func TestSchedulesFindBothEndsOfARace(t *testing.T) {
	run := execute(t, interp.Config{Calls: []string{"io:write(m:lost_update())"}, Schedules: 50}, modules(t, racy)...)
	assert.Contains(t, run.output, "1")
	assert.Contains(t, run.output, "2")
}

func TestASeedDecidesEverything(t *testing.T) {
	config := interp.Config{Seed: 7, Calls: []string{"{[m:winner() || _ <- lists:seq(1, 30)], rand:uniform(), make_ref(), os:system_time()}"}}
	trees := modules(t, racy)
	first := execute(t, config, trees...).value(t)
	assert.Equal(t, first, execute(t, config, trees...).value(t))
	config.Seed++
	assert.NotEqual(t, first, execute(t, config, trees...).value(t))
}

func TestTheClockIsVirtual(t *testing.T) {
	assert.Equal(t, "24", call(t, "{Took, ok} = timer:tc(timer, sleep, [timer:hours(24)]), Took div 3600000000").value(t))
	busyWait := "erlang:send_after(5, self(), rung), (fun Poll() -> receive M -> M after 0 -> Poll() end end)()"
	assert.Equal(t, "rung", call(t, busyWait).value(t))
}

func TestCallsShareANodeButNoProcess(t *testing.T) {
	run := execute(t, interp.Config{Calls: []string{
		"put(k, v), register(kept, spawn(timer, sleep, [infinity]))", "1 = 2", "{get(k), is_pid(whereis(kept))}",
	}})
	assert.Equal(t, "error: {badmatch,2}", run.Tests[1].Message)
	assert.Equal(t, "{undefined,true}", run.Tests[2].Value)
}
