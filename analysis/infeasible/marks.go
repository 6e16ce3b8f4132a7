package infeasible

import (
	"cmp"
	"slices"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
)

// Marks says which requirements of a program are infeasible. It is safe for
// concurrent use, and a nil *Marks has none.
//
// A mark speaks for more than its own requirement:
//
//  1. for the same entities under another criterion that asks no less of a run;
//  2. if it is on a flow, for the uses and chains that have the flow's ends;
//  3. if it says that a node or a clause never runs, for all that lies only behind that.
type Marks struct {
	program  *flowgraph.Program
	entities map[*Mark][]entity.Ref
	byEnds   map[[2]entity.Ref][]*Mark
	blocked  map[entity.Ref]*Mark
}

// Resolve finds the entities of marks in a program. It passes over a mark that matches nothing there.
func Resolve(marks []*Mark, p *flowgraph.Program) *Marks {
	if len(marks) == 0 {
		return nil
	}
	all := &Marks{p, map[*Mark][]entity.Ref{}, map[[2]entity.Ref][]*Mark{}, map[entity.Ref]*Mark{}}
	index := NewIndex(p)
	for _, m := range marks {
		entities := index.Entities(m)
		if entities == nil {
			continue
		}
		all.entities[m] = entities
		all.byEnds[ends(entities)] = append(all.byEnds[ends(entities)], m)
		if c, err := criteria.Named(m.Criterion); err == nil {
			if dead, ok := c.Reaches(entities); ok {
				all.block(p.Modules[dead.Module], dead, m)
			}
		}
	}
	return all
}

func ends(entities []entity.Ref) [2]entity.Ref {
	return [2]entity.Ref{entities[0], entities[len(entities)-1]}
}

// Entities returns the entities of a mark, or nil if it matches nothing in the program.
func (all *Marks) Entities(m *Mark) []entity.Ref {
	if all == nil {
		return nil
	}
	return all.entities[m]
}

// Entity returns the mark by which an entity never runs, or nil.
func (all *Marks) Entity(r entity.Ref) *Mark {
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
	def, use := entity.OfDef(f.Def), entity.OfUse(f.Use)
	return cmp.Or(all.onFlow(def, use), all.behind(def, use))
}

func (all *Marks) onFlow(def, use entity.Ref) *Mark {
	for _, m := range all.byEnds[[2]entity.Ref{def, use}] {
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
		if marked, err := criteria.Named(m.Criterion); err == nil && c.AsksNoLess(marked) && slices.Equal(all.entities[m], r) {
			return m
		}
	}
	if len(r) == 3 && r[1].Kind == entity.Use {
		row := all.program.Modules[r[1].Module].Uses[r[1].ID].Clause
		if row != 0 && int32(row) != r[2].ID { // a test that fails needs neither its clause nor its flow
			return all.behind(r[0], r[2])
		}
		return cmp.Or(all.onFlow(r[0], r[1]), all.behind(r...))
	}
	return cmp.Or(all.onFlow(r[0], r[len(r)-1]), all.behind(r...))
}

func (all *Marks) behind(entities ...entity.Ref) *Mark {
	for _, r := range entities {
		if m := all.blocked[r]; m != nil {
			return m
		}
	}
	return nil
}
