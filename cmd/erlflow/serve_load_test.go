package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
)

const (
	clients    = 50
	loadMemory = 1024 // MiB
)

func TestServeBearsLoad(t *testing.T) {
	bearLoad(t, func(round int) bool { return round < 2 })
}

// BenchmarkServeUnderLoadFor5Minutes is the same test at length, and times the small queries.
func BenchmarkServeUnderLoadFor5Minutes(b *testing.B) {
	for b.Loop() {
		end := time.Now().Add(5 * time.Minute)
		l := bearLoad(b, func(int) bool { return time.Now().Before(end) })
		slices.Sort(l.small)
		median, slow := l.small[len(l.small)/2], l.small[len(l.small)*99/100]
		assert.Less(b, slow, time.Second, "99 in 100 small queries")
		b.ReportMetric(median.Seconds()*1000, "small-median-ms")
		b.ReportMetric(slow.Seconds()*1000, "small-p99-ms")
		b.ReportMetric(float64(l.peak), "peak-MiB")
		b.ReportMetric(float64(l.answered.Load()), "answered")
		b.ReportMetric(float64(l.refused.Load()), "refused")
	}
}

// A load is a server with its clients, and what they have met.
type load struct {
	*served
	t                 testing.TB
	answered, refused atomic.Int64
	small             []time.Duration // what each small query took
	peak              int64           // in MiB
}

// bearLoad has the clients do one round of work after another, while one more asks small queries.
// The clients may be told that the server is busy. No other request may fail.
func bearLoad(t testing.TB, goOn func(round int) bool) *load {
	l := &load{served: startServer(t, t.TempDir(), "--max-memory", fmt.Sprint(loadMemory, "MiB")), t: t}
	chores := []func(*rand.Rand){l.analyze, l.explore, l.abandon, l.runAway, l.readDemo}
	var working, asking sync.WaitGroup
	for client := range clients {
		working.Go(func() {
			random := rand.New(rand.NewPCG(uint64(client), 0))
			for round := 0; goOn(round) && !t.Failed(); round++ {
				chores[(client+round)%len(chores)](random)
			}
		})
	}
	finished, finish := context.WithCancel(t.Context())
	asking.Go(func() {
		small := []string{"", "/source?file=src/cart.erl", "/summary", "/flows?out_of=cart:total/2~u6"}
		for i := 0; finished.Err() == nil; i++ {
			began := time.Now()
			if err := l.ask(t.Context(), "GET /projects/demo"+small[i%len(small)], nil, nil); err != nil {
				t.Error("a small query failed:", err)
				return
			}
			l.small = append(l.small, time.Since(began))
			time.Sleep(20 * time.Millisecond)
		}
	})
	working.Wait()
	finish()
	asking.Wait()
	require.Greater(t, l.answered.Load(), int64(clients))
	l.peak = l.endWithin(t, loadMemory)
	return l
}

// try reports whether a request was answered. If the server is busy it waits a little.
func (l *load) try(route string, body, answer any) bool {
	err := l.ask(l.t.Context(), route, body, answer)
	if refused, _ := errors.AsType[refusal](err); refused.status == http.StatusTooManyRequests {
		l.refused.Add(1)
		time.Sleep(200 * time.Millisecond)
		return false
	}
	l.answered.Add(1)
	return assert.NoError(l.t, err)
}

// runaways are calls that never end: they spin, hoard, recurse, spawn, send and print.
var runaways = []string{"m:spin(0)", "m:hoard([])", "m:sink(0)", "m:breed()", "m:flood(self())", "m:babble()"}

// workload returns a module of up to 1,000 lines whose graphs are of a new shape, so that no layout is remembered.
func workload(random *rand.Rand) wire.Upload {
	var text strings.Builder
	text.WriteString(`-module(m).
-compile(export_all).
spin(N) -> spin(N + 1).
hoard(L) -> hoard([{L} | L]).
sink(N) -> 1 + sink(N).
breed() -> spawn(fun breed/0), breed().
flood(Pid) -> Pid ! {more, Pid}, flood(Pid).
babble() -> io:format("~p~n", [self()]), babble().
f0(X) -> X.
`)
	for f := range 10 + random.IntN(130) {
		fmt.Fprintf(&text, "f%d(X) ->\n  case X of\n", f+1)
		for row := range 1 + random.IntN(6) {
			fmt.Fprintf(&text, "    {%s, Y} -> f%d({Y, %d});\n", strings.Repeat("k", 1+random.IntN(20)), random.IntN(f+1), row)
		}
		text.WriteString("    _ -> lists:map(fun(Z) -> {Z, X} end, X)\n  end.\n")
	}
	return wire.Upload{Files: map[string]string{"m.erl": text.String()}}
}

func (l *load) analyze(random *rand.Rand) { l.try("POST /analyze", workload(random), nil) }

// withProject uploads a project, and deletes it after some work.
func (l *load) withProject(random *rand.Rand, work func(path string)) {
	var p wire.Project
	if l.try("POST /projects", workload(random), &p) {
		work("/projects/" + p.ID)
		l.try("DELETE /projects/"+p.ID, nil, nil)
	}
}

func (l *load) explore(random *rand.Rand) {
	l.withProject(random, func(path string) {
		l.try("GET "+path+"/graph?function=m:f9/1", nil, nil)
		l.try("PATCH "+path, workload(random), nil)
		l.try("GET "+path+"/flows?function=m:f9/1", nil, nil)
	})
}

// abandon leaves while a module is being drawn.
func (l *load) abandon(random *rand.Rand) {
	l.withProject(random, func(path string) {
		ctx, cancel := context.WithTimeout(l.t.Context(), time.Duration(random.IntN(200))*time.Millisecond)
		defer cancel()
		refused, _ := errors.AsType[refusal](l.ask(ctx, "GET "+path+"/graph?module=m", nil, nil))
		assert.Less(l.t, refused.status, 500, refused.text)
	})
}

// runAway lets an endless program run for some seconds, unless it meets a limit.
func (l *load) runAway(random *rand.Rand) {
	l.withProject(random, func(path string) {
		var run wire.Run
		if l.try("POST "+path+"/runs", wire.RunRequest{Calls: []string{runaways[random.IntN(len(runaways))]}}, &run) {
			l.try(fmt.Sprintf("GET %s/runs/%s?wait=%d", path, run.ID, 1+random.IntN(4)), nil, nil)
			l.try("POST "+path+"/runs/"+run.ID+"/cancel", nil, nil)
			l.try("GET "+path+"/figures", nil, nil)
		}
	})
}

func (l *load) readDemo(*rand.Rand) {
	for _, topic := range []string{"gaps", "figures?of=functions", "graph?module=cart", "summary?criteria=true"} {
		l.try("GET /projects/demo/"+topic, nil, nil)
	}
}
