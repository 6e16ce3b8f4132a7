package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// The names under which a layer keeps what every run collects.
const (
	storedNodes = "nodes"
	storedRows  = "rows"
	storedEdges = "edges"
	// These two are followed by the level that the routes need.
	storedFlows      = "flows "
	storedLooseFlows = "loose flows "
)

// StoredUnowned is the name under which a layer keeps the nodes that ran for no test in particular, as in a fixture.
const StoredUnowned = "nodes outside tests"

// Coverage lays stored coverage over the snapshot. The data may be nil, for the
// flows alone. The scope may be "", for that of the data, or else AppScope.
func (s *Snapshot) Coverage(ctx context.Context, data *store.Data, scope Scope) (*Coverage, error) {
	c := &Coverage{HasData: data != nil}
	data = cmp.Or(data, new(store.Data))
	if scope == "" && len(data.Layers) > 0 {
		scope = Scope(data.Layers[0].Scope)
	}
	c.Scope, c.Tests = cmp.Or(scope, AppScope), data.Tests
	s, err := s.WithFound(ctx, data)
	if err != nil {
		return nil, err
	}
	in, err := newInputs(s.Project)
	if err != nil {
		return nil, err
	}
	if c.Snapshot, err = s.asMeasured(ctx, data.Layers, in); err != nil {
		return nil, err
	}
	for _, u := range c.Snapshot.Units(c.Scope) {
		c.Units = append(c.Units, newUnitCoverage(u))
	}
	c.readMarks()

	credited, compared := map[string]bool{}, map[string]divergence{}
	var current []*store.Layer
	for _, layer := range data.Layers {
		j := c.newJoiner(layer, in, compared)
		if err := j.join(ctx); err != nil {
			return nil, err
		}
		for _, at := range j.current {
			credited[at.unit.Modules[at.id].Name] = true
		}
		c.Runners = append(c.Runners, layer.Runners...)
		if len(j.current) > 0 {
			current, c.Incomplete = append(current, layer), append(c.Incomplete, layer.Incomplete...)
			c.collected = slices.AppendSeq(c.collected, maps.Keys(layer.Criteria))
		}
	}
	c.noteUnderstated(current)
	for i, stale := range c.Stale {
		c.Stale[i].Partial = credited[stale.Module]
	}
	slices.SortFunc(c.Stale, func(a, b Stale) int { return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.File, b.File)) })
	c.Stale = slices.CompactFunc(c.Stale, func(a, b Stale) bool { return a.Module == b.Module })
	c.Runners, c.Incomplete = sortedSet(c.Runners), sortedSet(c.Incomplete)
	return c, nil
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

// A joiner credits the tallies of one layer.
type joiner struct {
	*Coverage
	layer    *store.Layer
	current  map[string]member // the modules whose text is as it was measured, by site.Prefix
	diverged map[*Module]bool  // those of which some tally was dropped, as the layer's build had other code there
	exact    bool              // all that the layer measured is measured now, in the same form and scope

	changed      map[string]bool // the modules that ran and are now stale, gone or left out, by site.Prefix
	changedUnits map[int]bool    // the stored units that have one
	former       map[int]*formerUnit
}

// A member is a module of a unit.
type member struct {
	unit *UnitCoverage
	id   flowgraph.ModuleID
	divergence
	storedUnit int // see store.Module.Unit
}

// newJoiner sorts the layer's modules into the current and the stale. Layers share what is compared, by the hash of a version.
func (c *Coverage) newJoiner(layer *store.Layer, in *inputs, compared map[string]divergence) *joiner {
	j := &joiner{
		Coverage: c, layer: layer, current: map[string]member{}, diverged: map[*Module]bool{}, exact: Scope(layer.Scope) == c.Scope,
		changed: map[string]bool{}, changedUnits: map[int]bool{}, former: map[int]*formerUnit{},
	}
	members := map[string]member{}
	for _, u := range c.Units {
		for id, m := range u.Modules {
			members[m.Name] = member{unit: u, id: flowgraph.ModuleID(id)}
		}
	}
	for i := range layer.Modules {
		v := &layer.Modules[i]
		at, measured := members[v.Name]
		if v.Omitted != "" || !measured {
			j.exact = j.exact && v.Omitted != "" && !measured
			j.noteChanged(v)
			continue
		}
		m := at.unit.Modules[at.id]
		if file := in.changedSince(m, v); file != "" {
			c.Stale = append(c.Stale, Stale{Module: m.Name, File: file})
			j.exact = false
			j.noteChanged(v)
			continue
		}
		if _, done := compared[v.Hash]; !done {
			compared[v.Hash] = m.divergence(v)
		}
		at.divergence, at.storedUnit = compared[v.Hash], v.Unit
		j.current[site.Prefix(m.Graph.Name)], j.exact = at, j.exact && (v.Hash == "" || m.isVersion(v))
	}
	return j
}

