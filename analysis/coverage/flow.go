package coverage

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/flowgraph"
	"erlflow/internal/parallel"
)

// A Flow is a definition and a use that a chain joins, with its places.
type Flow struct {
	From    snapshot.Place
	To      snapshot.Place
	Covered bool
	Hits    uint64
	// Loose marks a flow that no test need make, as it has a step that the analysis cannot foresee. One did.
	Loose bool
	// Infeasible is the reason that a mark gives for an uncovered flow.
	Infeasible string

	Unit  *Unit
	ID    flow.Flow // in the unit's program
	Level flow.Level

	set *flow.Set // that listed it, if one did
}

// Describe returns a flow with its places, and its coverage at a level.
func (u *Unit) Describe(f flow.Flow, level flow.Level) Flow {
	listed := Flow{From: u.Place(entity.OfDef(f.Def)), To: u.Place(entity.OfUse(f.Use)), Unit: u, ID: f, Level: level}
	for _, a := range u.lookup(f).arrivals {
		if level.Allows(a.needs) {
			listed.Covered = true
			listed.Hits += a.Hits
		}
	}
	listed.Infeasible = reasonOf(listed.Covered, u.marks.Flow(f))
	return listed
}

// Tally says how often a value made the flow at its level, and in which tests.
func (f Flow) Tally() store.Tally { return f.Unit.Flow(f.ID, f.Level) }

// listed is Describe for one of a set's flows.
func (u *Unit) listed(set *flow.Set, f flow.Flow) Flow {
	listed := u.Describe(f, set.Level)
	listed.set = set
	return listed
}

// sets returns the flows of each unit at a level.
func (c *Coverage) sets(ctx context.Context, level flow.Level) ([]*flow.Set, error) {
	return parallel.Map(ctx, c.Units, func(ctx context.Context, u *Unit) (*flow.Set, error) { return u.FlowsAt(ctx, level) })
}

// Flows lists the flows of a level: for each unit those that are required, by use and then by definition, and then the loose.
func (c *Coverage) Flows(ctx context.Context, level flow.Level, filter snapshot.Filter) (iter.Seq[Flow], error) {
	sets, err := c.sets(ctx, level)
	return func(yield func(Flow) bool) {
		for i, u := range c.Units {
			filters := u.filter(filter)
			for f := range sets[i].All() {
				if filters.AdmitsFlow(f) && !yield(u.listed(sets[i], f)) {
					return
				}
			}
			for _, f := range u.unlisted(sets[i], looseLevels) {
				listed := u.Describe(f, level)
				listed.Loose = true
				if filters.AdmitsFlow(f) && !yield(listed) {
					return
				}
			}
		}
	}, err
}

// Unpredicted lists the flows that happened by a route of the level, and that
// the analysis should have listed there but did not. Each is a fault of erlflow's.
func (c *Coverage) Unpredicted(ctx context.Context, level flow.Level) ([]Flow, error) {
	sets, err := c.sets(ctx, level)
	if err != nil {
		return nil, err
	}
	var rows []Flow
	for i, u := range c.Units {
		for _, f := range u.unpredicted(sets[i]) {
			rows = append(rows, u.Describe(f, level))
		}
	}
	return rows, nil
}

func looseLevels(m *observedFlow) flow.Levels { return m.loose }

// unpredicted spares a set that says itself that it lacks flows.
func (u *Unit) unpredicted(set *flow.Set) []flow.Flow {
	if len(set.Incomplete()) > 0 {
		return nil
	}
	return u.unlisted(set, func(m *observedFlow) flow.Levels { return m.predicted })
}

// unlisted returns, in order, the flows that a set lacks although their levels have its own.
func (u *Unit) unlisted(set *flow.Set, levels func(*observedFlow) flow.Levels) (found []flow.Flow) {
	for i := range u.observed {
		if m := &u.observed[i]; levels(m).Has(set.Level) && !set.Has(m.Flow) {
			found = append(found, m.Flow)
		}
	}
	slices.SortFunc(found, func(a, b flow.Flow) int {
		return cmp.Or(flowgraph.CompareRefs(a.Use, b.Use), flowgraph.CompareRefs(a.Def, b.Def))
	})
	return found
}

// A Step is a place that a value passes.
type Step struct {
	// How the value gets there: a flow.Join if the place is a definition, else "use", or
	// "carrier" for a use of the structure or closure that holds it.
	How    string
	At     snapshot.Place
	Entity entity.Ref // the definition or the use that is there
}

// The kinds of step that are no flow.Join.
const (
	UseStep     = "use"
	carrierStep = "carrier"
)

// Route returns the places of a flow's shortest chain, both ends included. A loose flow has none.
func (f Flow) Route(ctx context.Context) ([]Step, error) {
	if f.set != nil { // it has solved all that the search needs
		return Steps(f.Unit.Unit, f.set.Witness(f.ID)), ctx.Err()
	}
	a, err := f.Unit.Flows(ctx)
	if err != nil {
		return nil, err
	}
	chain, err := a.Witness(ctx, f.ID, f.Level)
	return Steps(f.Unit.Unit, chain), err
}

// Steps returns the places of one of a unit's chains.
func Steps(u *snapshot.Unit, chain flow.Chain) (steps []Step) {
	add := func(how string, r entity.Ref) { steps = append(steps, Step{how, u.Place(r), r}) }
	for _, pair := range chain {
		for _, carrier := range pair.Carrier {
			add(carrierStep, entity.OfUse(carrier))
		}
		add(pair.Join.String(), entity.OfDef(pair.Def))
		add(UseStep, entity.OfUse(pair.Use))
	}
	return steps
}

// FlowsBetween returns the flows of a level from a definition at one place to a use at another.
func (c *Coverage) FlowsBetween(ctx context.Context, from, to snapshot.PlacePattern, level flow.Level) ([]Flow, error) {
	flows, err := c.Flows(ctx, level, snapshot.Filter{})
	if err != nil {
		return nil, err
	}
	var found []Flow
	for f := range flows {
		if from.Matches(f.From) && to.Matches(f.To) {
			found = append(found, f)
		}
	}
	return found, nil
}
