package syntax

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
)

// control parses an expression that starts with a keyword.
func (p *Parser) control() ast.Expr {
	first := p.next
	var e ast.Expr
	switch {
	case p.accept(scan.Case):
		subject := p.expr()
		p.expect(scan.Of)
		e = &ast.Case{Subject: subject, Clauses: p.clauses(p.caseClause)}
	case p.accept(scan.Fun):
		if p.kind == scan.LParen || p.kind == scan.Var && p.peek(1) == scan.LParen {
			e = p.fun()
			break
		}
		return p.funRef(first)
	case p.accept(scan.Begin):
		e = &ast.Block{Body: p.exprs()}
	case p.accept(scan.If):
		e = &ast.If{Clauses: p.clauses(p.ifClause)}
	case p.accept(scan.Receive):
		e = p.receive()
	case p.accept(scan.Try):
		e = p.try()
	case p.accept(scan.Maybe):
		e = p.maybe()
	default:
		panic(p.unexpected())
	}
	p.expect(scan.End)
	*e.Where() = p.led(first)
	return e
}

// clauses = clause {";" clause}
func (p *Parser) clauses(clause func() *ast.Clause) []*ast.Clause {
	list := &p.nodes.clauseLists
	mark := list.begin()
	for more := true; more; more = p.accept(scan.Semicolon) {
		list.add(clause())
	}
	return list.end(mark)
}

// clause = patterns ["when" guard] "->" exprs, where the patterns have been parsed.
func (p *Parser) clause(first int, at source.Pos, patterns []ast.Expr) *ast.Clause {
	var guard [][]ast.Expr
	if p.accept(scan.When) {
		guard = p.guard()
	}
	body := p.body()
	return p.nodes.clauses.new(ast.Clause{Loc: p.since(first, at), Patterns: patterns, Guard: guard, Body: body})
}

// guard = exprs {";" exprs}
func (p *Parser) guard() (guard [][]ast.Expr) {
	for more := true; more; more = p.accept(scan.Semicolon) {
		guard = append(guard, p.exprs())
	}
	return guard
}

func (p *Parser) body() []ast.Expr {
	p.expect(scan.Arrow)
	return p.exprs()
}

func (p *Parser) caseClause() *ast.Clause {
	first := p.next
	pattern := p.expr()
	list := &p.nodes.exprLists
	mark := list.begin()
	list.add(pattern)
	return p.clause(first, ast.FirstAt(pattern), list.end(mark))
}

func (p *Parser) ifClause() *ast.Clause {
	first := p.next
	guard := p.guard()
	body := p.body()
	return p.nodes.clauses.new(ast.Clause{Loc: p.since(first, ast.FirstAt(guard[0][0])), Guard: guard, Body: body})
}

// handler = [(atom | variable) ":"] pattern [":" variable] ...
func (p *Parser) handler() *ast.Clause {
	first := p.next
	var class, stack ast.Expr
	if p.peek(1) == scan.Colon && (p.kind == scan.Atom || p.kind == scan.Var) {
		class = p.primary()
		p.take()
	}
	reason := p.pattern()
	span := reason.Where().Span
	if class == nil {
		class = &ast.Atom{Loc: implicit(span.Start, ast.FirstAt(reason)), Name: "throw"}
	} else if p.accept(scan.Colon) {
		stack = p.variable()
	}
	if stack == nil {
		stack = &ast.Var{Loc: implicit(span.End, lastAt(reason)), Name: "_"}
	}
	return p.clause(first, class.Where().At, []ast.Expr{class, reason, stack})
}

// implicit returns the location of a node that the text leaves out.
func implicit(start, at source.Pos) ast.Loc {
	return ast.Loc{Span: source.Span{Start: start, End: start}, At: at}
}

// lastAt returns the last annotation in e.
func lastAt(e ast.Expr) (at source.Pos) {
	ast.Walk(e, func(n ast.Node) bool {
		at = max(at, n.Where().At)
		if list, ok := n.(*ast.List); ok && list.Tail == nil && list.Elems != nil {
			at = max(at, list.NilAt)
		}
		return true
	})
	return at
}

