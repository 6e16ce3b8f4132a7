package replay

import (
	"slices"

	"erlflow/analysis/flow"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// Coverage is what a run did in one scope. It holds only what happened.
type Coverage struct {
	Nodes     Tallies[cfa.Node] // that control has reached
	Rows      Tallies[flowgraph.Ref[flowgraph.ClauseID]]
	Steps     Tallies[Neighborhood]
	Edges     Tallies[Edge]
	Flows     Tallies[LeveledFlow]
	Decisions Tallies[Decision]
	Chains    Tallies[Chain] // only with a ChainObserver
}

// A Neighborhood is an edge within a function.
type Neighborhood struct {
	Module flowgraph.ModuleID
	flowgraph.Edge
}

// An Edge is a call, throw or message edge.
type Edge struct{ From, To cfa.Node }

// A LeveledFlow is a flow with the letters that it needed.
type LeveledFlow struct {
	flow.Flow
	Needs flow.Level
	// Loose marks a route along an edge that the analysis allows for, but does
	// not demand. Such a flow need not be in the static list.
	Loose bool
}

// A Chain is a value's way to a use, as a ChainObserver has numbered it.
type Chain struct {
	ID  uint32
	Use flowgraph.Ref[flowgraph.UseID]
}

// A Tally says how often something happened, and in which tests.
type Tally struct {
	Hits  uint64
	Tests []trace.TestID // in order; 0 stands for outside any test
}

// Tallies are the tallies of one kind of thing.
type Tallies[K comparable] map[K]*Tally

func newCoverage() *Coverage {
	return &Coverage{
		Nodes: Tallies[cfa.Node]{}, Rows: Tallies[flowgraph.Ref[flowgraph.ClauseID]]{}, Steps: Tallies[Neighborhood]{},
		Edges: Tallies[Edge]{}, Flows: Tallies[LeveledFlow]{}, Decisions: Tallies[Decision]{}, Chains: Tallies[Chain]{},
	}
}

func (ts Tallies[K]) add(key K, hits uint64, tests []trace.TestID) {
	t := ts[key]
	if t == nil {
		t = new(Tally)
		ts[key] = t
	}
	if len(t.Tests)+len(tests) > cap(t.Tests) { // drop the repeats, rather than grow for them
		t.tidy()
		t.Tests = slices.Grow(t.Tests, len(t.Tests))
	}
	t.Hits += hits
	t.Tests = append(t.Tests, tests...)
}

func (t *Tally) tidy() {
	slices.Sort(t.Tests)
	t.Tests = slices.Compact(t.Tests)
}

func (ts Tallies[K]) tidy() {
	for _, t := range ts {
		t.tidy()
	}
}

func (c *Coverage) tidy() {
	for _, tallies := range []interface{ tidy() }{c.Nodes, c.Rows, c.Steps, c.Edges, c.Flows, c.Decisions, c.Chains} {
		tallies.tidy()
	}
}

// creditFlows moves the counts of uses from the provenances to the flows that they stand for.
func (r *Replay) creditFlows() {
	r.uses.drain(func(at provenanceUse, hits uint64, tests []trace.TestID) {
		d := at.provenance.holder
		c := d.module.unit.coverage
		use := flowgraph.Ref[flowgraph.UseID]{Module: d.module.id, ID: d.uses[at.ordinal]}
		for _, o := range at.provenance.sources {
			from := r.definitions[o.definition()].ref()
			c.Flows.add(LeveledFlow{flow.Flow{Def: from, Use: use}, o.needs() &^ loose, o.needs()&loose != 0}, hits, tests)
		}
		if r.Chains != nil {
			c.Chains.add(Chain{at.provenance.chain, use}, hits, tests)
		}
	})
}

// A step is what a counter of control stands for: an edge, or an arrival by none.
type step struct {
	from, to *node
	row      flowgraph.ClauseID
	computed bool
}

func (s step) neighborhood() Neighborhood {
	edge := flowgraph.Edge{To: s.to.id, Row: s.row}
	if s.from != nil {
		edge.From = s.from.id
	}
	return Neighborhood{s.to.fn.module.id, edge}
}

// creditSteps fills in the edges and, from the ways into them, the nodes.
func (r *Replay) creditSteps() {
	r.steps.drain(func(s step, hits uint64, tests []trace.TestID) {
		m := s.to.fn.module
		c := m.unit.coverage
		if s.computed {
			c.Edges.add(Edge{s.from.ref(), s.to.ref()}, hits, tests)
			return
		}
		c.Nodes.add(s.to.ref(), hits, tests)
		if s.from != nil {
			c.Steps.add(s.neighborhood(), hits, tests)
		}
		if s.row != 0 {
			c.Rows.add(flowgraph.Ref[flowgraph.ClauseID]{Module: m.id, ID: s.row}, hits, tests)
		}
	})
}
