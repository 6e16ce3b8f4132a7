package coverage

import (
	"context"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/internal/parallel"
)

// A GapGroup is gaps that one new test is likely to close. A gap is an uncovered flow whose ends have both run.
type GapGroup struct {
	Where snapshot.Place // the definition at which the routes that no test took join those that ran
	Gaps  []Flow         // the most useful first
}

// Gaps returns the groups of gaps at a level, the most useful first.
func (c *Coverage) Gaps(ctx context.Context, level flow.Level, filter snapshot.Filter) ([]GapGroup, error) {
	byUnit, err := parallel.Map(ctx, c.Units, func(ctx context.Context, u *Unit) ([]GapGroup, error) {
		return u.gaps(ctx, level, filter)
	})
	return interleave(byUnit), err
}

func (u *Unit) gaps(ctx context.Context, level flow.Level, filter snapshot.Filter) ([]GapGroup, error) {
	set, err := u.FlowsAt(ctx, level)
	if err != nil {
		return nil, err
	}
	found, err := set.Gaps(ctx, u.at(level))
	if err != nil {
		return nil, err
	}
	var groups []GapGroup
	filters := u.filter(filter)
	for _, g := range found {
		group := GapGroup{Where: u.Place(entity.OfDef(g.Where)), Gaps: make([]Flow, 0, len(g.Gaps))}
		for _, gap := range g.Gaps {
			if filters.AdmitsFlow(gap.Flow) && u.marks.Flow(gap.Flow) == nil {
				group.Gaps = append(group.Gaps, u.listed(set, gap.Flow))
			}
		}
		if len(group.Gaps) > 0 {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// interleave takes the first of each list, then the second, and so on.
func interleave[T any](lists [][]T) (all []T) {
	for rank := 0; len(lists) > 0; rank++ {
		lists = slices.DeleteFunc(lists, func(list []T) bool { return len(list) <= rank })
		for _, list := range lists {
			all = append(all, list[rank])
		}
	}
	return all
}

// levelCoverage is a flow.Coverage.
type levelCoverage struct {
	u       *Unit
	level   flow.Level
	defined map[flow.Def]bool
}

func (u *Unit) at(level flow.Level) levelCoverage {
	c := levelCoverage{u, level, map[flow.Def]bool{}}
	for _, f := range u.observed {
		c.defined[f.Def] = true
	}
	return c
}

func (c levelCoverage) Covered(f flow.Flow) bool { return c.u.Covered(f, c.level) }

// Defined knows a definition that reached no use by its node having gone on, or by its row having been taken.
func (c levelCoverage) Defined(def flow.Def) bool {
	if c.defined[def] {
		return true
	}
	g := c.u.Program.Modules[def.Module]
	v := &g.Vars[def.ID]
	n := &g.Nodes[v.Node]
	for listed := range n.Rows.All() {
		if binds(g, listed, def.ID) {
			return c.u.rows[def.Module][listed].Hits > 0
		}
	}
	return c.u.Node(cfa.Node{Module: def.Module, ID: v.Node}).Hits > 0 && (n.Tail || c.u.nodes[def.Module][n.Next].Hits > 0)
}

// binds reports whether the patterns of a row define a variable.
func binds(g *flowgraph.Module, listed flowgraph.ClauseID, v flowgraph.VarID) (found bool) {
	for _, pattern := range g.List(g.Clauses[listed].Patterns) {
		g.Walk(pattern, func(_ flowgraph.TermID, t *flowgraph.Term) {
			found = found || t.Kind == flowgraph.Bind && flowgraph.VarID(t.Ref) == v
		})
	}
	return found
}

func (c levelCoverage) Used(use flow.Use) bool {
	at := &c.u.Program.Modules[use.Module].Uses[use.ID]
	if at.Clause != 0 {
		return c.u.rows[use.Module][at.Clause].Hits > 0
	}
	return c.u.nodes[use.Module][at.Node].Hits > 0
}
