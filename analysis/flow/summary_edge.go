package flow

// summaryEdges is the edges that stand for summaries at their calls.
type summaryEdges struct {
	summarizedCalls []bool // by edge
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

var (
	summaryPasses = edgeKind{transition: summarized, needs: Alias | Result, join: Return}
	summaryLoads  = edgeKind{op: load, transition: summarized, needs: Alias | Result, join: Return}
	summaryStores = edgeKind{op: store, transition: summarized, needs: Alias | Result, join: Return}
)

// summarizeCall makes a call take its argument back to the call itself: by summary edges,
// or if the summary has been given up, by forgetting where the value came from (rules 11 and 13).
// It does nothing if the fuel runs out.
func (g *graph) summarizeCall(id edgeID) {
	e := g.edges[id]
	if e.transition != enter || e.callSite == 0 {
		return
	}
	if int(id) >= len(g.summarizedCalls) {
		g.summarizedCalls = append(g.summarizedCalls, make([]bool, cap(g.edges)-len(g.summarizedCalls))...)
	}
	if g.summarizedCalls[id] {
		return
	}
	s := g.summary(&e)
	if s.isUnfinished() {
		return
	}
	g.summarizedCalls[id] = true
	if s.givenUp {
		g.edges[id].transition = jump
		return
	}
	call := g.callSites[e.callSite]
	b := g.builder(call.caller)
	arg := value{at: e.from, use: e.use, filter: e.filter}
	b.addSummaryEdges(arg, s.returned, call.result)
	b.addSummaryEdges(arg, s.raised, call.handler)
}

// jumpIfGivenUp is summarizeCall for a walk that has no use for the summary edges.
func (g *graph) jumpIfGivenUp(id edgeID) {
	if e := g.edges[id]; e.transition == enter && e.callSite != 0 && g.summary(&e).givenUp {
		g.summarizeCall(id)
	}
}

// addSummaryEdges makes the edges for the paths of one argument through a call.
func (b builder) addSummaryEdges(arg value, paths []accessPath, to vertex) {
	if to == 0 {
		return
	}
	for _, p := range paths {
		v := b.afterLoads(arg, p.loads)
		v.filter = b.filters.both(v.filter, p.filter)
		kind := summaryPasses
		kind.needs = p.needs
		b.connect(v, b.beforeStores(p.stores, to), kind, label{})
	}
}

// afterLoads returns what some loads take out of an argument.
func (b builder) afterLoads(arg value, loads stack) value {
	if loads == 0 {
		return arg
	}
	at, ok := b.loaded[prefix{arg, loads}]
	if !ok {
		last := b.top(loads)
		v := b.afterLoads(arg, last.rest)
		if v.filter != 0 || last.repeated {
			v = b.through(v, summaryPasses, label{})
		}
		at = v.at
		if !last.repeated {
			at = b.newVertex()
		}
		b.connect(v, at, summaryLoads, last.label)
		b.loaded[prefix{arg, loads}] = at
	}
	return value{at: at}
}

// beforeStores returns the vertex from which some stores lead to another.
func (b builder) beforeStores(stores stack, to vertex) vertex {
	for ; stores != 0; stores = b.top(stores).rest {
		last := b.top(stores)
		key := suffix{last.label, last.repeated, to}
		from, ok := b.stored[key]
		if !ok {
			from = b.newVertex()
			if last.repeated {
				b.connect(value{at: from}, to, summaryPasses, label{})
				to = from
			}
			b.connect(value{at: from}, to, summaryStores, last.label)
			b.stored[key] = from
		}
		to = from
	}
	return to
}
