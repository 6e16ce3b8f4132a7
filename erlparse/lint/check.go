package lint

import (
	"cmp"
	"fmt"
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
)

const maxArity = 255

// Check returns the errors of m in the order of its forms, and marks as Broken
// each function that one of them leaves without a meaning.
//
// A parse transform that is not OTP's own may define any function and give a
// meaning to any expression. Under one, a missing function is no error, and an
// error within a function is a warning that the function is left out.
func Check(m *ast.Module) []source.Diagnostic {
	c := newChecker(m)
	for _, form := range m.Forms {
		first := len(c.diagnostics)
		c.form(form)
		slices.SortStableFunc(c.diagnostics[first:], func(a, b source.Diagnostic) int {
			return cmp.Or(a.Line-b.Line, a.Column-b.Column)
		})
	}
	if c.stage == beforeModule && len(m.Lost) == 0 {
		c.report(&ast.Loc{At: 1}, source.Error, "no module definition")
	}
	return slices.Compact(c.diagnostics) // a macro may repeat an error in one place
}

// A stage is how far the forms have come.
type stage uint8

const (
	beforeModule stage = iota
	amongAttributes
	amongFunctions
)

type checker struct {
	scope
	m           *ast.Module
	names       *Names
	diagnostics []source.Diagnostic

	stage   stage
	records map[string]*record      // those declared or imported so far
	imports map[ast.FuncName]string // likewise
	lost    map[string]bool

	transform  string // a parse transform of unknown effect
	autoexport bool   // EUnit adds test/0

	broken      bool // the form at hand has lost its meaning
	inSize      bool // the guard expression at hand is a segment's size
	inDefault   bool // a record field's default is at hand, outside any fun or comprehension
	inMatchSpec bool // the argument of fun2ms is at hand, which ms_transform reads by its own rules
}

func newChecker(m *ast.Module) *checker {
	c := &checker{
		m:       m,
		names:   NewNames(m),
		scope:   scope{variables: map[string]*variable{}},
		records: map[string]*record{},
		imports: map[ast.FuncName]string{},
		lost:    map[string]bool{},
	}
	c.survey()
	return c
}

// survey notes what supplies functions that the source does not define.
func (c *checker) survey() {
	for _, name := range c.m.Lost {
		c.lost[name] = true
	}
	for _, transform := range c.names.ParseTransforms() {
		switch transform {
		case "eunit_autoexport":
			c.autoexport = true
		case "eunit_striptests", "ms_transform", "qlc":
		default:
			c.transform = transform
		}
	}
}

func (c *checker) report(n ast.Node, severity source.Severity, message string) {
	loc := n.Where()
	span := source.Span{Start: loc.At, End: max(loc.At, loc.End)}
	c.diagnostics = append(c.diagnostics, c.m.Files.Diagnose(span, severity, message))
}

// complain reports an error that leaves every function its meaning.
func (c *checker) complain(n ast.Node, message string, args ...any) {
	c.report(n, source.Error, fmt.Sprintf(message, args...))
}

// errorf reports an error that breaks the form at hand.
func (c *checker) errorf(n ast.Node, message string, args ...any) {
	switch {
	case c.transform == "":
		c.complain(n, message, args...)
	case !c.broken:
		c.report(n, source.Warning, fmt.Sprintf(message, args...)+
			" before the parse transform "+format.Atom(c.transform)+"; this form is analyzed only once it is compiled")
	}
	c.broken = true
}

func (c *checker) form(form ast.Form) {
	c.broken = false
	c.checkOrder(form)
	switch form := form.(type) {
	case *ast.Function:
		c.function(form)
	case *ast.RecordDecl:
		c.declareRecord(form)
	case *ast.ImportRecord:
		c.importRecords(form)
	case *ast.Import:
		c.importFunctions(form)
	case *ast.Export:
		c.requireAll(form, "function %s undefined", form.Functions)
	case *ast.Spec:
		if !form.Callback && (form.Module == "" || form.Module == c.m.Name) {
			c.require(form, "spec for undefined function %s", form.FuncName)
		}
	case *ast.Attribute:
		c.attribute(form)
	}
}