// receive = [clauses] ["after" expr "->" exprs], with at least one of the two.
func (p *Parser) receive() *ast.Receive {
	r := new(ast.Receive)
	if p.kind != scan.After {
		r.Clauses = p.clauses(p.caseClause)
	}
	if p.accept(scan.After) {
		r.Timeout = p.expr()
		r.After = p.body()
	}
	return r
}

// try = exprs ["of" clauses] ["catch" handlers] ["after" exprs], with at least one of the last two.
func (p *Parser) try() *ast.Try {
	t := &ast.Try{Body: p.exprs()}
	if p.accept(scan.Of) {
		t.Clauses = p.clauses(p.caseClause)
	}
	p.require(p.kind == scan.Catch || p.kind == scan.After)
	if p.accept(scan.Catch) {
		t.Handlers = p.clauses(p.handler)
	}
	if p.accept(scan.After) {
		t.After = p.exprs()
	}
	return t
}

// maybe = step {"," step} ["else" clauses]
func (p *Parser) maybe() *ast.Maybe {
	m := &ast.Maybe{Body: p.commaList((*Parser).maybeStep)}
	if p.kind == scan.Else {
		m.ElseAt = p.take().At
		m.Else = p.clauses(p.caseClause)
	}
	return m
}

// maybeStep = expr ["?=" expr]
func (p *Parser) maybeStep() ast.Expr {
	first := p.next
	x := p.expr()
	if p.kind != scan.MaybeMatch {
		return x
	}
	operator := p.take()
	value := p.expr()
	return &ast.MaybeMatch{Loc: p.since(first, operator.At), Pattern: x, Value: value}
}

// funRef = atom "/" integer | (atom | variable) ":" (atom | variable) "/" (integer | variable)
func (p *Parser) funRef(first int) *ast.FunRef {
	local := p.kind == scan.Atom && p.peek(1) == scan.Slash
	f := new(ast.FunRef)
	if !local {
		f.Module = p.variableOr(scan.Atom)
		p.expect(scan.Colon)
	}
	f.Name = p.variableOr(scan.Atom)
	p.expect(scan.Slash)
	p.require(!local || p.kind == scan.Integer)
	f.Arity = p.variableOr(scan.Integer)
	f.Loc = p.led(first)
	return f
}

func (p *Parser) fun() *ast.Fun {
	name, clauses := p.headedClauses(scan.Var)
	return &ast.Fun{Name: name.Name, Clauses: clauses}
}

func (p *Parser) function() *ast.Function {
	name, clauses := p.headedClauses(scan.Atom)
	p.expect(scan.Dot)
	return &ast.Function{Loc: p.led(0), FuncName: name, Clauses: clauses}
}

// headedClauses parses the clauses of a function, which an atom names, or of
// a fun, which a variable may name. They must agree in name and arity.
func (p *Parser) headedClauses(named scan.Kind) (name ast.FuncName, clauses []*ast.Clause) {
	name.Arity = -1
	clauses = p.clauses(func() *ast.Clause {
		first := p.next
		var head ast.FuncName
		if named == scan.Atom || p.kind == named {
			head.Name = p.expect(named).Text
		}
		patterns := p.enclosed(scan.LParen, scan.RParen, (*Parser).pattern)
		head.Arity = len(patterns)
		clause := p.clause(first, p.tokens[first].At, patterns)
		if name.Arity < 0 {
			name = head
		} else if head != name {
			panic(p.headMismatch(p.tokens[first], name, head))
		}
		return clause
	})
	return name, clauses
}

func (p *Parser) headMismatch(at scan.Token, want, got ast.FuncName) *Error {
	for _, f := range []*ast.FuncName{&want, &got} {
		if f.Name == "" {
			f.Name = "fun"
		}
	}
	switch {
	case p.Release < 27:
		return ErrorAt(at, "head mismatch")
	case want.Name == got.Name:
		return ErrorAt(at, "head mismatch: function %s with arities %d and %d is regarded as two distinct functions. "+
			"Is the number of arguments incorrect or is the semicolon in %[1]s/%[2]d unwanted?", want.Name, want.Arity, got.Arity)
	default:
		return ErrorAt(at, "head mismatch: previous function %s/%d is distinct from %s/%d. "+
			"Is the semicolon in %[1]s/%[2]d unwanted?", want.Name, want.Arity, got.Name, got.Arity)
	}
}
