package infeasible

import (
	"cmp"
	"slices"

	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/site"
	"erlflow/flowgraph"
)

// Marks says which requirements of a program are infeasible. It is safe for
// concurrent use, and a nil *Marks has none.
//
// A mark speaks for more than its own requirement:
//
//  1. for the same sites under another criterion that asks no less of a run;
//  2. if it is on a flow, for the uses and chains that have the flow's ends;
//  3. if it says that a node or a clause never runs, for all that lies only behind that.
type Marks struct {
	program *flowgraph.Program
	sites   map[*Mark][]site.Ref
	byEnds  map[[2]site.Ref][]*Mark
	blocked map[site.Ref]*Mark
}

// Resolve finds the sites of marks in a program. It passes over a mark that matches nothing there.
func Resolve(marks []*Mark, p *flowgraph.Program) *Marks {
	if len(marks) == 0 {
		return nil
	}
	all := &Marks{p, map[*Mark][]site.Ref{}, map[[2]site.Ref][]*Mark{}, map[site.Ref]*Mark{}}
	index := NewIndex(p)
	for _, m := range marks {
		sites := index.Sites(m)
		if sites == nil {
			continue
		}
		all.sites[m], all.byEnds[ends(sites)] = sites, append(all.byEnds[ends(sites)], m)
		if c, err := criteria.Named(m.Criterion); err == nil {
			if dead, ok := c.Reaches(sites); ok {
				all.block(p.Modules[dead.Module], dead, m)
			}
		}
	}
	return all
}

func ends(sites []site.Ref) [2]site.Ref { return [2]site.Ref{sites[0], sites[len(sites)-1]} }

// Sites returns the sites of a mark, or nil if it matches nothing in the program.
func (all *Marks) Sites(m *Mark) []site.Ref {
	if all == nil {
		return nil
	}
	return all.sites[m]
}

// Site returns the mark by which a site never runs, or nil.
func (all *Marks) Site(r site.Ref) *Mark {
	if all == nil {
		return nil
	}
	return all.blocked[r]
}

// Flow returns the mark that makes a flow infeasible, or nil.
func (all *Marks) Flow(f flow.Flow) *Mark {
	if all == nil {
		return nil
	}
	def, use := site.OfDef(f.Def), site.OfUse(f.Use)
	return cmp.Or(all.onFlow(def, use), all.behind(def, use))
}

func (all *Marks) onFlow(def, use site.Ref) *Mark {
	for _, m := range all.byEnds[[2]site.Ref{def, use}] {
		if m.Criterion == Flow {
			return m
		}
	}
	return nil
}

// Requirement returns the mark that makes a requirement infeasible, or nil.
func (all *Marks) Requirement(c *criteria.Criterion, r criteria.Requirement) *Mark {
	if all == nil {
		return nil
	}
	for _, m := range all.byEnds[ends(r)] {
		if marked, err := criteria.Named(m.Criterion); err == nil && c.AsksNoLess(marked) && slices.Equal(all.sites[m], r) {
			return m
		}
	}
	if len(r) == 3 && r[1].Kind == site.Use {
		row := all.program.Modules[r[1].Module].Uses[r[1].ID].Clause
		if row != 0 && int32(row) != r[2].ID { // a test that fails needs neither its clause nor its flow
			return all.behind(r[0], r[2])
		}
		return cmp.Or(all.onFlow(r[0], r[1]), all.behind(r...))
	}
	return cmp.Or(all.onFlow(r[0], r[len(r)-1]), all.behind(r...))
}

func (all *Marks) behind(sites ...site.Ref) *Mark {
	for _, r := range sites {
		if m := all.blocked[r]; m != nil {
			return m
		}
	}
	return nil
}
