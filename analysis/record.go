package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"erlflow/analysis/criteria"
	"erlflow/analysis/replay"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/runner/trace"
)

// A recorder is the sink of a run. It has the paths replayed, and turns their tallies into stored coverage.
type recorder struct {
	*replay.Replay
	ctx      context.Context
	tests    *Tests
	snapshot *Snapshot
	criteria *criteria.Recorder

	first   map[string]*Module // the first version of each module that the runner announced
	pending []*Module          // those that the replay does not have yet
	plans   map[*Module]*trace.Plan
	units   []recordedUnit
	begun   map[trace.TestID]trace.Test
}

type recordedUnit struct {
	*Unit
	coverage *replay.Coverage
}

func (s *Snapshot) newRecorder(ctx context.Context, tests *Tests, keys trace.Keys) *recorder {
	r := replay.New(keys)
	return &recorder{
		// The events of an interrupted run are still wanted, and they need edges.
		Replay: r, ctx: context.WithoutCancel(ctx), tests: tests, snapshot: s, criteria: criteria.NewRecorder(tests.Criteria, r),
		first: map[string]*Module{}, plans: map[*Module]*trace.Plan{}, begun: map[trace.TestID]trace.Test{},
	}
}

// add announces a version of a module, before any of its events.
func (r *recorder) add(m *Module, plan *trace.Plan) {
	if r.first[m.Name] == nil {
		r.first[m.Name] = m
	}
	r.pending, r.plans[m] = append(r.pending, m), plan
}

// Events implements trace.Sink.
func (r *recorder) Events(p trace.Process, events []uint32) {
	if len(r.pending) > 0 {
		r.flush()
	}
	r.Replay.Events(p, events)
}

// flush hands the pending modules to the replay. One that is loaded late joins the unit that it belongs to.
func (r *recorder) flush() {
	slices.SortStableFunc(r.pending, func(a, b *Module) int { return cmp.Compare(a.Path, b.Path) })
	for _, u := range r.snapshot.group(r.tests.Scope, r.pending) {
		plans := make([]*trace.Plan, len(u.Modules))
		for i, m := range u.Modules {
			plans[i] = r.plans[m]
		}
		known := slices.IndexFunc(r.units, func(old recordedUnit) bool { return old.Name == u.Name })
		if known >= 0 {
			u = r.snapshot.newUnit(u.Name, slices.Concat(r.units[known].Modules, u.Modules))
		}
		unit, err := u.ForCriteria(r.ctx)
		switch {
		case err != nil:
			r.Incomplete(err.Error())
			continue
		case known >= 0:
			r.units[known].Unit = u
			r.Extend(r.units[known].coverage, unit.Edges, plans)
		default:
			known, r.units = len(r.units), append(r.units, recordedUnit{u, r.Add(unit.Edges, plans)})
		}
		r.criteria.Add(r.units[known].coverage, unit)
	}
	r.pending = nil
}

// BeginTest implements trace.Sink.
func (r *recorder) BeginTest(id trace.TestID, test trace.Test) {
	r.begun[id] = test
	r.Replay.BeginTest(id, test)
}

// EndTest implements trace.Sink.
func (r *recorder) EndTest(id trace.TestID, outcome trace.Outcome, took time.Duration) {
	r.Replay.EndTest(id, outcome, took)
	if r.tests.Progress != nil {
		r.tests.Progress(storedTest(r.begun[id], outcome, took))
	}
}

func storedTest(t trace.Test, outcome trace.Outcome, took time.Duration) store.Test {
	return store.Test{TestID: TestID(t), Outcome: cmp.Or(store.Outcome(outcome), store.Unfinished), Duration: took}
}

// TestID returns what a runner's test is stored as.
func TestID(t trace.Test) store.TestID {
	name := t.Function
	if t.Detail != "" {
		name += " (" + t.Detail + ")"
	}
	return store.TestID{Framework: t.Framework, Module: t.Module, Name: strings.ToValidUTF8(name, "?")}
}

// data ends the run, and returns its coverage. The snapshot has the code that ran.
func (r *recorder) data(ran *Snapshot) (*store.Data, error) {
	run := r.Finish()
	layer := &store.Layer{Scope: string(r.tests.Scope), Runners: []string{string(r.tests.Runner)}, Incomplete: sortedSet(run.Incomplete)}
	data := &store.Data{Layers: []*store.Layer{layer}}
	w := layerWriter{layer: layer, tests: map[trace.TestID]uint32{}}
	for _, test := range run.Tests {
		w.tests[test.ID] = data.AddTest(storedTest(test.Test, test.Outcome, test.Took))
	}
	for _, u := range r.units {
		w.write(u)
		for _, met := range r.criteria.Met(u.coverage) {
			w.add(u, met.Name, &met.Tally, met.Sites...)
		}
	}
	for _, name := range r.tests.Criteria.Names() {
		if r.criteria.Complete(name) {
			layer.Criterion(name)
			layer.Always = append(layer.Always, name)
		} else {
			r.tests.Warn(name + " is not recorded: the tests took too many chains to follow")
		}
	}
	for _, tallies := range layer.Criteria {
		tallies.Sort()
	}
	modules := slices.DeleteFunc(slices.Collect(maps.Values(ran.byName)), func(m *Module) bool { return m.Test })
	slices.SortFunc(modules, func(a, b *Module) int { return cmp.Compare(a.Name, b.Name) })
	var err error
	layer.Modules, err = mapParallel(r.ctx, modules, func(_ context.Context, m *Module) (store.Module, error) {
		return m.version(r.first[m.Name] != nil), nil
	})
	return data, err
}

// A layerWriter stores the replay's tallies under the names of their sites.
type layerWriter struct {
	layer *store.Layer
	tests map[trace.TestID]uint32
}

func (w layerWriter) write(u recordedUnit) {
	for node, tally := range u.coverage.Nodes {
		w.add(u, storedNodes, tally, site.OfNode(node))
		if slices.Contains(tally.Tests, 0) {
			w.add(u, StoredUnowned, &replay.Tally{Hits: 1}, site.OfNode(node))
		}
	}
	for row, tally := range u.coverage.Rows {
		w.add(u, storedRows, tally, site.OfRow(row))
	}
	for step, tally := range u.coverage.Steps {
		if from := (site.Ref{Module: step.Module, Kind: site.Node, ID: int32(step.From)}); step.Row == 0 {
			w.add(u, storedEdges, tally, from, site.Ref{Module: step.Module, Kind: site.Node, ID: int32(step.To)})
		}
	}
	for edge, tally := range u.coverage.Edges {
		w.add(u, storedEdges, tally, site.OfNode(edge.From), site.OfNode(edge.To))
	}
	for route, tally := range u.coverage.Flows {
		prefix := storedFlows
		if route.Loose {
			prefix = storedLooseFlows
		}
		w.add(u, prefix+route.Needs.String(), tally, site.OfDef(route.Def), site.OfUse(route.Use))
	}
}

func (w layerWriter) add(u recordedUnit, name string, tally *replay.Tally, sites ...site.Ref) {
	names := make([]store.Site, len(sites))
	for i, r := range sites {
		names[i] = u.Modules[r.Module].sites().Name(r)
	}
	stored := store.Tally{Hits: tally.Hits, Tests: make([]uint32, 0, len(tally.Tests))}
	for _, id := range tally.Tests {
		if index, known := w.tests[id]; known {
			stored.Tests = append(stored.Tests, index)
		}
	}
	w.layer.Criterion(name).Add(store.KeyOf(names...), stored)
}
