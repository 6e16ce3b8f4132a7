package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
)

// goals are the flags that say which figures matter, and how high they must be.
type goals struct {
	level
	texts     []string
	bare      bool // no flows are shown
	recommend bool // each module's recommended level is

	thresholds []coverage.Threshold
	levels     []flow.Level          // that the thresholds name
	criteria   []*criteria.Criterion // likewise
}

func (g *goals) register(cmd *cobra.Command) {
	g.level.register(cmd)
	cmd.Flags().StringSliceVar(&g.texts, "fail-under", nil,
		"exit with status 1 under `[NAME=]PERCENT`; NAME is a level (default: --level), lines, branches, functions or a criterion")
}

func (g *goals) parse() error {
	for _, text := range g.texts {
		t, err := coverage.ParseThreshold(text, g.Level)
		if err != nil {
			return err
		}
		if level, err := flow.ParseLevel(t.Name); err == nil {
			g.levels = append(g.levels, level)
		} else if !slices.Contains(coverage.Conventional, t.Name) {
			criterion, err := criteria.Named(t.Name)
			if err != nil {
				return fmt.Errorf("%w, or a level, lines, branches or functions", err)
			}
			t.Name = criterion.Name
			g.criteria = append(g.criteria, criterion)
		}
		g.thresholds = append(g.thresholds, t)
	}
	return nil
}

// summary counts the criteria that are shown, and all that the thresholds need.
func (g *goals) summary(cmd *cobra.Command, c *coverage.Coverage, filter snapshot.Filter, shown func(*criteria.Criterion) bool) (*coverage.Summary, error) {
	available := c.Criteria()
	for _, criterion := range g.criteria {
		if !slices.Contains(available, criterion) {
			return nil, fmt.Errorf("no run has recorded %s: give cover --criteria %[1]s", criterion.Name)
		}
	}
	wanted := slices.DeleteFunc(available, func(c *criteria.Criterion) bool { return !shown(c) && !slices.Contains(g.criteria, c) })
	defer noteIfSlow(cmd, "counting the flows, which can take a while in a large application")()
	return c.Summary(cmd.Context(), coverage.Request{Filter: filter, Level: g.Level, Also: g.levels, Bare: g.bare, Criteria: wanted, Recommend: g.recommend})
}

// check names each threshold that is missed.
func (g *goals) check(cmd *cobra.Command, s *coverage.Summary) (status error) {
	if len(g.thresholds) > 0 && len(s.Unread) > 0 {
		note(cmd, "no threshold is met while code cannot be read; mend or exclude %s", strings.Join(s.Unread, ", "))
		status = exitStatus(statusFailed)
	}
	for _, t := range g.thresholds {
		if err := t.Check(s.Figures); err != nil {
			note(cmd, "%v", err)
			status = exitStatus(statusFailed)
		}
	}
	return status
}
