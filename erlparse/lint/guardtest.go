package lint

import (
	"slices"

	"erlflow/erlparse/ast"
)

// IsGuardTest reports whether e would be legal as a test in a guard. A
// comprehension's filter that is one counts as false when it raises or gives
// no boolean; any other filter raises then.
func (n *Names) IsGuardTest(e ast.Expr) bool {
	g := guardSyntax{Names: n}
	if call, ok := e.(*ast.Call); ok {
		module, f, _ := callee(call)
		if isRecordTest(module, f) && n.release >= 29 && !is[*ast.Atom](call.Args[1]) {
			return false
		}
		if module == "" && IsOldTypeTest(f.Name, f.Arity) {
			return !n.overrides(f) && g.all(call.Args...)
		}
	}
	return g.allows(e)
}

// overrides reports whether the module gives the plain name f a meaning of its own.
func (n *Names) overrides(f ast.FuncName) bool {
	module, imported := n.imports[f]
	return n.functions[f] != nil || imported && module != "erlang"
}

// isGuardCall reports whether a guard may make the call, whatever its arguments.
func (n *Names) isGuardCall(call *ast.Call) bool {
	switch module, f, _ := callee(call); module {
	case "":
		return guardBIFs.has(f, n.release) && !n.overrides(f)
	case "erlang":
		return guardBIFs.has(f, n.release) || isGuardOperator(f.Name, f.Arity)
	}
	return false
}

// callee returns the function that a call names with atoms. The module is "" if it names none.
func callee(call *ast.Call) (module string, f ast.FuncName, ok bool) {
	name := call.Callee
	if remote, ok := name.(*ast.Remote); ok {
		atom, ok := remote.Module.(*ast.Atom)
		if !ok || atom.Name == "" {
			return "", f, false
		}
		module, name = atom.Name, remote.Name
	}
	if atom, ok := name.(*ast.Atom); ok {
		return module, ast.FuncName{Name: atom.Name, Arity: len(call.Args)}, true
	}
	return "", f, false
}

// guardSyntax recognizes guard expressions.
type guardSyntax struct {
	*Names
	defaults map[*ast.FieldDecl]bool // verdicts so far: defaults may nest deeply, or in a circle
}

func (g *guardSyntax) all(es ...ast.Expr) bool {
	return !slices.ContainsFunc(es, func(e ast.Expr) bool { return !g.allows(e) })
}

func (g *guardSyntax) allows(e ast.Expr) bool {
	switch e := e.(type) {
	case nil, *ast.Var, *ast.Atom, *ast.Integer, *ast.Float, *ast.String, *ast.RecordIndex:
		return true
	case *ast.Tuple:
		return g.all(e.Elems...)
	case *ast.List:
		return g.all(e.Elems...) && g.allows(e.Tail)
	case *ast.Map:
		return g.allows(e.Base) &&
			!slices.ContainsFunc(e.Fields, func(f *ast.MapField) bool { return !g.all(f.Key, f.Value) })
	case *ast.Binary:
		return !slices.ContainsFunc(e.Segments, func(s *ast.Segment) bool { return !g.all(s.Value, s.Size) })
	case *ast.RecordAccess:
		return g.allows(e.Base)
	case *ast.Record:
		return e.Base == nil && g.allowsDefaults(e) &&
			!slices.ContainsFunc(e.Fields, func(f *ast.RecordField) bool { return !g.allows(f.Value) })
	case *ast.Unary:
		return g.allows(e.X)
	case *ast.Infix:
		return (isShortCircuit(e.Op) || isGuardOperator(e.Op, 2)) && g.all(e.X, e.Y)
	case *ast.Call:
		return g.isGuardCall(e) && g.all(e.Args...)
	}
	return false
}

// allowsDefaults reports whether a guard may evaluate the defaults that e leaves in force.
func (g *guardSyntax) allowsDefaults(e *ast.Record) bool {
	decl := g.records[e.Name.Name]
	if decl == nil || e.Name.Module != "" || slices.ContainsFunc(e.Fields, isWildcardField) {
		return true
	}
	if g.defaults == nil {
		g.defaults = map[*ast.FieldDecl]bool{}
	}
	for _, field := range decl.Fields {
		if _, seen := g.defaults[field]; !seen {
			g.defaults[field] = false
			g.defaults[field] = g.allows(field.Default)
		}
		given := func(f *ast.RecordField) bool { return isAtom(f.Name, field.Name.Name) }
		if !g.defaults[field] && !slices.ContainsFunc(e.Fields, given) {
			return false
		}
	}
	return true
}

func isWildcardField(f *ast.RecordField) bool { return is[*ast.Var](f.Name) }

func isShortCircuit(op string) bool { return op == "andalso" || op == "orelse" }

func is[T ast.Expr](e ast.Expr) bool {
	_, ok := e.(T)
	return ok
}
