package lint

import (
	"cmp"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
)

// builtinTypes gives each type that the language defines the first release that has it, or 0 for all.
var builtinTypes = func() bifSet {
	types := bifSet{{Name: "dynamic"}: 26, {Name: "record"}: 29}
	for arity, names := range []string{
		`any arity atom binary bitstring bool boolean byte char float function identifier integer iodata
		iolist list map maybe_improper_list mfa module neg_integer nil no_return node non_neg_integer none
		nonempty_binary nonempty_bitstring nonempty_list nonempty_maybe_improper_list nonempty_string
		number pid port pos_integer reference string term timeout tuple`,
		"list nonempty_list",
		"maybe_improper_list nonempty_improper_list nonempty_maybe_improper_list",
	} {
		for name := range strings.FieldsSeq(names) {
			types[ast.FuncName{Name: name, Arity: arity}] = 0
		}
	}
	return types
}()

// IsBuiltinType reports whether a release defines the type. Release 0 is the newest.
func IsBuiltinType(t ast.FuncName, release int) bool {
	return builtinTypes.has(t, cmp.Or(release, ast.NewestRelease))
}

// CheckTypes returns the errors in the types, specs and callbacks of m. None
// of them changes what a function means. Under a parse transform of unknown effect it finds none.
func CheckTypes(m *ast.Module) []source.Diagnostic {
	c := &typeChecker{
		checker: newChecker(m),
		types:   map[ast.FuncName]*ast.TypeDecl{},
		specs:   map[specName]*ast.Spec{},
		uses:    map[string]int{},
	}
	if c.transform != "" {
		return nil
	}
	for _, form := range m.Forms {
		switch form := form.(type) {
		case *ast.TypeDecl:
			putFirst(c.types, ast.FuncName{Name: form.Name, Arity: len(form.Params)}, form)
		case *ast.Spec:
			putFirst(c.specs, specName{form.FuncName, form.Callback}, form)
		}
	}
	for _, form := range m.Forms {
		c.declaration(form)
	}
	return c.diagnostics
}

type typeChecker struct {
	*checker
	types map[ast.FuncName]*ast.TypeDecl
	specs map[specName]*ast.Spec

	variables []*ast.Var     // of the declaration at hand
	uses      map[string]int // how often each is named
}

type specName struct {
	ast.FuncName
	callback bool
}

func (c *typeChecker) declaration(form ast.Form) {
	switch form := form.(type) {
	case *ast.TypeDecl:
		if name := (ast.FuncName{Name: form.Name, Arity: len(form.Params)}); c.types[name] != form {
			c.complain(form, "type %s already defined", typeName(name))
		}
		c.checkType(form.Type)
		for _, param := range form.Params {
			c.checkType(param)
		}
	case *ast.Spec:
		c.spec(form)
	case *ast.RecordDecl:
		putFirst(c.records, form.Name, &record{decl: form})
		for _, field := range form.Fields {
			c.checkType(field.Type)
		}
	case *ast.ImportRecord:
		for _, name := range form.Names {
			putFirst(c.records, name, foreign)
		}
	case *ast.Attribute:
		names := funcNames(form.Value)
		if form.Name == "export_type" && (!is[*ast.List](form.Value) || len(names) != len(flatten(form.Value))) {
			c.complain(form, "bad export_type declaration")
		}
		for _, name := range names {
			if form.Name == "export_type" {
				c.requireType(form, name)
			} else if form.Name == "optional_callbacks" && c.specs[specName{name, true}] == nil {
				c.complain(form, "callback %s is undefined", format.FuncName(name))
			}
		}
	}
	c.checkSingletons()
}

