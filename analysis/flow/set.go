package flow

import (
	"iter"

	"erlflow/cfa"
	"erlflow/flowgraph"
)

// A Set is the flows of one level. A flow belongs to the named function of its
// use. A Set is safe for concurrent use.
type Set struct {
	Level Level

	solved *solution
	scope  []flowgraph.ModuleID
	counts []int // by index in graph.functions

	weakened bool // the flows are those of a weaker level
}

func newSet(a *Analysis, solved *solution) *Set {
	s := &Set{Level: solved.level, solved: solved, scope: a.scope(), counts: make([]int, len(solved.functions))}
	sizes := make([]int32, len(solved.vertices))
	for _, f := range solved.functions[1:] {
		for id := range f.Uses.All() {
			v := solved.reads(Use{Module: f.module.id, ID: id})
			if sizes[v] == 0 {
				sizes[v] = int32(solved.at(solved.origins, v).Len())
			}
			s.counts[f.index] += int(sizes[v])
		}
	}
	return s
}

// Count returns the number of flows.
func (s *Set) Count() (n int) {
	for _, count := range s.counts {
		n += count
	}
	return n
}

// countModule returns the number of flows that belong to a module.
func (s *Set) countModule(id flowgraph.ModuleID) (n int) {
	m := s.solved.modules[id]
	if m == nil {
		return 0
	}
	for fn := range m.Functions() {
		n += s.counts[m.functions[fn].index]
	}
	return n
}

// CountTo returns the number of flows to a use.
func (s *Set) CountTo(use Use) int { return s.solved.at(s.solved.origins, s.solved.reads(use)).Len() }

// Has reports whether a flow is in the set.
func (s *Set) Has(f Flow) bool { return s.solved.has(f) }

// All yields the flows, ordered by use and then by definition.
func (s *Set) All() iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		for _, module := range s.scope {
			for f := range s.toAll(module, s.uses(module)) {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// InFunc yields the flows that belong to a named function, in the order of All.
func (s *Set) InFunc(fn cfa.Func) iter.Seq[Flow] {
	return s.toAll(fn.Module, s.code(fn.Module).Funcs[fn.ID].Uses)
}

// from yields the flows from a definition, in the order of All.
func (s *Set) from(def Def) iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		start := s.solved.defines(def)
		for _, module := range s.scope {
			for id := range s.uses(module).All() {
				use := Use{Module: module, ID: id}
				if s.solved.arrives(start, s.solved.reads(use)) && !yield(Flow{def, use}) {
					return
				}
			}
		}
	}
}

func (s *Set) toAll(module flowgraph.ModuleID, uses flowgraph.Range[flowgraph.UseID]) iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		for id := range uses.All() {
			for _, f := range s.solved.to(Use{Module: module, ID: id}) {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// Incomplete names the modules whose flows exceeded the budget. The set lacks some of the flows
// that return from their functions, or in the last resort has only those of a weaker level.
func (s *Set) Incomplete() (names []string) {
	for _, module := range s.scope {
		if s.lacks(module) {
			names = append(names, s.code(module).Name)
		}
	}
	return names
}

func (s *Set) lacks(module flowgraph.ModuleID) bool {
	return s.weakened || s.solved.prunings[module] != unpruned
}

// Witness returns a shortest chain of a flow, or nil if the flow is not in the set.
func (s *Set) Witness(f Flow) Chain { return s.solved.witness(f) }

func (s *Set) code(module flowgraph.ModuleID) *flowgraph.Module {
	return s.solved.cfa.Program.Modules[module]
}

func (s *Set) uses(module flowgraph.ModuleID) flowgraph.Range[flowgraph.UseID] {
	return flowgraph.Range[flowgraph.UseID]{Start: 1, End: flowgraph.UseID(len(s.code(module).Uses))}
}
