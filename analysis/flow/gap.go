package flow

import (
	"context"
	"slices"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// Coverage is what the tests did.
type Coverage interface {
	// Covered reports whether the flow is covered at the level of the set.
	Covered(f Flow) bool
	// Defined reports whether a definition has run.
	Defined(def Def) bool
	// Used reports whether a use has run.
	Used(use Use) bool
}

// A Gap is an uncovered flow whose ends have both run, with a chain of which every shorter part is covered (rule 18).
// To ask that of all its chains would let the flows on a cycle hide each other.
type Gap struct {
	Flow
	written  bool // the source names the variables at both ends
	priority priority
}

// A GapGroup is gaps that one new test is likely to close: their values leave
// their first variables at one node, and come to their last at one node.
type GapGroup struct {
	// Where is the definition at which the routes that the gaps lack join those that ran.
	Where Def
	Gaps  []Gap // the most useful first
}

// Gaps returns the groups of gaps, the most useful first. It fails only if ctx is cancelled.
func (s *Set) Gaps(ctx context.Context, coverage Coverage) ([]GapGroup, error) {
	f := gapFinder{provenance: s.solved.provenance(), Coverage: coverage, index: make(map[[2]cfa.Node]int), moved: make(map[Def]bool)}
	for _, module := range s.scope {
		for id := range s.uses(module).All() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			use := Use{Module: module, ID: id}
			if f.reads(use) != 0 && coverage.Used(use) {
				f.find(use)
			}
		}
	}
	f.rank()
	return f.groups, nil
}

type gapFinder struct {
	*provenance
	Coverage
	groups []GapGroup
	index  map[[2]cfa.Node]int // in groups, by the nodes of the first use and the last definition
	// moved has the definitions with a covered flow that is more than a du-pair.
	moved map[Def]bool
}

// A hop is a use, and the definition that the value comes to next; 0 at the end of the chain.
type hop struct {
	use Use
	to  vertex
}

// find goes back from a use over the definitions whose flows to it are
// covered. The first whose flow is not is a gap, if it has covered all the rest of the way.
func (f *gapFinder) find(use Use) {
	hops := make(map[vertex][]hop)
	origins := f.at(f.origins, f.reads(use))
	var queue, uncovered []vertex
	add := func(links []chainLink, to vertex) {
		for _, l := range links {
			if hops[l.at] == nil {
				queue = append(queue, l.at)
			}
			hops[l.at] = append(hops[l.at], hop{l.use, to})
		}
	}
	add(f.ends(use), 0)
	for ; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		flow := Flow{f.def(v), use}
		if f.Covered(flow) {
			if hops[v][0].to != 0 {
				f.moved[flow.Def] = true
			}
			add(f.beforeAmong(v, origins), v)
		} else if f.Defined(flow.Def) && f.has(flow) {
			uncovered = append(uncovered, v)
		}
	}
	found := make(map[Def]bool)
	for _, v := range uncovered {
		def := f.def(v)
		seen := make(map[vertex]bool)
		for _, first := range hops[v] {
			if last := f.follow(def, v, first, hops, seen); last != 0 && !found[def] {
				found[def] = true
				f.report(Flow{def, use}, first.use, f.def(last))
			}
		}
	}
}

// beforeAmong returns the links before v, at least those from the origins. A helper's
// parameter has a link from every caller, and a use of its result wants only one of them.
func (f *gapFinder) beforeAmong(v vertex, origins reach.Set) []chainLink {
	links := f.before(config{at: v})
	if len(links) <= len(origins) || len(links) <= origins.Len() { // the first is quicker to tell
		return links
	}
	var positions []int
	from := f.byDefinition(links)
	for token := range origins.All() {
		positions = append(positions, from[f.defs[token]]...)
	}
	slices.Sort(positions)
	wanted := make([]chainLink, len(positions))
	for i, position := range positions {
		wanted[i] = links[position]
	}
	return wanted
}

// follow takes a hop from a vertex, and goes on by the uses that def has
// covered. It returns the last definition of such a chain, or 0.
func (f *gapFinder) follow(def Def, from vertex, h hop, hops map[vertex][]hop, seen map[vertex]bool) vertex {
	if h.to == 0 {
		return from
	}
	if seen[h.to] || !f.Covered(Flow{def, h.use}) {
		return 0
	}
	seen[h.to] = true
	for _, next := range hops[h.to] {
		if last := f.follow(def, h.to, next, hops, seen); last != 0 {
			return last
		}
	}
	return 0
}

func (f *gapFinder) report(flow Flow, first Use, last Def) {
	modules := f.cfa.Program.Modules
	from, to := &modules[flow.Def.Module].Vars[flow.Def.ID], &modules[last.Module].Vars[last.ID]
	key := [2]cfa.Node{{Module: first.Module, ID: modules[first.Module].Uses[first.ID].Node}, {Module: last.Module, ID: to.Node}}
	if last == flow.Def {
		key[0] = key[1]
	}
	i, ok := f.index[key]
	if !ok {
		i = len(f.groups)
		f.groups = append(f.groups, GapGroup{Where: last})
		f.index[key] = i
	}
	f.groups[i].Gaps = append(f.groups[i].Gaps, Gap{Flow: flow, written: from.Kind == flowgraph.Named && to.Kind == flowgraph.Named})
}
