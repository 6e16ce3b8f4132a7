package interp_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/replay"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/runner/interp"
	"erlflow/runner/trace"
)

const hungry = `-module(m).
-compile([export_all, nowarn_export_all]).
deep(N) -> 1 + deep(N + 1).
cells(N, L) -> cells(N + 1, [N | L]).
entries(N, M) -> entries(N + 1, M#{N => N}).
unread(N) -> self() ! {N, N}, unread(N + 1).
build(0) -> [];
build(N) -> [N | build(N - 1)].
feed(Send) -> Send(build(500)), timer:sleep(1), feed(Send).
to(Pid) -> feed(fun(L) -> Pid ! L end).
to_dying() -> feed(fun(L) -> spawn(timer, sleep, [1]) ! L end).
to_no_server() -> feed(fun(L) -> gen_server:cast(nobody, L) end).
to_unborn() -> feed(fun(L) -> exit(spawn(fun() -> L end), kill) end).
`

// A weighing sink notes the most that Go's heap has held.
type weighing struct {
	trace.Sink
	words, next int
	peak        uint64
}

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func (w *weighing) Events(p trace.Process, events []uint32) {
	w.Sink.Events(p, events)
	w.words += len(events)
	if w.words > w.next {
		w.next, w.peak = w.words+w.words/4+1<<14, max(w.peak, liveBytes())
	}
}

func TestTheMemoryLimitCoversTheReplay(t *testing.T) {
	tree := modules(t, hungry)[0]
	graph, _ := flowgraph.Build(tree, nil)
	program := flowgraph.NewProgram(graph)
	edges, err := cfa.Solve(t.Context(), program)
	require.NoError(t, err)
	limits := interp.Limits{Memory: 16 << 20, Steps: 6e6}
	for expr, limit := range map[string]string{
		`m:deep(0)`:                     "memory",
		`m:cells(0, [])`:                "memory",
		`m:entries(0, #{})`:             "memory",
		`m:unread(0)`:                   "memory",
		`m:to(spawn(erlang, self, []))`: "steps",
		`m:to(spawn(fun Plain() -> receive _ -> Plain() end end))`: "steps",
		`m:to_dying()`:     "steps",
		`m:to_no_server()`: "steps",
		`m:to_unborn()`:    "steps",
	} {
		t.Run(expr, func(t *testing.T) {
			plans, r := plansOf(program), replay.New(interp.Keys{})
			r.Add(edges, plans)
			sink, before := &weighing{Sink: r}, liveBytes()
			config := interp.Config{Calls: []string{expr}, Limits: limits, Modules: []interp.Module{{Plan: plans[0], Tree: tree}}}
			result, err := interp.Run(t.Context(), config, sink)
			require.NoError(t, err)
			assert.Contains(t, result.Stopped, limit)
			assert.Empty(t, r.Finish().Incomplete)
			assert.Positive(t, sink.peak)
			// The program runs on during a collection, and what it drops then counts as live.
			assert.Less(t, sink.peak, before+2*uint64(limits.Memory))
		})
	}
}
