package flow

import (
	"cmp"
	"slices"

	"erlflow/cfa/shape"
)

// A worth is a set of reasons to look at a gap. Each outweighs all those before it.
type worth uint8

const (
	stranded worth = 1 << iota // no test took the value beyond its own variable
	written                    // the source names both variables
	consumed                   // the use wants the value, and not only what is in it
	fresh                      // the definition makes the value, and does not just rename one
)

func (f *gapFinder) worth(gap Gap) (w worth) {
	if !f.travelled[gap.Def] {
		w |= stranded
	}
	if gap.written {
		w |= written
	}
	if !f.onlyOpens(gap.Use) {
		w |= consumed
	}
	if !f.renames(f.defines(gap.Def)) {
		w |= fresh
	}
	return w
}

// renames reports whether the values of a definition have been those of another, but for an update.
func (f *gapFinder) renames(v vertex) bool {
	if owner := f.owner(v); owner.Params.Contains(f.vertices[v].def) {
		return true
	}
	for _, e := range f.in(v) {
		if f.filters.rebuilds(e.filter) && e.route == local {
			return true
		}
	}
	return len(f.before(place{at: v})) > 0
}

// onlyOpens reports whether a use does nothing but read or update the fields of a record, or some other tuple.
func (f *gapFinder) onlyOpens(use Use) (opens bool) {
	for _, e := range f.out(f.reads(use)) {
		if e.use == use.ID && e.route == local {
			if !f.filters.rebuilds(e.filter) && (e.op != load || f.shapes.Kinds(e.shape) != shape.Tuple) {
				return false
			}
			opens = true
		}
	}
	return opens
}

// rank orders the gaps and their groups. Among groups of equal worth, those
// about definitions and places that have not come up yet go first.
func (f *gapFinder) rank() {
	for _, group := range f.groups {
		for i, gap := range group.Gaps {
			group.Gaps[i].worth = f.worth(gap)
		}
		slices.SortFunc(group.Gaps, func(a, b Gap) int { return cmp.Or(cmp.Compare(b.worth, a.worth), compareFlows(a.Flow, b.Flow)) })
	}
	byWorth := func(a, b GapGroup) int { return cmp.Compare(b.Gaps[0].worth, a.Gaps[0].worth) }
	slices.SortStableFunc(f.groups, byWorth)
	repeats, seen := make(map[Flow]int), make(map[Def]int)
	for _, group := range f.groups {
		top := group.Gaps[0]
		repeats[top.Flow] = seen[top.Def] + seen[group.Where]
		seen[top.Def]++
		seen[group.Where]++
	}
	slices.SortStableFunc(f.groups, func(a, b GapGroup) int {
		return cmp.Or(byWorth(a, b), repeats[a.Gaps[0].Flow]-repeats[b.Gaps[0].Flow])
	})
}
