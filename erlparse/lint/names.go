package lint

import (
	"cmp"
	"slices"

	"erlflow/erlparse/ast"
)

// Names says what the names in a module stand for. It is immutable.
type Names struct {
	Behaviours []string   // in source order
	Options    []ast.Expr // of all -compile attributes, with lists flattened

	module          string
	release         int
	functions       map[ast.FuncName]*ast.Function
	imports         map[ast.FuncName]string
	exports         map[ast.FuncName]bool
	records         map[string]*ast.RecordDecl
	barredDefaults  map[string][]string // by record, the fields whose default no guard may evaluate
	importedRecords map[string]string
	exportedRecords map[string]bool
	suppressed      map[ast.FuncName]bool // by {no_auto_import, [...]}
	suppressAll     bool
	exportAll       bool
}

// NewNames collects the declarations of m. Of two with one name, the first counts.
func NewNames(m *ast.Module) *Names {
	n := &Names{
		module:          m.Name,
		release:         cmp.Or(m.Release, ast.NewestRelease),
		functions:       make(map[ast.FuncName]*ast.Function, len(m.Forms)/2),
		imports:         map[ast.FuncName]string{},
		exports:         map[ast.FuncName]bool{},
		records:         map[string]*ast.RecordDecl{},
		barredDefaults:  map[string][]string{},
		importedRecords: map[string]string{},
		exportedRecords: map[string]bool{},
		suppressed:      map[ast.FuncName]bool{},
	}
	for _, form := range m.Forms {
		n.declare(form)
	}
	for _, form := range m.Forms {
		if decl, ok := form.(*ast.RecordDecl); ok {
			n.noteDefaults(decl)
		}
	}
	n.exportAll = n.hasOption("export_all")
	n.suppressAll = n.hasOption("no_auto_import")
	for _, list := range n.optionValues("no_auto_import") {
		for _, f := range funcNames(list) {
			n.suppressed[f] = true
		}
	}
	return n
}

func (n *Names) declare(form ast.Form) {
	switch form := form.(type) {
	case *ast.Function:
		putFirst(n.functions, form.FuncName, form)
	case *ast.RecordDecl:
		putFirst(n.records, form.Name, form)
	case *ast.Export:
		for _, f := range form.Functions {
			n.exports[f] = true
		}
	case *ast.Import:
		for _, f := range form.Functions {
			putFirst(n.imports, f, form.Module)
		}
	case *ast.ImportRecord:
		for _, name := range form.Names {
			putFirst(n.importedRecords, name, form.Module)
		}
	case *ast.Attribute:
		n.attribute(form)
	}
}

func (n *Names) attribute(a *ast.Attribute) {
	switch a.Name {
	case "compile":
		n.Options = append(n.Options, flatten(a.Value)...)
	case "behaviour", "behavior":
		n.Behaviours = append(n.Behaviours, atoms(a.Value)...)
	case "export_record":
		for _, name := range atoms(a.Value) {
			n.exportedRecords[name] = true
		}
	}
}

// Resolve says where the call name(...) or the value fun name/arity leads: to
// an imported module, to "erlang" for an auto-imported function, or else to the
// module itself. Local is true in the last case, even if no such function exists.
func (n *Names) Resolve(name string, arity int) (module string, local bool) {
	f := ast.FuncName{Name: name, Arity: arity}
	if n.functions[f] != nil {
		return n.module, true
	}
	if module, ok := n.imports[f]; ok {
		return module, false
	}
	if n.isAutoImported(f) {
		return "erlang", false
	}
	return n.module, true
}

func (n *Names) isAutoImported(f ast.FuncName) bool {
	return autoImported.has(f, n.release) && !n.suppressAll && !n.suppressed[f]
}

// Exported reports whether other modules may call f.
func (n *Names) Exported(f ast.FuncName) bool {
	return n.exports[f] || n.exportAll && n.functions[f] != nil
}

// Record returns the module's own declaration of a record, tuple or native, or nil.
func (n *Names) Record(name string) *ast.RecordDecl { return n.records[name] }

// ImportedRecord returns the module that -import_record takes a native record from.
func (n *Names) ImportedRecord(name string) (module string, ok bool) {
	module, ok = n.importedRecords[name]
	return module, ok
}

// RecordExported reports whether -export_record lists the native record.
func (n *Names) RecordExported(name string) bool { return n.exportedRecords[name] }

// hasOption reports whether a -compile attribute gives the atom option.
func (n *Names) hasOption(option string) bool {
	return slices.ContainsFunc(n.Options, func(e ast.Expr) bool { return ast.IsAtom(e, option) })
}

// optionValues returns each Value of the compile options {key, Value}.
func (n *Names) optionValues(key string) []ast.Expr {
	var values []ast.Expr
	for _, option := range n.Options {
		if tag, value, ok := tagged(option); ok && tag == key {
			values = append(values, value)
		}
	}
	return values
}

// ParseTransforms returns the modules that the source names as its parse transforms.
func (n *Names) ParseTransforms() []string {
	var modules []string
	for _, value := range n.optionValues("parse_transform") {
		modules = append(modules, atoms(value)...)
	}
	return modules
}

func putFirst[K comparable, V any](m map[K]V, key K, value V) {
	if _, ok := m[key]; !ok {
		m[key] = value
	}
}

// flatten returns the leaves of a deep list, or e itself if it is no list.
func flatten(e ast.Expr) []ast.Expr {
	list, ok := e.(*ast.List)
	if !ok {
		return []ast.Expr{e}
	}
	var leaves []ast.Expr
	for _, elem := range list.Elems {
		leaves = append(leaves, flatten(elem)...)
	}
	if list.Tail != nil {
		leaves = append(leaves, flatten(list.Tail)...)
	}
	return leaves
}

// atoms returns the atoms among the leaves of e.
func atoms(e ast.Expr) []string {
	var names []string
	for _, leaf := range flatten(e) {
		if atom, ok := leaf.(*ast.Atom); ok {
			names = append(names, atom.Name)
		}
	}
	return names
}

// funcNames returns the pairs {Name, Arity} among the leaves of e.
func funcNames(e ast.Expr) []ast.FuncName {
	var names []ast.FuncName
	for _, leaf := range flatten(e) {
		name, value, _ := tagged(leaf)
		if arity, ok := value.(*ast.Integer); ok {
			names = append(names, ast.FuncName{Name: name, Arity: int(arity.Value)})
		}
	}
	return names
}

// tagged takes the pair {tag, Value} apart.
func tagged(e ast.Expr) (tag string, value ast.Expr, ok bool) {
	if pair, ok := e.(*ast.Tuple); ok && len(pair.Elems) == 2 {
		if atom, ok := pair.Elems[0].(*ast.Atom); ok {
			return atom.Name, pair.Elems[1], true
		}
	}
	return "", nil, false
}
