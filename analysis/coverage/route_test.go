package coverage_test

import (
	"maps"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/internal/covertest"
	"erlflow/analysis/measure"
	"erlflow/analysis/store"
)

// In routes each flow from Via* goes through the module between, although front could carry it alone.
var routes = files{
	"src/front.erl": `-module(front).
-export([run/2, id/1]).
run(Direct, Module) ->
    ViaCall = 1,
    Called = case Direct of true -> id(ViaCall); false -> between:id(ViaCall) end,
    ViaCarrier = 2,
    {Carried} = case Direct of true -> id({ViaCarrier}); false -> between:id({ViaCarrier}) end,
    ViaLoose = 3,
    Loose = case Direct of true -> id(ViaLoose); false -> Module:id(ViaLoose) end,
    Shown = 4,
    between:ignore(Shown),
    Kept = id(Shown),
    {Called, Carried, Loose, Kept}.
id(X) -> X.
`,
	"src/between.erl": `-module(between).
-export([id/1, ignore/1]).
id(Y) -> front:id(Y).
ignore(_) -> ok.
`,
}

var (
	throughBetween = []string{"ViaCall -> Called", "ViaCarrier -> Carried", "ViaLoose -> Loose"}
	editedBetween  = files{"src/between.erl": routes["src/between.erl"] + "% edited\n"}
)

func requireRerouted(t *testing.T, now files, data *store.Data) {
	t.Helper()
	before, after := covered(t, lay(t, load(t, routes), data, "")), covered(t, lay(t, load(t, now), data, ""))
	for _, name := range throughBetween {
		require.True(t, before[name], name)
		require.Contains(t, after, name)
		assert.False(t, after[name], name)
	}
	assert.True(t, after["Shown -> Kept"], "it shares a helper with the changed module, and never comes back from that")
}

func TestOnlyFlowsThroughAChangedModuleAreDropped(t *testing.T) {
	data := cover(t, load(t, routes), measure.Tests{Calls: []string{"front:run(false, between)"}})
	removed := maps.Clone(routes)
	delete(removed, "src/between.erl")
	for name, now := range map[string]files{
		"edited":   covertest.With(routes, editedBetween),
		"excluded": covertest.With(routes, files{"erlflow.config": "{exclude, [between]}."}),
		"removed":  removed,
	} {
		t.Run(name, func(t *testing.T) { requireRerouted(t, now, data) })
	}
}

func TestAChangedFunctionThatNeverRanCarriedNothing(t *testing.T) {
	data := cover(t, load(t, routes), measure.Tests{Calls: []string{"front:run(true, between)"}})
	after := covered(t, lay(t, load(t, covertest.With(routes, editedBetween)), data, ""))
	for _, name := range throughBetween {
		assert.True(t, after[name], name)
	}
}

// The first release wrote the file, with the call front:run(false, between). It must never be written again.
func TestVersion1TellsTheRoutes(t *testing.T) {
	file, err := os.ReadFile("testdata/routes.version1")
	require.NoError(t, err)
	data, err := store.Decode(file)
	require.NoError(t, err)
	assert.Empty(t, lay(t, load(t, routes), data, "").Stale)
	requireRerouted(t, covertest.With(routes, editedBetween), data)
}
