package criteria

import (
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/replay"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A Recorder watches a replay for what the tallies of every run do not tell.
type Recorder struct {
	recording Recording
	units     map[*replay.Coverage]*recordedUnit
	chains    *chains // nil unless they are wanted
	processes *processes
}

// A recordedUnit is what is recorded of one unit.
type recordedUnit struct {
	*Unit
	trackers [][]*tracker // by module and function; made when the function is first entered
}

// NewRecorder makes a replay, which has had no event yet, record what is asked for.
// With the zero Recording the replay is as fast as without a recorder.
func NewRecorder(recording Recording, r *replay.Replay) *Recorder {
	rec := &Recorder{recording: recording, units: map[*replay.Coverage]*recordedUnit{}}
	if recording.Processes {
		rec.processes = newProcesses()
	}
	if recording.Processes || slices.ContainsFunc(recording.Criteria, (*Criterion).ofPaths) {
		r.Paths = pathObserver{rec}
	}
	if level, wanted := recording.chainLevel(); wanted {
		rec.chains = newChains(level, chainAllowance, func(c *replay.Coverage) cycleFinder { return rec.units[c].Flows })
		r.Chains = rec.chains
	}
	return rec
}

// Add takes a unit, with the coverage that the replay gave for it, before its
// first event. It takes it again whenever the replay is extended by more modules.
func (rec *Recorder) Add(coverage *replay.Coverage, u *Unit) {
	if rec.units[coverage] == nil {
		rec.units[coverage] = new(recordedUnit)
	}
	s := rec.units[coverage]
	s.Unit = u
	for _, m := range u.Program.Modules[len(s.trackers):] {
		s.trackers = append(s.trackers, make([]*tracker, len(m.Funcs)))
	}
}

// Complete reports whether the run has recorded all of something that was
// chosen. It has not for a level at which the chains that ran were too many to follow.
func (rec *Recorder) Complete(name string) bool {
	c, err := Named(name)
	return err != nil || c.ofPaths() || rec.chains.ceiling.Allows(c.Level)
}

// A Met is something to store: entities and their tally, under a name. Tallies with the same name and entities add up.
type Met struct {
	Name     string
	Entities []entity.Ref
	replay.Tally
}

// Met returns what a unit has met, once the replay has finished.
func (rec *Recorder) Met(coverage *replay.Coverage) []Met {
	var all []Met
	for d, tally := range coverage.Decisions {
		def, row := entity.Ref{Module: d.Module, Kind: entity.Def, ID: int32(d.Def)}, entity.Ref{Module: d.Module, Kind: entity.Row, ID: int32(d.Row)}
		all = append(all, Met{choices, []entity.Ref{def, row}, *tally})
	}
	for _, t := range slices.Concat(rec.units[coverage].trackers...) {
		if t == nil {
			continue
		}
		all = t.appendMet(all)
		if rec.processes != nil {
			all = rec.processes.appendMet(all, t.function)
		}
	}
	if rec.chains != nil {
		all = rec.chains.appendMet(all, coverage, rec.units[coverage].Program)
	}
	return all
}

// hit counts one meeting of a requirement.
func (m *Met) hit(test trace.TestID) {
	m.Hits++
	if n := len(m.Tests); n > 0 && m.Tests[n-1] == test {
		return
	}
	if i, found := slices.BinarySearch(m.Tests, test); !found {
		m.Tests = slices.Insert(m.Tests, i, test)
	}
}

// A pathObserver is the replay.PathObserver of a Recorder. Its states are activations.
type pathObserver struct{ *Recorder }

// An activation is one call of a function.
type activation struct {
	*tracker
	walks  []walk
	visits *visits // nil unless processes are counted
}

func (o pathObserver) Enter(at replay.Where, f cfa.Func, _ any) any {
	s := o.units[at.Coverage]
	t := &s.trackers[f.Module][f.ID]
	if *t == nil {
		*t = newTracker(newGraph(newFunction(s.Unit, f)), o.recording.Criteria)
	}
	a := &activation{tracker: *t}
	if o.processes != nil {
		a.visits = o.processes.enter(at.Process, a.function)
	}
	a.reach(a.node(a.Import), at.Test)
	return a
}

func (pathObserver) Step(at replay.Where, step replay.Neighborhood, state any) any {
	a := state.(*activation)
	if step.Row != 0 {
		a.reach(a.row(step.Row), at.Test)
	}
	if n := &a.m.Nodes[step.To]; n.Kind == flowgraph.Handler || n.Kind == flowgraph.Catch || step.From == 0 {
		if try := a.node(n.Partner); a.isHidden(try) {
			a.walks = nil
		} else {
			a.unwind(a.blockOf(try))
		}
	}
	a.reach(a.node(step.To), at.Test)
	return a
}

func (a *activation) reach(r entity.Ref, test trace.TestID) {
	if a.visits != nil {
		a.visits.hits[a.index(r)]++
	}
	if b := a.blockOf(r); len(a.required) > 0 && a.blocks[b].last == r {
		a.finish(b, test)
	}
}

func (o pathObserver) Describe(p trace.Process, initial, name string) {
	if o.processes != nil {
		o.processes.live(p).Group = Group{initial, name}
	}
}

func (o pathObserver) Exit(p trace.Process) {
	if o.processes != nil {
		o.processes.exit(p)
	}
}
