package interp_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/replay"
	"erlflow/erlparse"
	"erlflow/flowgraph"
	"erlflow/runner/interp"
	"erlflow/runner/trace"
)

const runaway = `-module(m).
-compile([export_all, nowarn_export_all]).
spin() -> spin().
deep(N) -> 1 + deep(N + 1).
hoard(L) -> hoard([make_ref() | L]).
shared(0) -> x;
shared(N) -> T = shared(N - 1), [T, T].
nested(0, T) -> T;
nested(N, T) -> nested(N - 1, {T, N}).
double(B) -> double(<<B/binary, B/binary>>).
square(N) -> square(N * N).
forever(F) -> F(), forever(F).
applied(0) -> [erlang, abs, [-1]];
applied(N) -> [erlang, apply, applied(N - 1)].
chain(0, Parent) -> Parent ! ready, receive after infinity -> ok end;
chain(N, Parent) -> spawn_link(m, chain, [N - 1, Parent]), receive after infinity -> ok end.
`

var small = interp.Limits{Steps: 3e6, Memory: 8 << 20, Processes: 500, Atoms: 1000, Output: 10_000}

func TestLimitsStopTheRunAndCannotBeCaught(t *testing.T) {
	trees := modules(t, runaway)
	for expr, limit := range map[string]string{
		`m:spin()`:                                                      "steps",
		`m:shared(99) == m:shared(99)`:                                  "steps",
		`erlang:phash2(m:shared(99))`:                                   "steps",
		`#{m:shared(99) => 1}#{m:shared(99) => 2}`:                      "steps",
		`[x || <<_:0>> <= <<1>>, false]`:                                "steps",
		`m:square(3)`:                                                   "steps",
		`m:deep(0)`:                                                     "memory",
		`m:hoard([])`:                                                   "memory",
		`lists:seq(1, 1 bsl 60)`:                                        "memory",
		`lists:duplicate(1 bsl 70, x)`:                                  "memory",
		`lists:flatten(m:shared(99))`:                                   "memory",
		`<<0:(1 bsl 50)>>`:                                              "memory",
		`m:double(<<1>>)`:                                               "memory",
		`binary:copy(<<"ab">>, 1 bsl 62)`:                               "memory",
		`erlang:make_tuple(16000000, x)`:                                "memory",
		`io:format("~p", [m:shared(99)])`:                               "memory",
		`io:format("~*c", [1 bsl 40, $x])`:                              "memory",
		`term_to_binary(m:shared(99))`:                                  "memory",
		`binary_to_term(<<131, 80, -1:32, 0>>)`:                         "memory",
		`m:forever(fun() -> self() ! make_ref() end)`:                   "memory",
		`m:forever(fun() -> put(make_ref(), <<0:8000>>) end)`:           "memory",
		`m:forever(fun() -> monitor(process, self()) end)`:              "memory",
		`m:forever(fun() -> erlang:send_after(9999999, self(), x) end)`: "memory",
		`1 bsl (1 bsl 40)`:                                              "bits in an integer",
		`m:forever(fun() -> spawn(timer, sleep, [infinity]) end)`:       "processes",
		`m:forever(fun() -> list_to_atom(integer_to_list(erlang:unique_integer())) end)`: "atoms",
		`m:forever(fun() -> io:format("more~n") end)`:                                    "output",
		`m:forever(fun() -> timer:sleep(4000000000) end)`:                                "virtual clock",
	} {
		t.Run(expr, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			run := execute(t, interp.Config{Limits: small, Calls: []string{"catch (" + expr + ")", "never"}}, trees...)
			runtime.ReadMemStats(&after)
			assert.Regexp(t, "^reached the limit of .*"+limit, run.Stopped)
			assert.True(t, run.Failed())
			assert.Len(t, run.Tests, 1)
			assert.LessOrEqual(t, int64(len(run.output)), small.Output)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(30*small.Memory), "bytes ever allocated")
		})
	}
}

func TestAStoppedRunKeepsItsCoverage(t *testing.T) {
	run := execute(t, interp.Config{Limits: small, Calls: []string{"m:hoard([])"}}, modules(t, runaway)...)
	assert.Equal(t, "reached the limit of 8388608 bytes of memory in m:hoard/1 (m.erl:5)", run.Stopped)
	assert.NotEmpty(t, run.coverage.Flows)
}

func TestConstantsCountAsMemory(t *testing.T) {
	source := `-module(m). -export([f0/0]). -define(TEXT, "` + strings.Repeat("x", 20_000) + `"). f50() -> ok.`
	for i := range 50 {
		source += fmt.Sprintf(" f%d() -> _ = length(?TEXT), f%d().", i, i+1)
	}
	assert.Contains(t, execute(t, interp.Config{Limits: small, Calls: []string{"m:f0()"}}, modules(t, source)...).Stopped, "bytes of memory")
}

type faultySink struct{ trace.Sink }

func (faultySink) Events(trace.Process, []uint32) { panic("out of order") }

func TestAFaultOfTheSinkIsAnError(t *testing.T) {
	tree := modules(t, runaway)[0]
	graph, _ := flowgraph.Build(tree, nil)
	config := interp.Config{Calls: []string{"m:spin()"}, Modules: []interp.Module{{Plan: trace.NewPlan(graph, 0), Tree: tree}}}
	_, err := interp.Run(t.Context(), config, faultySink{replay.New(interp.Keys{})})
	require.ErrorContains(t, err, "out of order")
}

