package criteria

import (
	"maps"
	"slices"

	"erlflow/flowgraph"
)

// associations lists, for each block that defines, the block alone and each
// edge that a definition-clear path from it reaches.
func (g *graph) associations() ([]path, bool) {
	var all []path
	for origin := range blockID(len(g.blocks)) {
		if !g.blocks[origin].defines {
			continue
		}
		all = append(all, path{origin})
		seen := map[blockID]bool{origin: true}
		for queue := []blockID{origin}; len(queue) > 0; queue = queue[1:] {
			for _, to := range g.blocks[queue[0]].next {
				all = append(all, path{origin, queue[0], to})
				if !seen[to] && !g.redefines(origin, to) {
					seen[to] = true
					queue = append(queue, to)
				}
			}
		}
		if len(all) > budget {
			return nil, false
		}
	}
	return all, true
}

// A search lists paths depth first, until it has more than the budget.
type search struct {
	*graph
	found  []*prefix // they share their starts, so a search past the budget has copied nothing
	prefix *prefix   // the path so far
}

// from searches the paths that go on through b. Of the last block of each, judge
// says whether the path is wanted and whether a longer one may be.
func (s *search) from(b blockID, judge func(blockID) (wanted, onward bool)) {
	wanted, onward := judge(b)
	s.prefix = &prefix{block: b, before: s.prefix}
	if wanted {
		s.found = append(s.found, s.prefix)
	}
	for _, next := range s.blocks[b].next {
		if onward && len(s.found) <= budget {
			s.from(next, judge)
		}
	}
	s.prefix = s.prefix.before
}

func (s *search) result() ([]path, bool) {
	if len(s.found) > budget {
		return nil, false
	}
	paths := make([]path, len(s.found))
	for i, t := range s.found {
		for ; t != nil; t = t.before {
			paths[i] = append(paths[i], t.block)
		}
		slices.Reverse(paths[i])
	}
	return paths, true
}

// potentialDuPaths lists the definition-clear paths that are loop-free but for their last block.
func (g *graph) potentialDuPaths() ([]path, bool) {
	s := search{graph: g}
	for origin := range blockID(len(g.blocks)) {
		if g.blocks[origin].defines {
			s.from(origin, func(b blockID) (wanted, onward bool) {
				return true, s.prefix == nil || !g.redefines(origin, b) && s.prefix.upTo(b) == nil
			})
		}
	}
	return s.result()
}

// duPaths lists the paths from a block to those that use its definitions. A
// variable is out of scope once its pass has ended, so they take no edge backwards.
func (g *graph) duPaths() ([]path, bool) {
	users := map[blockID]map[blockID]bool{}
	for _, r := range g.uses() {
		origin := g.home[flowgraph.VarID(r[0].ID)]
		user := r[len(r)-1]
		if len(r) == 2 {
			user = g.node(g.m.Uses[user.ID].Node)
		}
		if g.isHidden(user) {
			continue
		}
		if users[origin] == nil {
			users[origin] = map[blockID]bool{}
		}
		users[origin][g.blockOf(user)] = true
	}
	s := search{graph: g}
	for _, origin := range slices.Sorted(maps.Keys(users)) {
		leads := g.leadsTo(users[origin])
		s.from(origin, func(b blockID) (wanted, onward bool) {
			forward := s.prefix == nil || s.prefix.block < b
			return forward && users[origin][b], forward && leads(b)
		})
	}
	return s.result()
}

// leadsTo returns the test for whether forward edges lead from a block to one of the
// targets. It keeps a search from spending exponential time on paths that are not wanted.
func (g *graph) leadsTo(targets map[blockID]bool) func(blockID) bool {
	last := slices.Max(slices.Collect(maps.Keys(targets)))
	known := map[blockID]bool{}
	var leads func(blockID) bool
	leads = func(b blockID) bool {
		answer, ok := known[b]
		if !ok && b < last {
			answer = slices.ContainsFunc(g.blocks[b].next, func(to blockID) bool { return b < to && (targets[to] || leads(to)) })
			known[b] = answer
		}
		return answer
	}
	return leads
}
