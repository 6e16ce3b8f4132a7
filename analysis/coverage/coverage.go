package coverage

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/cfa"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// Coverage is what the tests did, laid over the code.
type Coverage struct {
	// Snapshot has the code as it ran. Use it, and not the one that was asked, for the IDs in any answer.
	Snapshot *snapshot.Snapshot
	Scope    snapshot.Scope
	Units    []*Unit

	HasData    bool         // without data nothing is covered
	Tests      []store.Test // what the Tests of a tally index
	Runners    []string
	Incomplete []string // why some of what happened may be missing
	Stale      []Stale

	collected  []string // the names under which current data has tallies
	marks      []*infeasible.Mark
	markErrors []source.Diagnostic
}

// Criteria returns the criteria that can be reported: those that every run has, and those that some run recorded.
func (c *Coverage) Criteria() []*criteria.Criterion {
	return slices.DeleteFunc(slices.Clone(criteria.All), func(criterion *criteria.Criterion) bool {
		return criterion.Recorded && !c.Collected(criterion.Name)
	})
}

// Collected reports whether a run recorded what has the given name.
func (c *Coverage) Collected(name string) bool { return slices.Contains(c.collected, name) }

// noteUnderstated names what only some runs of the layers have recorded.
func (c *Coverage) noteUnderstated(layers []*store.Layer) {
	everything := criteria.Recording{Criteria: criteria.All, Processes: true}
	names := slices.DeleteFunc(everything.Names(), func(name string) bool {
		return !c.Collected(name) || !slices.ContainsFunc(layers, func(l *store.Layer) bool { return !slices.Contains(l.Always, name) })
	})
	if len(names) > 0 {
		c.Incomplete = append(c.Incomplete, "only some of the runs recorded "+strings.Join(names, ", ")+", so those figures may be too low: give each run the same --criteria")
	}
}

// A Stale is a module whose coverage is dropped, as it was measured on other text.
type Stale struct {
	Module  string
	File    string // the one that has changed: the module's own, a header or a build file
	Partial bool   // other runs did measure the current text
}

// A Unit is the coverage of one unit, by the IDs of its program. It is a criteria.Tallies.
type Unit struct {
	*snapshot.Unit
	nodes, rows   [][]store.Tally // by module
	edges         map[[2]cfa.Node]store.Tally
	observed      []observedFlow
	observedIndex map[flow.Flow]int32
	others        map[string]map[string]Met // by the name of a criterion, and then by entity.Key
	marks         *infeasible.Marks
}

// A observedFlow is a flow that some value made.
type observedFlow struct {
	flow.Flow
	arrivals  []arrival
	covered   flow.Levels
	loose     flow.Levels // by a route with a step that the analysis does not demand
	predicted flow.Levels // by any other, in a run of just the code at hand, so that the analysis must list it
}

// An arrival is the times that a value made a flow by routes that need the same joins.
type arrival struct {
	store.Tally
	needs flow.Level
}

// lookup returns the zero madeFlow for a flow that no value made.
func (u *Unit) lookup(f flow.Flow) observedFlow {
	if i, ok := u.observedIndex[f]; ok {
		return u.observed[i]
	}
	return observedFlow{}
}

// arrive notes an arrival.
func (u *Unit) arrive(f flow.Flow, a arrival) *observedFlow {
	i, ok := u.observedIndex[f]
	if !ok {
		i = int32(len(u.observed))
		u.observedIndex[f] = i
		u.observed = append(u.observed, observedFlow{Flow: f})
	}
	m := &u.observed[i]
	m.arrivals = append(m.arrivals, a)
	m.covered = m.covered.Union(flow.Needing(a.needs))
	return m
}

// meet adds to what is stored for some entities under the name of a criterion.
func (u *Unit) meet(name string, entities []entity.Ref, tally store.Tally) {
	if u.others[name] == nil {
		u.others[name] = map[string]Met{}
	}
	key := entity.Key(entities)
	u.others[name][key] = Met{entities, u.others[name][key].Plus(tally)}
}

// A Met is a requirement that was met.
type Met struct {
	Entities []entity.Ref
	store.Tally
}

// Uncovered returns the coverage of a unit in which nothing has run.
func Uncovered(u *snapshot.Unit) *Unit {
	c := &Unit{Unit: u, edges: map[[2]cfa.Node]store.Tally{}, observedIndex: map[flow.Flow]int32{}, others: map[string]map[string]Met{}}
	for _, m := range u.Modules {
		c.nodes = append(c.nodes, make([]store.Tally, len(m.Graph.Nodes)))
		c.rows = append(c.rows, make([]store.Tally, len(m.Graph.Clauses)))
	}
	return c
}

// Unit returns the coverage of the unit that has a module of c.Snapshot, and
// the module's ID in it. It returns nil for a module that is not measured.
func (c *Coverage) Unit(m *snapshot.Module) (*Unit, flowgraph.ModuleID) {
	for _, u := range c.Units {
		if id := slices.Index(u.Modules, m); id >= 0 {
			return u, flowgraph.ModuleID(id)
		}
	}
	return nil, 0
}

// Node says how often a node was begun.
func (u *Unit) Node(n cfa.Node) store.Tally { return u.nodes[n.Module][n.ID] }

// Entity says how often a node was begun, or a row taken.
func (u *Unit) Entity(r entity.Ref) store.Tally {
	if r.Kind == entity.Row {
		return u.rows[r.Module][r.ID]
	}
	return u.Node(r.Node())
}

// Stored returns the tally that runs stored for some entities under the name of a criterion.
func (u *Unit) Stored(name string, entities []entity.Ref) store.Tally {
	return u.others[name][entity.Key(entities)].Tally
}

// AllStored yields, in no order, all that runs stored under the name of a criterion.
func (u *Unit) AllStored(name string) iter.Seq[Met] { return maps.Values(u.others[name]) }

// Pair says how often a du-pair was made.
func (u *Unit) Pair(f flow.Flow) store.Tally { return u.Flow(f, flow.Pairs) }

// Edge says how often a computed edge was taken, or that from a node to its Next.
func (u *Unit) Edge(from, to cfa.Node) store.Tally { return u.edges[[2]cfa.Node{from, to}] }

// Flow says how often a value made a flow by a route of the level.
func (u *Unit) Flow(f flow.Flow, level flow.Level) (total store.Tally) {
	for _, a := range u.lookup(f).arrivals {
		if level.Allows(a.needs) {
			total = total.Plus(a.Tally)
		}
	}
	return total
}

// Covered reports whether a value made a flow by a route of the level.
func (u *Unit) Covered(f flow.Flow, level flow.Level) bool {
	return u.lookup(f).covered.Has(level)
}

// TestNames returns the names of the tests of a tally. It is never nil.
func (c *Coverage) TestNames(t store.Tally) []string {
	names := make([]string, len(t.Tests))
	for i, test := range t.Tests {
		names[i] = c.Tests[test].String()
	}
	return names
}

// filter sets a filter up for the unit, with what has run.
func (u *Unit) filter(f snapshot.Filter) snapshot.UnitFilter {
	all := f.ForUnit(u.Unit)
	for id, m := range all {
		m.Ran = func(node flowgraph.NodeID) bool { return u.nodes[id][node].Hits > 0 }
	}
	return all
}

// IsStale reports whether all that was measured of a module was measured on other text.
func (c *Coverage) IsStale(module string) bool {
	for _, stale := range c.Stale {
		if stale.Module == module {
			return !stale.Partial
		}
	}
	return false
}
