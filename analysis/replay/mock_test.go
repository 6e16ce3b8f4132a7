//go:build rebar3

// Like rebar3, meck comes with Debian's OTP only.

package replay_test

import (
	"slices"
	"testing"

	"erlflow/analysis/measure"
)

var mockHops = []hop{
	{name: "mock_argument", followed: true}, {name: "mock_result", followed: true}, {name: "mock_exception", followed: true},
	{name: "mocked_fun", followed: true}, {name: "mock_applied", followed: true}, {name: "mock_callback", followed: true},
	{name: "mock_unloaded"}, {name: "mock_library"},
}

func TestMocksMakeUsInventNothing(t *testing.T) {
	checkRandom(t, measure.Beam, slices.Concat(hops, mockHops))
}
