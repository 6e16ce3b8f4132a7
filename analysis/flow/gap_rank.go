package flow

import (
	"cmp"
	"slices"

	"erlflow/cfa/shape"
)

// A priority is a set of reasons to look at a gap. Each outweighs all those before it.
type priority uint8

const (
	unmoved  priority = 1 << iota // no test took the value beyond its own variable
	written                       // the source names both variables
	consumed                      // the use wants the value, and not only what is in it
	fresh                         // the definition makes the value, and does not just rename one
)

func (f *gapFinder) priority(gap Gap) (p priority) {
	if !f.moved[gap.Def] {
		p |= unmoved
	}
	if gap.written {
		p |= written
	}
	if !f.onlyLoads(gap.Use) {
		p |= consumed
	}
	if !f.renames(f.defines(gap.Def)) {
		p |= fresh
	}
	return p
}

// renames reports whether the values of a definition have been those of another, but for an update.
func (f *gapFinder) renames(v vertex) bool {
	if owner := f.owner(v); owner.Params.Contains(f.vertices[v].def) {
		return true
	}
	for _, e := range f.in(v) {
		if f.filters.rebuilds(e.filter) && e.transition == local {
			return true
		}
	}
	return len(f.before(config{at: v})) > 0
}

// onlyLoads reports whether a use does nothing but read or update the fields of a record, or some other tuple.
func (f *gapFinder) onlyLoads(use Use) (loads bool) {
	for _, e := range f.out(f.reads(use)) {
		if e.use == use.ID && e.transition == local {
			if !f.filters.rebuilds(e.filter) && (e.op != load || f.shapes.Kinds(e.shape) != shape.Tuple) {
				return false
			}
			loads = true
		}
	}
	return loads
}

// rank orders the gaps and their groups. Among groups of equal priority, those
// about definitions that have not come up yet go first.
func (f *gapFinder) rank() {
	for _, group := range f.groups {
		for i, gap := range group.Gaps {
			group.Gaps[i].priority = f.priority(gap)
		}
		slices.SortFunc(group.Gaps, func(a, b Gap) int { return cmp.Or(cmp.Compare(b.priority, a.priority), compareFlows(a.Flow, b.Flow)) })
	}
	byPriority := func(a, b GapGroup) int { return cmp.Compare(b.Gaps[0].priority, a.Gaps[0].priority) }
	slices.SortStableFunc(f.groups, byPriority)
	repeats := make(map[Flow]int)
	seen := make(map[Def]int)
	for _, group := range f.groups {
		top := group.Gaps[0]
		repeats[top.Flow] = seen[top.Def] + seen[group.Where]
		seen[top.Def]++
		seen[group.Where]++
	}
	slices.SortStableFunc(f.groups, func(a, b GapGroup) int {
		return cmp.Or(byPriority(a, b), repeats[a.Gaps[0].Flow]-repeats[b.Gaps[0].Flow])
	})
}
