package abstract

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
)

// literal reads a node of any of the literal tags. The compiler takes the value
// as it is, whatever the tag says, and transforms rely on that: lager has a
// line and a column in an integer.
func (r *reader) literal(n node) ast.Expr {
	if text, ok := etf.Text(n[2]); ok && n[0] == atom("string") {
		return &ast.String{Value: text}
	}
	e, err := Literal(n[2])
	if err != nil {
		return decoding(n[2])
	}
	if integer, ok := e.(*ast.Integer); ok {
		integer.Char = n[0] == atom("char") && integer.Big == nil && integer.Value >= 0
	}
	return e
}

// decoding returns an expression for a term that has no syntax, such as a reference.
func decoding(t term) ast.Expr {
	return &ast.Call{
		Callee: &ast.Remote{Module: &ast.Atom{Name: "erlang"}, Name: &ast.Atom{Name: "binary_to_term"}},
		Args:   []ast.Expr{&ast.Binary{Segments: segments(etf.Encode(t))}},
	}
}

// segments reads those of a binary. A string that is no text becomes a segment for each element.
func (r *reader) segments(t term) (all []*ast.Segment) {
	for _, element := range r.list(t) {
		n := r.node(element)
		r.expect(n.is("bin_element", 5), n)
		value := r.node(n[2])
		chars, isList := value[len(value)-1].(list)
		if _, isText := etf.Text(chars); !value.is("string", 3) || !isList || isText {
			all = append(all, r.segment(n, n[2]))
			continue
		}
		for _, char := range chars {
			all = append(all, r.segment(n, tuple{atom("char"), value[1], char}))
		}
	}
	return all
}

func (r *reader) segment(n node, value term) *ast.Segment {
	s := &ast.Segment{Value: r.expr(value)}
	if n[3] != atom("default") {
		s.Size = r.expr(n[3])
	}
	if n[4] != atom("default") {
		s.Types = r.bitTypes(n[4])
	}
	return located(r, s, n[1])
}

func (r *reader) bitTypes(t term) (types []ast.BitType) {
	for _, specifier := range r.list(t) {
		if name, ok := specifier.(atom); ok {
			types = append(types, ast.BitType{Name: string(name)})
		} else if parts := r.sized(specifier, 2); parts[1] != atom("undefined") {
			types = append(types, ast.BitType{Name: r.name(parts[0]), Value: r.int(parts[1]), HasValue: true})
		}
	}
	return types
}
