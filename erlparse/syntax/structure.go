package syntax

import (
	"math"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
)

// list = "[" [exprs ["|" expr | "||" qualifiers]] "]"
func (p *Parser) list() ast.Expr {
	first := p.next
	p.take()
	var list ast.List
	if p.kind != scan.RBracket {
		list.Elems = p.exprs()
		if p.kind == scan.BarBar {
			return p.comprehension(first, ast.OfList, list.Elems, scan.RBracket)
		}
		if p.accept(scan.Bar) {
			list.Tail = p.expr()
		}
	}
	list.NilAt = p.expect(scan.RBracket).At
	list.Loc = p.led(first)
	return p.nodes.lists.new(list)
}

// binary = "<<" [segment {"," segment} | primary "||" qualifiers] ">>"
func (p *Parser) binary() ast.Expr {
	first := p.next
	outer := p.descend()
	defer p.ascend(outer)
	p.take()
	var segments []*ast.Segment
	for more := p.kind != scan.RBinary; more; more = p.accept(scan.Comma) {
		signed := isPrefixOperator(p.kind)
		s := p.segment()
		if p.kind == scan.BarBar && segments == nil && !signed && s.Size == nil && s.Types == nil {
			return p.comprehension(first, ast.OfBinary, []ast.Expr{s.Value}, scan.RBinary)
		}
		segments = append(segments, s)
	}
	p.expect(scan.RBinary)
	return &ast.Binary{Loc: p.led(first), Segments: segments}
}

// segment = [prefix] primary [":" primary] ["/" bitType {"-" bitType}]
func (p *Parser) segment() *ast.Segment {
	first := p.next
	s := new(ast.Segment)
	if isPrefixOperator(p.kind) {
		operator := p.take()
		x := p.segmentPart()
		s.Value = &ast.Unary{Loc: p.led(first), Op: operator.Text, X: x}
	} else {
		s.Value = p.segmentPart()
	}
	if p.accept(scan.Colon) {
		s.Size = p.segmentPart()
	}
	for more := p.accept(scan.Slash); more; more = p.accept(scan.Minus) {
		t := ast.BitType{Name: p.expect(scan.Atom).Text}
		t.HasValue = p.accept(scan.Colon)
		if t.HasValue {
			t.Value = p.count()
		}
		s.Types = append(s.Types, t)
	}
	s.Loc = p.since(first, ast.FirstAt(s.Value))
	return s
}

// segmentPart parses a primary. A map comprehension is one too.
func (p *Parser) segmentPart() ast.Expr {
	if p.kind != scan.Hash {
		return p.primary()
	}
	x := p.hashed(p.next, nil)
	if _, ok := x.(*ast.Comprehension); !ok {
		failAt(x, "syntax error before: '#'")
	}
	return x
}

// count parses an integer that must be small to make sense, such as a unit. A huge one stays too large.
func (p *Parser) count() int {
	p.require(p.kind == scan.Integer)
	return countOf(p.integer())
}

func countOf(n *ast.Integer) int {
	if n.Big != nil {
		return math.MaxInt32
	}
	return int(min(n.Value, math.MaxInt32))
}

// hashed parses what starts with "#": a map or a record operation. Its base, if any, starts at the token first.
func (p *Parser) hashed(first int, base ast.Expr) ast.Expr {
	hash := p.take()
	if hash.Kind == scan.Hash && p.kind == scan.LBrace {
		return p.mapExpr(first, hash, base)
	}
	name := ast.RecordName{Any: hash.Kind == scan.HashAny}
	plain := !name.Any && p.kind == scan.Atom && p.peek(1) != scan.Colon
	if !name.Any {
		if p.Release >= 29 && p.kind == scan.Atom && !plain {
			name.Module = p.take().Text
			p.take()
		}
		name.Name = p.recordName().Text
	}
	if (base == nil && !plain) || !p.accept(scan.Period) {
		fields := p.recordFields()
		return &ast.Record{Loc: p.since(first, hash.At), Base: base, Name: name, Fields: fields}
	}
	field := p.atom()
	if base == nil {
		return &ast.RecordIndex{Loc: p.led(first), Name: name.Name, Field: field}
	}
	return &ast.RecordAccess{Loc: p.since(first, hash.At), Base: base, Name: name, Field: field}
}

