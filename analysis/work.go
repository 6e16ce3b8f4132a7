package analysis

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A memo holds a value that is computed once. Unlike sync.OnceValues it keeps
// no failure, so a request that is cancelled costs the next one nothing, and
// whoever waits for it can give up. The zero memo is empty.
type memo[T any] struct {
	init  sync.Once
	turn  chan struct{} // a lock
	value T
	done  bool
}

func (m *memo[T]) get(ctx context.Context, compute func() (T, error)) (value T, err error) {
	m.init.Do(func() { m.turn = make(chan struct{}, 1) })
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if !m.done {
		m.value, err = compute()
		m.done = err == nil
	}
	return m.value, err
}

// mapParallel applies f to each item, on every core, and stops at the first error.
func mapParallel[T, R any](ctx context.Context, items []T, f func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() (err error) {
			defer func() { // no caller can recover a panic on this goroutine, and a server must outlive it
				if fault := recover(); fault != nil {
					err = fmt.Errorf("erlflow failed: %v\n%s", fault, debug.Stack())
				}
			}()
			if err = ctx.Err(); err == nil {
				results[i], err = f(ctx, item)
			}
			return err
		})
	}
	return results, group.Wait()
}
