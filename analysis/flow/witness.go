package flow

import "slices"

// witness looks for a chain that matches calls. A flow that is listed only
// because a summary was given up or widened has none, and gets the next best.
func (s *solution) witness(f Flow) Chain {
	if !s.has(f) {
		return nil
	}
	var chain Chain
	for attempt := 0; chain == nil && attempt < 3; attempt++ {
		t := s.tracer()
		t.matchesCalls, t.takesShortcut = attempt == 0, attempt == 2
		chain = t.shortest(f)
	}
	return chain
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

// carried returns the uses on a shortest route of a bridge's carrier.
func (s *solution) carried(b bridge) (uses []Use) {
	type trail struct {
		edge *edge
		next int
	}
	start, trails := s.edges[s.stores[b.store].edge].to, []trail{{&s.edges[b.load], -1}}
	seen := make(map[vertex]bool)
	add := func(e *edge, next int) {
		if !seen[e.from] && s.at(s.carriers, e.from).Has(b.store) {
			seen[e.from], trails = true, append(trails, trail{e, next})
		}
	}
	i := 0
	for ; i < len(trails) && trails[i].edge.from != start; i++ {
		for _, e := range s.in(trails[i].edge.from) {
			switch {
			case !s.level.Allows(e.needs):
			case e.op == load:
				for token := range s.opened(e) {
					add(&s.edges[s.stores[token].edge], i)
				}
			case e.op == pass && s.admits(e.filter, s.stores[b.store].label):
				add(e, i)
			}
		}
	}
	for ; 0 <= i && i < len(trails); i = trails[i].next {
		if e := trails[i].edge; e.use != 0 {
			uses = append(uses, Use{Module: s.owner(e.from).module.id, ID: e.use})
		}
	}
	return uses
}
