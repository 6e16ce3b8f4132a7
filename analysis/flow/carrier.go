package flow

import (
	"slices"

	"erlflow/analysis/flow/internal/reach"
)

// Past these limits, a tracer takes it that a carrier may have left and entered any calls.
const (
	maxCarriers      = 32  // that one load opens
	maxCarrierPlaces = 256 // on their routes
	maxNesting       = 3   // of carriers in carriers
)

// An opening is a load, and the calls that its result will leave.
type opening struct {
	load    edgeID
	calls   int32
	nesting int32
}

// A crossing is a store, and the calls that what it holds will leave.
type crossing struct {
	store reach.Token
	calls int32
}

// opened returns the stores that a load opens, each once.
func (t *tracer) opened(id edgeID) []reach.Token {
	tokens, ok := t.stored[id]
	if ok {
		return tokens
	}
	var last edgeID
	load := &t.edges[id]
	for token := range t.at(t.carriers, load.from).All() {
		if store := &t.stores[token]; store.edge != last && t.opens(load.label, store.label) {
			tokens, last = append(tokens, token), store.edge
		}
	}
	t.stored[id] = tokens
	return tokens
}

// crossings returns the stores from which a value can come to an opening.
func (t *tracer) crossings(o opening) []crossing {
	found, ok := t.crossed[o]
	if ok {
		return found
	}
	tokens := t.opened(o.load)
	if t.matchesCalls && len(tokens) <= maxCarriers && o.nesting < maxNesting {
		found, ok = t.followCarriers(o, tokens)
	}
	if !ok {
		for _, token := range tokens {
			found = append(found, crossing{store: token})
		}
	}
	t.crossed[o] = found
	return found
}

// followCarriers walks back from an opening to the stores, and matches the calls on the way.
func (t *tracer) followCarriers(o opening, tokens []reach.Token) (found []crossing, ok bool) {
	opens := &t.edges[o.load]
	places := []place{{opens.from, o.calls}}
	add := func(p place) {
		if !slices.Contains(places, p) && slices.ContainsFunc(tokens, t.at(t.carriers, p.at).Has) {
			places = append(places, p)
		}
	}
	for done := 0; done < len(places); {
		p := places[done]
		done++
		for id, e := range t.in(p.at) {
			switch calls := p.calls; {
			case len(places) > maxCarrierPlaces:
				return nil, false
			case !t.allows(e):
			case e.op == store:
				if j := slices.IndexFunc(tokens, func(token reach.Token) bool { return t.stores[token].edge == id }); j >= 0 {
					found = append(found, crossing{tokens[j], calls})
				}
			case e.op == load:
				for _, outer := range t.crossings(opening{id, calls, o.nesting + 1}) {
					add(place{t.edges[t.stores[outer.store].edge].from, outer.calls})
				}
			case t.mayAdmit(e.filter, opens.label):
				if before, ok := t.unwind(calls, e); ok {
					add(place{e.from, before})
				}
			}
		}
	}
	return found, true
}

// carried returns the uses on a shortest route of a bridge's carrier.
func (t *tracer) carried(b bridge) []Use {
	uses, ok := t.routes[b]
	if ok {
		return uses
	}
	type trail struct {
		edge *edge
		next int
	}
	start, trails := t.edges[t.stores[b.store].edge].to, []trail{{&t.edges[b.load], -1}}
	seen := map[vertex]bool{trails[0].edge.from: true}
	add := func(e *edge, next int) {
		if !seen[start] && !seen[e.from] {
			if seen[e.from] = true; t.at(t.carriers, e.from).Has(b.store) {
				trails = append(trails, trail{e, next})
			}
		}
	}
	for i := 0; i < len(trails) && !seen[start]; i++ {
		for id, e := range t.in(trails[i].edge.from) {
			switch {
			case !t.allows(e):
			case e.op == load:
				for _, token := range t.opened(id) {
					add(&t.edges[t.stores[token].edge], i)
				}
			case e.op == pass && t.admits(e.filter, t.stores[b.store].label):
				add(e, i)
			}
		}
	}
	for i := len(trails) - 1; seen[start] && i >= 0; i = trails[i].next {
		if e := trails[i].edge; e.use != 0 {
			uses = append(uses, Use{Module: t.owner(e.from).module.id, ID: e.use})
		}
	}
	t.routes[b] = uses
	return uses
}
