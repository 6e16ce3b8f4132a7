package snapshot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/internal/covertest"
	"erlflow/analysis/snapshot"
)

func TestReloadRedoesOnlyWhatChanged(t *testing.T) {
	before := covertest.Load(t, covertest.TwoApps)
	reload := func(changes covertest.Files) (redone []string, next *snapshot.Snapshot) {
		next, err := before.Reload(t.Context(), covertest.Open(t, covertest.With(covertest.TwoApps, changes)))
		require.NoError(t, err)
		for _, m := range next.Modules {
			if m.Graph != before.Module(m.Name).Graph {
				redone = append(redone, m.Name)
			}
		}
		return redone, next
	}
	redone, _ := reload(nil)
	assert.Empty(t, redone)
	redone, _ = reload(covertest.Files{"erlflow.config": "{exclude, [relay]}."})
	assert.Equal(t, []string{"relay"}, redone)
	redone, _ = reload(covertest.Files{"apps/two/rebar.config": "{erl_opts, [{d, 'X'}]}."})
	assert.Equal(t, []string{"other"}, redone)

	old := before.Units(snapshot.AppScope)
	redone, next := reload(covertest.Files{"apps/one/include/one.hrl": "-define(EXTRA, 2).\n"})
	assert.Equal(t, []string{"front"}, redone)
	now := next.Units(snapshot.AppScope)
	assert.NotSame(t, old[0].Program, now[0].Program)
	assert.Same(t, old[1].Program, now[1].Program)
}
