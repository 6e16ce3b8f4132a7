// Package syntax builds trees from tokens, as erl_parse does.
//
// The parser descends recursively and climbs precedences for operators. It
// takes one form at a time, after preprocessing, and gives up on that form at
// the first token that cannot continue it. That is the token that erl_parse's
// LALR parser stops at, so the two report the same place.
//
// No tree is deeper than maxDepth, so later passes can recurse freely.
package syntax

import (
	"fmt"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
)

// maxDepth bounds the nesting of expressions and types. Each operator of a chain counts as a level.
const maxDepth = 4000

// An Error is the fault that costs a form.
type Error struct {
	Span    source.Span
	Message string
}

// ErrorAt returns an error that names a token.
func ErrorAt(t scan.Token, format string, args ...any) *Error {
	span := t.Span
	if span.Contains(t.At) || t.Kind == scan.Illegal {
		span.Start = t.At
	}
	return &Error{span, fmt.Sprintf(format, args...)}
}

// A Parser parses the forms of one module. Its trees share their memory, and
// hold on to no tokens.
type Parser struct {
	scan.Dialect

	tokens  []scan.Token
	next    int       // the index of the first token not consumed
	kind    scan.Kind // the kind of that token
	depth   int       // the nesting at the next token
	deepest int       // the nesting at the deepest node of the expression under way
	nodes   arena
}

// Form parses a function or an attribute, with its final dot.
func (p *Parser) Form(tokens []scan.Token) (ast.Form, *Error) {
	return parse(p, tokens, func() ast.Form {
		if p.kind == scan.Minus {
			return p.attribute()
		}
		return p.function()
	})
}

// Exprs parses expressions that commas separate, with or without a final dot.
func (p *Parser) Exprs(tokens []scan.Token) ([]ast.Expr, *Error) {
	return parse(p, tokens, func() []ast.Expr {
		exprs := p.exprs()
		p.accept(scan.Dot)
		p.require(p.kind == scan.EOF)
		return exprs
	})
}

// Term parses a literal term with its final dot. Signs become part of their numbers.
func (p *Parser) Term(tokens []scan.Token) (ast.Expr, *Error) {
	return parse(p, tokens, func() ast.Expr {
		e := p.expr()
		p.expect(scan.Dot)
		term, ok := literal(e, false)
		if !ok {
			failAt(e, "bad term")
		}
		return term
	})
}

// parse runs a rule of the grammar. Rules report a fault by panicking with an *Error.
func parse[T any](p *Parser, tokens []scan.Token, rule func() T) (tree T, err *Error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			p.nodes.abandonLists()
			err = r
		default:
			panic(r)
		}
	}()
	p.tokens = tokens
	p.depth = 0
	p.deepest = 0
	p.seek(0)
	return rule(), nil
}

func (p *Parser) seek(index int) {
	p.next = index
	p.kind = p.peek(0)
}

// peek returns the kind of a token after the next.
func (p *Parser) peek(ahead int) scan.Kind {
	if i := p.next + ahead; i < len(p.tokens) {
		return p.tokens[i].Kind
	}
	return scan.EOF
}

// take consumes the next token, which must exist.
func (p *Parser) take() *scan.Token {
	p.seek(p.next + 1)
	return &p.tokens[p.next-1]
}

func (p *Parser) accept(kind scan.Kind) bool {
	if p.kind != kind {
		return false
	}
	p.seek(p.next + 1)
	return true
}

func (p *Parser) expect(kind scan.Kind) *scan.Token {
	if p.kind != kind {
		panic(p.unexpected())
	}
	return p.take()
}

// require blames the next token unless ok holds.
func (p *Parser) require(ok bool) {
	if !ok {
		panic(p.unexpected())
	}
}

// upcoming returns the next token, or else an empty one at the end of the last.
func (p *Parser) upcoming() scan.Token {
	if p.next < len(p.tokens) {
		return p.tokens[p.next]
	}
	if p.next == 0 {
		return scan.Token{}
	}
	last := p.tokens[p.next-1]
	return scan.Token{Span: last.Span, At: last.At}
}

func (p *Parser) unexpected() *Error {
	t := p.upcoming()
	text := p.Canonical(t)
	switch {
	case t.Kind == scan.Illegal:
		return ErrorAt(t, "%s", t.Text)
	case t.Kind >= scan.Other:
		text = "'" + text + "'"
	}
	return ErrorAt(t, "syntax error before: %.200s", text)
}

func failAt(n ast.Node, format string, args ...any) {
	panic(&Error{n.Where().Span, fmt.Sprintf(format, args...)})
}

// descend enters a level of nesting. Pass its result to ascend.
func (p *Parser) descend() (outer int) {
	outer = p.deepest
	p.deepest = p.depth
	p.depth++
	p.deepen()
	return outer
}

func (p *Parser) ascend(outer int) {
	p.depth--
	p.deepest = max(p.deepest, outer)
}

// deepen accounts for a new node above all that this level has parsed, as in
// A + B + C, where the tree grows although the parser does not recurse.
func (p *Parser) deepen() {
	p.deepest++
	if p.deepest > maxDepth {
		p.tooDeep()
	}
}

func (p *Parser) tooDeep() {
	panic(ErrorAt(p.upcoming(), "expression nested too deeply: the limit is %d levels", maxDepth))
}

func locOf(t *scan.Token) ast.Loc { return ast.Loc{Span: t.Span, At: t.At} }

// since returns the location of the tokens consumed from the index first on.
func (p *Parser) since(first int, at source.Pos) ast.Loc {
	head, tail := &p.tokens[first], &p.tokens[p.next-1]
	if head.Argument || tail.Argument {
		return ast.Loc{Span: hull(p.tokens[first:p.next]), At: at}
	}
	return ast.Loc{Span: union(head.Span, tail.Span), At: at}
}

// led is since for a node that is annotated with its first token.
func (p *Parser) led(first int) ast.Loc { return p.since(first, p.tokens[first].At) }

// hull returns a span for tokens that start or end in a macro's argument. Such
// a token is no bound, as the macro's body may reorder its arguments. The first
// token of the body that is found from either end is one: it spans the whole call.
func hull(tokens []scan.Token) source.Span {
	const reach = 256 // keeps deep nesting in a long argument linear
	span := tokens[0].Span
	for i := 1; i < min(reach, len(tokens)) && tokens[i-1].Argument; i++ {
		span = union(span, tokens[i].Span)
	}
	for i := len(tokens) - 1; i >= max(0, len(tokens)-reach); i-- {
		span = union(span, tokens[i].Span)
		if !tokens[i].Argument {
			break
		}
	}
	return span
}

func union(a, b source.Span) source.Span {
	return source.Span{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}
