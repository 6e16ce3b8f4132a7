package snapshot

import (
	"fmt"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/revision"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A Filter narrows an answer to what touches some of the code: a flow passes if
// either end does. It changes what is shown, and not what is analyzed. The zero Filter passes all.
type Filter struct {
	Code    []project.Pattern // if there are any, an entity must lie in code that one names
	Changes *revision.Changes // if set, an entity must start on a changed line, or be a clause with one in its head
}

// PassesAll reports whether the filter narrows nothing.
func (f Filter) PassesAll() bool { return len(f.Code) == 0 && f.Changes == nil }

// names reports whether the filter's patterns name a function, or the one around a fun.
func (f Filter) names(m *Module, id flowgraph.FuncID) bool {
	name := m.Graph.MFA(id)
	return len(f.Code) == 0 || slices.ContainsFunc(f.Code, func(p project.Pattern) bool {
		return p.MatchesFunction(m.Module, ast.FuncName{Name: name.Name, Arity: name.Arity})
	})
}

// A ModuleFilter is a filter that is set up for one module.
type ModuleFilter struct {
	*Module
	Ran func(flowgraph.NodeID) bool // nil without coverage

	functions []bool
	changed   map[*source.File]func(revision.Lines) bool // nil if all lines pass
}

// ForModule sets the filter up for a module.
func (f Filter) ForModule(m *Module) *ModuleFilter {
	s := &ModuleFilter{Module: m, functions: make([]bool, len(m.Graph.Funcs))}
	for id := 1; id < len(s.functions); id++ {
		s.functions[id] = f.names(m, flowgraph.FuncID(id))
	}
	if f.Changes != nil {
		s.changed = map[*source.File]func(revision.Lines) bool{}
		for _, file := range m.Graph.Files.Files() {
			s.changed[file] = f.Changes.In(file.Path)
		}
	}
	return s
}

// requires is Counts, but waives an optional node until it has run: no test of the user's logic need turn a logger on.
func (s *ModuleFilter) requires(r entity.Ref) bool {
	node, _ := r.Locate(s.Graph)
	isWaived := s.Graph.Nodes[node].Optional && r.Kind != entity.Row && s.Ran != nil && !s.Ran(node)
	return !isWaived && s.Counts(r)
}

// Passes reports whether an entity lies in the code that the filter keeps.
func (s *ModuleFilter) Passes(r entity.Ref) bool {
	node, span := r.Locate(s.Graph)
	if !s.functions[s.Graph.Nodes[node].Func] {
		return false
	}
	if s.changed == nil {
		return true
	}
	file, offset := s.Graph.Files.Locate(span.Start)
	if file == nil {
		return false
	}
	first := file.LineOf(offset)
	last := first
	if r.Kind == entity.Row { // a clause with another guard is another branch
		last = max(last, s.Graph.Files.Position(s.Graph.Clauses[r.ID].HeadEnd).Line)
	}
	return s.changed[file](revision.Lines{First: first, Last: last})
}

// PassesFunction reports whether the patterns name a function, or the one around a fun. For 0 it asks of any function.
func (s *ModuleFilter) PassesFunction(id flowgraph.FuncID) bool {
	return s.functions[id] || id == 0 && slices.Contains(s.functions, true)
}

// PassesStatement is Passes for a statement.
func (s *ModuleFilter) PassesStatement(st Statement) bool {
	return s.functions[s.Graph.Nodes[st.First].Func] && (s.changed == nil || s.changed[s.File()](revision.Lines{First: st.Line, Last: st.Line}))
}

// A UnitFilter holds a ModuleFilter for each module of a unit.
type UnitFilter []*ModuleFilter

// ForUnit sets the filter up for a unit.
func (f Filter) ForUnit(u *Unit) UnitFilter {
	all := make(UnitFilter, len(u.Modules))
	for i, m := range u.Modules {
		all[i] = f.ForModule(m)
	}
	return all
}

// Admits reports whether a requirement with the given entities is shown: all count, and one passes.
func (all UnitFilter) Admits(entities ...entity.Ref) bool {
	passes := false
	for _, r := range entities {
		if !all[r.Module].requires(r) {
			return false
		}
		passes = passes || all[r.Module].Passes(r)
	}
	return passes
}

// AdmitsFlow is Admits for the ends of a flow.
func (all UnitFilter) AdmitsFlow(f flow.Flow) bool {
	return all.Admits(entity.OfDef(f.Def), entity.OfUse(f.Use))
}

// A Function is a named function of a snapshot.
type Function struct {
	Module *Module
	ID     flowgraph.FuncID
}

// Functions returns the functions that a filter's patterns name, measured or
// not, in the order of the source. It fails if a pattern names none.
func (s *Snapshot) Functions(f Filter) ([]Function, error) {
	var found []Function
	for _, m := range s.Modules {
		for id, function := range m.Graph.Functions() {
			if function.Import != 0 && f.names(m, id) {
				found = append(found, Function{m, id})
			}
		}
	}
	for _, p := range f.Code {
		alone := Filter{Code: []project.Pattern{p}}
		if !slices.ContainsFunc(found, func(f Function) bool { return alone.names(f.Module, f.ID) }) {
			return nil, fmt.Errorf("the pattern %s matches no function", p)
		}
	}
	return found, nil
}
