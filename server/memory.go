package server

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/dustin/go-humanize"
)

const (
	pollInterval = 50 * time.Millisecond
	// timeToStop is how long stopped work may go on before other work is stopped too.
	timeToStop = 2 * time.Second
)

// A memoryMonitor keeps the live heap within three quarters of a limit; the rest is
// for garbage. What an analysis will take is not known before it is done, so the
// monitor looks at the heap, and gives up what is cheapest to lose first.
type memoryMonitor struct {
	limit uint64
	// forget drops the analyses that are kept: all, or all but that of the project last asked about.
	forget func(all bool)

	mu    sync.Mutex
	tasks []*task // the oldest first
}

// A task is work that the monitor may stop.
type task struct {
	stop context.CancelCauseFunc
	done chan struct{}
}

// track does some work, which fails with the reason if the monitor stops it.
func (w *memoryMonitor) track(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	t := &task{stop, make(chan struct{})}
	w.mu.Lock()
	w.tasks = append(w.tasks, t)
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.tasks = slices.DeleteFunc(w.tasks, func(other *task) bool { return other == t })
		stop(nil)
		close(t.done)
	}()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// run runs until ctx ends.
func (w *memoryMonitor) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
		if !w.exceeded() {
			continue
		}
		w.forget(false)
		runtime.GC()
		if !w.exceeded() {
			continue
		}
		if !w.stopOldest() {
			w.forget(true)
		}
		runtime.GC()
	}
}

// exceeded goes by the latest collection.
func (w *memoryMonitor) exceeded() bool {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return live[0].Value.Uint64() > w.limit/4*3
}

// stopOldest stops the task that has had the most time to fill the heap, and reports whether there was one.
func (w *memoryMonitor) stopOldest() bool {
	w.mu.Lock()
	if len(w.tasks) == 0 {
		w.mu.Unlock()
		return false
	}
	t := w.tasks[0]
	w.tasks = slices.Delete(w.tasks, 0, 1)
	w.mu.Unlock()
	t.stop(huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf(
		"the server ran out of its %s of memory and stopped this work: ask about less code, or serve with a higher --max-memory", humanize.IBytes(w.limit))))
	select {
	case <-t.done:
	case <-time.After(timeToStop):
	}
	return true
}
