package criteria

import (
	"slices"

	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A tracker tallies the paths of one function. It holds just the requirements,
// so a run adds nothing to it but their tests.
type tracker struct {
	*graph
	required []*Met
	roots    []*prefix // by block
	reached  map[[3]blockID]*matches
}

// A prefix is a path without cycles. Those of the required paths form a
// tree under each root. Any other is held only by the walks that are on it.
type prefix struct {
	block    blockID
	length   int32
	before   *prefix
	branches []*prefix
	matches
}

// matches are the requirements that some walk meets.
type matches struct {
	direct []*Met // if it went round no cycle
	cyclic []*Met // in any case
}

func (g *matches) add(c *Criterion, m *Met) {
	if c.cyclic {
		g.cyclic = append(g.cyclic, m)
	} else {
		g.direct = append(g.direct, m)
	}
}

func (g *matches) hit(direct bool, test trace.TestID) {
	for _, m := range g.cyclic {
		m.hit(test)
	}
	if direct {
		for _, m := range g.direct {
			m.hit(test)
		}
	}
}

func newTracker(g *graph, wanted []*Criterion) *tracker {
	t := &tracker{graph: g, roots: make([]*prefix, len(g.blocks)), reached: map[[3]blockID]*matches{}}
	for b := range t.roots {
		t.roots[b] = &prefix{block: blockID(b), length: 1}
	}
	for _, c := range wanted {
		if !c.ofPaths() {
			continue
		}
		paths, _ := c.paths(g) // past the budget there are none, and no report asks for them
		for _, p := range paths {
			m := &Met{Name: c.Name, Entities: g.requirement(p)}
			t.required = append(t.required, m)
			t.goalsOf(c, p).add(c, m)
		}
	}
	return t
}

func (t *tracker) goalsOf(c *Criterion, p path) *matches {
	if c.ends && len(p) > 1 {
		key := [3]blockID(p)
		if t.reached[key] == nil {
			t.reached[key] = new(matches)
		}
		return t.reached[key]
	}
	at := t.roots[p[0]]
	for _, b := range p[1:] {
		next := at.then(b)
		if !slices.Contains(at.branches, next) {
			at.branches = append(at.branches, next)
		}
		at = next
	}
	return &at.matches
}

func (t *tracker) appendMet(all []Met) []Met {
	for _, m := range t.required {
		if m.Hits > 0 {
			all = append(all, *m)
		}
	}
	return all
}

// then returns the prefix that goes on to a block.
func (t *prefix) then(b blockID) *prefix {
	for _, next := range t.branches {
		if next.block == b {
			return next
		}
	}
	return &prefix{block: b, length: t.length + 1, before: t}
}

// upTo returns the start of the prefix that ends in a block, or nil.
func (t *prefix) upTo(b blockID) *prefix {
	for t != nil && t.block != b {
		t = t.before
	}
	return t
}

// A walk is the way that an activation has gone since a definition, with its cycles cut out.
type walk struct {
	origin blockID
	prefix *prefix
	cut    int32 // the length of the prefix at the first cycle, or 0
}

// finish extends each walk by a block that has reached its last node, and starts one there if it defines.
func (a *activation) finish(b blockID, test trace.TestID) {
	alive := a.walks[:0]
	for _, w := range a.walks {
		next := w.prefix.then(b)
		next.hit(w.cut == 0, test)
		if association := a.reached[[3]blockID{w.origin, w.prefix.block, b}]; association != nil {
			association.hit(w.cut == 0, test)
		}
		if a.redefines(w.origin, b) {
			continue
		}
		if a.kind(a.blocks[b].last) == flowgraph.Generate {
			if earlier := w.prefix.upTo(b); earlier != nil {
				next = earlier
				if w.cut == 0 || w.cut > next.length {
					w.cut = next.length
				}
			}
		}
		w.prefix = next
		alive = append(alive, w)
	}
	if a.blocks[b].defines {
		a.roots[b].hit(true, test)
		alive = append(alive, walk{origin: b, prefix: a.roots[b]})
	}
	a.walks = alive
}

// unwind takes each walk back to the block that ends in a Try, and drops those that began inside its region.
func (a *activation) unwind(try blockID) {
	alive := a.walks[:0]
	for _, w := range a.walks {
		w.prefix = w.prefix.upTo(try)
		if w.prefix != nil {
			if w.cut > w.prefix.length {
				w.cut = 0
			}
			alive = append(alive, w)
		}
	}
	a.walks = alive
}
