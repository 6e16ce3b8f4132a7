package criteria

import (
	"iter"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/flowgraph"
)

// ownUses yields the uses of the function that can run, without those of the funs inside it.
func (f *function) ownUses() iter.Seq2[flowgraph.UseID, *flowgraph.Use] {
	own := f.m.Nodes[f.Import].Func
	return func(yield func(flowgraph.UseID, *flowgraph.Use) bool) {
		for id := range f.Uses.All() {
			use := &f.m.Uses[id]
			if n := &f.m.Nodes[use.Node]; n.Func == own && !n.Dead && !yield(id, use) {
				return
			}
		}
	}
}

func (f *function) defs() []Requirement {
	var used []flowgraph.VarID
	for id := range f.ownUses() {
		used = slices.AppendSeq(used, f.m.Reaching(id))
	}
	slices.Sort(used)
	var all []Requirement
	for _, def := range slices.Compact(used) {
		all = append(all, Requirement{f.def(def)})
	}
	return all
}

// decides reports whether a use is the subject of a branch, or part of a clause's head. That makes it a p-use.
func (f *function) decides(use *flowgraph.Use) bool {
	return use.Clause != 0 || f.m.Nodes[use.Node].Kind == flowgraph.Branch
}

// asserts reports whether a use is in the pattern of a match. That is a p-use whose one outcome is that the match succeeds.
func (f *function) asserts(use *flowgraph.Use) (found bool) {
	if n := &f.m.Nodes[use.Node]; n.Kind == flowgraph.Match {
		f.m.Walk(n.Term, func(_ flowgraph.TermID, t *flowgraph.Term) {
			found = found || t.Kind == flowgraph.UseOf && &f.m.Uses[t.Ref] == use
		})
	}
	return found
}

// associate lists each definition once with each vertex that ways gives for a use of it.
func (f *function) associate(ways func(flowgraph.VarID, *flowgraph.Use) []entity.Ref) []Requirement {
	var all []Requirement
	listed := map[[2]entity.Ref]bool{}
	for id, use := range f.ownUses() {
		for def := range f.m.Reaching(id) {
			for _, way := range ways(def, use) {
				key := [2]entity.Ref{f.def(def), way}
				if listed[key] {
					continue
				}
				listed[key] = true
				r := Requirement{f.def(def), f.use(id), way}
				if way.Kind == entity.Node {
					r = r[:2]
				}
				all = append(all, r)
			}
		}
	}
	return all
}

func (f *function) cUses() []Requirement {
	return f.associate(func(_ flowgraph.VarID, use *flowgraph.Use) []entity.Ref {
		if f.decides(use) || f.asserts(use) {
			return nil
		}
		return []entity.Ref{f.node(use.Node)}
	})
}

func (f *function) pUses() []Requirement {
	// Only the first use in a node's clauses adds outcomes. Passing over the rest keeps a long table linear.
	type test struct {
		def  flowgraph.VarID
		node flowgraph.NodeID
	}
	seen := map[test]bool{}
	return f.associate(func(def flowgraph.VarID, use *flowgraph.Use) []entity.Ref {
		if f.asserts(use) {
			return []entity.Ref{f.node(use.Node)}
		}
		if !f.decides(use) || seen[test{def, use.Node}] {
			return nil
		}
		var rows []entity.Ref
		for row := range f.outcomes(def, use).All() {
			if use.Clause != 0 || !f.excludes(def, row) {
				rows = append(rows, f.row(row))
			}
		}
		seen[test{def, use.Node}] = true
		return rows
	})
}

func (f *function) uses() []Requirement { return append(f.cUses(), f.pUses()...) }

// outcomes returns the rows that can be taken once a p-use has tested a definition.
func (f *function) outcomes(def flowgraph.VarID, use *flowgraph.Use) flowgraph.Range[flowgraph.ClauseID] {
	n := &f.m.Nodes[use.Node]
	rows := n.Rows
	rows.Start = max(rows.Start, use.Clause)
	switch {
	case f.m.Vars[def].Node == use.Node: // the clause's own variable is gone if the clause fails
		rows.End = use.Clause + 1
	case n.Kind == flowgraph.Generate: // no pattern decides that the elements have run out
		rows.End--
	}
	return rows
}

// excludes reports whether the subject of a row is defined as one atom and the
// row wants another, like the false of an andalso and the true of a case around it.
func (f *function) excludes(def flowgraph.VarID, row flowgraph.ClauseID) bool {
	n := &f.m.Nodes[f.m.Vars[def].Node]
	patterns := f.m.List(f.m.Clauses[row].Patterns)
	if n.Kind != flowgraph.Eval || len(patterns) != 1 {
		return false
	}
	has, isAtom := f.m.Atom(n.Term)
	wants, wantsAtom := f.m.Atom(patterns[0])
	return isAtom && wantsAtom && has != wants
}

func tallyUse(u *Unit, t Tallies, r Requirement) Tally {
	if len(r) == 2 {
		return t.Pair(flow.Flow{Def: r[0].Def(), Use: r[1].Use()})
	}
	if m := u.Program.Modules[r[1].Module]; m.Uses[r[1].ID].Var != flowgraph.VarID(r[0].ID) {
		return t.Stored(choices, []entity.Ref{r[0], r[2]})
	}
	return t.Entity(r[2]) // no other definition reaches the use
}

func tallyDef(u *Unit, t Tallies, r Requirement) Tally {
	def := r[0].Def()
	var sum Tally
	for _, use := range u.usesOf(def) {
		sum = sum.Plus(t.Pair(flow.Flow{Def: def, Use: flow.Use{Module: def.Module, ID: use}}))
	}
	return sum
}

// usesOf returns the uses that a definition reaches.
func (u *Unit) usesOf(def flowgraph.Ref[flowgraph.VarID]) []flowgraph.UseID {
	u.indexed.Do(func() {
		for _, m := range u.Program.Modules {
			uses := make([][]flowgraph.UseID, len(m.Vars))
			for def, use := range m.Pairs() {
				uses[def] = append(uses[def], use)
			}
			u.uses = append(u.uses, uses)
		}
	})
	return u.uses[def.Module][def.ID]
}
