package analysis

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/flowgraph"
)

// A Requirement is one thing that a criterion demands, as the front ends list it.
type Requirement struct {
	ID         string  `json:"id"` // that of a mark on it
	Criterion  string  `json:"criterion"`
	Places     []Place `json:"places"` // see criteria.Requirement
	Covered    bool    `json:"covered"`
	Hits       uint64  `json:"hits,omitempty"`
	Infeasible string  `json:"infeasible,omitempty"` // the reason that a mark gives

	Unit  *UnitCoverage        `json:"-"`
	Sites criteria.Requirement `json:"-"`
	Tally store.Tally          `json:"-"`
}

// Requirements lists what a criterion demands, module by module. Beside that it
// says, in a sentence each, which code has too many requirements to list.
func (c *Coverage) Requirements(ctx context.Context, criterion *criteria.Criterion, filter Filter) (iter.Seq[Requirement], []string, error) {
	listings, err := c.require(ctx, criterion, filter)
	var tooMany []string
	for _, l := range listings {
		for _, excess := range l.Exceeded {
			name := l.module.Name
			if excess.Func != 0 {
				name = l.module.functionNames()[excess.Func]
			}
			tooMany = append(tooMany, fmt.Sprintf("%s has more than %d requirements of %s", name, excess.MoreThan, criterion.Name))
		}
	}
	return func(yield func(Requirement) bool) {
		indexes := map[*UnitCoverage]*infeasible.Index{}
		for _, l := range listings {
			if indexes[l.unit] == nil {
				indexes[l.unit] = infeasible.NewIndex(l.unit.Program)
			}
			for _, r := range l.Requirements {
				if !yield(l.unit.requirement(indexes[l.unit], criterion, r, l.tally(r))) {
					return
				}
			}
		}
	}, tooMany, err
}

func (u *UnitCoverage) requirement(index *infeasible.Index, c *criteria.Criterion, r criteria.Requirement, tally store.Tally) Requirement {
	return Requirement{
		ID: index.Mark(c.Name, r).ID(), Criterion: c.Name, Places: u.places(r), Covered: tally.Hits > 0, Hits: tally.Hits,
		Infeasible: reasonOf(tally.Hits > 0, u.marks.Requirement(c, r)), Unit: u, Sites: r, Tally: tally,
	}
}

func (u *Unit) places(sites []site.Ref) []Place {
	places := make([]Place, len(sites))
	for i, r := range sites {
		places[i] = u.Place(r)
	}
	return places
}

// A listing is the requirements of a module that pass a filter.
type listing struct {
	criteria.Listing
	unit   *UnitCoverage
	module *Module
	tally  func(criteria.Requirement) store.Tally
}

func (u *UnitCoverage) require(ctx context.Context, c *criteria.Criterion, module flowgraph.ModuleID, sieves sieves) (listing, error) {
	unit, err := u.ForCriteria(ctx)
	if err != nil {
		return listing{}, err
	}
	l, err := c.Require(ctx, unit, module)
	l.Requirements = slices.DeleteFunc(l.Requirements, func(r criteria.Requirement) bool { return !sieves.admit(r...) })
	passes := sieves[module].functions
	l.Exceeded = slices.DeleteFunc(l.Exceeded, func(e criteria.Excess) bool {
		return !passes[e.Func] && (e.Func != 0 || !slices.Contains(passes, true))
	})
	return listing{l, u, u.Modules[module], func(r criteria.Requirement) store.Tally { return c.Tally(unit, u, r) }}, err
}

func (c *Coverage) require(ctx context.Context, criterion *criteria.Criterion, filter Filter) ([]listing, error) {
	var all []listing
	for _, u := range c.Units {
		sieves := filter.sieves(u.Unit)
		for module := range flowgraph.ModuleID(len(u.Modules)) {
			l, err := u.require(ctx, criterion, module, sieves)
			if err != nil {
				return nil, err
			}
			all = append(all, l)
		}
	}
	return all, nil
}

// Met returns the tally of each requirement that is covered, given the name of a level, of a criterion, or Lines.
func (c *Coverage) Met(ctx context.Context, name string, filter Filter) ([]store.Tally, error) {
	var met []store.Tally
	add := func(t store.Tally) {
		if t.Hits > 0 {
			met = append(met, t)
		}
	}
	if level, err := flow.ParseLevel(name); err == nil {
		for f := range c.CoveredFlows(level, filter) {
			add(f.Unit.Flow(f.ID, level))
		}
		return met, nil
	}
	if name == Lines {
		for _, m := range c.Snapshot.Modules {
			for _, tally := range c.LineTallies(m, filter) {
				add(tally)
			}
		}
		return met, nil
	}
	criterion, err := criteria.Named(name)
	if err != nil {
		return nil, fmt.Errorf("%w, %s or a level", err, Lines)
	}
	if criterion.Recorded && !c.Collected(name) {
		return nil, fmt.Errorf("no run has recorded %s: give cover --criteria %s", name, name)
	}
	listings, err := c.require(ctx, criterion, filter)
	for _, l := range listings {
		if len(l.Exceeded) > 0 {
			return nil, &TooManyError{name, l.module.Name}
		}
		for _, r := range l.Requirements {
			add(l.tally(r))
		}
	}
	return met, err
}

// A TooManyError says that a criterion's requirements cannot all be listed.
type TooManyError struct{ Criterion, Module string }

func (e *TooManyError) Error() string {
	return fmt.Sprintf("%s has too many requirements of %s to list", e.Module, e.Criterion)
}

// CoveredFlows yields, in no order, the flows that a value has made by a route of the level. It needs no analysis.
func (c *Coverage) CoveredFlows(level flow.Level, filter Filter) iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		for _, u := range c.Units {
			sieves := filter.sieves(u.Unit)
			for f := range u.arrivals {
				if u.Covered(f, level) && sieves.admitFlow(f) && !yield(u.Describe(f, level)) {
					return
				}
			}
		}
	}
}

// LineTallies returns the tally of each executable line of a module, by number.
func (c *Coverage) LineTallies(m *Module, filter Filter) map[int]store.Tally {
	u, id := c.Unit(m)
	if u == nil {
		return nil
	}
	counter := newModuleCounter(u, id, filter.sieve(m))
	counter.countLines()
	tallies := map[int]store.Tally{}
	for number, line := range counter.lines {
		tallies[number] = line.Tally
	}
	return tallies
}

// ChainCovered reports whether a value took a chain by a route of a level of the
// ladder. It is false unless a run has recorded the chains of that level.
func (u *UnitCoverage) ChainCovered(chain flow.Chain, level flow.Level) bool {
	return criteria.TallyChain(u, criteria.OfChain(chain), level).Hits > 0
}
