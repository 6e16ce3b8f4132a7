package coverage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/analysis/version"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/internal/distinct"
)

// Join lays stored coverage over the snapshot. The data may be nil, for the
// flows alone. The scope may be "", for that of the data, or else AppScope.
func Join(ctx context.Context, s *snapshot.Snapshot, data *store.Data, scope snapshot.Scope) (*Coverage, error) {
	c := &Coverage{HasData: data != nil}
	data = cmp.Or(data, new(store.Data))
	if scope == "" && len(data.Layers) > 0 {
		scope = snapshot.Scope(data.Layers[0].Scope)
	}
	c.Scope = cmp.Or(scope, snapshot.AppScope)
	c.Tests = data.Tests
	s, err := s.WithFound(ctx, data.Found())
	if err != nil {
		return nil, err
	}
	in, err := version.NewInputs(s.Project)
	if err != nil {
		return nil, err
	}
	if c.Snapshot, err = version.AsMeasured(ctx, s, data.Layers, in); err != nil {
		return nil, err
	}
	for _, u := range c.Snapshot.Units(c.Scope) {
		c.Units = append(c.Units, Uncovered(u))
	}
	c.readMarks()

	credited := map[string]bool{}
	compared := map[string]version.Divergence{}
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
			current = append(current, layer)
			c.Incomplete = append(c.Incomplete, layer.Incomplete...)
			c.collected = slices.AppendSeq(c.collected, maps.Keys(layer.Criteria))
		}
	}
	c.noteUnderstated(current)
	for i, stale := range c.Stale {
		c.Stale[i].Partial = credited[stale.Module]
	}
	slices.SortFunc(c.Stale, func(a, b Stale) int { return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.File, b.File)) })
	c.Stale = slices.CompactFunc(c.Stale, func(a, b Stale) bool { return a.Module == b.Module })
	c.Runners = distinct.Sorted(c.Runners)
	c.Incomplete = distinct.Sorted(c.Incomplete)
	return c, nil
}

// A joiner credits the tallies of one layer.
type joiner struct {
	*Coverage
	layer    *store.Layer
	current  map[string]member         // the modules whose text is as it was measured, by entity.Prefix
	diverged map[*snapshot.Module]bool // those of which some tally was dropped, as the layer's build had other code there
	exact    bool                      // all that the layer measured is measured now, in the same form and scope

	changed      map[string]bool // the modules that ran and are now stale, gone or left out, by entity.Prefix
	changedUnits map[int]bool    // the stored units that have one
	former       map[int]*formerUnit
}

// A member is a module of a unit.
type member struct {
	unit *Unit
	id   flowgraph.ModuleID
	version.Divergence
	storedUnit int // see store.Module.Unit
}

// newJoiner sorts the layer's modules into the current and the stale. Layers share what is compared, by the hash of a version.
func (c *Coverage) newJoiner(layer *store.Layer, in *version.Inputs, compared map[string]version.Divergence) *joiner {
	j := &joiner{
		Coverage: c, layer: layer, current: map[string]member{}, diverged: map[*snapshot.Module]bool{}, exact: snapshot.Scope(layer.Scope) == c.Scope,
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
		if file := in.ChangedSince(m, v); file != "" {
			c.Stale = append(c.Stale, Stale{Module: m.Name, File: file})
			j.exact = false
			j.noteChanged(v)
			continue
		}
		if _, done := compared[v.Hash]; !done {
			compared[v.Hash] = version.DivergenceFrom(m, v)
		}
		at.Divergence = compared[v.Hash]
		at.storedUnit = v.Unit
		j.current[entity.Prefix(m.Graph.Name)] = at
		j.exact = j.exact && (v.Hash == "" || version.Matches(m, v))
	}
	return j
}

func (j *joiner) noteChanged(v *store.Module) {
	if v.Hash != "" && j.Scope != snapshot.ModuleScope {
		j.changed[entity.Prefix(v.Name)] = true
		j.changedUnits[v.Unit] = true
	}
}

