package syntax

import (
	"math/big"

	"erlflow/erlparse/ast"
)

// literal reports whether e is a literal term. It rewrites e in place so that
// signs are part of their numbers and, with funcNames, Name/Arity is a tuple.
func literal(e ast.Expr, funcNames bool) (term ast.Expr, ok bool) {
	ok = true
	check := func(part *ast.Expr, funcNames bool) {
		if ok && *part != nil {
			*part, ok = literal(*part, funcNames)
		}
	}
	switch e := e.(type) {
	case *ast.Atom, *ast.Integer, *ast.Float, *ast.String:
	case *ast.Unary:
		return signed(e)
	case *ast.Infix:
		_, named := e.X.(*ast.Atom)
		_, counted := e.Y.(*ast.Integer)
		return &ast.Tuple{Loc: e.Loc, Elems: []ast.Expr{e.X, e.Y}}, funcNames && e.Op == "/" && named && counted
	case *ast.FunRef:
		check(&e.Module, false)
		check(&e.Name, false)
		check(&e.Arity, false)
		ok = ok && e.Module != nil
	case *ast.Tuple:
		for i := range e.Elems {
			check(&e.Elems[i], funcNames)
		}
	case *ast.List:
		for i := range e.Elems {
			check(&e.Elems[i], funcNames)
		}
		check(&e.Tail, funcNames)
	case *ast.Map:
		ok = e.Base == nil
		for _, field := range e.Fields {
			ok = ok && !field.Exact
			check(&field.Key, false)
			check(&field.Value, funcNames)
		}
	case *ast.Binary:
		for _, segment := range e.Segments {
			check(&segment.Value, false)
			check(&segment.Size, false)
		}
	default:
		ok = false
	}
	return e, ok
}

func signed(e *ast.Unary) (number ast.Expr, ok bool) {
	sign := int64(1)
	if e.Op == "-" {
		sign = -1
	} else if e.Op != "+" {
		return e, false
	}
	switch x := e.X.(type) {
	case *ast.Float:
		return &ast.Float{Loc: e.Loc, Value: float64(sign) * x.Value}, true
	case *ast.Integer:
		if x.Big == nil {
			return &ast.Integer{Loc: e.Loc, Value: sign * x.Value}, true
		}
		n := new(big.Int).Mul(big.NewInt(sign), x.Big)
		if n.IsInt64() {
			return &ast.Integer{Loc: e.Loc, Value: n.Int64()}, true
		}
		return &ast.Integer{Loc: e.Loc, Big: n}, true
	default:
		return e, false
	}
}