func TestGarbageIsNotHeldAgainstAProgram(t *testing.T) {
	expr := "lists:sum([byte_size(binary:copy(<<0>>, 1000000)) || _ <- lists:seq(1, 50)])"
	assert.Equal(t, "50000000", execute(t, interp.Config{Limits: small, Calls: []string{expr}}).value(t))
}

func TestDepthNeverReachesGosStack(t *testing.T) {
	assert.Equal(t, "1", call(t, "apply(erlang, apply, m:applied(300000))", runaway).value(t))
	assert.Contains(t, call(t, "m:nested(200000, a) < m:nested(200000, b)", runaway).Stopped, "levels of nesting")
	assert.Equal(t, "1", call(t, `First = spawn(m, chain, [50000, self()]), receive ready -> exit(First, stop) end,
		length(processes())`, runaway).value(t))
}

func TestAHugeValueIsShownInPart(t *testing.T) {
	value := call(t, "m:shared(99)", runaway).value(t)
	assert.Contains(t, value, "...")
	assert.Less(t, len(value), 1<<20)
}

func TestTimeLimit(t *testing.T) {
	limits := interp.Limits{Steps: 1 << 62, Time: 20 * time.Millisecond}
	run := execute(t, interp.Config{Limits: limits, Calls: []string{"m:spin()"}}, modules(t, runaway)...)
	assert.Contains(t, run.Stopped, "reached the time limit of 20ms")
}

type cancelling context.CancelFunc

func (cancel cancelling) Write(text []byte) (int, error) {
	cancel()
	return len(text), nil
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	config := interp.Config{Calls: []string{"io:nl(), (fun Spin() -> Spin() end)()"}, Output: cancelling(cancel)}
	_, err := interp.Run(ctx, config, replay.New(interp.Keys{}))
	require.ErrorIs(t, err, context.Canceled)
}

func TestWhatIsNotImplementedIsRefusedByName(t *testing.T) {
	for expr, name := range map[string]string{
		`file:read_file("x")`:                   "file:read_file/1",
		`os:cmd("true")`:                        "os:cmd/1",
		`open_port({spawn, "true"}, [])`:        "erlang:open_port/2",
		`apply(gen_tcp, listen, [0, []])`:       "gen_tcp:listen/2",
		`(fun ets:new/2)(t, [])`:                "ets:new/2",
		`halt()`:                                "erlang:halt/0",
		`queue:new()`:                           "queue:new/0",
		`spawn(init, stop, []), timer:sleep(1)`: "init:stop/0",
	} {
		run := call(t, "try "+expr+" catch _:_ -> io:put_chars(\"caught\") after io:put_chars(\"after\") end")
		assert.Contains(t, run.Stopped, "does not implement "+name)
		assert.Contains(t, run.Stopped, "--runner beam")
		assert.Empty(t, run.output)
	}
}

func TestTheMachinesOwnNativesAreOutOfReach(t *testing.T) {
	assert.Contains(t, call(t, "erlflow:entropy()").Tests[0].Message, "error: undef")
}

func TestTheHostsEnvironmentIsHidden(t *testing.T) {
	t.Setenv("SECRET", "of the host")
	run := call(t, `os:putenv("OWN", "set"), [os:getenv(Name) || Name <- ["SECRET", "OWN", "SECRET"]]`)
	assert.Equal(t, `[false,"set",false]`, run.value(t))
	assert.Equal(t, []string{`"SECRET"`}, run.Unset)
}

func TestBadCalls(t *testing.T) {
	for expr, want := range map[string]string{"m:f(": "syntax error", "m:f(X)": "'X' is unbound", "f()": "f/0 undefined", "": "no expression"} {
		var output strings.Builder
		_, err := interp.Run(t.Context(), interp.Config{Calls: []string{"io:nl()", expr}, Output: &output}, replay.New(interp.Keys{}))
		require.ErrorContains(t, err, "cannot run the call")
		require.ErrorContains(t, err, want)
		assert.Empty(t, output.String())
	}
}

func TestABrokenFunctionStopsOnlyTheRunThatCallsIt(t *testing.T) {
	files := erlparse.MemoryLoader(map[string]string{"m.erl": "-module(m). -export([good/0, bad/0]). good() -> ok. bad() -> Unbound."})
	tree, _ := erlparse.Parse("m.erl", erlparse.Options{Files: files})
	run := execute(t, interp.Config{Calls: []string{"m:good()", "catch m:bad()"}}, tree)
	assert.Equal(t, "ok", run.Tests[0].Value)
	assert.Equal(t, "called m:bad/0, which has errors in its source", run.Stopped)
}

func FuzzCall(f *testing.F) {
	for _, expr := range []string{
		`[{X, Y} || X <- [1, 2] && <<Y:4>> <= <<9>>, X > 0]`, `io:format("~8.2f ~tp", [1.5, #{a => <<"b">>}])`,
		`try spawn_link(fun() -> exit(a) end), receive _ -> b after 1 -> c end catch C:R:S -> erlang:raise(C, R, S) end`,
		`maybe {ok, F} ?= {ok, fun lists:sort/1}, F("cba") else _ -> 1 bsl 70 end`,
	} {
		f.Add(expr)
	}
	f.Fuzz(func(t *testing.T, expr string) {
		config := interp.Config{Calls: []string{expr}, Limits: interp.Limits{Steps: 1e5, Memory: 1 << 20}}
		if _, err := interp.Run(t.Context(), config, replay.New(interp.Keys{})); err != nil {
			require.ErrorContains(t, err, "cannot run the call")
		}
	})
}
