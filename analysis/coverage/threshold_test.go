package coverage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/flow"
)

func TestThresholds(t *testing.T) {
	figures := Figures{
		"asf": {Required: 1000, Covered: 707}, "lines": {Required: 10_000, Covered: 9_999},
		"all-uses": {Required: 10, Covered: 8, Infeasible: 2}, "all-du-paths": {Required: 5, Covered: 5, MoreThan: true},
	}
	for text, passes := range map[string]bool{
		"70.7": true, "fs=70.7%": true, "70.71": false, "lines=99.99": true, "lines=100": false,
		"all-uses=100": true, "all-du-paths=0": false, "branches=100": true,
	} {
		threshold, err := ParseThreshold(text, flow.Alias|flow.Structure|flow.Closure)
		require.NoError(t, err)
		assert.Equal(t, passes, threshold.Check(figures) == nil, text)
	}
	for _, text := range []string{"", "lines", "lines=", "-1", "100.1", "NaN"} {
		_, err := ParseThreshold(text, flow.Full)
		require.Error(t, err, text)
	}
	assert.InDelta(t, 99.9, figures["lines"].Percent(), 0)
}
