package lint

import (
	"slices"

	"erlflow/erlparse/ast"
)

// IsGuardTest reports whether e would be legal as a test in a guard. A
// comprehension's filter that is one counts as false when it raises or gives
// no boolean; any other filter raises then.
func (n *Names) IsGuardTest(e ast.Expr) bool {
	if call, ok := e.(*ast.Call); ok {
		module, f, _ := callee(call)
		if isRecordTest(module, f) && n.release >= 28 && !is[*ast.Atom](call.Args[1]) {
			return false
		}
		if module == "" && IsOldTypeTest(f.Name, f.Arity) {
			return !n.overrides(f) && n.all(call.Args...)
		}
	}
	return n.allows(e)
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

func (n *Names) all(es ...ast.Expr) bool {
	return !slices.ContainsFunc(es, func(e ast.Expr) bool { return !n.allows(e) })
}

// allows reports whether e, which may be absent, is a guard expression.
func (n *Names) allows(e ast.Expr) bool {
	switch e := e.(type) {
	case nil, *ast.Var, *ast.Atom, *ast.Integer, *ast.Float, *ast.String, *ast.RecordIndex:
		return true
	case *ast.Tuple:
		return n.all(e.Elems...)
	case *ast.List:
		return n.all(e.Elems...) && n.allows(e.Tail)
	case *ast.Map:
		return n.allows(e.Base) &&
			!slices.ContainsFunc(e.Fields, func(f *ast.MapField) bool { return !n.all(f.Key, f.Value) })
	case *ast.Binary:
		return !slices.ContainsFunc(e.Segments, func(s *ast.Segment) bool { return !n.all(s.Value, s.Size) })
	case *ast.RecordAccess:
		return n.allows(e.Base)
	case *ast.Record:
		return e.Base == nil && n.allowsDefaults(e) &&
			!slices.ContainsFunc(e.Fields, func(f *ast.RecordField) bool { return !n.allows(f.Value) })
	case *ast.Unary:
		return n.allows(e.X)
	case *ast.Infix:
		return (isShortCircuit(e.Op) || isGuardOperator(e.Op, 2)) && n.all(e.X, e.Y)
	case *ast.Call:
		return n.isGuardCall(e) && n.all(e.Args...)
	}
	return false
}

// allowsDefaults reports whether a guard may evaluate the defaults that e leaves in force.
func (n *Names) allowsDefaults(e *ast.Record) bool {
	barred := n.barredDefaults[e.Name.Name]
	if len(barred) == 0 || e.Name.Module != "" || slices.ContainsFunc(e.Fields, isWildcardField) {
		return true
	}
	given := map[string]bool{}
	for _, field := range e.Fields {
		if name, ok := field.Name.(*ast.Atom); ok {
			given[name.Name] = true
		}
	}
	return !slices.ContainsFunc(barred, func(name string) bool { return !given[name] })
}

// noteDefaults finds the defaults of a record that no guard may evaluate. They can name earlier records only.
func (n *Names) noteDefaults(decl *ast.RecordDecl) {
	for _, field := range decl.Fields {
		if !n.allows(field.Default) {
			n.barredDefaults[decl.Name] = append(n.barredDefaults[decl.Name], field.Name.Name)
		}
	}
}

func isWildcardField(f *ast.RecordField) bool { return is[*ast.Var](f.Name) }

func isShortCircuit(op string) bool { return op == "andalso" || op == "orelse" }

func is[T ast.Expr](e ast.Expr) bool {
	_, ok := e.(T)
	return ok
}
