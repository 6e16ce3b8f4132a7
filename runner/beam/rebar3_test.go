//go:build rebar3

package beam_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRebar3InAnUmbrella(t *testing.T) {
	t.Parallel()
	p := unpack(t, "umbrella")
	r := p.command("rebar3 as extra do eunit, ct").clean()
	assert.Equal(t, []string{"price_test", "sells"}, r.testsOf("shop:price/1"))
	assert.Equal(t, []string{"FromShop"}, r.sources("Net"))
	assert.Equal(t, 1, r.entries("tax:only_in_profile/0"))
	assert.Equal(t, 25, r.entries("tax:idempotent/1"), "PropEr's runs")
	assert.Len(t, r.units, 1, "the compiler loaded the behaviour early, but that did not split the program")
	assert.NotContains(t, p.plain("cat _build/*/lib/*/ebin/*.beam"), "erlflow_probe")
}

func TestRebar3WithCoverEnabledAndAPlugin(t *testing.T) {
	t.Parallel()
	r := unpack(t, "plugin").command("rebar3 do eunit, property, cover")
	assert.Equal(t, 0, r.Status, r.output.String())
	assert.Equal(t, []string{"cover is enabled, but gets no data for the modules that erlflow measures"}, r.warnings)
	assert.Empty(t, r.finished.Incomplete)
	assert.Equal(t, 1+25, r.entries("double:it/1"))
}

func TestMeck(t *testing.T) {
	t.Parallel()
	r := unpack(t, "meck").eunit().clean()
	assert.Equal(t, []string{"before_test", "passthrough_test", "unloaded_test"}, r.testsOf("store:get/1"))
	assert.Equal(t, []string{"mocked_test"}, r.testsOf("client:fetch/0"))
	assert.Len(t, r.units, 1)
	assert.Len(t, r.units[0].Modules, 2)
}