func (c *typeChecker) spec(s *ast.Spec) {
	what := "spec"
	name := format.FuncName(s.FuncName)
	if s.Callback {
		what = "callback"
	}
	switch first := c.specs[specName{s.FuncName, s.Callback}]; {
	case s.Module != "" && s.Callback:
		c.complain(s, "explicit module not allowed for callback %s:%s", format.Atom(s.Module), name)
	case s.Module != "" && s.Module != c.m.Name:
		c.complain(s, "spec for function %s:%s from other module", format.Atom(s.Module), name)
	case first != s && s.Callback:
		c.complain(s, "callback %s already defined", name)
	case first != s:
		c.complain(s, "spec for %s already defined", name)
	}
	for _, signature := range s.Signatures {
		fun := signature
		constraints := []ast.Type(nil)
		if signature.Shape == ast.BoundedFunType {
			fun = signature.Args[0].(*ast.CompoundType)
			constraints = signature.Args[1:]
		}
		if len(fun.Args[0].(*ast.CompoundType).Args) != s.Arity {
			c.complain(fun, "%s has wrong arity", what)
		}
		c.checkType(signature)
		for _, constraint := range constraints {
			c.checkType(constraint.(*ast.AnnotatedType).Var)
		}
		c.checkSingletons()
	}
}

// checkType checks a type, which may be absent, and counts its variables.
func (c *typeChecker) checkType(t ast.Type) {
	switch t := t.(type) {
	case *ast.Var:
		c.variables = append(c.variables, t)
		c.uses[t.Name]++
	case *ast.AnnotatedType:
		c.checkType(t.Type)
	case *ast.Unary, *ast.Infix:
		if numberKind(t) != anInteger {
			c.complain(t, "bad integer type")
		}
	case *ast.NamedType:
		if t.Module == nil {
			c.requireType(t, ast.FuncName{Name: t.Name.Name, Arity: len(t.Args)})
		}
		for _, arg := range t.Args {
			c.checkType(arg)
		}
	case *ast.CompoundType:
		c.compoundType(t)
	}
}

func (c *typeChecker) compoundType(t *ast.CompoundType) {
	if t.Shape == ast.RangeType || t.Shape == ast.BinaryType {
		if numberKind(t.Args[0]) != anInteger || numberKind(t.Args[1]) != anInteger {
			c.complain(t, "bad %s type", t.Shape)
		}
		return
	}
	if t.Shape == ast.RecordType {
		c.recordType(t)
	}
	for _, arg := range t.Args {
		c.checkType(arg)
	}
}

func (c *typeChecker) recordType(t *ast.CompoundType) {
	var name ast.RecordName
	if pair, qualified := t.Args[0].(*ast.Tuple); qualified {
		name = ast.RecordName{Module: pair.Elems[0].(*ast.Atom).Name, Name: pair.Elems[1].(*ast.Atom).Name}
	} else {
		name.Name = t.Args[0].(*ast.Atom).Name
	}
	r := c.findRecord(t, name)
	if r == nil || r.native() || len(t.Args) == 1 {
		return
	}
	if r.fields == nil {
		r.fields = map[string]*ast.FieldDecl{}
		for _, field := range r.decl.Fields {
			r.fields[field.Name.Name] = field
		}
	}
	for _, field := range t.Args[1:] {
		c.requireField(r, field.(*ast.CompoundType).Args[0].(*ast.Atom))
	}
}

func (c *typeChecker) requireType(n ast.Node, name ast.FuncName) {
	if !IsBuiltinType(name, c.m.Release) && c.types[name] == nil {
		c.complain(n, "type %s undefined", typeName(name))
	}
}

// checkSingletons ends the scope of the variables counted so far.
func (c *typeChecker) checkSingletons() {
	for _, v := range c.variables {
		if c.uses[v.Name] == 1 && !strings.HasPrefix(v.Name, "_") {
			c.complain(v, "type variable %s is only used once (is unbound)", format.Atom(v.Name))
		}
		delete(c.uses, v.Name)
	}
	c.variables = c.variables[:0]
}

// typeName writes a type as the compiler does: tree(_,_).
func typeName(t ast.FuncName) string {
	return format.Atom(t.Name) + "(" + strings.TrimSuffix(strings.Repeat("_,", min(max(t.Arity, 0), maxArity)), ",") + ")"
}
