package criteria

import (
	"slices"

	"erlflow/analysis/entity"
	"erlflow/flowgraph"
)

func (f *function) nodes() []Requirement {
	var all []Requirement
	for i, r := range f.order {
		if r.Kind == entity.Node {
			all = append(all, f.order[i:i+1:i+1])
		}
	}
	return all
}

// blocks follows Lee in ending a block at a call, which may not come back.
func (f *function) blocks() []Requirement {
	var all []Requirement
	for _, run := range f.asWritten().stretches(func(r entity.Ref) bool { return f.kind(r).IsCall() }) {
		run = slices.DeleteFunc(run, func(r entity.Ref) bool { return r.Kind == entity.Row })
		if len(run) > 0 {
			all = append(all, slices.Compact(Requirement{run[0], run[len(run)-1]}))
		}
	}
	return all
}

// decisions lists the rows of every choice, and each catch.
func (f *function) decisions() []Requirement {
	var all []Requirement
	isChoice := false // the rows of a node follow it
	for _, r := range f.order {
		if r.Kind == entity.Node {
			isChoice = f.m.IsChoice(&f.m.Nodes[r.ID])
		}
		if r.Kind == entity.Row && isChoice || f.kind(r) == flowgraph.Catch {
			all = append(all, Requirement{r})
		}
	}
	return all
}

func (f *function) edges() []Requirement {
	var all []Requirement
	for _, from := range f.order {
		if from.Kind == entity.Row {
			all = append(all, Requirement{from})
			continue
		}
		for _, to := range f.at(from).next {
			if to.Kind == entity.Node && !f.at(to).unwinds {
				all = append(all, Requirement{from, to})
			}
		}
		var last entity.Ref // edges that differ only in how they come about are one
		for e := range f.unit.Edges.From(from.Node()) {
			if to := entity.OfNode(e.To); to != last {
				all = append(all, Requirement{from, to})
				last = to
			}
		}
	}
	return all
}

func tallyLast(_ *Unit, t Tallies, r Requirement) Tally { return t.Entity(r[len(r)-1]) }

func tallyEdge(u *Unit, t Tallies, r Requirement) Tally {
	if len(r) == 1 {
		return t.Entity(r[0])
	}
	from, to := r[0].Node(), r[1].Node()
	m := u.Program.Modules[from.Module]
	if n := &m.Nodes[from.ID]; n.Kind == flowgraph.Try && n.Partner == to.ID {
		return t.Entity(r[1]) // every exception that is caught goes this way
	}
	return t.Edge(from, to)
}
