// Package memo computes a value once, for callers that may be cancelled.
package memo

import (
	"context"
	"sync"
)

// A Value holds a value that is computed once. Unlike sync.OnceValues it keeps
// no failure, so a request that is cancelled costs the next one nothing, and
// whoever waits for it can give up. The zero Value is empty.
type Value[T any] struct {
	init  sync.Once
	lock  chan struct{}
	value T
	done  bool
}

// Get returns the value, which it computes if no earlier call has.
func (m *Value[T]) Get(ctx context.Context, compute func() (T, error)) (value T, err error) {
	m.init.Do(func() { m.lock = make(chan struct{}, 1) })
	select {
	case m.lock <- struct{}{}:
		defer func() { <-m.lock }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if !m.done {
		m.value, err = compute()
		m.done = err == nil
	}
	return m.value, err
}
