package flow

import (
	"slices"

	"erlflow/analysis/flow/internal/reach"
)

// A Chain is a sequence of du-pairs whose first definition and last use denote the same value.
type Chain []Step

// A Step is one du-pair of a chain, and how the value came to its definition.
type Step struct {
	Join Join // Start in the first step
	// Carrier is the uses that the structure or the closure passed while it held the value.
	Carrier []Use
	Flow
}

// A Join is a way in which a value gets from a use to the next definition.
type Join uint8

// The joins. A route that has several goes by the name of the last in this list.
const (
	Start    Join = iota // none: the chain starts here
	Copy                 // a match with a variable, or a library function that returns its argument
	Argument             // to a parameter
	Element              // into a structure and out again
	Return               // to the result of a call
	Throw                // to a handler
	Capture              // into a closure and out through its context
	Send                 // in a message, a request or a reply
	State                // from one callback of a behaviour to the next
)

// String returns the name in lower case.
func (j Join) String() string {
	return [...]string{"start", "copy", "argument", "element", "return", "throw", "capture", "send", "state"}[j]
}

// A tracer walks backwards over a solution, from one definition to those before it.
type tracer struct {
	*solution
	matchesCalls  bool // a value must have entered a call where it left it
	takesShortcut bool // it may skip the inside of a call

	returns interner[frame]
	links   map[place][]link
	ended   map[Use][]link             // only those of many links
	indexes map[*link]map[vertex][]int // by the first of some links
	crossed map[opening][]crossing
	stored  map[edgeID][]reach.Token // what each load opens
	routes  map[bridge][]Use
	work    int
}

// A place is a vertex, and the calls that the value will leave from there on.
type place struct {
	at    vertex
	calls int32 // in tracer.returns
}

type frame struct {
	site siteID
	rest int32
}

// A link is a du-pair, and the join from its use to the next definition.
type link struct {
	place   // of the definition
	use     Use
	join    Join
	bridges []bridge // the last first
}

// A bridge is a store and a load that opens it.
type bridge struct {
	store reach.Token
	load  edgeID
}

func (s *solution) tracer() *tracer {
	return &tracer{
		solution: s, links: make(map[place][]link), crossed: make(map[opening][]crossing),
		ended: make(map[Use][]link), indexes: make(map[*link]map[vertex][]int),
		stored: make(map[edgeID][]reach.Token), routes: make(map[bridge][]Use),
	}
}

// original returns the vertex of the definition for which a vertex stands.
func (g *graph) original(v vertex) vertex { return g.owner(v).variable(g.vertices[v].def) }

// pairs appends a link for each definition that l's use may read at l's vertex.
func (t *tracer) pairs(links []link, l link) []link {
	if t.vertices[l.at].def != 0 {
		return append(links, l)
	}
	for _, e := range t.in(l.at) {
		l.at = e.from
		links = append(links, l)
	}
	return links
}

// manyLinks is the number from which links are worth keeping and indexing, as those from the clauses of a table are.
const manyLinks = 16

// ends returns the du-pairs of a use. The caller must not change them.
func (t *tracer) ends(use Use) []link {
	links, ok := t.ended[use]
	if !ok {
		if links = t.pairs(nil, link{place: place{at: t.reads(use)}, use: use}); len(links) >= manyLinks {
			t.ended[use] = links
		}
	}
	return links
}

// byDefinition returns the positions of each definition in some links that the tracer keeps. There must be one.
func (t *tracer) byDefinition(links []link) map[vertex][]int {
	index := t.indexes[&links[0]]
	if index == nil {
		index = make(map[vertex][]int)
		for i, l := range links {
			index[t.original(l.at)] = append(index[t.original(l.at)], i)
		}
		t.indexes[&links[0]] = index
	}
	return index
}

// before returns the links that lead to the definition at a place.
func (t *tracer) before(p place) []link {
	links, ok := t.links[p]
	if ok {
		return links
	}
	seen := map[place]bool{p: true}
	for queue := []link{{place: p}}; len(queue) > 0 && !t.exhausted(); queue = queue[1:] {
		t.back(queue[0], func(l link) {
			t.work++
			switch {
			case l.use.ID != 0:
				links = t.pairs(links, l)
			case !seen[l.place] && t.vertices[l.at].def == 0:
				seen[l.place], queue = true, append(queue, l)
			}
		})
	}
	links = slices.DeleteFunc(links, func(l link) bool { return !t.arrives(t.original(l.at), p.at) })
	t.links[p] = links
	return links
}

// back emits the links that are one edge or one bridge longer than l.
func (t *tracer) back(l link, emit func(link)) {
	over := func(e *edge, l link) {
		l.at, l.use, l.join = e.from, Use{Module: t.owner(e.from).module.id, ID: e.use}, max(l.join, e.join)
		emit(l)
	}
	for id, e := range t.in(l.at) {
		switch next := l; {
		case !t.takes(e) || e.op == store || t.filters.rebuilds(e.filter):
		case e.op == pass:
			var ok bool
			if next.calls, ok = t.unwind(l.calls, e); ok {
				over(e, next)
			}
		default:
			next.join = max(l.join, e.join)
			for _, c := range t.crossings(opening{id, l.calls, 0}) {
				if stored := &t.edges[t.stores[c.store].edge]; t.takes(stored) {
					next.calls, next.bridges = c.calls, append(slices.Clip(l.bridges), bridge{c.store, id})
					over(stored, next)
				}
			}
		}
	}
}

func (t *tracer) takes(e *edge) bool {
	return t.allows(e) && (e.route != shortcut || t.takesShortcut)
}

// unwind returns the calls that a value will leave, before it crosses an edge. Recursive calls are not counted.
func (t *tracer) unwind(calls int32, e *edge) (before int32, ok bool) {
	switch {
	case !t.matchesCalls || e.route == local || e.route == shortcut:
		return calls, true
	case e.site == 0:
		return 0, e.route != enter || calls == 0
	case t.calls().recursive(&t.sites[e.site]):
		return calls, true
	case e.route == leave:
		return t.returns.intern(frame{e.site, calls}), true
	default:
		top := t.returns.get(calls)
		return top.rest, calls == 0 || top.site == e.site
	}
}

// How many edges a tracer that matches calls may cross. There can be exponentially many ways through calls.
const maxWork = 1 << 21

func (t *tracer) exhausted() bool { return t.matchesCalls && t.work > maxWork }