// checkOrder holds that -module comes first, and most attributes before the functions.
func (c *checker) checkOrder(form ast.Form) {
	name := headerAttribute(form)
	switch {
	case is[*ast.FileMark](form), name == "compile":
		return
	case c.stage == beforeModule && name != "module":
		c.complain(form, "no module definition")
	case c.stage == amongAttributes && name == "module" && c.m.Name != "":
		c.complain(form, "redefining module")
	case c.stage == amongFunctions && name != "" && c.transform == "":
		c.complain(form, "attribute %s after function definitions", format.Atom(name))
	}
	c.stage = max(c.stage, amongAttributes)
	if is[*ast.Function](form) {
		c.stage = amongFunctions
	}
}

// headerAttribute returns the name of an attribute, unless it is one that belongs among the functions too.
func headerAttribute(form ast.Form) string {
	switch form := form.(type) {
	case *ast.Export:
		return "export"
	case *ast.Import:
		return "import"
	case *ast.Spec:
		if form.Callback {
			return "callback"
		}
	case *ast.Attribute:
		if form.Name != "doc" && form.Name != "moduledoc" && form.Name != "dialyzer" {
			return form.Name
		}
	}
	return ""
}

func (c *checker) attribute(a *ast.Attribute) {
	switch a.Name {
	case "on_load":
		if fs := funcNames(a.Value); len(fs) != 1 || !is[*ast.Tuple](a.Value) {
			c.complain(a, "badly formed on_load attribute: %s", format.Expr(a.Value))
		} else if fs[0].Arity != 0 {
			c.complain(a, "function %s has wrong arity (must be 0)", format.FuncName(fs[0]))
		}
		c.requireAll(a, "function %s undefined", funcNames(a.Value))
	case "dialyzer":
		for _, option := range flatten(a.Value) {
			if pair, ok := option.(*ast.Tuple); ok && len(pair.Elems) == 2 {
				c.requireAll(a, "function %s undefined", funcNames(pair.Elems[1]))
			}
		}
	case "nifs":
		c.requireAll(a, "nif %s undefined", funcNames(a.Value))
	case "export_record":
		c.exportRecords(a)
	case "compile":
		for _, option := range flatten(a.Value) {
			if key, value, _ := tagged(option); key == "inline" {
				c.requireAll(a, "inlined function %s undefined", funcNames(value))
			}
		}
	}
}

func (c *checker) importFunctions(form *ast.Import) {
	for _, f := range form.Functions {
		if module, ok := c.imports[f]; ok {
			c.complain(form, "function %s already imported from %s", format.FuncName(f), format.Atom(module))
		}
	}
	for _, f := range form.Functions {
		putFirst(c.imports, f, form.Module)
	}
}

func (c *checker) function(f *ast.Function) {
	_, imported := c.imports[f.FuncName]
	switch {
	case c.names.functions[f.FuncName] != f || isModuleInfo(f.FuncName):
		c.errorf(f, "function %s already defined", format.FuncName(f.FuncName))
	case f.Arity > maxArity:
		c.errorf(f, "too many arguments (%d) -- maximum allowed is %d", f.Arity, maxArity)
	case imported:
		c.complain(f, "defining imported function %s", format.FuncName(f.FuncName))
	}
	c.funClauses(f.Clauses)
	f.Broken = f.Broken || c.broken
}

func isModuleInfo(f ast.FuncName) bool { return f.Name == "module_info" && f.Arity <= 1 }

// require reports f, with a message that has a place for it, unless the module may have it.
func (c *checker) require(n ast.Node, message string, f ast.FuncName) {
	switch {
	case c.names.functions[f] != nil, isModuleInfo(f), c.lost[f.Name], c.transform != "", c.inMatchSpec:
	case c.autoexport && f == ast.FuncName{Name: "test"}:
	default:
		c.complain(n, message, format.FuncName(f))
	}
}

func (c *checker) requireAll(n ast.Node, message string, fs []ast.FuncName) {
	for _, f := range fs {
		c.require(n, message, f)
	}
}
