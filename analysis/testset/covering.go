package testset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// CoveringLine returns the tests that ran code that starts at a place: a statement
// of the line or, for a line with none, such as a clause's head, a clause or an expression.
func CoveringLine(c *coverage.Coverage, at snapshot.PlacePattern) ([]store.Test, error) {
	var sum store.Tally
	found := false
	for _, u := range c.Units {
		for id, m := range u.Modules {
			if !slices.ContainsFunc(m.Graph.Files.Files(), func(f *source.File) bool { return at.InFile(m, f.Path) }) {
				continue
			}
			tallies := talliesAt(u, flowgraph.ModuleID(id), at)
			if line, ok := c.LineTallies(m, snapshot.Filter{})[at.Line]; ok && at.Column == 0 && at.InFile(m, m.Path) {
				tallies = []store.Tally{line}
			}
			for _, t := range tallies {
				sum = sum.Plus(t)
				found = true
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("no measured code starts at %s:%d", at.File, at.Line)
	}
	return testsOf(c, sum), nil
}

// talliesAt prefers rows to nodes, since every call passes the nodes at the head of a function's first clause.
func talliesAt(u *coverage.Unit, module flowgraph.ModuleID, at snapshot.PlacePattern) (tallies []store.Tally) {
	m := u.Modules[module]
	gather := func(kind entity.Kind, count int) {
		for id := int32(1); int(id) < count; id++ {
			if r := (entity.Ref{Module: module, Kind: kind, ID: id}); m.Counts(r) && at.Matches(m.Place(r)) {
				tallies = append(tallies, u.Entity(r))
			}
		}
	}
	gather(entity.Row, len(m.Graph.Clauses))
	if len(tallies) == 0 {
		gather(entity.Node, len(m.Graph.Nodes))
	}
	return tallies
}

// CoveringFlow returns the tests that made a flow of the level between two places.
func CoveringFlow(ctx context.Context, c *coverage.Coverage, from, to snapshot.PlacePattern, level flow.Level) ([]store.Test, error) {
	flows, err := c.FlowsBetween(ctx, from, to, level)
	if err != nil {
		return nil, err
	}
	if len(flows) == 0 {
		return nil, errors.New("there is no such flow at the level " + level.String())
	}
	var sum store.Tally
	for _, f := range flows {
		sum = sum.Plus(f.Tally())
	}
	return testsOf(c, sum), nil
}

// testsOf returns the tests of a tally.
func testsOf(c *coverage.Coverage, t store.Tally) []store.Test {
	tests := make([]store.Test, len(t.Tests))
	for i, test := range t.Tests {
		tests[i] = c.Tests[test]
	}
	return tests
}
