package flow

import "slices"

// Past these limits a summary is given up, and what enters the function may return to any of its callers.
const (
	maxDepth = 6  // of the fields that a path loads, and of those that it stores; list tails do not count
	maxPaths = 32 // to one vertex
)

// The fuel that it takes to bring a path to a vertex.
const arrivalCost = 3

// summaries are the ways through functions, after Reps, Horwitz and Sagiv's
// tabulation. They are computed as calls need them.
type summaries struct {
	byEnds   map[[2]vertex]*summary // by inlet and outlet
	cells    interner[cell]
	running  int        // how many summaries wait for others
	open     []*summary // those that may still grow
	restless []*summary // those that have work to do, and are not running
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

// summary returns the summary for an edge that enters a call. It may be open
// still, if another summary is running or the fuel has run out.
func (g *graph) summary(e *edge) *summary {
	site := g.sites[e.site]
	ends := [2]vertex{e.to, site.outlet}
	s := g.byEnds[ends]
	g.running++
	if s == nil {
		s = &summary{outlet: site.outlet, raises: site.raises, paths: make(map[vertex][]path)}
		g.byEnds[ends], g.open = s, append(g.open, s)
		g.build(site.callee.owner)
		g.arrive(s, ends[0], path{needs: Alias | Result})
		g.advance(s)
	}
	if g.running == 1 && s.isOpen() {
		g.closeAll()
	}
	g.running--
	return s
}

func (s *summary) isOpen() bool { return s.paths != nil }

// closeAll takes the open summaries to their fixed point, if the fuel lasts.
func (g *graph) closeAll() {
	for len(g.restless) > 0 {
		if g.fuel <= 0 {
			return
		}
		next := g.restless[len(g.restless)-1]
		g.restless = g.restless[:len(g.restless)-1]
		g.advance(next)
	}
	for _, s := range g.open {
		s.returned, s.raised = s.paths[s.outlet], s.paths[s.raises]
		s.paths, s.work, s.callers = nil, nil, nil
	}
	g.open = g.open[:0]
}

// arrive notes that a path leads to a vertex, which keeps only the paths that no
// other subsumes. Paths that differ only in their filters become one.
func (g *graph) arrive(s *summary, at vertex, p path) {
	if at == 0 || s.givenUp {
		return
	}
	g.fuel -= arrivalCost
	known := s.paths[at]
	if slices.Contains(known, p) || slices.ContainsFunc(known, func(q path) bool { return g.subsumes(q, p) }) {
		return
	}
	if i := slices.IndexFunc(known, p.sameSteps); i >= 0 {
		p.filter = g.filters.either(p.filter, known[i].filter)
	}
	known = slices.DeleteFunc(known, func(q path) bool { return g.subsumes(p, q) })
	if s.paths[at] = append(known, p); len(known) == maxPaths || g.depth(p.loads) > maxDepth || g.depth(p.stores) > maxDepth {
		s.givenUp, s.work = true, nil
		return
	}
	s.work = append(s.work, arrival{at, p})
}

// advance follows a summary's paths as far as they go.
func (g *graph) advance(s *summary) {
	for len(s.work) > 0 {
		if g.fuel <= 0 {
			g.restless = append(g.restless, s)
			return
		}
		a := s.work[0]
		if s.work = s.work[1:]; !slices.Contains(s.paths[a.at], a.path) {
			continue // a later path has subsumed it
		}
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
	if callee.isOpen() {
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
