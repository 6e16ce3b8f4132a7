package flow

import (
	"context"
	"slices"
	"sync"
)

// An Answer is the flows to or from one definition or use, with their chains. It has a graph
// of its own, so that what it finds does not depend on what was asked before.
type Answer struct {
	Flows    []Flow
	Complete bool // otherwise these are the nearest flows

	solved func() (*solution, error)
}

// QueryOptions say how to find an Answer.
type QueryOptions struct {
	Level Level
	// Exhaustive solves the whole scope if need be. Without it the work stops after some milliseconds.
	Exhaustive bool
}

// quickFuel is for a query that is not exhaustive. A slice that needs more tends to need far more.
const quickFuel = sliceFuel * 2 / 5

func (a *Analysis) newSlice(q QueryOptions) *slice {
	s := newSlice(newGraph(a.edges, a.opts), q.Level)
	if !q.Exhaustive {
		s.fuel = quickFuel
	}
	return s
}

// Destinations finds the flows from a definition.
func (a *Analysis) Destinations(ctx context.Context, def Def, q QueryOptions) (*Answer, error) {
	s := a.newSlice(q)
	s.from(def)
	if q.Exhaustive && !s.complete() {
		return a.askAll(ctx, q.Level, func(set *Set) []Flow { return slices.Collect(set.from(def)) })
	}
	return &Answer{s.flowsFrom(def), s.complete(), a.lazySolution(ctx, s)}, nil
}

// Origins finds the flows to a use.
func (a *Analysis) Origins(ctx context.Context, use Use, q QueryOptions) (*Answer, error) {
	return a.askBackward(ctx, q, func(s *slice) { s.to(use) }, func(s *solution) []Flow { return s.to(use) })
}

// OriginsOfDef finds the flows that bring values to a definition. Each ends at the last use before it.
func (a *Analysis) OriginsOfDef(ctx context.Context, def Def, q QueryOptions) (*Answer, error) {
	walk := func(s *slice) {
		s.backward = true
		s.from(def)
	}
	return a.askBackward(ctx, q, walk, func(s *solution) []Flow { return s.into(def) })
}

func (a *Analysis) askBackward(ctx context.Context, q QueryOptions, walk func(*slice), list func(*solution) []Flow) (*Answer, error) {
	s := a.newSlice(q)
	walk(s)
	if q.Exhaustive && !s.complete() {
		return a.askAll(ctx, q.Level, func(set *Set) []Flow { return list(set.solved) })
	}
	answer := &Answer{Complete: s.complete(), solved: a.lazySolution(ctx, s)}
	solved, err := answer.solved()
	if err != nil {
		return nil, err
	}
	answer.Flows = list(solved)
	return answer, nil
}

func (a *Analysis) lazySolution(ctx context.Context, s *slice) func() (*solution, error) {
	return sync.OnceValues(func() (*solution, error) { return a.solve(ctx, s) })
}

func (a *Analysis) askAll(ctx context.Context, level Level, list func(*Set) []Flow) (*Answer, error) {
	set, err := a.At(ctx, level)
	if err != nil {
		return nil, err
	}
	return &Answer{list(set), set.Incomplete() == nil, func() (*solution, error) { return set.solved, nil }}, nil
}

// Witness returns a shortest chain of one of the flows. It fails if the context of the query is cancelled.
func (a *Answer) Witness(f Flow) (Chain, error) {
	solved, err := a.solved()
	if err != nil {
		return nil, err
	}
	return solved.witness(f), nil
}

// into returns a flow for each other definition whose values come to def.
func (s *solution) into(def Def) (flows []Flow) {
	v := s.defines(def)
	if v == 0 {
		return nil
	}
	p := s.provenance()
	links := p.before(config{at: v})
	for token := range s.at(s.origins, v).All() {
		origin := s.defs[token]
		i := slices.IndexFunc(links, func(l chainLink) bool { return p.original(l.at) == origin || s.arrives(origin, l.at) })
		if origin != v && i >= 0 {
			flows = append(flows, Flow{s.def(origin), links[i].use})
		}
	}
	slices.SortFunc(flows, compareFlows)
	return flows
}
