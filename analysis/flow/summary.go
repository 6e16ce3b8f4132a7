package flow

import "slices"

// Past these limits a summary is given up, and what enters the function may return to any of its callers.
const (
	maxDepth = 6  // of the fields that a path loads, and of those that it stores; list tails do not count
	maxPaths = 32 // to one vertex
)

// The fuel that it takes to bring a path to a vertex.
const pathEdgeCost = 3

// summaries are the ways through functions, after Reps, Horwitz and Sagiv's
// tabulation. They are computed as calls need them.
type summaries struct {
	byEnds     map[[2]vertex]*summary // by formal-in and formal-out
	stacks     interner[stackEntry]
	running    int        // how many summaries wait for others
	unfinished []*summary // those that may still grow
	worklist   []*summary // those that have work to do, and are not running
}

// A summary is the access paths from a formal-in of a function to its formal-out and its exceptions (rule 11).
type summary struct {
	formalOut, raises vertex
	returned, raised  []accessPath
	givenUp           bool

	// While it is unfinished.
	paths   map[vertex][]accessPath
	work    []pathEdge
	callers []incoming
}

// A pathEdge says that an access path leads from the formal-in of a summary to a vertex.
type pathEdge struct {
	at vertex
	accessPath
}

// An incoming is an access path in one summary that has come to a call of another.
type incoming struct {
	*summary
	accessPath
	callSite callSiteID
}

// summary returns the summary for an edge that enters a call. It may be unfinished
// still, if another summary is running or the fuel has run out.
func (g *graph) summary(e *edge) *summary {
	call := g.callSites[e.callSite]
	ends := [2]vertex{e.to, call.formalOut}
	s := g.byEnds[ends]
	g.running++
	if s == nil {
		s = &summary{formalOut: call.formalOut, raises: call.raises, paths: make(map[vertex][]accessPath)}
		g.byEnds[ends] = s
		g.unfinished = append(g.unfinished, s)
		g.build(call.callee.owner)
		g.addPathEdge(s, ends[0], accessPath{needs: Alias | Result})
		g.advance(s)
	}
	if g.running == 1 && s.isUnfinished() {
		g.finishSummaries()
	}
	g.running--
	return s
}

func (s *summary) isUnfinished() bool { return s.paths != nil }

// finishSummaries takes the unfinished summaries to their fixed point, if the fuel lasts.
func (g *graph) finishSummaries() {
	for len(g.worklist) > 0 {
		if g.fuel <= 0 {
			return
		}
		next := g.worklist[len(g.worklist)-1]
		g.worklist = g.worklist[:len(g.worklist)-1]
		g.advance(next)
	}
	for _, s := range g.unfinished {
		s.returned, s.raised = s.paths[s.formalOut], s.paths[s.raises]
		s.paths = nil
		s.work = nil
		s.callers = nil
	}
	g.unfinished = g.unfinished[:0]
}

// addPathEdge notes that a path leads to a vertex, which keeps only the paths that no
// other subsumes. Paths that differ only in their filters become one.
func (g *graph) addPathEdge(s *summary, at vertex, p accessPath) {
	if at == 0 || s.givenUp {
		return
	}
	g.fuel -= pathEdgeCost
	known := s.paths[at]
	if slices.Contains(known, p) || slices.ContainsFunc(known, func(q accessPath) bool { return g.subsumes(q, p) }) {
		return
	}
	if i := slices.IndexFunc(known, p.sameSteps); i >= 0 {
		p.filter = g.filters.either(p.filter, known[i].filter)
	}
	known = slices.DeleteFunc(known, func(q accessPath) bool { return g.subsumes(p, q) })
	s.paths[at] = append(known, p)
	if len(known) == maxPaths || g.depth(p.loads) > maxDepth || g.depth(p.stores) > maxDepth {
		s.givenUp = true
		s.work = nil
		return
	}
	s.work = append(s.work, pathEdge{at, p})
}

// advance follows a summary's paths as far as they go.
func (g *graph) advance(s *summary) {
	for len(s.work) > 0 {
		if g.fuel <= 0 {
			g.worklist = append(g.worklist, s)
			return
		}
		next := s.work[0]
		s.work = s.work[1:]
		if !slices.Contains(s.paths[next.at], next.accessPath) {
			continue // a later path has subsumed it
		}
		if next.at == s.formalOut || next.at == s.raises {
			for _, caller := range s.callers {
				idle := len(caller.work) == 0
				g.resume(caller, next.accessPath, next.at == s.raises, maxRecursiveTails)
				if idle && len(caller.work) > 0 {
					g.worklist = append(g.worklist, caller.summary)
				}
			}
		}
		for _, e := range g.out(next.at) {
			switch {
			case e.transition == local:
				g.extend(next.accessPath, e, func(p accessPath) { g.addPathEdge(s, e.to, p) })
			case e.callSite != 0 && e.transition != leave:
				if p, ok := g.filtered(next.accessPath, e.filter); ok {
					g.enterCall(incoming{s, p, e.callSite}, e)
				}
			}
		}
	}
}

func (g *graph) enterCall(caller incoming, e *edge) {
	callee := g.summary(e)
	if callee.givenUp {
		return // the value goes on by a jump, which needs no summary of the caller either
	}
	returned := callee.returned
	raised := callee.raised
	tailLimit := maxTails
	if callee.isUnfinished() {
		callee.callers = append(callee.callers, caller)
		returned, raised = slices.Clone(callee.paths[callee.formalOut]), slices.Clone(callee.paths[callee.raises])
		if callee == caller.summary || len(callee.work) > 0 {
			tailLimit = maxRecursiveTails
		}
	}
	for _, p := range returned {
		g.resume(caller, p, false, tailLimit)
	}
	for _, p := range raised {
		g.resume(caller, p, true, tailLimit)
	}
}

// resume continues a caller's path with one through the callee.
func (g *graph) resume(caller incoming, through accessPath, raised bool, tailLimit int) {
	to := g.callSites[caller.callSite].result
	if raised {
		to = g.callSites[caller.callSite].handler
	}
	g.concatenate(caller.accessPath, through, tailLimit, func(p accessPath) { g.addPathEdge(caller.summary, to, p) })
}
