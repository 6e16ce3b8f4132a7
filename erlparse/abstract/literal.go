package abstract

import (
	"errors"
	"math/big"
	"slices"
	"unicode/utf8"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
)

var errNoLiteral = errors.New("not a literal term")

// Term returns the value of a literal expression, such as an attribute holds.
func Term(e ast.Expr) (etf.Term, error) { return new(evaluator).evaluate(e) }

// An evaluator computes literals. It keeps its first error, and goes on with stand-ins.
type evaluator struct {
	quote func(ast.Node) term // converts a call, where one is allowed
	err   error
}

func (v *evaluator) evaluate(e ast.Expr) (term, error) {
	t := v.value(e)
	if v.err != nil {
		return nil, v.err
	}
	return t, nil
}

func (v *evaluator) reject() term {
	v.err = errNoLiteral
	return list{}
}

func (v *evaluator) values(es []ast.Expr) []term {
	values := make([]term, len(es))
	for i, e := range es {
		values[i] = v.value(e)
	}
	return values
}

func (v *evaluator) value(e ast.Expr) term {
	switch e := e.(type) {
	case *ast.Atom:
		return atom(e.Name)
	case *ast.Integer:
		return integer(e)
	case *ast.Float:
		return e.Value
	case *ast.String:
		return etf.String(e.Value)
	case *ast.Unary:
		return v.signed(e.Op, v.value(e.X))
	case *ast.Tuple:
		return tuple(v.values(e.Elems))
	case *ast.List:
		if e.Tail == nil {
			return list(v.values(e.Elems))
		}
		return etf.Cons(v.values(e.Elems), v.value(e.Tail))
	case *ast.Map:
		return v.pairs(e)
	case *ast.Binary:
		return v.binary(e)
	case *ast.FunRef:
		module, ok1 := e.Module.(*ast.Atom)
		name, ok2 := e.Name.(*ast.Atom)
		if arity, ok3 := e.Arity.(*ast.Integer); ok1 && ok2 && ok3 && arity.Value == int64(uint8(arity.Value)) {
			return etf.Export{Module: atom(module.Name), Name: atom(name.Name), Arity: int(arity.Value)}
		}
	case *ast.Call:
		if v.quote != nil {
			return v.quote(e)
		}
	}
	return v.reject()
}

func (v *evaluator) signed(op string, t term) term {
	f, isFloat := t.(float64)
	n := etf.BigInteger(t)
	switch {
	case !isFloat && n == nil, op != "+" && op != "-":
		return v.reject()
	case op == "+":
		return t
	case isFloat:
		return -f
	}
	return etf.Integer(new(big.Int).Neg(n))
}

// pairs evaluates a map. Of two equal keys the later wins: the term format forbids both.
func (v *evaluator) pairs(m *ast.Map) term {
	if m.Base != nil || slices.ContainsFunc(m.Fields, func(f *ast.MapField) bool { return f.Exact }) {
		return v.reject()
	}
	pairs := etf.Map{}
	index := map[string]int{}
	for _, f := range m.Fields {
		pair := etf.Pair{Key: v.value(f.Key), Value: v.value(f.Value)}
		key := string(etf.Encode(pair.Key))
		if i, ok := index[key]; ok {
			pairs[i] = pair
		} else {
			index[key] = len(pairs)
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// Literal returns an expression, without a location, whose value is t. A list
// of printable characters becomes a string.
func Literal(t etf.Term) (ast.Expr, error) {
	var b literalBuilder
	e := b.expr(t, 0)
	if b.failed {
		return nil, errNoLiteral
	}
	return e, nil
}

type literalBuilder struct{ failed bool }

func (b *literalBuilder) exprs(ts []term, depth int) []ast.Expr {
	es := make([]ast.Expr, len(ts))
	for i, t := range ts {
		es[i] = b.expr(t, depth)
	}
	return es
}

func (b *literalBuilder) expr(t term, depth int) ast.Expr {
	depth++
	if depth > maxDepth {
		t = nil
	}
	switch t := t.(type) {
	case atom:
		return &ast.Atom{Name: string(t)}
	case int64, *big.Int:
		n, _ := newInteger(t)
		return n
	case float64:
		return &ast.Float{Value: t}
	case tuple:
		return &ast.Tuple{Elems: b.exprs(t, depth)}
	case list:
		if text, ok := etf.Text(t); ok && text != "" && !slices.ContainsFunc(t, isControl) {
			return &ast.String{Value: text}
		}
		return &ast.List{Elems: b.exprs(t, depth)}
	case etf.Improper:
		return &ast.List{Elems: b.exprs(t.Elems, depth), Tail: b.expr(t.Tail, depth)}
	case etf.Map:
		m := &ast.Map{}
		for _, pair := range t {
			m.Fields = append(m.Fields, &ast.MapField{Key: b.expr(pair.Key, depth), Value: b.expr(pair.Value, depth)})
		}
		return m
	case etf.Binary:
		return &ast.Binary{Segments: segments(t)}
	case etf.Bitstring:
		last := len(t.Bytes) - 1
		rest := &ast.Segment{Value: &ast.Integer{Value: int64(t.Bytes[last] >> (8 - t.LastBits))}, Size: &ast.Integer{Value: int64(t.LastBits)}}
		return &ast.Binary{Segments: append(segments(t.Bytes[:last]), rest)}
	case etf.Export:
		return &ast.FunRef{Module: &ast.Atom{Name: string(t.Module)}, Name: &ast.Atom{Name: string(t.Name)}, Arity: &ast.Integer{Value: int64(t.Arity)}}
	}
	b.failed = true
	return nil
}

func isControl(char term) bool {
	c := char.(int64)
	return c < ' ' && c != '\n' && c != '\t' && c != '\r'
}

// segments returns the bytes as one string segment, so that a long text is not a node per byte.
func segments(data []byte) []*ast.Segment {
	if len(data) == 0 {
		return nil
	}
	if utf8.Valid(data) {
		return []*ast.Segment{{Value: &ast.String{Value: string(data)}, Types: []ast.BitType{{Name: "utf8"}}}}
	}
	chars := make([]rune, len(data))
	for i, b := range data {
		chars[i] = rune(b)
	}
	return []*ast.Segment{{Value: &ast.String{Value: string(chars)}}}
}
