package flow

import (
	"slices"

	"erlflow/analysis/flow/internal/reach"
)

// A provenance finds where values have come from. It walks backwards over a solution, from one definition to those before it.
type provenance struct {
	*solution
	matchesCalls bool // a value must have entered a call where it left it
	skipsCalls   bool // it may skip the inside of a call

	returns   interner[frame]
	links     map[config][]chainLink
	ended     map[Use][]chainLink             // only those of many links
	indexes   map[*chainLink]map[vertex][]int // by the first of some links
	storesFor map[loadConfig][]storeConfig
	matching  map[edgeID][]reach.Token // what each load matches
	routes    map[matchEdge][]Use
	work      int
}

// A config is a configuration, as of a pushdown automaton: a vertex, and the calls that the value will leave from there on.
type config struct {
	at    vertex
	calls int32 // in provenance.returns
}

// A frame is the top of a stack of calls.
type frame struct {
	callSite callSiteID
	rest     int32
}

// A chainLink is a du-pair, and the join from its use to the next definition.
type chainLink struct {
	config     // of the definition
	use        Use
	join       Join
	matchEdges []matchEdge // the last first
}

// A matchEdge is a store and a load that matches it.
type matchEdge struct {
	store reach.Token
	load  edgeID
}

func (s *solution) provenance() *provenance {
	return &provenance{
		solution: s, links: make(map[config][]chainLink), storesFor: make(map[loadConfig][]storeConfig),
		ended: make(map[Use][]chainLink), indexes: make(map[*chainLink]map[vertex][]int),
		matching: make(map[edgeID][]reach.Token), routes: make(map[matchEdge][]Use),
	}
}

// original returns the vertex of the definition for which a vertex stands.
func (g *graph) original(v vertex) vertex { return g.owner(v).variable(g.vertices[v].def) }

// pairs appends a link for each definition that l's use may read at l's vertex.
func (p *provenance) pairs(links []chainLink, l chainLink) []chainLink {
	if p.vertices[l.at].def != 0 {
		return append(links, l)
	}
	for _, e := range p.in(l.at) {
		l.at = e.from
		links = append(links, l)
	}
	return links
}

// manyLinks is the number from which links are worth keeping and indexing, as those from the clauses of a table are.
const manyLinks = 16

// ends returns the du-pairs of a use. The caller must not change them.
func (p *provenance) ends(use Use) []chainLink {
	links, ok := p.ended[use]
	if !ok {
		links = p.pairs(nil, chainLink{config: config{at: p.reads(use)}, use: use})
		if len(links) >= manyLinks {
			p.ended[use] = links
		}
	}
	return links
}

// byDefinition returns the positions of each definition in some links that the provenance keeps. There must be one.
func (p *provenance) byDefinition(links []chainLink) map[vertex][]int {
	index := p.indexes[&links[0]]
	if index == nil {
		index = make(map[vertex][]int)
		for i, l := range links {
			index[p.original(l.at)] = append(index[p.original(l.at)], i)
		}
		p.indexes[&links[0]] = index
	}
	return index
}

// before returns the links that lead to the definition at a config.
func (p *provenance) before(pos config) []chainLink {
	links, ok := p.links[pos]
	if ok {
		return links
	}
	seen := map[config]bool{pos: true}
	for queue := []chainLink{{config: pos}}; len(queue) > 0 && !p.exhausted(); queue = queue[1:] {
		p.back(queue[0], func(l chainLink) {
			p.work++
			switch {
			case l.use.ID != 0:
				links = p.pairs(links, l)
			case !seen[l.config] && p.vertices[l.at].def == 0:
				seen[l.config] = true
				queue = append(queue, l)
			}
		})
	}
	links = slices.DeleteFunc(links, func(l chainLink) bool { return !p.arrives(p.original(l.at), pos.at) })
	p.links[pos] = links
	return links
}

// back emits the links that are one edge or one match edge longer than l.
func (p *provenance) back(l chainLink, emit func(chainLink)) {
	over := func(e *edge, l chainLink) {
		l.at = e.from
		l.use = Use{Module: p.owner(e.from).module.id, ID: e.use}
		l.join = max(l.join, e.join)
		emit(l)
	}
	for id, e := range p.in(l.at) {
		next := l
		switch {
		case !p.takes(e) || e.op == store || p.filters.rebuilds(e.filter):
		case e.op == pass:
			var ok bool
			next.calls, ok = p.callsBefore(l.calls, e)
			if ok {
				over(e, next)
			}
		default:
			next.join = max(l.join, e.join)
			for _, c := range p.storesBefore(loadConfig{id, l.calls, 0}) {
				if stored := &p.edges[p.stores[c.store].edge]; p.takes(stored) {
					next.calls = c.calls
					next.matchEdges = append(slices.Clip(l.matchEdges), matchEdge{c.store, id})
					over(stored, next)
				}
			}
		}
	}
}

func (p *provenance) takes(e *edge) bool {
	return p.allows(e) && (e.transition != summarized || p.skipsCalls)
}

// callsBefore returns the calls that a value will leave, before it crosses an edge. Recursive calls are not counted.
func (p *provenance) callsBefore(calls int32, e *edge) (before int32, ok bool) {
	switch {
	case !p.matchesCalls || e.transition == local || e.transition == summarized:
		return calls, true
	case e.callSite == 0:
		return 0, e.transition != enter || calls == 0
	case p.calls().recursive(&p.callSites[e.callSite]):
		return calls, true
	case e.transition == leave:
		return p.returns.intern(frame{e.callSite, calls}), true
	default:
		top := p.returns.get(calls)
		return top.rest, calls == 0 || top.callSite == e.callSite
	}
}

// How many edges a provenance that matches calls may cross. There can be exponentially many ways through calls.
const maxWork = 1 << 21

func (p *provenance) exhausted() bool { return p.matchesCalls && p.work > maxWork }
