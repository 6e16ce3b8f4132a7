package abstract

import (
	"fmt"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
)

// declaration converts a type or a record's field.
func (w *writer) declaration(n ast.Node, a term) term {
	switch n := n.(type) {
	case *ast.FieldDecl:
		field := tuple{atom("record_field"), a, w.expr(n.Name)}
		if n.Default != nil {
			field = append(field, w.expr(n.Default))
		}
		if n.Type != nil {
			return tuple{atom("typed_record_field"), field, w.expr(n.Type)}
		}
		return field
	case *ast.AnnotatedType:
		return tuple{atom("ann_type"), a, list{w.expr(n.Var), w.expr(n.Type)}}
	case *ast.NamedType:
		return w.namedType(n, a)
	case *ast.CompoundType:
		return w.compoundType(n, a)
	}
	panic(fmt.Sprintf("abstract: a %T is no expression", n))
}

func (w *writer) namedType(t *ast.NamedType, a term) term {
	name := t.Name.Name
	args := terms(w, t.Args)
	if t.Module != nil {
		return tuple{atom("remote_type"), a, list{w.expr(t.Module), w.expr(t.Name), args}}
	}
	if len(args) == 0 && (name == "tuple" || name == "map") {
		return tuple{atom("type"), a, atom(name), atom("any")}
	}
	builtin := lint.IsBuiltinType(ast.FuncName{Name: name, Arity: len(args)}, w.release)
	return tuple{either(builtin, "type", "user_type"), a, atom(name), args}
}

func (w *writer) compoundType(t *ast.CompoundType, a term) term {
	if t.Shape == ast.AnyArityType {
		return tuple{atom("type"), a, atom(t.Shape)}
	}
	args := terms(w, t.Args)
	if t.Shape == ast.BoundedFunType {
		for i, arg := range args[1:] {
			bound := arg.(tuple) // {ann_type, Anno, [Var, Type]}
			isSubtype := tuple{atom("atom"), bound[1], atom("is_subtype")}
			args[i+1] = tuple{atom("type"), bound[1], atom("constraint"), list{isSubtype, bound[2]}}
		}
		args = list{args[0], args[1:]}
	}
	return tuple{atom("type"), a, atom(t.Shape), args}
}

// fieldDecl reads one field of a record's declaration.
func (r *reader) fieldDecl(t term) *ast.FieldDecl {
	field := &ast.FieldDecl{}
	n := r.node(t)
	if n.is("typed_record_field", 3) {
		r.try(func() { field.Type = r.expr(n[2]) }) // the code does without it
		n = r.node(n[1])
	}
	r.expect(n.is("record_field", 3) || n.is("record_field", 4), n)
	if len(n) == 4 {
		field.Default = r.expr(n[3])
	}
	field.Name = read[*ast.Atom](r, n[2])
	return located(r, field, n[1])
}

// typeExpr reads a type that is not also an expression.
func (r *reader) typeExpr(n node) ast.Type {
	switch {
	case n.is("ann_type", 3):
		return r.annotatedType(n[2])
	case n.is("remote_type", 3):
		parts := r.sized(n[2], 3)
		return &ast.NamedType{Module: read[*ast.Atom](r, parts[0]), Name: read[*ast.Atom](r, parts[1]), Args: r.exprs(parts[2])}
	case n.is("user_type", 4):
		return r.namedType(n, r.exprs(n[3]))
	case n.is("type", 3):
		return &ast.CompoundType{Shape: ast.AnyArityType}
	}
	r.expect(n.is("type", 4), n)
	if n[3] == atom("any") {
		return r.namedType(n, nil)
	}
	return r.builtinType(n)
}

func (r *reader) builtinType(n node) ast.Type {
	switch shape := ast.Shape(r.name(n[2])); shape {
	case "constraint":
		return r.annotatedType(r.sized(n[3], 2)[1])
	case ast.BoundedFunType:
		parts := r.sized(n[3], 2)
		args := []ast.Type{r.expr(parts[0])}
		for _, constraint := range readAll[*ast.AnnotatedType](r, parts[1]) {
			args = append(args, constraint)
		}
		return &ast.CompoundType{Shape: shape, Args: args}
	case ast.ListType, ast.NonemptyListType, ast.RecordType, ast.BinaryType:
		if len(r.list(n[3])) == 0 { // list(), binary() and so on
			return r.namedType(n, nil)
		}
		fallthrough
	case ast.UnionType, ast.RangeType, ast.NilType, ast.TupleType, ast.MapType, ast.AssocType,
		ast.ExactType, ast.FieldType, ast.FunType, ast.ProductType:
		return &ast.CompoundType{Shape: shape, Args: r.exprs(n[3])}
	}
	return r.namedType(n, r.exprs(n[3]))
}

func (r *reader) namedType(n node, args []ast.Type) ast.Type {
	return &ast.NamedType{Name: located(r, &ast.Atom{Name: r.name(n[2])}, n[1]), Args: args}
}

func (r *reader) annotatedType(t term) ast.Type {
	parts := r.sized(t, 2)
	return &ast.AnnotatedType{Var: read[*ast.Var](r, parts[0]), Type: r.expr(parts[1])}
}
