package measure

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"erlflow/analysis/criteria"
	"erlflow/analysis/replay"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/analysis/version"
	"erlflow/internal/distinct"
	"erlflow/runner/trace"
)

// A recorder is the sink of a run. It has the paths replayed, and turns their tallies into stored coverage.
type recorder struct {
	*replay.Replay
	ctx      context.Context
	tests    *Tests
	snapshot *snapshot.Snapshot
	criteria *criteria.Recorder

	first   build              // the first version of each module that the runner announced
	builds  []build            // that one, and the later ones
	pending []*snapshot.Module // those that the replay does not have yet
	plans   map[*snapshot.Module]*trace.Plan
	units   []recordedUnit
	begun   map[trace.TestID]trace.Test
}

type recordedUnit struct {
	*snapshot.Unit
	tallies *replay.Coverage
}

func newRecorder(ctx context.Context, s *snapshot.Snapshot, tests *Tests, keys trace.Keys) *recorder {
	r := replay.New(keys)
	first := build{}
	return &recorder{
		// The events of an interrupted run are still wanted, and they need edges.
		Replay: r, ctx: context.WithoutCancel(ctx), tests: tests, snapshot: s, criteria: criteria.NewRecorder(tests.Criteria, r),
		first: first, builds: []build{first}, plans: map[*snapshot.Module]*trace.Plan{}, begun: map[trace.TestID]trace.Test{},
	}
}

// add announces a version of a module, before any of its events.
func (r *recorder) add(m *snapshot.Module, plan *trace.Plan) {
	r.builds = addVersion(r.builds, m)
	r.pending = append(r.pending, m)
	r.plans[m] = plan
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
	slices.SortStableFunc(r.pending, func(a, b *snapshot.Module) int { return cmp.Compare(a.Path, b.Path) })
	for _, u := range r.snapshot.Group(r.tests.Scope, r.pending) {
		plans := make([]*trace.Plan, len(u.Modules))
		for i, m := range u.Modules {
			plans[i] = r.plans[m]
		}
		known := slices.IndexFunc(r.units, func(old recordedUnit) bool { return old.Name == u.Name })
		if known >= 0 {
			u = r.snapshot.NewUnit(u.Name, slices.Concat(r.units[known].Modules, u.Modules))
		}
		unit, err := u.ForCriteria(r.ctx)
		switch {
		case err != nil:
			r.Incomplete(err.Error())
			continue
		case known >= 0:
			r.units[known].Unit = u
			r.Extend(r.units[known].tallies, unit.Edges, plans)
		default:
			known = len(r.units)
			r.units = append(r.units, recordedUnit{u, r.Add(unit.Edges, plans)})
		}
		r.criteria.Add(r.units[known].tallies, unit)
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
func (r *recorder) data(ran *snapshot.Snapshot) (*store.Data, error) {
	run := r.Finish()
	data := new(store.Data)
	w := layerWriter{builds: r.builds, tests: map[trace.TestID]uint32{}, compared: map[[2]*snapshot.Module]version.Divergence{}}
	for _, test := range run.Tests {
		w.tests[test.ID] = data.AddTest(storedTest(test.Test, test.Outcome, test.Took))
	}
	in, err := version.NewInputs(ran.Project)
	if err != nil {
		return nil, err
	}
	recorded := r.recorded()
	incomplete := distinct.Sorted(run.Incomplete)
	for _, b := range r.builds {
		layer := &store.Layer{Scope: string(r.tests.Scope), Runners: []string{string(r.tests.Runner)}, Incomplete: incomplete, Always: recorded}
		if layer.Modules, err = r.versions(b, ran, in); err != nil {
			return nil, err
		}
		for _, name := range recorded {
			layer.Criterion(name)
		}
		w.layers = append(w.layers, layer)
	}
	for _, u := range r.units {
		w.write(u)
		for _, met := range r.criteria.Met(u.tallies) {
			w.add(u, met.Name, &met.Tally, met.Entities...)
		}
	}
	data.SetLayers(w.layersThatRan())
	return data, nil
}

// recorded returns the names of the chosen criteria that the run has all of, and warns of the others.
func (r *recorder) recorded() (names []string) {
	for _, name := range r.tests.Criteria.Names() {
		if r.criteria.Complete(name) {
			names = append(names, name)
		} else {
			r.tests.Warn(name + " is not recorded: the tests took too many chains to follow")
		}
	}
	return names
}
