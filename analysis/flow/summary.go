package flow

import "slices"

// Past these limits a summary is given up, and what enters the function may return to any of its callers.
const (
	maxDepth = 6  // of the fields that a path loads, and of those that it stores; list tails do not count
	maxPaths = 32 // to one vertex
)

// summaries are the ways through functions, after Reps, Horwitz and Sagiv's
// tabulation. They are computed as calls need them.
type summaries struct {
	byEnds   map[[2]vertex]*summary // by inlet and outlet
	cells    interner[cell]
	running  int        // how many summaries wait for others
	open     []*summary // those that may still grow
	restless []*summary // those that recursion has given more work
}

// A summary is the paths from an inlet of a function to its outlet and its exceptions.
type summary struct {
	outlet, raises   vertex
	returned, raised []path
	givenUp          bool

	// While it is open.
	paths   map[vertex][]path
	work    []arrival
	callers []caller
}

type arrival struct {
	at vertex
	path
}

// A caller is a path in one summary that has come to a call of another.
type caller struct {
	*summary
	path
	site siteID
}

// summary returns the summary for an edge that enters a call. It is complete unless another is running.
func (g *graph) summary(e *edge) *summary {
	site := &g.sites[e.site]
	ends := [2]vertex{e.to, site.outlet}
	if s := g.byEnds[ends]; s != nil {
		return s
	}
	if g.byEnds == nil {
		g.byEnds = make(map[[2]vertex]*summary)
	}
	s := &summary{outlet: site.outlet, raises: site.raises, paths: make(map[vertex][]path)}
	g.byEnds[ends], g.open = s, append(g.open, s)
	g.build(site.callee.owner)
	g.arrive(s, ends[0], path{needs: Alias | Result})
	g.running++
	g.advance(s)
	for g.running == 1 && len(g.restless) > 0 {
		next := g.restless[len(g.restless)-1]
		g.restless = g.restless[:len(g.restless)-1]
		g.advance(next)
	}
	if g.running--; g.running == 0 {
		for _, done := range g.open {
			done.returned, done.raised = done.paths[done.outlet], done.paths[done.raises]
			done.paths, done.work, done.callers = nil, nil, nil
		}
		g.open = g.open[:0]
	}
	return s
}

// arrive notes that a path leads to a vertex. Paths that differ only in their filters become one.
func (g *graph) arrive(s *summary, at vertex, p path) {
	if at == 0 || s.givenUp {
		return
	}
	known := s.paths[at]
	if i := slices.IndexFunc(known, p.sameSteps); i >= 0 {
		if p.filter = g.filters.either(p.filter, known[i].filter); p == known[i] {
			return
		}
		known[i] = p
	} else if len(known) == maxPaths || g.depth(p.loads) > maxDepth || g.depth(p.stores) > maxDepth {
		s.givenUp, s.work = true, nil
		return
	} else {
		s.paths[at] = append(known, p)
	}
	s.work = append(s.work, arrival{at, p})
}

// advance follows a summary's paths as far as they go.
func (g *graph) advance(s *summary) {
	for len(s.work) > 0 {
		a := s.work[0]
		s.work = s.work[1:]
		if a.at == s.outlet || a.at == s.raises {
			for _, c := range s.callers {
				idle := len(c.work) == 0
				if g.resume(c, a.path, a.at == s.raises, recursiveRun); idle && len(c.work) > 0 {
					g.restless = append(g.restless, c.summary)
				}
			}
		}
		for _, e := range g.out(a.at) {
			switch {
			case e.route == local:
				g.cross(a.path, e, func(p path) { g.arrive(s, e.to, p) })
			case e.site != 0 && e.route != leave:
				if p, ok := g.filtered(a.path, e.filter); ok {
					g.enterCall(caller{s, p, e.site}, e)
				}
			}
		}
	}
}

func (g *graph) enterCall(c caller, e *edge) {
	callee := g.summary(e)
	if callee.givenUp {
		return // the value goes on by a jump, which needs no summary of the caller either
	}
	returned, raised, run := callee.returned, callee.raised, plainRun
	if callee.paths != nil {
		callee.callers = append(callee.callers, c)
		returned, raised = slices.Clone(callee.paths[callee.outlet]), slices.Clone(callee.paths[callee.raises])
		if callee == c.summary || len(callee.work) > 0 {
			run = recursiveRun
		}
	}
	for _, p := range returned {
		g.resume(c, p, false, run)
	}
	for _, p := range raised {
		g.resume(c, p, true, run)
	}
}

// resume continues a caller's path with one through the callee.
func (g *graph) resume(c caller, through path, raised bool, run int) {
	to := g.sites[c.site].result
	if raised {
		to = g.sites[c.site].handler
	}
	g.concatenate(c.path, through, run, func(p path) { g.arrive(c.summary, to, p) })
}
