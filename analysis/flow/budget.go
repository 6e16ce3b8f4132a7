package flow

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/flowgraph"
)

// The default budget grows with the code, so that an attempt which is bound to fail does so early.
const (
	leastBudget    = 256 << 20
	bytesPerVertex = 1 << 10
	mostBudget     = 1 << 30
)

// A retry prunes the heaviest modules: those that together hold a share of the sets, in per cent.
type retry struct{ noJumps, noReturns int }

// Each adds to the prunings of the last. If none is enough, a weaker level takes the place of the level.
var retries = []retry{{90, 50}, {90, 60}, {90, 90}, {90, 90}, {99, 99}}

// A pruning is what is left out of a module whose flows exceed the budget. Only
// returns make that many: they tie all the trees of a program together.
type pruning uint8

const (
	unpruned  pruning = iota
	noJumps           // a value does not come back from a call whose summary is given up
	noReturns         // no edge that needs Result leaves the module's vertices
)

type prunings map[flowgraph.ModuleID]pruning

// allows reports whether the solution has an edge.
func (s *solution) allows(e *edge) bool {
	return s.level.Allows(e.needs) && (s.prunings == nil || e.needs&Result == 0 || s.prunings[s.owner(e.from).module.id] != noReturns)
}

// transition returns the transition that an edge has in the solution.
func (s *solution) transition(e *edge) transition {
	if e.givenUp() && s.prunings[s.owner(e.to).module.id] != unpruned {
		return enter
	}
	return e.transition
}

func (e *edge) givenUp() bool { return e.transition == jump && e.callSite != 0 }

func (a *Analysis) budget(s *solution) int {
	return cmp.Or(a.opts.Budget, min(leastBudget+bytesPerVertex*s.size(), mostBudget))
}

// solveAll solves the whole graph. A level that exceeds the budget gets the prunings
// of the strongest, so that it has no flow which the strongest lacks.
func (a *Analysis) solveAll(ctx context.Context, level Level) (*solution, error) {
	if level == a.effective(Full) {
		return a.solveStrongest(ctx)
	}
	s, err := a.attempt(ctx, level, nil)
	if !errors.Is(err, reach.ErrBudget) || !level.Allows(Result) {
		return s, err
	}
	strongest, err := a.solveStrongest(ctx)
	if err != nil {
		return nil, err
	}
	return a.attempt(ctx, level, strongest.prunings)
}

// solveStrongest prunes the modules that exceed the budget until the rest fits (rule 14).
func (a *Analysis) solveStrongest(ctx context.Context) (*solution, error) {
	s, err := a.strongest.Get(ctx, func() (*solution, error) {
		level := a.effective(Full)
		s, err := a.attempt(ctx, level, nil)
		for _, r := range retries {
			if errors.Is(err, reach.ErrBudget) && level.Allows(Result) {
				s, err = a.attempt(ctx, level, s.pruneMore(r))
			}
		}
		if errors.Is(err, reach.ErrBudget) {
			return &solution{}, nil // unlike a cancellation, this is worth remembering
		}
		return s, err
	})
	if err == nil && s.graph == nil {
		return nil, reach.ErrBudget
	}
	return s, err
}

func (a *Analysis) attempt(ctx context.Context, level Level, prunings prunings) (*solution, error) {
	s := &solution{graph: a.whole(), level: level, prunings: prunings, calls: a.calls}
	return s, s.solve(ctx, a.budget(s))
}

// pruneMore returns the prunings to try after a solution has exceeded the budget.
// A module loses its returns only if it has no jumps left to lose.
func (s *solution) pruneMore(r retry) prunings {
	jumps := make(map[flowgraph.ModuleID]bool)
	for i := range s.edges {
		if e := &s.edges[i]; e.givenUp() && s.transition(e) == jump {
			jumps[s.owner(e.to).module.id] = true
		}
	}
	weights, total := s.weights()
	heaviest := slices.SortedFunc(maps.Keys(weights), func(a, b flowgraph.ModuleID) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
	})
	more := make(prunings)
	maps.Copy(more, s.prunings)
	held := 0
	for _, m := range heaviest {
		switch share := 100 * held / total; {
		case jumps[m] && share < r.noJumps:
			more[m] = noJumps
		case !jumps[m] && share < r.noReturns:
			more[m] = noReturns
		}
		held += weights[m]
	}
	return more
}

// weights returns the size of the sets in each module that can be pruned further, and in them all.
func (s *solution) weights() (weights map[flowgraph.ModuleID]int, total int) {
	weights = make(map[flowgraph.ModuleID]int)
	for v := vertex(1); int(v) < len(s.vertices); v++ {
		m := s.owner(v).module.id
		words := len(s.at(cmp.Or(s.origins, s.carriers), v))
		// One word is no sign of trouble, however many vertices have it.
		if words > 1 && s.prunings[m] != noReturns {
			weights[m] += words
			total += words
		}
	}
	return weights, total
}
