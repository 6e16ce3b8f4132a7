package flowgraph

import (
	"math/big"
	"slices"

	"erlflow/erlparse/ast"
)

// constants interns what the terms and nodes of a module refer to.
type constants struct {
	strings  map[string]int32
	atoms    []TermID // for each of Module.Strings, the atom of that name, or 0
	ints     map[int32]TermID
	callees  map[Callee]int32
	records  map[ast.RecordName]int32
	defaults map[*ast.FieldDecl]groundDefault

	nilTerm, wildcard TermID
	defaultDepth      int
	copiedTerms       int
}

func (b *builder) resetConstants() {
	b.constants = constants{
		strings: make(map[string]int32), atoms: b.atoms[:0], ints: make(map[int32]TermID),
		callees: make(map[Callee]int32), records: make(map[ast.RecordName]int32),
		defaults: make(map[*ast.FieldDecl]groundDefault),
		nilTerm:  b.newTerm(Term{Kind: Nil, Ground: true}), wildcard: b.newTerm(Term{Kind: Wildcard}),
	}
}

func (b *builder) newTerm(t Term) TermID {
	b.m.Terms = append(b.m.Terms, t)
	return TermID(len(b.m.Terms) - 1)
}

func (b *builder) constant(kind TermKind, ref int) TermID {
	return b.newTerm(Term{Kind: kind, Ground: true, Ref: int32(ref)})
}

func (b *builder) intern(s string) int32 {
	ref, ok := b.strings[s]
	if !ok {
		ref = int32(len(b.m.Strings))
		b.strings[s] = ref
		b.m.Strings = append(b.m.Strings, s)
		b.atoms = append(b.atoms, 0)
		b.innermost = append(b.innermost, 0)
	}
	return ref
}

func (b *builder) atom(name string) TermID {
	ref := b.intern(name)
	if b.atoms[ref] == 0 {
		b.atoms[ref] = b.constant(Atom, int(ref))
	}
	return b.atoms[ref]
}

func (b *builder) smallInt(n int32) TermID {
	t, ok := b.ints[n]
	if !ok {
		t = b.constant(Int, int(n))
		b.ints[n] = t
	}
	return t
}

// literal lowers an atom, a string or a number with its sign, and returns 0 for anything else.
func (b *builder) literal(e ast.Expr) TermID {
	switch e := e.(type) {
	case *ast.Atom:
		return b.atom(e.Name)
	case *ast.String:
		if e.Value == "" {
			return b.nilTerm
		}
		return b.constant(String, int(b.intern(e.Value)))
	case *ast.Unary:
		if e.Op == "-" {
			return b.number(e.X, -1)
		}
		return 0
	default:
		return b.number(e, 1)
	}
}

func (b *builder) number(e ast.Expr, sign int64) TermID {
	switch e := e.(type) {
	case *ast.Float:
		b.m.Floats = append(b.m.Floats, float64(sign)*e.Value)
		return b.constant(Float, len(b.m.Floats)-1)
	case *ast.Integer:
		if n := sign * e.Value; e.Big == nil && n == int64(int32(n)) {
			return b.smallInt(int32(n))
		}
		n := e.Big
		if n == nil {
			n = big.NewInt(e.Value)
		}
		b.m.Bigs = append(b.m.Bigs, new(big.Int).Mul(n, big.NewInt(sign)))
		return b.constant(BigInt, len(b.m.Bigs)-1)
	default:
		return 0
	}
}

func (b *builder) callee(callee Callee) int32 {
	ref, ok := b.callees[callee]
	if !ok {
		ref = int32(len(b.m.Callees))
		b.callees[callee] = ref
		b.m.Callees = append(b.m.Callees, callee)
	}
	return ref
}

func (b *builder) bitType(specifiers []ast.BitType) int32 {
	var t BitType
	for _, s := range specifiers {
		switch s.Name {
		case "unit":
			t.Unit = s.Value
		case "signed", "unsigned":
			t.Sign = s.Name
		case "big", "little", "native":
			t.Endian = s.Name
		default:
			t.Type = s.Name
		}
	}
	ref := slices.Index(b.m.BitTypes, t)
	if ref < 0 {
		ref = len(b.m.BitTypes)
		b.m.BitTypes = append(b.m.BitTypes, t)
	}
	return int32(ref)
}
