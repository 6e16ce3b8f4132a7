package editors_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/erlparse/scan"
	"erlflow/internal/erltest"
)

const lists = "src/lists.erl"

// A typist edits lists.erl in a served stdlib, and asks about its variables.
type typist struct {
	*editor
	random    *rand.Rand
	text      string
	variables []string // their positions, as queries
	bodies    [][]int  // the ends of the lines after which an expression may be added
	edits     int
	partial   int // the answers that had only the nearest flows
}

func newTypist(b *testing.B) *typist {
	t := &typist{editor: serve(b, erltest.Text(b, erltest.Eval(b, "code:lib_dir(stdlib)", 0))), random: rand.New(rand.NewPCG(1, 1))}
	t.text = t.saved(lists)
	inAttribute := false
	atStart := true
	for token := range scan.All(t.text, scan.Dialect{Release: erltest.Release(b)}) {
		if token.Kind == scan.Comment {
			continue
		}
		inAttribute = atStart && token.Kind == scan.Minus || !atStart && inAttribute
		atStart = token.Kind == scan.Dot
		before := t.text[:token.Start]
		if token.Kind == scan.Var && !inAttribute && token.Text[0] != '_' {
			t.variables = append(t.variables, fmt.Sprintf("line=%d&column=%d", strings.Count(before, "\n")+1, len(before)-strings.LastIndexByte(before, '\n')))
		}
	}
	t.bodies = regexp.MustCompile(`(?m)^[a-z]\w*\(.*\) ->$`).FindAllStringIndex(t.text, -1)
	require.NotEmpty(b, ask[wire.ValueFlows](t.editor, lists, "destinations?"+t.variables[0]).Items)
	return t
}

// change adds a new expression to a random function, and moves no other.
func (t *typist) change() {
	t.edits++
	at := t.bodies[t.random.IntN(len(t.bodies))][1]
	t.put(lists, fmt.Sprintf("%s _ = {self(), %d},%s", t.text[:at], t.edits, t.text[at:]))
}

// query asks one of some questions about a random variable.
func (t *typist) query(questions ...string) {
	status, body := t.get(lists, questions[t.random.IntN(len(questions))]+t.variables[t.random.IntN(len(t.variables))])
	require.Equal(t, http.StatusOK, status, body)
	t.partial += strings.Count(body, `"complete":false`)
}

var anyQuestion = []string{"origins?", "destinations?", "edges?to=callers&"}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// latencies reports how long a step takes, and the processor time of client and server together.
func latencies(b *testing.B, step func()) {
	var wall, cpu []time.Duration
	for b.Loop() {
		start := time.Now()
		used := cpuTime(b)
		step()
		wall = append(wall, time.Since(start))
		cpu = append(cpu, cpuTime(b)-used)
	}
	for unit, times := range map[string][]time.Duration{"ms": wall, "cpu-ms": cpu} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, unit+"-median")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, unit+"-p95")
	}
}

// BenchmarkEdit times an edit and the answer that follows it, over HTTP.
func BenchmarkEdit(b *testing.B) {
	t := newTypist(b)
	b.Run("diagnostics", func(b *testing.B) { latencies(b, func() { t.change(); t.query("diagnostics?") }) })
	b.Run("position", func(b *testing.B) { latencies(b, func() { t.change(); t.query(anyQuestion...) }) })
	b.Run("comment", func(b *testing.B) {
		latencies(b, func() {
			t.edits++
			t.put(lists, fmt.Sprintf("%%%d%s", t.edits, t.text))
			t.query(anyQuestion...)
		})
	})
}

// BenchmarkQuery times an answer when nothing has changed.
func BenchmarkQuery(b *testing.B) {
	t := newTypist(b)
	t.change()
	t.query("origins?")
	b.Run("position", func(b *testing.B) {
		t.partial = 0
		latencies(b, func() { t.query(anyQuestion...) })
		b.ReportMetric(100*float64(t.partial)/float64(b.N), "%-partial")
	})
	b.Run("chains", func(b *testing.B) {
		latencies(b, func() { t.query("origins?chains=true&", "destinations?chains=true&") })
	})
}

// BenchmarkLongSession compares the live heap after 100 edits and after 10,000. Diagnostics follow each, and a position query every tenth.
func BenchmarkLongSession(b *testing.B) {
	t := newTypist(b)
	heapAfter := func(edits int) float64 {
		for t.edits < edits {
			t.change()
			t.query("diagnostics?")
			if t.edits%10 == 0 {
				t.query(anyQuestion...)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first leaves what pools hold
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for b.Loop() {
		t.edits = 0
		early, late := heapAfter(100), heapAfter(10_000)
		b.ReportMetric(late, "MiB")
		b.ReportMetric(late/early, "x-early-heap")
	}
}
