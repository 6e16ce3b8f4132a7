package flow

import "slices"

// witness looks for a chain that matches calls. A flow that is listed only
// because a summary was given up or widened has none, and gets the next best.
func (s *solution) witness(f Flow) Chain {
	if !s.has(f) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for attempt, t := range s.tracers {
		if t == nil || t.work > maxWork/2 {
			t = s.tracer()
			t.matchesCalls, t.takesShortcut = attempt == 0, attempt == 2
			s.tracers[attempt] = t
		}
		if chain := t.shortest(f); chain != nil {
			return chain
		}
	}
	return nil
}

// shortest searches breadth first from the use, among the definitions that the flow's own can reach.
func (t *tracer) shortest(f Flow) Chain {
	type trail struct {
		link
		next int // in trails; -1 for the last du-pair
	}
	var trails []trail
	start, seen := t.defines(f.Def), make(map[place]bool)
	add := func(links []link, next int) {
		if len(links) >= manyLinks {
			if own := t.byDefinition(links)[start]; own != nil {
				links = links[own[0] : own[0]+1] // no other can give a shorter chain
			}
		}
		for _, l := range links {
			if !seen[l.place] && (t.original(l.at) == start || t.arrives(start, l.at)) {
				seen[l.place], trails = true, append(trails, trail{l, next})
			}
		}
	}
	add(t.ends(f.Use), -1)
	for i := 0; i < len(trails); i++ {
		if t.original(trails[i].at) != start {
			add(t.before(trails[i].place), i)
			continue
		}
		var chain Chain
		for came := (link{}); i >= 0; came, i = trails[i].link, trails[i].next {
			step := Step{Join: came.join, Flow: Flow{t.def(trails[i].at), trails[i].use}}
			for _, b := range slices.Backward(came.bridges) {
				step.Carrier = append(step.Carrier, t.carried(b)...)
			}
			chain = append(chain, step)
		}
		return chain
	}
	return nil
}
