package syntax

import (
	"strings"
	"unicode/utf8"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
)

// A precedence is how tightly an operator binds.
type precedence uint8

const (
	matchPrec precedence = iota + 1
	orPrec
	andPrec
	comparePrec // does not associate; those before it, and listPrec, associate to the right
	listPrec
	addPrec
	multiplyPrec
	prefixPrec
)

// precedences has the precedence of each infix operator, and 0 for other tokens.
var precedences = [256]precedence{
	scan.Match: matchPrec, scan.Send: matchPrec,
	scan.Orelse:  orPrec,
	scan.Andalso: andPrec,
	scan.Equal:   comparePrec, scan.NotEqual: comparePrec, scan.Same: comparePrec, scan.NotSame: comparePrec,
	scan.Less: comparePrec, scan.LessEqual: comparePrec, scan.Greater: comparePrec, scan.GreaterEqual: comparePrec,
	scan.PlusPlus: listPrec, scan.MinusMinus: listPrec,
	scan.Plus: addPrec, scan.Minus: addPrec, scan.Bor: addPrec, scan.Bxor: addPrec,
	scan.Bsl: addPrec, scan.Bsr: addPrec, scan.Or: addPrec, scan.Xor: addPrec,
	scan.Star: multiplyPrec, scan.Slash: multiplyPrec, scan.Div: multiplyPrec,
	scan.Rem: multiplyPrec, scan.Band: multiplyPrec, scan.And: multiplyPrec,
}

func isPrefixOperator(kind scan.Kind) bool {
	return kind == scan.Minus || kind == scan.Plus || kind == scan.Not || kind == scan.Bnot
}

// A grammar selects the operands and operators of an operation.
type grammar uint8

const (
	ofExprs    grammar = iota
	ofPatterns         // the heads of functions and handlers; other patterns are parsed as expressions
	ofTypes
)

func (g grammar) allows(operator scan.Kind) bool {
	return g != ofPatterns || operator != scan.Send && operator != scan.Andalso && operator != scan.Orelse
}

func (p *Parser) expr() ast.Expr    { return p.operation(ofExprs, matchPrec) }
func (p *Parser) pattern() ast.Expr { return p.operation(ofPatterns, matchPrec) }
func (p *Parser) exprs() []ast.Expr { return p.commaList((*Parser).expr) }

// commaList = item {"," item}
func (p *Parser) commaList(item func(*Parser) ast.Expr) []ast.Expr {
	return p.commaListFrom(item(p), item)
}

// commaListFrom finishes a commaList whose first item has been parsed.
func (p *Parser) commaListFrom(first ast.Expr, item func(*Parser) ast.Expr) []ast.Expr {
	list := &p.nodes.exprLists
	mark := list.begin()
	list.add(first)
	for p.accept(scan.Comma) {
		list.add(item(p))
	}
	return list.end(mark)
}

// enclosed = opener [commaList] closer
func (p *Parser) enclosed(opener, closer scan.Kind, item func(*Parser) ast.Expr) []ast.Expr {
	p.expect(opener)
	if p.accept(closer) {
		return nil
	}
	items := p.commaList(item)
	p.expect(closer)
	return items
}

// operation = operand {operator operand}, for operators of the lowest precedence and above.
func (p *Parser) operation(g grammar, lowest precedence) ast.Expr {
	first := p.next
	outer := p.descend()
	x := p.operand(g)
	for l := precedences[p.kind]; l >= lowest && g.allows(p.kind); l = precedences[p.kind] {
		operator := p.take()
		right := l
		if l == comparePrec || l >= addPrec {
			right++
		}
		p.deepen()
		y := p.operation(g, right)
		p.require(l != comparePrec || precedences[p.kind] != comparePrec)
		if operator.Kind == scan.Match {
			x = p.nodes.matches.new(ast.Match{Loc: p.since(first, ast.FirstAt(x)), Pattern: x, Value: y})
		} else {
			x = &ast.Infix{Loc: p.since(first, operator.At), Op: operator.Text, X: x, Y: y}
		}
	}
	p.ascend(outer)
	return x
}

func (p *Parser) operand(g grammar) ast.Expr {
	first := p.next
	switch {
	case isPrefixOperator(p.kind):
		operator := p.take()
		x := p.operation(g, prefixPrec)
		return &ast.Unary{Loc: p.led(first), Op: operator.Text, X: x}
	case g == ofPatterns:
		return p.patternOperand()
	case g == ofTypes:
		return p.typeOperand()
	case p.accept(scan.Catch):
		x := p.expr()
		return &ast.Catch{Loc: p.led(first), X: x}
	default:
		return p.application()
	}
}

func (p *Parser) patternOperand() ast.Expr {
	switch p.kind {
	case scan.Hash, scan.HashAny:
		return p.hashed(p.next, nil)
	case scan.LParen:
		p.take()
		x := p.pattern()
		p.expect(scan.RParen)
		return x
	default:
		p.require(!p.kind.IsKeyword())
		return p.primary()
	}
}

