package analysis

import (
	"context"
	"sync"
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
