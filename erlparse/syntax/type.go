package syntax

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
)

func (p *Parser) compound(loc ast.Loc, shape ast.Shape, args []ast.Type) *ast.CompoundType {
	return p.nodes.compound.new(ast.CompoundType{Loc: loc, Shape: shape, Args: args})
}

// topType = alternative {"|" alternative}. An annotation reaches to the end.
func (p *Parser) topType() ast.Type {
	first := p.next
	t := p.alternative()
	if p.kind != scan.Bar {
		return t
	}
	list := &p.nodes.exprLists
	mark := list.begin()
	at := ast.FirstAt(t)
	for p.accept(scan.Bar) {
		list.add(t)
		t = p.alternative()
	}
	if union, ok := t.(*ast.CompoundType); ok && union.Shape == ast.UnionType {
		for _, member := range union.Args { // erl_parse flattens A | (B | C)
			list.add(member)
		}
	} else {
		list.add(t)
	}
	return p.compound(p.since(first, at), ast.UnionType, list.end(mark))
}

// alternative = variable "::" topType | operation [".." operation]
func (p *Parser) alternative() ast.Type {
	if p.kind == scan.Var && p.peek(1) == scan.ColonColon {
		return p.annotatedType()
	}
	first := p.next
	low := p.operation(ofTypes, addPrec)
	if !p.accept(scan.DotDot) {
		return low
	}
	high := p.operation(ofTypes, addPrec)
	return p.compound(p.since(first, low.Where().At), ast.RangeType, []ast.Type{low, high})
}

func (p *Parser) annotatedType() *ast.AnnotatedType {
	first := p.next
	outer := p.descend()
	v := p.variable()
	p.expect(scan.ColonColon)
	t := p.topType()
	p.ascend(outer)
	return &ast.AnnotatedType{Loc: p.led(first), Var: v, Type: t}
}

func (p *Parser) typeOperand() ast.Type {
	first := p.next
	switch p.kind {
	case scan.Var, scan.Integer, scan.Char:
		return p.primary()
	case scan.Atom:
		return p.namedType()
	case scan.LParen:
		p.take()
		t := p.topType()
		p.expect(scan.RParen)
		return t
	case scan.LBrace:
		elems := p.enclosed(scan.LBrace, scan.RBrace, (*Parser).topType)
		return p.compound(p.led(first), ast.TupleType, elems)
	case scan.LBracket:
		return p.listType()
	case scan.LBinary:
		return p.binaryType()
	case scan.Hash:
		return p.hashedType()
	default:
		p.expect(scan.Fun)
		p.expect(scan.LParen)
		if p.accept(scan.RParen) {
			return p.compound(p.led(first), ast.FunType, nil)
		}
		t := p.funType()
		p.expect(scan.RParen)
		t.Span = p.led(first).Span
		return t
	}
}

// namedType = atom | [atom ":"] atom "(" [topTypes] ")"
func (p *Parser) namedType() ast.Type {
	first := p.next
	t := ast.NamedType{Name: p.atom()}
	if p.accept(scan.Colon) {
		t.Module = t.Name
		t.Name = p.atom()
	} else if p.kind != scan.LParen {
		return t.Name
	}
	t.Args = p.enclosed(scan.LParen, scan.RParen, (*Parser).topType)
	t.Loc = p.led(first)
	return p.nodes.named.new(t)
}

// listType = "[" [topType ["," "..."]] "]"
func (p *Parser) listType() ast.Type {
	first := p.next
	p.take()
	if p.accept(scan.RBracket) {
		return p.compound(p.led(first), ast.NilType, nil)
	}
	shape := ast.ListType
	elem := p.topType()
	if p.accept(scan.Comma) {
		p.expect(scan.Ellipsis)
		shape = ast.NonemptyListType
	}
	p.expect(scan.RBracket)
	return p.compound(p.led(first), shape, []ast.Type{elem})
}

