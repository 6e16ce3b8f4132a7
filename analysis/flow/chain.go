package flow

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"erlflow/flowgraph"
)

// A ChainCount is a number of chains, or a bound on it.
type ChainCount struct {
	N    int
	More bool // there are more than N
}

// ChainBudget is the default number of chains in a module past which counting stops.
const ChainBudget = 100_000

// CountChains counts the chains of the flows that belong to a module, up to the budget.
func (s *Set) CountChains(module flowgraph.ModuleID, budget int) (count ChainCount) {
	if s.countModule(module) > budget {
		return ChainCount{budget, true} // each flow has a chain
	}
	c := s.chains(func(*chains) bool {
		count.N++
		return count.N <= budget
	})
	c.inModule(module, s.uses(module))
	if count.N > budget || c.exhausted() || s.lacks(module) {
		return ChainCount{max(count.N-1, 0), true}
	}
	return count
}

// ChainsInModule yields the chains of the flows that belong to a module. They
// may be exponentially many. The steps have no Carrier, and a chain is valid until the next.
func (s *Set) ChainsInModule(module flowgraph.ModuleID) iter.Seq[Chain] {
	return func(yield func(Chain) bool) {
		s.chains(func(c *chains) bool { return yield(c.chain()) }).inModule(module, s.uses(module))
	}
}

// Chains yields the chains of a flow, as ChainsInModule does.
func (s *Set) Chains(f Flow) iter.Seq[Chain] {
	return func(yield func(Chain) bool) {
		c := s.chains(func(c *chains) bool { return c.defs[len(c.defs)-1] != f.Def || yield(c.chain()) })
		c.start = c.defines(f.Def)
		if s.Has(f) {
			c.to(f.Use)
		}
	}
}

// Recommended returns the highest standard level at which the chains of a module stay within the budget.
func (a *Analysis) Recommended(ctx context.Context, module flowgraph.ModuleID, budget int) (Level, error) {
	for i, level := range StandardLevels[1:] {
		set, err := a.At(ctx, level)
		if err != nil || set.CountChains(module, budget).More {
			return StandardLevels[i], err
		}
	}
	return Full, nil
}

// chains enumerates chains from their ends. Routes that pass the same definitions are one chain.
type chains struct {
	*provenance
	found func(*chains) bool
	start vertex // if not 0, the only definition from which chains are wanted
	end   vertex

	ordered map[config][]chainLink // the links before each config, in order

	// The chain so far, the last du-pair first.
	defs   []Def
	route  []chainLink
	times  map[vertex]int // how often it has each definition
	buffer Chain
}

func (s *Set) chains(found func(*chains) bool) *chains {
	c := &chains{provenance: s.solved.provenance(), found: found, ordered: make(map[config][]chainLink), times: make(map[vertex]int)}
	c.matchesCalls = true
	return c
}

func (c *chains) inModule(module flowgraph.ModuleID, uses flowgraph.Range[flowgraph.UseID]) {
	for id := range uses.All() {
		if !c.to(Use{Module: module, ID: id}) {
			return
		}
	}
}

func (c *chains) to(use Use) bool {
	c.end = c.reads(use)
	return c.extend(c.order(slices.Clone(c.ends(use))))
}

// order brings the links from one definition together, and keeps one for each config.
func (c *chains) order(links []chainLink) []chainLink {
	slices.SortStableFunc(links, func(a, b chainLink) int {
		return cmp.Or(cmp.Compare(c.original(a.at), c.original(b.at)), cmp.Compare(a.at, b.at), cmp.Compare(a.calls, b.calls))
	})
	return slices.CompactFunc(links, func(a, b chainLink) bool { return a.config == b.config })
}

// earlier returns, in order, the links before some configs of one definition.
func (c *chains) earlier(same []chainLink) []chainLink {
	links, known := c.ordered[same[0].config]
	if known && len(same) == 1 {
		return links
	}
	var all []chainLink
	for _, l := range same {
		all = append(all, c.before(l.config)...)
	}
	all = c.order(all)
	if len(same) == 1 {
		c.ordered[same[0].config] = all
	}
	return all
}

// extend puts each definition of some ordered links before the chain in turn, and reports whether to go on.
func (c *chains) extend(links []chainLink) bool {
	c.work += len(links) / 8
	for len(links) > 0 && !c.exhausted() {
		n := 1
		for n < len(links) && c.original(links[n].at) == c.original(links[0].at) {
			n++
		}
		if !c.prepend(links[:n]) {
			return false
		}
		links = links[n:]
	}
	return !c.exhausted()
}

// prepend puts one definition before the chain, given all the links from it.
func (c *chains) prepend(same []chainLink) bool {
	v := c.original(same[0].at)
	wanted := c.start == 0 || c.start == v || slices.ContainsFunc(same, func(l chainLink) bool { return c.arrives(c.start, l.at) })
	if !wanted || !c.arrives(v, c.end) || c.closesCycle(v) {
		return true
	}
	c.defs = append(c.defs, c.def(v))
	c.route = append(c.route, same[0])
	earlier := c.earlier(same)
	c.times[v]++
	more := c.found(c) && c.extend(earlier)
	c.times[v]--
	c.defs = c.defs[:len(c.defs)-1]
	c.route = c.route[:len(c.route)-1]
	return more
}

func (c *chains) closesCycle(v vertex) bool {
	return c.times[v] > 0 && c.calls().cut(c.defs, c.def(v)) < len(c.defs)
}

func (c *chains) chain() Chain {
	c.buffer = c.buffer[:0]
	join := Start
	for i, l := range slices.Backward(c.route) {
		c.buffer = append(c.buffer, Step{Join: join, Flow: Flow{c.defs[i], l.use}})
		join = l.join
	}
	return c.buffer
}