// application = selection {":" selection | "(" [exprs] ")"}
//
// Before OTP 29 there is at most one of each suffix, and only primaries take them.
func (p *Parser) application() ast.Expr {
	first := p.next
	x, simple := p.selection()
	general := p.Release >= 29
	for callable := simple || general; callable; callable = general {
		if p.kind == scan.Colon {
			colon := p.take()
			name, simple := p.selection()
			if !simple && !general {
				failAt(name, "syntax error before: '#'")
			}
			x = p.nodes.remotes.new(ast.Remote{Loc: p.since(first, colon.At), Module: x, Name: name})
			p.deepen()
		}
		if p.kind != scan.LParen {
			break
		}
		p.deepen()
		args := p.enclosed(scan.LParen, scan.RParen, (*Parser).expr)
		x = p.nodes.calls.new(ast.Call{Loc: p.since(first, ast.FirstAt(x)), Callee: x, Args: args})
	}
	return x
}

// selection = (primary | hashed) {hashed}. It is simple if it is a primary alone.
func (p *Parser) selection() (x ast.Expr, simple bool) {
	first := p.next
	if p.kind != scan.Hash && p.kind != scan.HashAny {
		x = p.primary()
	}
	simple = true
	for p.kind == scan.Hash || p.kind == scan.HashAny {
		_, afterMap := x.(*ast.Map)
		if isMap := p.peek(1) == scan.LBrace && p.kind == scan.Hash; !simple && isMap != afterMap {
			p.take() // a chain is of maps only, or of records only
			panic(p.unexpected())
		}
		p.deepen()
		x = p.hashed(first, x)
		_, simple = x.(*ast.Comprehension)
	}
	return x, simple
}

// primary parses an expression that needs no parentheses around it.
func (p *Parser) primary() ast.Expr {
	first := p.next
	switch p.kind {
	case scan.Var:
		return p.variable()
	case scan.Atom:
		return p.atom()
	case scan.Integer, scan.Char:
		return p.integer()
	case scan.Float:
		t := p.take()
		return &ast.Float{Loc: locOf(t), Value: scan.FloatValue(t.Text)}
	case scan.String:
		return p.strings()
	case scan.Sigil:
		return p.sigil()
	case scan.LBrace:
		elems := p.enclosed(scan.LBrace, scan.RBrace, (*Parser).expr)
		return p.nodes.tuples.new(ast.Tuple{Loc: p.led(first), Elems: elems})
	case scan.LBracket:
		return p.list()
	case scan.LBinary:
		return p.binary()
	case scan.LParen:
		p.take()
		x := p.expr()
		p.expect(scan.RParen)
		return x
	default:
		return p.control()
	}
}

func (p *Parser) variable() *ast.Var {
	t := p.expect(scan.Var)
	return p.nodes.vars.new(ast.Var{Loc: locOf(t), Name: t.Text})
}

func (p *Parser) atom() *ast.Atom {
	t := p.expect(scan.Atom)
	return p.nodes.atoms.new(ast.Atom{Loc: locOf(t), Name: t.Text})
}

// variableOr parses a variable, or else a token of the kind.
func (p *Parser) variableOr(kind scan.Kind) ast.Expr {
	p.require(p.kind == scan.Var || p.kind == kind)
	return p.primary()
}

func (p *Parser) integer() *ast.Integer {
	t := p.take()
	n := p.nodes.integers.new(ast.Integer{Loc: locOf(t), Char: t.Kind == scan.Char})
	if n.Char {
		r, _ := utf8.DecodeRuneInString(t.Text)
		n.Value = int64(r)
	} else {
		n.Value, n.Big = scan.IntegerValue(t.Text)
	}
	return n
}

func (p *Parser) strings() *ast.String {
	first := p.next
	value := p.take().Text
	if p.kind == scan.String {
		parts := []string{value}
		for p.kind == scan.String {
			parts = append(parts, p.take().Text)
		}
		value = strings.Join(parts, "")
	}
	return &ast.String{Loc: p.led(first), Value: value}
}

// sigil parses ~s"text" as a string, and ~b"text" or ~"text" as <<"text"/utf8>>.
func (p *Parser) sigil() ast.Expr {
	t := p.take()
	text := &ast.String{Loc: locOf(t), Value: t.Text}
	if t.At == t.Start { // erl_scan has a token for the prefix, and one for the text
		text.At += source.Pos(len("~") + min(int(t.Prefix), 1))
	}
	if t.Prefix == 's' || t.Prefix == 'S' {
		return text
	}
	segment := &ast.Segment{Loc: text.Loc, Value: text, Types: []ast.BitType{{Name: "utf8"}}}
	return &ast.Binary{Loc: locOf(t), Segments: []*ast.Segment{segment}}
}
