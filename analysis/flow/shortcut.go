package flow

// shortcuts is the edges that stand for summaries at their calls.
type shortcuts struct {
	resolved []bool // by edge
	// Paths share their first loads, and their last stores: each store is a token that the solution must carry.
	loaded map[prefix]vertex
	stored map[suffix]vertex
}

type prefix struct {
	arg   value
	loads stack
}

type suffix struct {
	label
	repeated bool
	to       vertex
}

var bypasses = how{route: shortcut, needs: Alias | Result, join: Return}

// resolve makes a call take its argument back to the call itself: by shortcuts,
// or if the summary has been given up, by forgetting where the value came from.
// It does nothing if the fuel runs out.
func (g *graph) resolve(id edgeID) {
	e := g.edges[id]
	if e.route != enter || e.site == 0 {
		return
	}
	if int(id) >= len(g.resolved) {
		g.resolved = append(g.resolved, make([]bool, cap(g.edges)-len(g.resolved))...)
	}
	if g.resolved[id] {
		return
	}
	s := g.summary(&e)
	if s.isOpen() {
		return
	}
	if g.resolved[id] = true; s.givenUp {
		g.edges[id].route = jump
		return
	}
	site := g.sites[e.site]
	b, arg := g.builder(site.caller), value{at: e.from, use: e.use, filter: e.filter}
	b.bypass(arg, s.returned, site.result)
	b.bypass(arg, s.raised, site.handler)
}

// resolveIfGivenUp is resolve for a walk that has no use for the shortcuts.
func (g *graph) resolveIfGivenUp(id edgeID) {
	if e := g.edges[id]; e.route == enter && e.site != 0 && g.summary(&e).givenUp {
		g.resolve(id)
	}
}

// bypass makes the edges for the paths of one argument through a call.
func (b builder) bypass(arg value, paths []path, to vertex) {
	if to == 0 {
		return
	}
	for _, p := range paths {
		v, h := b.afterLoads(arg, p.loads), bypasses
		v.filter, h.needs = b.filters.both(v.filter, p.filter), p.needs
		b.connect(v, b.beforeStores(p.stores, to), h, label{})
	}
}

// afterLoads returns what some loads take out of an argument.
func (b builder) afterLoads(arg value, loads stack) value {
	if loads == 0 {
		return arg
	}
	at, ok := b.loaded[prefix{arg, loads}]
	if !ok {
		last, h := b.top(loads), bypasses
		v := b.afterLoads(arg, last.rest)
		if v.filter != 0 || last.repeated {
			v = b.through(v, bypasses, label{})
		}
		if h.op, at = load, v.at; !last.repeated {
			at = b.newVertex()
		}
		b.connect(v, at, h, last.label)
		b.loaded[prefix{arg, loads}] = at
	}
	return value{at: at}
}

// beforeStores returns the vertex from which some stores lead to another.
func (b builder) beforeStores(stores stack, to vertex) vertex {
	for ; stores != 0; stores = b.top(stores).rest {
		last, h := b.top(stores), bypasses
		key := suffix{last.label, last.repeated, to}
		from, ok := b.stored[key]
		if !ok {
			if from = b.newVertex(); last.repeated {
				b.connect(value{at: from}, to, bypasses, label{})
				to = from
			}
			h.op = store
			b.connect(value{at: from}, to, h, last.label)
			b.stored[key] = from
		}
		to = from
	}
	return to
}
