package replay

import (
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A Where says who takes a step, and in which scope.
type Where struct {
	Coverage *Coverage // as Replay.Add returned it
	Process  trace.Process
	Test     trace.TestID
}

// A PathObserver follows each activation of a function, for criteria that need
// more than tallies. The replay keeps a state of the observer's for each activation.
type PathObserver interface {
	// Enter returns the state of a new activation. If a tail call has begun it,
	// before is the last state of the activation that it replaces, and else nil.
	Enter(at Where, f flowgraph.Ref[flowgraph.FuncID], before any) any
	// Step returns the state after an edge. An exception comes to a Handler or a
	// Catch by the edge from its Try, and to a Finally by an edge whose From is 0.
	Step(at Where, step Neighborhood, state any) any

	Describe(p trace.Process, initial, name string)
	Exit(p trace.Process)
}

// A ChainObserver numbers the ways that values take, with finitely many numbers.
type ChainObserver interface {
	// Extend returns the number of a way that goes on to a definition by the given
	// joins. The way is 0 for a new value. The result may depend on nothing else.
	Extend(scope *Coverage, way uint32, def flowgraph.Ref[flowgraph.VarID], joins flow.Level, loose bool) uint32
}

func (p *process) where(m *module) Where { return Where{m.unit.coverage, p.id, p.test} }
