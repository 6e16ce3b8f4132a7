package flow

import (
	"context"
	"slices"
)

// From returns the flows from one definition, in the order of [Set.All]. It
// reads only the code that they touch, unless that is much.
func (a *Analysis) From(def Def, level Level) []Flow {
	s, done := a.slice(level)
	s.from(def)
	flows, complete := s.flowsFrom(def), s.complete()
	done()
	if !complete {
		return slices.Collect(a.mustSolve(level).From(def))
	}
	return flows
}

// To is like From, for the flows to one use.
func (a *Analysis) To(use Use, level Level) []Flow {
	s, done := a.slice(level)
	if s.to(use); s.complete() {
		if solved, err := a.solve(context.Background(), s); err == nil {
			defer done()
			return solved.to(use)
		}
	}
	done()
	return a.mustSolve(level).solved.to(use)
}

// Levels returns the levels at which a flow holds.
func (a *Analysis) Levels(f Flow) (levels Levels) {
	if !a.holds(f, Full) {
		return 0
	}
	for level := Pairs; level <= Full; level = (level + 1) | Alias {
		if !levels.Has(level) && a.holds(f, level) {
			levels = levels.Union(Needing(level))
		}
	}
	return levels
}

func (a *Analysis) holds(f Flow, level Level) bool {
	s, done := a.slice(level)
	s.from(f.Def)
	found, complete := s.carries(s.reads(f.Use)), s.complete()
	done()
	return found || !complete && a.mustSolve(level).Has(f)
}

// Witness is like [Set.Witness], but reads only the code that the flow touches, unless that is much.
func (a *Analysis) Witness(f Flow, level Level) (chain Chain) {
	s, done := a.slice(level)
	s.from(f.Def)
	if solved, err := a.solve(context.Background(), s); err == nil {
		chain = solved.witness(f)
	}
	complete := s.complete()
	done()
	if chain == nil && !complete {
		return a.mustSolve(level).Witness(f)
	}
	return chain
}

func (a *Analysis) mustSolve(level Level) *Set {
	set, _ := a.At(context.Background(), level) // only its context could make it fail
	return set
}

// slice returns an empty slice, whose graph is the caller's alone until it calls done.
func (a *Analysis) slice(level Level) (s *slice, done func()) {
	a.mu.Lock()
	if a.partly == nil {
		a.partly = newGraph(a.edges, a.opts)
	}
	return newSlice(a.partly, level), a.mu.Unlock
}
