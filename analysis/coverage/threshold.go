package coverage

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"erlflow/analysis/flow"
)

// A Threshold is the least coverage that is accepted for a level or a criterion.
type Threshold struct {
	Name    string
	Percent float64
}

// ParseThreshold reads NAME=PERCENT, or just PERCENT for the given level.
func ParseThreshold(text string, level flow.Level) (Threshold, error) {
	name, number, named := strings.Cut(text, "=")
	if !named {
		name = level.String()
		number = text
	} else if level, err := flow.ParseLevel(name); err == nil {
		name = level.String()
	}
	percent, err := strconv.ParseFloat(strings.TrimSuffix(number, "%"), 64)
	if err != nil || math.IsNaN(percent) || percent < 0 || percent > 100 {
		return Threshold{}, fmt.Errorf("bad threshold %q: write a percentage, as 80 or lines=92.5", text)
	}
	return Threshold{name, percent}, nil
}

// Check returns why the figures miss the threshold, or nil. What no test can meet is not held against them.
func (t Threshold) Check(f Figures) error {
	switch c := f[t.Name].Feasible(); {
	case c.MoreThan:
		return fmt.Errorf("%s has more than %d requirements, so it has no percentage to hold against %v%%", t.Name, c.Required, t.Percent)
	case float64(c.Covered)*100 < t.Percent*float64(c.Required)-1e-6: // the margin is for decimal fractions
		return fmt.Errorf("%s coverage is %.1f%% (%d of %d), under the threshold of %v%%", t.Name, c.Percent(), c.Covered, c.Required, t.Percent)
	}
	return nil
}
