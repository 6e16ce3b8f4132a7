package flow

import (
	"slices"

	"erlflow/analysis/flow/internal/reach"
)

// Past these limits, a provenance takes it that a carrier may have left and entered any calls.
const (
	maxCarriers       = 32  // that one load matches
	maxCarrierConfigs = 256 // on their routes
	maxNesting        = 3   // of carriers in carriers
)

// A loadConfig is a load, and the calls that its result will leave.
type loadConfig struct {
	load    edgeID
	calls   int32
	nesting int32
}

// A storeConfig is a store, and the calls that what it holds will leave.
type storeConfig struct {
	store reach.Token
	calls int32
}

// matchingStores returns the stores that a load matches, each once.
func (p *provenance) matchingStores(id edgeID) []reach.Token {
	tokens, ok := p.matching[id]
	if ok {
		return tokens
	}
	var last edgeID
	load := &p.edges[id]
	for token := range p.at(p.carriers, load.from).All() {
		if store := &p.stores[token]; store.edge != last && p.matches(load.label, store.label) {
			tokens = append(tokens, token)
			last = store.edge
		}
	}
	p.matching[id] = tokens
	return tokens
}

// storesBefore returns the stores from which a value can come to a load.
func (p *provenance) storesBefore(at loadConfig) []storeConfig {
	found, ok := p.storesFor[at]
	if ok {
		return found
	}
	tokens := p.matchingStores(at.load)
	if p.matchesCalls && len(tokens) <= maxCarriers && at.nesting < maxNesting {
		found, ok = p.followCarriers(at, tokens)
	}
	if !ok {
		for _, token := range tokens {
			found = append(found, storeConfig{store: token})
		}
	}
	p.storesFor[at] = found
	return found
}

// followCarriers walks back from a load to the stores, and matches the calls on the way.
func (p *provenance) followCarriers(at loadConfig, tokens []reach.Token) (found []storeConfig, ok bool) {
	loading := &p.edges[at.load]
	configs := []config{{loading.from, at.calls}}
	add := func(pos config) {
		if !slices.Contains(configs, pos) && slices.ContainsFunc(tokens, p.at(p.carriers, pos.at).Has) {
			configs = append(configs, pos)
		}
	}
	for done := 0; done < len(configs); {
		pos := configs[done]
		done++
		for id, e := range p.in(pos.at) {
			switch {
			case len(configs) > maxCarrierConfigs:
				return nil, false
			case !p.allows(e):
			case e.op == store:
				if j := slices.IndexFunc(tokens, func(token reach.Token) bool { return p.stores[token].edge == id }); j >= 0 {
					found = append(found, storeConfig{tokens[j], pos.calls})
				}
			case e.op == load:
				for _, outer := range p.storesBefore(loadConfig{id, pos.calls, at.nesting + 1}) {
					add(config{p.edges[p.stores[outer.store].edge].from, outer.calls})
				}
			case p.mayAdmit(e.filter, loading.label):
				if before, ok := p.callsBefore(pos.calls, e); ok {
					add(config{e.from, before})
				}
			}
		}
	}
	return found, true
}

// carried returns the uses on a shortest route of a match edge's carrier.
func (p *provenance) carried(match matchEdge) []Use {
	uses, ok := p.routes[match]
	if ok {
		return uses
	}
	type trail struct {
		edge *edge
		next int
	}
	start := p.edges[p.stores[match.store].edge].to
	trails := []trail{{&p.edges[match.load], -1}}
	seen := map[vertex]bool{trails[0].edge.from: true}
	add := func(e *edge, next int) {
		if !seen[start] && !seen[e.from] {
			seen[e.from] = true
			if p.at(p.carriers, e.from).Has(match.store) {
				trails = append(trails, trail{e, next})
			}
		}
	}
	for i := 0; i < len(trails) && !seen[start]; i++ {
		for id, e := range p.in(trails[i].edge.from) {
			switch {
			case !p.allows(e):
			case e.op == load:
				for _, token := range p.matchingStores(id) {
					add(&p.edges[p.stores[token].edge], i)
				}
			case e.op == pass && p.admits(e.filter, p.stores[match.store].label):
				add(e, i)
			}
		}
	}
	for i := len(trails) - 1; seen[start] && i >= 0; i = trails[i].next {
		if e := trails[i].edge; e.use != 0 {
			uses = append(uses, Use{Module: p.owner(e.from).module.id, ID: e.use})
		}
	}
	p.routes[match] = uses
	return uses
}
