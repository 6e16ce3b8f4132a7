package measure

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/replay"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/analysis/version"
	"erlflow/internal/parallel"
	"erlflow/runner/trace"
)

// A build is one version of each module that a runner has announced, by name.
//
// A command may build the same text several times, as rebar3 does for EUnit and
// for Common Test. Each build is stored as a layer, as if it had been a run of its own.
type build map[string]*snapshot.Module

// addVersion returns the builds with one more version. A module's first is in
// all of them. A later one starts a build, unless the last still has that of the one before.
func addVersion(builds []build, m *snapshot.Module) []build {
	last := len(builds) - 1
	switch old := builds[last][m.Name]; {
	case old == nil:
		for _, b := range builds {
			b[m.Name] = m
		}
	case last > 0 && builds[last-1][m.Name] == old:
		builds[last][m.Name] = m
	default:
		builds = append(builds, maps.Clone(builds[last]))
		builds[last+1][m.Name] = m
	}
	return builds
}

// A layerWriter stores the replay's tallies under the names of their entities.
type layerWriter struct {
	builds   []build
	layers   []*store.Layer // by build
	tests    map[trace.TestID]uint32
	compared map[[2]*snapshot.Module]version.Divergence
}

func (w layerWriter) write(u recordedUnit) {
	for node, tally := range u.tallies.Nodes {
		w.add(u, store.Nodes, tally, entity.OfNode(node))
		if slices.Contains(tally.Tests, 0) {
			w.add(u, store.UnownedNodes, &replay.Tally{Hits: 1}, entity.OfNode(node))
		}
	}
	for row, tally := range u.tallies.Rows {
		w.add(u, store.Rows, tally, entity.OfRow(row))
	}
	for step, tally := range u.tallies.Steps {
		from := entity.Ref{Module: step.Module, Kind: entity.Node, ID: int32(step.From)}
		if step.Row == 0 {
			w.add(u, store.Edges, tally, from, entity.Ref{Module: step.Module, Kind: entity.Node, ID: int32(step.To)})
		}
	}
	for edge, tally := range u.tallies.Edges {
		w.add(u, store.Edges, tally, entity.OfNode(edge.From), entity.OfNode(edge.To))
	}
	for route, tally := range u.tallies.Flows {
		prefix := store.Flows
		if route.Loose {
			prefix = store.LooseFlows
		}
		w.add(u, prefix+route.Needs.String(), tally, entity.OfDef(route.Def), entity.OfUse(route.Use))
	}
}

func (w layerWriter) add(u recordedUnit, name string, tally *replay.Tally, entities ...entity.Ref) {
	layer := w.layerFor(u, entities)
	if layer == nil {
		return
	}
	names := make([]store.Entity, len(entities))
	for i, r := range entities {
		names[i] = u.Modules[r.Module].Entities().Name(r)
	}
	stored := store.Tally{Hits: tally.Hits, Tests: make([]uint32, 0, len(tally.Tests))}
	for _, id := range tally.Tests {
		if index, known := w.tests[id]; known {
			stored.Tests = append(stored.Tests, index)
		}
	}
	layer.Criterion(name).Add(store.KeyOf(names...), stored)
}

// layerFor returns the layer of the first build that has the newest version among some entities. It
// returns nil if one of the others is in another version, and that build has other code there.
func (w layerWriter) layerFor(u recordedUnit, entities []entity.Ref) *store.Layer {
	if len(w.layers) == 1 {
		return w.layers[0]
	}
	newest := 0
	for _, r := range entities {
		m := u.Modules[r.Module]
		newest = max(newest, slices.IndexFunc(w.builds, func(b build) bool { return b[m.Name] == m }))
	}
	for _, r := range entities {
		m := u.Modules[r.Module]
		if w.divergence(m, w.builds[newest][m.Name]).Has(m.Graph, r) {
			return nil
		}
	}
	return w.layers[newest]
}

func (w layerWriter) divergence(m, other *snapshot.Module) version.Divergence {
	pair := [2]*snapshot.Module{m, other}
	if m != other && w.compared[pair] == nil {
		w.compared[pair] = version.Diverge(m.Graph, other.Graph)
	}
	return w.compared[pair]
}

// layersThatRan leaves out the builds that were only on a code path. It keeps one if nothing ran.
func (w layerWriter) layersThatRan() []*store.Layer {
	ran := slices.DeleteFunc(slices.Clone(w.layers), func(l *store.Layer) bool { return l.Criteria[store.Nodes] == nil })
	if len(ran) == 0 {
		return w.layers[:1]
	}
	return ran
}

// versions returns what is stored of the modules that are no tests. Those that a build lacks are as the snapshot has them.
func (r *recorder) versions(b build, ran *snapshot.Snapshot, in *version.Inputs) ([]store.Module, error) {
	modules := slices.DeleteFunc(slices.Clone(ran.Modules), func(m *snapshot.Module) bool { return m.Test })
	slices.SortFunc(modules, func(a, b *snapshot.Module) int { return cmp.Compare(a.Name, b.Name) })
	units := map[string]int{}
	for _, m := range modules {
		if name := r.tests.Scope.UnitOf(m); m.Measured() && units[name] == 0 {
			units[name] = len(units) + 1
		}
	}
	return parallel.Map(r.ctx, modules, func(_ context.Context, m *snapshot.Module) (store.Module, error) {
		m = cmp.Or(b[m.Name], m)
		v := version.Of(m, b[m.Name] != nil)
		if m.Measured() {
			v.Unit = units[r.tests.Scope.UnitOf(m)]
			in.Describe(m, cmp.Or(r.snapshot.Module(m.Name), m), &v, r.tests.NeedsTestBuild())
		}
		return v, nil
	})
}
