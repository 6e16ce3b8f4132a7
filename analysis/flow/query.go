package flow

import "context"

// Levels returns the levels at which a flow holds. It reads only the code that the flow touches, unless that is much.
func (a *Analysis) Levels(ctx context.Context, f Flow) (levels Levels, _ error) {
	if holds, err := a.holds(ctx, f, Full); !holds {
		return 0, err
	}
	for level := Pairs; level <= Full; level = (level + 1) | Alias {
		if levels.Has(level) {
			continue
		}
		holds, err := a.holds(ctx, f, level)
		if err != nil {
			return 0, err
		}
		if holds {
			levels = levels.Union(Needing(level))
		}
	}
	return levels, nil
}

func (a *Analysis) holds(ctx context.Context, f Flow, level Level) (bool, error) {
	s, done := a.slice(level)
	s.from(f.Def)
	found := s.carries(s.reads(f.Use))
	complete := s.complete()
	done()
	if found || complete {
		return found, nil
	}
	set, err := a.At(ctx, level)
	return err == nil && set.Has(f), err
}

// Witness is like [Set.Witness], but reads only the code that the flow touches, unless that is much.
func (a *Analysis) Witness(ctx context.Context, f Flow, level Level) (chain Chain, _ error) {
	s, done := a.slice(level)
	s.from(f.Def)
	if solved, err := a.solve(ctx, s); err == nil {
		chain = solved.witness(f)
	}
	complete := s.complete()
	done()
	if chain != nil || complete {
		return chain, ctx.Err()
	}
	set, err := a.At(ctx, level)
	if err != nil {
		return nil, err
	}
	return set.Witness(f), nil
}

// slice returns an empty slice, whose graph is the caller's alone until it calls done.
func (a *Analysis) slice(level Level) (s *slice, done func()) {
	a.mu.Lock()
	if a.partial == nil {
		a.partial = newGraph(a.edges, a.opts)
	}
	return newSlice(a.partial, level), a.mu.Unlock
}
