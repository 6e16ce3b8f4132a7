package testset

import (
	"math/big"
	"reflect"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// A differ compares syntax from two versions of a module, whatever its place and layout.
type differ struct {
	files   [2]*source.FileSet
	records map[string]bool // those that have changed: code that names one differs
	// With anyLine, two numbers that are each that of their own line are equal.
	// It keeps the ?LINE of an assertion from changing with every edit above it.
	anyLine bool

	bodies []*ast.Clause // clauses of the first version that differ in their bodies alone
}

// same reports whether a and b are equal but for the bodies of clauses, which it notes.
func (d *differ) same(a, b any) bool { return d.sameValue(reflect.ValueOf(a), reflect.ValueOf(b)) }

// equal is like same, with no exception for bodies.
func (d *differ) equal(a, b any) bool {
	before := len(d.bodies)
	equal := d.same(a, b) && len(d.bodies) == before
	d.bodies = d.bodies[:before]
	return equal
}

// sameValue works by reflection so that no new kind of syntax can be overlooked.
func (d *differ) sameValue(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	switch a.Kind() {
	case reflect.Interface:
		return d.sameValue(a.Elem(), b.Elem())
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return d.sameNode(a, b)
	case reflect.Slice:
		return a.Len() == b.Len() && every(a.Len(), func(i int) bool { return d.sameValue(a.Index(i), b.Index(i)) })
	case reflect.Struct:
		name, isRecord := reflect.TypeAssert[ast.RecordName](a)
		return (!isRecord || !d.records[name.Name]) && every(a.NumField(), func(i int) bool { return d.sameValue(a.Field(i), b.Field(i)) })
	default:
		return a.Type() == reflect.TypeFor[source.Pos]() || a.Equal(b)
	}
}

func (d *differ) sameNode(a, b reflect.Value) bool {
	switch x := a.Interface().(type) {
	case *big.Int:
		return x.Cmp(b.Interface().(*big.Int)) == 0
	case *ast.Atom: // is_record and record_info name a record by an atom
		if d.records[x.Name] {
			return false
		}
	case *ast.Integer:
		if y := b.Interface().(*ast.Integer); d.anyLine && isOwnLine(d.files[0], x) && isOwnLine(d.files[1], y) {
			return true
		}
	case *ast.FieldDecl: // its type does nothing at run time
		y := b.Interface().(*ast.FieldDecl)
		return x.Name.Name == y.Name.Name && d.equal(x.Default, y.Default)
	case *ast.Clause:
		return d.sameClause(x, b.Interface().(*ast.Clause))
	}
	return d.sameValue(a.Elem(), b.Elem())
}

func (d *differ) sameClause(a, b *ast.Clause) bool {
	if !d.same(a.Patterns, b.Patterns) || !d.same(a.Guard, b.Guard) {
		return false
	}
	before := len(d.bodies)
	if !d.same(a.Body, b.Body) {
		d.bodies = append(d.bodies[:before], a)
	}
	return true
}

// isOwnLine reports whether a number comes from a macro's call, and is one of that call's lines.
func isOwnLine(files *source.FileSet, n *ast.Integer) bool {
	text := files.Text(n.Span)
	return text != "" && text[0] == '?' && int64(files.Position(n.Start).Line) <= n.Value && n.Value <= int64(files.Position(n.End).Line)
}

func every(n int, holds func(int) bool) bool {
	for i := range n {
		if !holds(i) {
			return false
		}
	}
	return true
}