// binaryType = "<<" ["_" ":" type] [","] ["_" ":" "_" "*" type] ">>"
func (p *Parser) binaryType() ast.Type {
	first := p.next
	opener := p.take()
	zero := func() ast.Type { return &ast.Integer{Loc: implicit(opener.Start, opener.At)} }
	base, unit := zero(), zero()
	more := p.kind != scan.RBinary
	if more && (p.peek(2) != scan.Var || p.peek(3) != scan.Star) {
		p.wildcard(scan.Colon)
		base = p.operation(ofTypes, addPrec)
		more = p.accept(scan.Comma)
	}
	if more {
		p.wildcard(scan.Colon)
		p.wildcard(scan.Star)
		unit = p.operation(ofTypes, addPrec)
	}
	p.expect(scan.RBinary)
	return p.compound(p.led(first), ast.BinaryType, []ast.Type{base, unit})
}

func (p *Parser) wildcard(then scan.Kind) {
	if t := p.expect(scan.Var); t.Text != "_" {
		panic(ErrorAt(*t, "Bad binary type"))
	}
	p.expect(then)
}

// hashedType = "#" "{" [associations] "}" | "#" atom [":" recordName] "{" [fieldTypes] "}"
func (p *Parser) hashedType() ast.Type {
	first := p.next
	hash := p.take()
	if p.kind == scan.LBrace {
		fields := p.enclosed(scan.LBrace, scan.RBrace, (*Parser).associationType)
		return p.compound(p.led(first), ast.MapType, fields)
	}
	var name ast.Expr = p.atom()
	if p.Release >= 29 && p.accept(scan.Colon) {
		t := p.recordName()
		name = &ast.Tuple{Loc: p.since(first+1, hash.At), Elems: []ast.Expr{name, &ast.Atom{Loc: locOf(t), Name: t.Text}}}
	}
	fields := p.enclosed(scan.LBrace, scan.RBrace, (*Parser).fieldType)
	return p.compound(p.led(first), ast.RecordType, append([]ast.Type{name}, fields...))
}

func (p *Parser) associationType() ast.Type {
	first := p.next
	key := p.topType()
	shape := ast.AssocType
	if p.kind != scan.Assoc {
		p.require(p.kind == scan.Exact)
		shape = ast.ExactType
	}
	operator := p.take()
	value := p.topType()
	return p.compound(p.since(first, operator.At), shape, []ast.Type{key, value})
}

func (p *Parser) fieldType() ast.Type {
	first := p.next
	name := p.atom()
	p.expect(scan.ColonColon)
	t := p.topType()
	return p.compound(p.led(first), ast.FieldType, []ast.Type{name, t})
}

// funType = "(" ["..." | topTypes] ")" "->" topType
func (p *Parser) funType() *ast.CompoundType {
	first := p.next
	shape := ast.ProductType
	var params []ast.Type
	if p.kind == scan.LParen && p.peek(1) == scan.Ellipsis {
		p.seek(first + 2)
		p.expect(scan.RParen)
		shape = ast.AnyArityType
	} else {
		params = p.enclosed(scan.LParen, scan.RParen, (*Parser).topType)
	}
	product := p.compound(p.led(first), shape, params)
	p.expect(scan.Arrow)
	result := p.topType()
	return p.compound(p.led(first), ast.FunType, []ast.Type{product, result})
}

// signature = funType ["when" constraint {"," constraint}]. It also returns the parameters.
func (p *Parser) signature() (signature, params *ast.CompoundType) {
	first := p.next
	fun := p.funType()
	params, _ = fun.Args[0].(*ast.CompoundType)
	if p.kind != scan.When {
		return fun, params
	}
	list := &p.nodes.exprLists
	mark := list.begin()
	list.add(fun)
	for more := p.accept(scan.When); more; more = p.accept(scan.Comma) {
		c := p.constraint()
		if c.Var.Name == "_" {
			failAt(c.Var, "bad type variable")
		}
		list.add(c)
	}
	return p.compound(p.led(first), ast.BoundedFunType, list.end(mark)), params
}

// constraint = variable "::" topType | "is_subtype" "(" variable "," topType ")"
func (p *Parser) constraint() *ast.AnnotatedType {
	if p.kind != scan.Atom {
		return p.annotatedType()
	}
	first := p.next
	name := p.atom()
	args := p.enclosed(scan.LParen, scan.RParen, (*Parser).topType)
	if name.Name != "is_subtype" || len(args) != 2 {
		failAt(name, "unsupported constraint %s", name.Name)
	}
	v := as[*ast.Var](args[0], "bad type variable")
	return &ast.AnnotatedType{Loc: p.since(first, v.At), Var: v, Type: args[1]}
}
