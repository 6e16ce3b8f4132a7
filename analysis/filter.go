package analysis

import (
	"fmt"
	"slices"

	"erlflow/analysis/project"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A Filter narrows an answer to what touches some of the code: a flow passes if
// either end does. It changes what is shown, and not what is analyzed. The zero Filter passes all.
type Filter struct {
	Code    []project.Pattern // if there are any, a site must lie in code that one names
	Changes *Changes          // if set, a site must start on a changed line, or be a clause with one in its head
}

func (f Filter) passesAll() bool { return len(f.Code) == 0 && f.Changes == nil }

// Names reports whether the filter's patterns name a function, or the one around a fun.
func (f Filter) Names(m *Module, id flowgraph.FuncID) bool {
	name := m.Graph.MFA(id)
	return len(f.Code) == 0 || slices.ContainsFunc(f.Code, func(p project.Pattern) bool {
		return p.MatchesFunction(m.Module, ast.FuncName{Name: name.Name, Arity: name.Arity})
	})
}

// A sieve is a filter that is set up for one module.
type sieve struct {
	*Module
	functions []bool
	changed   map[*source.File]func(lineRange) bool // nil if all lines pass
	ran       []store.Tally                         // by node; nil without coverage
}

func (f Filter) sieve(m *Module) *sieve {
	s := &sieve{Module: m, functions: make([]bool, len(m.Graph.Funcs))}
	for id := 1; id < len(s.functions); id++ {
		s.functions[id] = f.Names(m, flowgraph.FuncID(id))
	}
	if f.Changes != nil {
		s.changed = map[*source.File]func(lineRange) bool{}
		for _, file := range m.Graph.Files.Files() {
			s.changed[file] = f.Changes.in(file.Path)
		}
	}
	return s
}

// requires is Counts, but waives an optional node until it has run: no test of the user's logic need turn a logger on.
func (s *sieve) requires(r site.Ref) bool {
	node, _ := r.Locate(s.Graph)
	isWaived := s.Graph.Nodes[node].Optional && r.Kind != site.Row && s.ran != nil && s.ran[node].Hits == 0
	return !isWaived && s.Counts(r)
}

func (s *sieve) passes(r site.Ref) bool {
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
	if r.Kind == site.Row { // a clause with another guard is another branch
		last = max(last, s.Graph.Files.Position(s.Graph.Clauses[r.ID].HeadEnd).Line)
	}
	return s.changed[file](lineRange{first, last})
}

func (s *sieve) passesStatement(st statement) bool {
	return s.functions[s.Graph.Nodes[st.first].Func] && (s.changed == nil || s.changed[s.File()](lineRange{st.line, st.line}))
}

// sieves holds a sieve for each module of a unit.
type sieves []*sieve

func (f Filter) sieves(u *Unit) sieves {
	all := make(sieves, len(u.Modules))
	for i, m := range u.Modules {
		all[i] = f.sieve(m)
	}
	return all
}

func (u *UnitCoverage) sieves(f Filter) sieves {
	all := f.sieves(u.Unit)
	for id, s := range all {
		s.ran = u.nodes[id]
	}
	return all
}

// admit reports whether a requirement with the given sites is shown: all count, and one passes.
func (all sieves) admit(sites ...site.Ref) bool {
	passes := false
	for _, r := range sites {
		if !all[r.Module].requires(r) {
			return false
		}
		passes = passes || all[r.Module].passes(r)
	}
	return passes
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
			if function.Import != 0 && f.Names(m, id) {
				found = append(found, Function{m, id})
			}
		}
	}
	for _, p := range f.Code {
		alone := Filter{Code: []project.Pattern{p}}
		if !slices.ContainsFunc(found, func(f Function) bool { return alone.Names(f.Module, f.ID) }) {
			return nil, fmt.Errorf("the pattern %s matches no function", p)
		}
	}
	return found, nil
}
