package server

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLimiterIsFreedByPanicsAndByGivingUp(t *testing.T) {
	g := newLimiter("tests", 1, 1)
	require.NoError(t, g.admit())
	err := g.run(t.Context(), func() error {
		require.NoError(t, g.admit())
		require.ErrorContains(t, g.admit(), "1 tests are running and 1 are waiting")
		gone, giveUp := context.WithCancel(t.Context())
		giveUp()
		require.ErrorIs(t, g.run(gone, nil), context.Canceled)
		panic("a fault")
	})
	require.ErrorContains(t, err, "a fault")
	require.Empty(t, g.admitted)
	require.Empty(t, g.running)
}
