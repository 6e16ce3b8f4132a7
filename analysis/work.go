package analysis

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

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
