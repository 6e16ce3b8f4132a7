package flow

import "slices"

// witness looks for a chain that matches calls (rule 16). A flow that is listed only
// because a summary was given up or widened has none, and gets the next best.
func (s *solution) witness(f Flow) Chain {
	if !s.has(f) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for attempt, p := range s.searches {
		if p == nil || p.work > maxWork/2 {
			p = s.provenance()
			p.matchesCalls = attempt == 0
			p.skipsCalls = attempt == 2
			s.searches[attempt] = p
		}
		if chain := p.shortest(f); chain != nil {
			return chain
		}
	}
	return nil
}

// shortest searches breadth first from the use, among the definitions that the flow's own can reach.
func (p *provenance) shortest(f Flow) Chain {
	type trail struct {
		chainLink
		next int // in trails; -1 for the last du-pair
	}
	var trails []trail
	start := p.defines(f.Def)
	seen := make(map[config]bool)
	add := func(links []chainLink, next int) {
		if len(links) >= manyLinks {
			if own := p.byDefinition(links)[start]; own != nil {
				links = links[own[0] : own[0]+1] // no other can give a shorter chain
			}
		}
		for _, l := range links {
			if !seen[l.config] && (p.original(l.at) == start || p.arrives(start, l.at)) {
				seen[l.config] = true
				trails = append(trails, trail{l, next})
			}
		}
	}
	add(p.ends(f.Use), -1)
	for i := 0; i < len(trails); i++ {
		if p.original(trails[i].at) != start {
			add(p.before(trails[i].config), i)
			continue
		}
		var chain Chain
		var came chainLink
		for ; i >= 0; i = trails[i].next {
			step := Step{Join: came.join, Flow: Flow{p.def(trails[i].at), trails[i].use}}
			for _, match := range slices.Backward(came.matchEdges) {
				step.Carrier = append(step.Carrier, p.carried(match)...)
			}
			chain = append(chain, step)
			came = trails[i].chainLink
		}
		return chain
	}
	return nil
}