func (j *joiner) join(ctx context.Context) error {
	layer := j.layer
	if scope := snapshot.Scope(layer.Scope); scope != j.Scope && len(j.current) > 0 {
		j.Incomplete = append(j.Incomplete, fmt.Sprintf("a run followed flows in the scope %s, not %s, so only its du-pairs are credited", scope, j.Scope))
	}
	for name, tallies := range layer.Criteria {
		credit := j.creditor(name, snapshot.Scope(layer.Scope))
		for key, tally := range tallies.All() {
			if u, entities := j.resolve(key); u != nil {
				if err := cmp.Or(ctx.Err(), credit(ctx, u, entities, tally)); err != nil {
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

// resolve returns the entities of a key, or no unit unless all are current and in one.
func (j *joiner) resolve(key store.Key) (u *Unit, entities []entity.Ref) {
	for _, name := range key.Entities() {
		at, ok := j.current[entity.ModuleOf(name)]
		if !ok || u != nil && at.unit != u {
			return nil, nil
		}
		m := at.unit.Modules[at.id]
		r, ok := m.Entities().Find(name)
		if !ok { // only that build has the code
			return nil, nil
		} else if at.Has(m.Graph, r) {
			if m.Counts(r) {
				j.diverged[m] = true
			}
			return nil, nil
		}
		r.Module = at.id
		u = at.unit
		entities = append(entities, r)
	}
	return u, entities
}

// A creditor credits one requirement of some criterion.
type creditor func(ctx context.Context, u *Unit, entities []entity.Ref, tally store.Tally) error

func (j *joiner) creditor(name string, scope snapshot.Scope) creditor {
	for _, prefix := range []string{store.Flows, store.LooseFlows} {
		if needs, err := flow.ParseLevel(strings.TrimPrefix(name, prefix)); strings.HasPrefix(name, prefix) && err == nil {
			return j.flowCreditor(needs, prefix == store.LooseFlows, scope)
		}
	}
	if c, err := criteria.Named(name); err == nil && c.Level.Allows(flow.Structure) {
		return j.chainCreditor(name, c.Level)
	}
	return func(_ context.Context, u *Unit, entities []entity.Ref, tally store.Tally) error {
		r := entities[0]
		switch {
		case name == store.Nodes && entity.HaveKinds(entities, entity.Node):
			u.nodes[r.Module][r.ID] = u.nodes[r.Module][r.ID].Plus(tally)
		case name == store.Rows && entity.HaveKinds(entities, entity.Row):
			u.rows[r.Module][r.ID] = u.rows[r.Module][r.ID].Plus(tally)
		case name == store.Edges && entity.HaveKinds(entities, entity.Node, entity.Node):
			edge := [2]cfa.Node{r.Node(), entities[1].Node()}
			u.edges[edge] = u.edges[edge].Plus(tally)
		default:
			u.meet(name, entities, tally)
		}
		return nil
	}
}

// chainCreditor credits chains with carriers. A chain names each definition that its value passes, but not where a carrier goes.
func (j *joiner) chainCreditor(name string, level flow.Level) creditor {
	return func(ctx context.Context, u *Unit, entities []entity.Ref, tally store.Tally) error {
		ends := []entity.Ref{entities[0], entities[len(entities)-1]}
		if !entity.HaveKinds(ends, entity.Def, entity.Use) {
			return nil
		}
		rerouted, err := j.mayBeRerouted(ctx, u, ends[0], ends[1], level, true)
		if err == nil && !rerouted {
			u.meet(name, entities, tally)
		}
		return err
	}
}

// flowCreditor credits the flows of one kind of route, unless that may have led through code which has changed.
func (j *joiner) flowCreditor(needs flow.Level, loose bool, scope snapshot.Scope) creditor {
	return func(ctx context.Context, u *Unit, entities []entity.Ref, tally store.Tally) error {
		if !entity.HaveKinds(entities, entity.Def, entity.Use) || scope != j.Scope && needs != flow.Pairs {
			return nil
		}
		if rerouted, err := j.mayBeRerouted(ctx, u, entities[0], entities[1], needs, loose); rerouted || err != nil {
			return err
		}
		f := flow.Flow{Def: entities[0].Def(), Use: entities[1].Use()}
		m := u.arrive(f, arrival{tally, needs})
		if loose {
			m.loose = m.loose.Union(flow.Needing(needs))
		} else if j.exact {
			m.predicted = m.predicted.Union(flow.Needing(needs))
		}
		return nil
	}
}
