// Package parallel runs independent jobs on every core.
//
// Each function stops at the first error, or when its context is cancelled. A
// job's panic is such an error: no caller can recover it on another goroutine,
// and a server must outlive it.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Map applies f to each item, and returns the results in the order of the items.
func Map[T, R any](ctx context.Context, items []T, f func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	err := For(ctx, len(items), func(ctx context.Context, i int) (err error) {
		results[i], err = f(ctx, items[i])
		return err
	})
	return results, err
}

// A Job does the work with the number i.
type Job func(ctx context.Context, i int) error

// For does the jobs 0 to n-1.
func For(ctx context.Context, n int, job Job) error {
	return PerCore(ctx, n, func() Job { return job })
}

// PerCore is like For, but each core makes its own Job, which can so keep scratch memory.
func PerCore(ctx context.Context, n int, newJob func() Job) error {
	var taken atomic.Int64
	take := func() int { return int(taken.Add(1)) - 1 }
	group, running := errgroup.WithContext(ctx)
	work := func() (err error) {
		job := newJob()
		for i := take(); i < n && err == nil && running.Err() == nil; i = take() {
			err = job(running, i)
		}
		return err
	}
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error { return Recovering(work) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Recovering does some work, and returns its panic as an error.
func Recovering(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("erlflow failed: %v\n%s", fault, debug.Stack())
		}
	}()
	return work()
}
