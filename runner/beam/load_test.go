package beam_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/runner/beam"
	"erlflow/runner/trace"
)

// A counter is a sink that only counts words. If it stalls, it takes none until the program has printed.
type counter struct {
	words   int
	stalls  bool
	printed atomic.Bool

	called   bool
	unawares int // the tests that began before the first call of Events
}

func (c *counter) Events(_ trace.Process, events []uint32) {
	c.called = true
	for c.stalls && len(events) > 0 && !c.printed.Load() {
		time.Sleep(time.Millisecond)
	}
	c.words += len(events)
}

func (c *counter) BeginTest(trace.TestID, trace.Test) {
	if !c.called {
		c.unawares++
	}
}

func (*counter) Describe(trace.Process, string, string)             {}
func (*counter) Exit(trace.Process)                                 {}
func (*counter) Attribute(trace.Process, trace.TestID)              {}
func (*counter) EndTest(trace.TestID, trace.Outcome, time.Duration) {}
func (*counter) Incomplete(reason string)                           { panic(reason) }

// count evaluates an expression with a counter as the sink, and returns its output.
func (p *project) count(sink *counter, expression string) string {
	var output strings.Builder
	config := p.config(sink, func(*trace.Plan) {})
	config.Stdout = writerFunc(func(data []byte) {
		output.Write(data)
		sink.printed.Store(true)
	})
	result, err := beam.Command(p.Context(), config, []string{"sh", "-c", evaluating(expression)})
	require.NoError(p, err)
	require.Zero(p, result.Status, output.String())
	return output.String()
}

func TestTheProgramWaitsForASlowSink(t *testing.T) {
	t.Parallel()
	const calls = 10_000_000 // more than all the buffers hold
	// The VM prints once the worker sleeps in a probe, or else as it fails.
	sink := &counter{stalls: true}
	memory := unpack(t, "load").compiled().count(sink, fmt.Sprintf(`{Worker, Monitor} = spawn_monitor(load, calls, [%d]),
		Stuck = fun Stuck(Before) ->
			timer:sleep(200),
			{_, {_, Function, _}} = process_info(Worker, current_function),
			Before andalso Function =:= wait_for_room orelse Stuck(Function =:= wait_for_room)
		end,
		Stuck(false), io:format("~b", [erlang:memory(total)]),
		receive {_, Monitor, _, _, normal} -> ok end`, calls))
	assert.Equal(t, calls+1, sink.words)
	bytes, err := strconv.Atoi(memory)
	require.NoError(t, err)
	assert.Less(t, bytes, 100<<20)
}

func TestSmallTestsDoNotWaitForTheSink(t *testing.T) {
	t.Parallel()
	const tests = "eunit:test([fun() -> load:calls(1) end || _ <- lists:seq(1, 1000)])"
	sink := &counter{stalls: true}
	assert.Contains(t, unpack(t, "load").compiled().count(sink, tests), "All 1000 tests passed")
	assert.Zero(t, sink.unawares, "the sink could analyze the program before any timeout ran")
}

// Each process is killed after another number of reductions, so some are in the middle of taking a chunk.
func TestKilledProcessesLeaveNoBacklog(t *testing.T) {
	t.Parallel()
	p := unpack(t, "load").compiled()
	r := p.command(`ERL_FLAGS="+S 1" ` + evaluating(`killer:run()`)).clean()
	assert.Equal(t, "0", strings.TrimSpace(r.output.String()))
}

// The message has 2^40 leaves. To send a literal takes no time, and to read them all would take days.
func TestAFingerprintReadsLittleOfAHugeTerm(t *testing.T) {
	t.Parallel()
	unpack(t, "load").compiled().eval(`load:calls(1),
		Huge = fun(Leaf) -> lists:foldl(fun(_, T) -> {T, #{key => T}} end, Leaf, lists:seq(1, 40)) end,
		[A, A, B] = [erlflow_fingerprint:of_term({Huge(leaf), Last}) || Last <- [a, a, b]],
		true = A =/= B`).clean()
}

func TestAHundredThousandProcesses(t *testing.T) {
	t.Parallel()
	r := unpack(t, "load").compiled().eval("load:processes(100000)").clean()
	assert.Equal(t, 100_000, r.entries("load:pass/1"))
	assert.Equal(t, []string{"FromRing"}, r.sources("Around"), "the value went through all of them, so each came in causal order")
}

// seconds returns the time that the workload takes, as the VM measures it.
func seconds(b *testing.B, evaluate func(expression string) string, setup string) float64 {
	output := evaluate(fmt.Sprintf(`%s, {Time, _} = timer:tc(load, work, [2000]), io:format("~b", [Time])`, setup))
	microseconds, err := strconv.Atoi(output)
	require.NoError(b, err)
	return float64(microseconds) / 1e6
}

// BenchmarkCPUBound compares the time of a hot loop with that of plain code and of
// cover, which is native from OTP 27 on. The probes are timed alone, and with the replay.
func BenchmarkCPUBound(b *testing.B) {
	const load = "code:load_file(load)"
	p := unpack(b, "load").compiled()
	p.eval(load)
	without := func(expression string) string { return p.plain(evaluating(expression)) }
	var plain, cover, probes, replayed float64
	for b.Loop() {
		plain += seconds(b, without, load)
		cover += seconds(b, without, "cover:compile_beam(load)")
		probes += seconds(b, func(e string) string { return p.count(new(counter), e) }, load)
		replayed += seconds(b, func(e string) string { return p.eval(e).clean().output.String() }, load)
	}
	b.ReportMetric(probes/plain, "probes/plain")
	b.ReportMetric(probes/cover, "probes/cover")
	b.ReportMetric(replayed/cover, "replayed/cover")
}

// BenchmarkStart compares a whole warm run that does next to nothing with one under cover.
func BenchmarkStart(b *testing.B) {
	p := unpack(b, "load").compiled()
	p.eval("load:work(1)")
	var ours, cover time.Duration
	for b.Loop() {
		ours += timed(func() { p.eval("load:work(1)").clean() })
		cover += timed(func() { p.plain(evaluating("cover:compile_beam(load), load:work(1), cover:analyse(load)")) })
	}
	b.ReportMetric(float64(ours)/float64(cover), "ours/cover")
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// BenchmarkBillionCalls reports the memory that the VM has after a long run.
func BenchmarkBillionCalls(b *testing.B) {
	const calls = 1_000_000_000
	p := unpack(b, "load").compiled()
	for b.Loop() {
		sink := new(counter)
		memory := p.count(sink, fmt.Sprintf(`load:calls(%d), io:format("~b", [erlang:memory(total) bsr 20])`, calls))
		require.Equal(b, calls+1, sink.words)
		megabytes, err := strconv.Atoi(memory)
		require.NoError(b, err)
		b.ReportMetric(float64(megabytes), "VM-MB")
	}
}
