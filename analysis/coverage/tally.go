package coverage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/flowgraph"
)

// Met returns the tally of each requirement that is covered, given the name of a level or of any criterion.
// With ErrTooMany it returns those that could be listed.
func (c *Coverage) Met(ctx context.Context, name string, filter snapshot.Filter) ([]store.Tally, error) {
	var met []store.Tally
	add := func(t store.Tally) {
		if t.Hits > 0 {
			met = append(met, t)
		}
	}
	if level, err := flow.ParseLevel(name); err == nil {
		for _, u := range c.Units {
			filters := u.filter(filter)
			for f := range u.observedIndex {
				if filters.AdmitsFlow(f) {
					add(u.Flow(f, level))
				}
			}
		}
		return met, nil
	}
	if slices.Contains(Conventional, name) {
		for _, u := range c.Units {
			for id, f := range u.filter(filter) {
				for _, tally := range newModuleCounter(u, flowgraph.ModuleID(id), f).tallies(name) {
					add(tally)
				}
			}
		}
		return met, nil
	}
	criterion, err := criteria.Named(name)
	if err != nil {
		return nil, fmt.Errorf("%w, %s or a level", err, strings.Join(Conventional, ", "))
	}
	if criterion.Recorded && !c.Collected(criterion.Name) {
		return nil, fmt.Errorf("no run has recorded %s: give cover --criteria %s", name, name)
	}
	listings, err := c.require(ctx, criterion, filter)
	for _, l := range listings {
		if len(l.Exceeded) > 0 {
			err = fmt.Errorf("%s in %s: %w", name, l.module.Name, ErrTooMany)
		}
		for _, r := range l.Requirements {
			add(l.tally(r))
		}
	}
	return met, err
}

// ErrTooMany reports that a criterion's requirements cannot all be listed.
var ErrTooMany = errors.New("there are too many requirements to list")

// LineTallies returns the tally of each executable line of a module, by number.
func (c *Coverage) LineTallies(m *snapshot.Module, filter snapshot.Filter) map[int]store.Tally {
	u, id := c.Unit(m)
	if u == nil {
		return nil
	}
	counter := newModuleCounter(u, id, filter.ForModule(m))
	counter.countLines()
	tallies := map[int]store.Tally{}
	for number, line := range counter.lines {
		tallies[number] = line.Tally
	}
	return tallies
}

// ChainCovered reports whether a value took a chain by a route of a standard
// level. It is false unless a run has recorded the chains of that level.
func (u *Unit) ChainCovered(chain flow.Chain, level flow.Level) bool {
	return criteria.TallyChain(u, criteria.OfChain(chain).AsWritten(u.Program), level).Hits > 0
}
