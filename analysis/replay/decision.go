package replay

import (
	"slices"

	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A Decision is a row that was taken while a merged variable, which the row's node
// tests, held a certain definition. For a variable with one definition the row tells all.
type Decision struct {
	Module flowgraph.ModuleID
	Def    flowgraph.VarID
	Row    flowgraph.ClauseID
}

type decision struct {
	def *definition
	row *row
}

// mergedIn adds the slots of the merges that the terms use.
func (c *compiler) mergedIn(slots []flowgraph.Slot, terms ...flowgraph.TermID) []flowgraph.Slot {
	m := c.m
	for _, id := range terms {
		m.Walk(id, func(_ flowgraph.TermID, t *flowgraph.Term) {
			if t.Kind != flowgraph.UseOf {
				return
			}
			if v := &m.Vars[m.Uses[t.Ref].Var]; v.Node == 0 && !slices.Contains(slots, v.Slot) {
				slots = append(slots, v.Slot)
			}
		})
	}
	return slots
}

func (r *Replay) decide(taken *row, slots []shadow) {
	for _, slot := range taken.merged {
		h := slots[slot].provenance
		if h == nil {
			continue
		}
		key := decision{h.holder, taken}
		c := r.decided[key]
		if c == nil {
			c = new(counter)
			r.decided[key] = c
		}
		if c.hit(r.testKey) {
			r.decisions.note(c, key, r.testKey)
		}
	}
}

func (r *Replay) creditDecisions() {
	r.decisions.drain(func(d decision, hits uint64, tests []trace.TestID) {
		m := d.def.module
		m.unit.coverage.Decisions.add(Decision{m.id, d.def.id, d.row.id}, hits, tests)
	})
}