// recordName parses the name after a "#". From OTP 29 on, it needs no quotes to look like a variable or a keyword.
func (p *Parser) recordName() *scan.Token {
	p.require(p.kind == scan.Atom || p.Release >= 29 && (p.kind == scan.Var || p.kind.IsKeyword()))
	return p.take()
}

// recordFields = "{" [field {"," field}] "}"; field = (atom | variable) "=" expr
func (p *Parser) recordFields() (fields []*ast.RecordField) {
	p.expect(scan.LBrace)
	for more := p.kind != scan.RBrace; more; more = p.accept(scan.Comma) {
		first := p.next
		name := p.variableOr(scan.Atom)
		p.expect(scan.Match)
		value := p.expr()
		fields = append(fields, &ast.RecordField{Loc: p.led(first), Name: name, Value: value})
	}
	p.expect(scan.RBrace)
	return fields
}

// mapExpr = "{" [mapField {"," mapField} ["||" qualifiers]] "}"
func (p *Parser) mapExpr(first int, hash *scan.Token, base ast.Expr) ast.Expr {
	p.take()
	var fields []*ast.MapField
	for more := p.kind != scan.RBrace; more; more = p.accept(scan.Comma) {
		start := p.next
		fields = append(fields, p.mapField(start, p.expr()))
	}
	if p.kind == scan.BarBar && base == nil && p.Release >= 26 {
		templates := make([]ast.Expr, len(fields))
		for i, f := range fields {
			templates[i] = f
		}
		return p.comprehension(first, ast.OfMap, templates, scan.RBrace)
	}
	p.expect(scan.RBrace)
	return &ast.Map{Loc: p.since(first, hash.At), Base: base, Fields: fields}
}

// mapField = key ("=>" | ":=") expr, where the key has been parsed.
func (p *Parser) mapField(first int, key ast.Expr) *ast.MapField {
	p.require(p.kind == scan.Assoc || p.kind == scan.Exact)
	operator := p.take()
	value := p.expr()
	return &ast.MapField{Loc: p.since(first, operator.At), Key: key, Value: value, Exact: operator.Kind == scan.Exact}
}

// comprehension parses from the "||" after the templates on.
func (p *Parser) comprehension(first int, kind ast.Collection, templates []ast.Expr, closer scan.Kind) ast.Expr {
	p.require(len(templates) == 1 || p.Release >= 29)
	p.take()
	qualifiers := p.commaList((*Parser).zip)
	p.expect(closer)
	return &ast.Comprehension{Loc: p.led(first), Kind: kind, Templates: templates, Qualifiers: qualifiers}
}

// zip = qualifier {"&&" qualifier}
func (p *Parser) zip() ast.Expr {
	first := p.next
	q := p.qualifier()
	if p.kind != scan.AmpAmp {
		return q
	}
	zip := new(ast.Zip)
	at := q.Where().At
	for {
		generator, ok := q.(*ast.Generator)
		if !ok {
			failAt(q, "only generators are allowed in a zip generator.")
		}
		zip.Generators = append(zip.Generators, generator)
		if !p.accept(scan.AmpAmp) {
			break
		}
		q = p.qualifier()
	}
	if p.kind == scan.Comma {
		at = p.upcoming().At
	}
	zip.Loc = p.since(first, at)
	return zip
}

// qualifier = expr | expr ("<-" | "<:-") expr | mapField ("<-" | "<:-") expr | binary ("<=" | "<:=") expr
func (p *Parser) qualifier() ast.Expr {
	first := p.next
	x := p.expr()
	kind := ast.OfList
	switch p.kind {
	case scan.From, scan.StrictFrom:
	case scan.BitsFrom, scan.StrictBitsFrom:
		_, isBinary := x.(*ast.Binary)
		p.require(isBinary && p.tokens[first].Kind == scan.LBinary)
		kind = ast.OfBinary
	case scan.Exact:
		p.require(p.Release >= 26)
		x = p.mapField(first, x)
		kind = ast.OfMap
		p.require(p.kind == scan.From || p.kind == scan.StrictFrom)
	default:
		return x
	}
	arrow := p.take()
	from := p.expr()
	strict := arrow.Kind == scan.StrictFrom || arrow.Kind == scan.StrictBitsFrom
	return &ast.Generator{Loc: p.since(first, arrow.At), Kind: kind, Strict: strict, Pattern: x, Source: from}
}
