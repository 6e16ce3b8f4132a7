package testset

import (
	"maps"
	"slices"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/ast"
)

// An outline is a version of a module, by what bears on how it runs.
type outline struct {
	*snapshot.Module
	functions  map[ast.FuncName]*ast.Function
	records    []*ast.RecordDecl
	exported   map[ast.FuncName]bool
	attributes []ast.Form
}

// inert are the attributes that only tools and readers look at.
var inert = []string{"doc", "moduledoc", "author", "copyright", "export_type", "dialyzer", "deprecated", "optional_callbacks", "ignore_xref"}

func outlineOf(m *snapshot.Module) *outline {
	o := &outline{Module: m, functions: map[ast.FuncName]*ast.Function{}, exported: map[ast.FuncName]bool{}}
	for _, form := range m.Tree.Forms {
		switch form := form.(type) {
		case *ast.Function:
			o.functions[form.FuncName] = form
			o.exported[form.FuncName] = m.Graph.Funcs[m.Graph.Lookup(form.Name, form.Arity)].Exported
		case *ast.RecordDecl:
			if form.Native { // other modules get its defaults at run time
				o.attributes = append(o.attributes, form)
			}
			o.records = append(o.records, form)
		case *ast.Attribute:
			if !slices.Contains(inert, form.Name) {
				o.attributes = append(o.attributes, form)
			}
		case *ast.Import, *ast.ImportRecord:
			o.attributes = append(o.attributes, form)
		}
	}
	return o
}

func (o *outline) isTestCode(f *ast.Function) bool {
	return o.Omissions.Module == project.TestCode || o.Omissions.Functions[f.FuncName] == project.TestCode
}

// A change is how a module differs from another version of it.
type change struct {
	attributes bool // they may change how all of it is compiled, or be read by any other module
	testCode   bool
	newExports []string // a caller that looked for an optional function now finds it
	// functions has the functions of the first version that differ, apart from test
	// code. If only some clauses' bodies do, it has those clauses.
	functions map[ast.FuncName][]*ast.Clause
}

func (c change) isOfTestsOnly() bool {
	return !c.attributes && len(c.newExports) == 0 && len(c.functions) == 0
}

func (c change) isNone() bool { return c.isOfTestsOnly() && !c.testCode }

func compare(a, b *outline) change {
	d := &differ{records: map[string]bool{}}
	d.files[0], d.files[1] = a.Tree.Files, b.Tree.Files
	c := change{attributes: !d.equal(a.attributes, b.attributes), functions: map[ast.FuncName][]*ast.Clause{}}
	d.findRecords(a.records, b.records)
	for name, f := range a.functions {
		other := b.functions[name]
		d.bodies = nil
		d.anyLine = a.isTestCode(f)
		same := other != nil && a.exported[name] == b.exported[name] && d.same(f.Clauses, other.Clauses)
		switch {
		case same && len(d.bodies) == 0:
		case a.isTestCode(f):
			c.testCode = true
		case same:
			c.functions[name] = d.bodies
		default:
			c.functions[name] = nil
		}
	}
	for name, f := range b.functions {
		if b.isTestCode(f) {
			c.testCode = c.testCode || a.functions[name] == nil
		} else if b.exported[name] && !a.exported[name] {
			c.newExports = append(c.newExports, name.Name)
		}
	}
	slices.Sort(c.newExports)
	return c
}

// findRecords notes the records that differ. One can only name those before it, so one pass is enough.
func (d *differ) findRecords(a, b []*ast.RecordDecl) {
	others := map[string]*ast.RecordDecl{}
	for _, r := range b {
		others[r.Name] = r
	}
	for _, r := range a {
		d.records[r.Name] = !d.equal(r, others[r.Name])
	}
}

// exportsHelpers reports whether other modules can call test code of this one that is no test itself.
func (o *outline) exportsHelpers() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(o.functions)), func(f *ast.Function) bool {
		return o.exported[f.FuncName] && o.isTestCode(f) && !isEUnitTest(f.Name)
	})
}

// mentions reports whether a module has an atom or an import of the given name.
func mentions(m *snapshot.Module, name string) (found bool) {
	for _, form := range m.Tree.Forms {
		ast.Walk(form, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Atom:
				found = found || n.Name == name
			case *ast.Import:
				found = found || n.Module == name
			}
			return !found
		})
	}
	return found
}
