package parallel_test

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/internal/parallel"
)

func TestMapKeepsTheOrder(t *testing.T) {
	got, err := parallel.Map(t.Context(), []string{"3", "1", "2"}, func(_ context.Context, s string) (int, error) { return strconv.Atoi(s) })
	require.NoError(t, err)
	assert.Equal(t, []int{3, 1, 2}, got)
}

func TestAnErrorCancelsTheOtherJobs(t *testing.T) {
	failure := errors.New("the first job fails")
	var begun atomic.Int64
	err := parallel.For(t.Context(), 1<<20, func(ctx context.Context, i int) error {
		begun.Add(1)
		if i == 0 {
			return failure
		}
		<-ctx.Done()
		return nil
	})
	require.ErrorIs(t, err, failure)
	assert.LessOrEqual(t, int(begun.Load()), runtime.GOMAXPROCS(0))
}

func TestAPanicIsAnError(t *testing.T) {
	err := parallel.For(t.Context(), 1, func(context.Context, int) error { panic("a fault") })
	assert.ErrorContains(t, err, "a fault")
}

func TestNoJobBeginsOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := parallel.For(ctx, 9, func(context.Context, int) error { return errors.New("it has begun") })
	assert.ErrorIs(t, err, context.Canceled)
}
