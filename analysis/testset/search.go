package testset

import (
	"cmp"
	"math"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/store"
	"erlflow/analysis/version"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// A position is a line and a column.
type position struct{ line, column int }

func (p position) compare(q position) int { return cmp.Or(p.line-q.line, p.column-q.column) }

// A changedSpan is changed code, in the text that was measured. It includes both its ends.
type changedSpan struct {
	start, end position
	why        string
}

func everywhere(why string) changedSpan {
	return changedSpan{end: position{line: math.MaxInt32}, why: why}
}

// changedSpans are the changes to the code of one layer, by entity.Prefix for a whole module, or by function.
type changedSpans map[string][]changedSpan

// why says which change has an entity in it, or "".
func (all changedSpans) why(name store.Entity) string {
	if whole := all[entity.ModuleOf(name)]; len(whole) > 0 {
		return whole[0].why
	}
	function, line, column := entity.StartOf(name)
	at := position{line, column}
	for _, r := range all[function] {
		if r.start.compare(at) <= 0 && at.compare(r.end) <= 0 {
			return r.why
		}
	}
	return ""
}

// search selects the tests that met some requirement with an entity in changed code. Through
// flows that includes a test that only used a value which such code had made for another.
func (s *testChooser) search(layer *store.Layer, differing []string) {
	changed := changedSpans{}
	measured := map[string]bool{}
	for i := range layer.Modules {
		v := &layer.Modules[i]
		measured[v.Name] = true
		s.locate(changed, v, slices.Contains(differing, v.Name))
		if why := s.unresolved[v.Name]; why != "" && v.Tree == nil {
			s.giveUp("%s, and was not measured", why)
		} else if why != "" {
			changed[entity.Prefix(v.Name)] = []changedSpan{everywhere(why)}
		}
	}
	for _, name := range differing {
		if before, _ := s.of(name); !measured[name] && before != nil && !before.Test {
			s.giveUp("%s has changed, and was not measured", name)
		}
	}
	reasons := make([]string, len(s.data.Tests))
	for table, tallies := range layer.Criteria {
		for key, tally := range tallies.All() {
			for _, name := range key.Entities() {
				why := changed.why(name)
				if why == "" {
					continue
				}
				if table == store.UnownedNodes {
					s.giveUp("%s, and some of that code ran outside any test, as in a fixture", why)
				}
				for _, test := range tally.Tests {
					reasons[test] = min(cmp.Or(reasons[test], why), why) // any will do, if it is always the same
				}
			}
		}
	}
	for test, why := range reasons {
		if why != "" {
			s.add(s.data.Tests[test].TestID, why)
		}
	}
}

// locate finds where a measured version of a module differs from the two that are compared.
func (s *testChooser) locate(changed changedSpans, v *store.Module, differs bool) {
	base, other := s.of(v.Name)
	if other != nil && version.HasSourceOf(other, v) {
		base, other = other, base
	}
	whole := func(why string) { changed[entity.Prefix(v.Name)] = []changedSpan{everywhere(why)} }
	switch isBase := base != nil && version.HasSourceOf(base, v); {
	case !differs && (isBase || v.Omitted != ""):
	case differs && v.Tree == nil && base != nil && other != nil && compare(outlineOf(base), outlineOf(other)).isOfTestsOnly():
	case differs && v.Tree == nil:
		s.giveUp("%s has changed, and was not measured", v.Name)
	case !isBase:
		whole(v.Name + " was measured in another version")
	case other == nil:
		whole(v.Name + " is new or gone")
	default:
		a := outlineOf(base)
		c := compare(a, outlineOf(other))
		if len(c.newExports) > 0 {
			whole("the exports of " + v.Name + " have changed")
		}
		s.locateFunctions(changed, v, a, c)
	}
}

func (s *testChooser) locateFunctions(changed changedSpans, v *store.Module, base *outline, c change) {
	ran := map[ast.FuncName]*ast.Function{}
	if tree, err := abstract.Decode(v.Tree); err == nil { // without it, whole functions count as changed
		for _, form := range tree.Forms {
			if f, ok := form.(*ast.Function); ok {
				ran[f.FuncName] = f
			}
		}
	}
	at := func(pos source.Pos) position {
		p := base.Tree.Files.Position(pos)
		return position{p.Line, p.Column}
	}
	for name, clauses := range c.functions {
		function := flowgraph.MFA{Module: base.Graph.Name, Name: name.Name, Arity: name.Arity}.String()
		why := function + " has changed"
		switch f := ran[name]; {
		case slices.Contains(v.Excluded, store.FunctionName(name.Name, name.Arity)):
			s.giveUp("%s, and was not measured", why)
		case f == nil || len(clauses) == 0 || !new(differ).equal(f.Clauses, base.functions[name].Clauses):
			changed[function] = []changedSpan{everywhere(why)} // a parse transform may have moved things
		default:
			for _, clause := range clauses {
				changed[function] = append(changed[function], changedSpan{at(clause.Body[0].Where().Start), at(clause.End - 1), why})
				// A body whose value is dropped may have no node, so the clause's row stands in.
				// A function's first clause always has one, and every call passes its start.
				if clause != base.functions[name].Clauses[0] {
					changed[function] = append(changed[function], changedSpan{at(clause.Start), at(clause.Start), why})
				}
			}
		}
	}
}
