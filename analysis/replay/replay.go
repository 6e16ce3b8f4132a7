package replay

import (
	"fmt"
	"slices"
	"time"

	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A Replay is the [trace.Sink] of one run.
type Replay struct {
	// These may be set before the first event. Each costs time.
	Paths  PathObserver
	Chains ChainObserver

	keys      trace.Keys
	units     []*unit
	points    []point // by event
	functions []*function
	raises    []*node // the Raise nodes whose exceptions an after section has kept

	provenances
	steps     hitList[step]
	decisions hitList[decision]
	decided   map[decision]*counter
	inFlight  inFlight

	processes map[trace.Process]*process
	testKey   testKey // of the test that the current process works for
	run       Run
	testIndex map[trace.TestID]int
}

// A Run is what a runner said beside its events.
type Run struct {
	Tests      []Test
	Incomplete []string // why some of what happened may be missing
}

// A Test is a test that has begun. It has no Outcome if the run ended first.
type Test struct {
	ID trace.TestID
	trace.Test
	Outcome trace.Outcome
	Took    time.Duration
}

// New returns a replay for a runner with the given keys.
func New(keys trace.Keys) *Replay {
	r := &Replay{keys: keys, processes: map[trace.Process]*process{}, testIndex: map[trace.TestID]int{}}
	r.decided, r.definitions = map[decision]*counter{}, []*definition{nil}
	for _, payload := range trace.MarkerPayloads {
		r.points = append(r.points, newPoint(&trace.Point{Payload: payload}, nil))
	}
	r.forget()
	return r
}

// A unit is a program within which values are followed.
type unit struct {
	edges      *cfa.Edges
	modules    []*module
	unresolved []*node // whose callee is plain code so far
	coverage   *Coverage
}

// Add adds a scope, at any time before its first event. It takes the plan of
// each module of edges.Program, in order. The events of all plans in a run must
// differ. A value that leaves the scope is not followed further.
//
// The coverage is filled in by [Replay.Finish].
func (r *Replay) Add(edges *cfa.Edges, plans []*trace.Plan) *Coverage {
	u := &unit{coverage: newCoverage()}
	r.units = append(r.units, u)
	r.Extend(u.coverage, edges, plans)
	return u.coverage
}

// Extend adds modules to a scope while the run goes on. The program of the
// edges has the scope's modules and then those of the plans.
func (r *Replay) Extend(scope *Coverage, edges *cfa.Edges, plans []*trace.Plan) {
	u := r.units[slices.IndexFunc(r.units, func(u *unit) bool { return u.coverage == scope })]
	u.edges = edges
	for _, plan := range plans {
		m := r.newModule(u, flowgraph.ModuleID(len(u.modules)), plan)
		u.modules = append(u.modules, m)
		if lacking := int(plan.Event(0)) + len(plan.Points) - len(r.points); lacking > 0 {
			r.points = append(r.points, make([]point, lacking)...)
		}
		for id := 1; id < len(plan.Points); id++ {
			planned := &plan.Points[id]
			r.points[plan.Event(trace.PointID(id))] = newPoint(planned, &m.functions[m.Nodes[planned.Node].Func])
		}
	}
	unresolved := u.unresolved
	u.unresolved = nil
	for _, n := range unresolved {
		n.resolve()
	}
}

// Finish ends the processes that still run, and completes the coverage of each scope.
func (r *Replay) Finish() Run {
	for id := range r.processes {
		r.Exit(id)
	}
	r.creditFlows()
	r.creditSteps()
	r.creditDecisions()
	for _, u := range r.units {
		u.coverage.tidy()
	}
	return r.run
}

// Events implements trace.Sink.
func (r *Replay) Events(id trace.Process, events []uint32) {
	p := r.process(id)
	r.testKey = testKeyOf(p.test)
	for len(events) > 0 {
		event, payload := events[0], events[1:]
		if int(event) >= len(r.points) || r.points[event].plan == nil {
			r.Incomplete("the runner sent an unknown event")
			return
		}
		s := &r.points[event]
		size := s.size(payload)
		if size > len(payload) {
			r.Incomplete("the runner sent half an event")
			return
		}
		if event < trace.Markers {
			p.marker(event, payload[:size])
		} else {
			p.event(s, payload[:size])
		}
		events = payload[size:]
	}
	if r.isFull() {
		r.creditFlows()
		r.forget()
	}
}

func (r *Replay) process(id trace.Process) *process {
	p := r.processes[id]
	if p == nil {
		p = &process{Replay: r, id: id}
		r.processes[id] = p
	}
	return p
}

// Describe implements trace.Sink.
func (r *Replay) Describe(id trace.Process, initial, name string) {
	if r.Paths != nil {
		r.Paths.Describe(id, initial, name)
	}
}

// Exit implements trace.Sink.
func (r *Replay) Exit(id trace.Process) {
	if p := r.processes[id]; p != nil {
		p.settle()
		p.frames = nil // a request may still point here
		delete(r.processes, id)
	}
	if r.Paths != nil {
		r.Paths.Exit(id)
	}
}

// BeginTest implements trace.Sink.
func (r *Replay) BeginTest(id trace.TestID, test trace.Test) {
	r.testIndex[id] = len(r.run.Tests)
	r.run.Tests = append(r.run.Tests, Test{ID: id, Test: test})
}

// Attribute implements trace.Sink.
func (r *Replay) Attribute(id trace.Process, test trace.TestID) {
	if p := r.process(id); p.test != test {
		p.settle()
		p.test = test
	}
}

// EndTest implements trace.Sink.
func (r *Replay) EndTest(id trace.TestID, outcome trace.Outcome, took time.Duration) {
	if i, ok := r.testIndex[id]; ok {
		r.run.Tests[i].Outcome, r.run.Tests[i].Took = outcome, took
	}
}

// Incomplete implements trace.Sink.
func (r *Replay) Incomplete(reason string) {
	const maxReasons = 20
	if len(r.run.Incomplete) < maxReasons && !slices.Contains(r.run.Incomplete, reason) {
		r.run.Incomplete = append(r.run.Incomplete, reason)
	}
}

// desynchronized notes an event that no path leads to.
func (r *Replay) desynchronized(n *node) {
	if !n.desynchronized {
		n.desynchronized = true
		m := n.fn.module
		r.Incomplete(fmt.Sprintf("the path to line %d of %v is unknown", m.Files.Position(m.Nodes[n.id].At).Line, m.MFA(n.fn.id)))
	}
}