func (j *joiner) noteChanged(v *store.Module) {
	if v.Hash != "" && j.Scope != ModuleScope {
		j.changed[site.Prefix(v.Name)], j.changedUnits[v.Unit] = true, true
	}
}

func (j *joiner) join(ctx context.Context) error {
	layer := j.layer
	if scope := Scope(layer.Scope); scope != j.Scope && len(j.current) > 0 {
		j.Incomplete = append(j.Incomplete, fmt.Sprintf("a run followed flows in the scope %s, not %s, so only its du-pairs are credited", scope, j.Scope))
	}
	for name, tallies := range layer.Criteria {
		credit := j.creditor(name, Scope(layer.Scope))
		for key, tally := range tallies.All() {
			if u, sites := j.resolve(key); u != nil {
				if err := cmp.Or(ctx.Err(), credit(ctx, u, sites, tally)); err != nil {
					return err
				}
			}
		}
	}
	for m := range j.diverged {
		j.Incomplete = append(j.Incomplete, "runs built "+m.Name+" with different macros or transforms; where the code differs, only one build is credited")
	}
	return nil
}

// resolve returns the sites of a key, or no unit unless all are current and in one.
func (j *joiner) resolve(key store.Key) (u *UnitCoverage, sites []site.Ref) {
	for _, name := range key.Sites() {
		at, ok := j.current[site.ModuleOf(name)]
		if !ok || u != nil && at.unit != u {
			return nil, nil
		}
		m := at.unit.Modules[at.id]
		r, ok := m.sites().Find(name)
		if !ok { // only that build has the code
			return nil, nil
		} else if at.has(m.Graph, r) {
			if m.Counts(r) {
				j.diverged[m] = true
			}
			return nil, nil
		}
		r.Module = at.id
		u, sites = at.unit, append(sites, r)
	}
	return u, sites
}

// A creditor credits one requirement of some criterion.
type creditor func(ctx context.Context, u *UnitCoverage, sites []site.Ref, tally store.Tally) error

func (j *joiner) creditor(name string, scope Scope) creditor {
	for _, prefix := range []string{storedFlows, storedLooseFlows} {
		if needs, err := flow.ParseLevel(strings.TrimPrefix(name, prefix)); strings.HasPrefix(name, prefix) && err == nil {
			return j.flowCreditor(needs, prefix == storedLooseFlows, scope)
		}
	}
	if c, err := criteria.Named(name); err == nil && c.Level.Allows(flow.Structure) {
		return j.chainCreditor(name, c.Level)
	}
	return func(_ context.Context, u *UnitCoverage, sites []site.Ref, tally store.Tally) error {
		switch r := sites[0]; {
		case name == storedNodes && shaped(sites, site.Node):
			u.nodes[r.Module][r.ID] = u.nodes[r.Module][r.ID].Plus(tally)
		case name == storedRows && shaped(sites, site.Row):
			u.rows[r.Module][r.ID] = u.rows[r.Module][r.ID].Plus(tally)
		case name == storedEdges && shaped(sites, site.Node, site.Node):
			edge := [2]cfa.Node{r.Node(), sites[1].Node()}
			u.edges[edge] = u.edges[edge].Plus(tally)
		default:
			u.meet(name, sites, tally)
		}
		return nil
	}
}

func shaped(sites []site.Ref, kinds ...site.Kind) bool {
	return slices.EqualFunc(sites, kinds, func(r site.Ref, kind site.Kind) bool { return r.Kind == kind })
}

// chainCreditor credits chains with carriers. A chain names each definition that its value passes, but not where a carrier goes.
func (j *joiner) chainCreditor(name string, level flow.Level) creditor {
	return func(ctx context.Context, u *UnitCoverage, sites []site.Ref, tally store.Tally) error {
		ends := []site.Ref{sites[0], sites[len(sites)-1]}
		if !shaped(ends, site.Def, site.Use) {
			return nil
		}
		rerouted, err := j.mayBeRerouted(ctx, u, ends[0], ends[1], level, true)
		if err == nil && !rerouted {
			u.meet(name, sites, tally)
		}
		return err
	}
}

// flowCreditor credits the flows of one kind of route, unless that may have led through code which has changed.
func (j *joiner) flowCreditor(needs flow.Level, loose bool, scope Scope) creditor {
	return func(ctx context.Context, u *UnitCoverage, sites []site.Ref, tally store.Tally) error {
		if !shaped(sites, site.Def, site.Use) || scope != j.Scope && needs != flow.Pairs {
			return nil
		}
		if rerouted, err := j.mayBeRerouted(ctx, u, sites[0], sites[1], needs, loose); rerouted || err != nil {
			return err
		}
		f := flow.Flow{Def: sites[0].Def(), Use: sites[1].Use()}
		if m := u.arrive(f, arrival{tally, needs}); loose {
			m.loose = m.loose.Union(flow.Needing(needs))
		} else if j.exact {
			m.foreseen = m.foreseen.Union(flow.Needing(needs))
		}
		return nil
	}
}
