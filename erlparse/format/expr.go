package format

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"erlflow/erlparse/ast"
)

// Expr returns the text of an expression, a pattern, or a part of one such as a clause.
func Expr(e ast.Expr) string {
	var p printer
	p.node(e)
	return p.String()
}

// FuncName returns name/arity.
func FuncName(f ast.FuncName) string { return Atom(f.Name) + "/" + strconv.Itoa(f.Arity) }

// RecordName returns what follows the # of a record.
func RecordName(name ast.RecordName) string {
	switch {
	case name.Any:
		return "_"
	case name.Module != "":
		return Atom(name.Module) + ":" + Atom(name.Name)
	}
	return Atom(name.Name)
}

type printer struct{ strings.Builder }

// A tight is an operand that needs parentheses unless it binds at least as tightly as its precedence says.
type tight struct {
	ast.Expr
	precedence int
}

// print writes strings as they are, and expressions with commas between those of a slice.
func (p *printer) print(parts ...any) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			p.WriteString(part)
		case []ast.Expr:
			join(p, part, ", ", p.node)
		case []*ast.Clause:
			join(p, part, "; ", p.node)
		case tight:
			p.operand(part)
		case ast.Expr:
			p.node(part)
		}
	}
}

func (p *printer) operand(t tight) {
	if t.Expr != nil && precedence(t.Expr) < t.precedence {
		p.print("(", t.Expr, ")")
	} else {
		p.print(t.Expr)
	}
}

func join[N ast.Expr](p *printer, nodes []N, separator string, write func(ast.Expr)) {
	for i, n := range nodes {
		if i > 0 {
			p.WriteString(separator)
		}
		write(n)
	}
}

// node writes a literal or a structure, and passes the rest on.
func (p *printer) node(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Atom:
		p.print(Atom(e.Name))
	case *ast.Var:
		p.print(e.Name)
	case *ast.Integer:
		p.print(integer(e))
	case *ast.Float:
		p.print(Float(e.Value))
	case *ast.String:
		p.print(String(e.Value))
	case *ast.Tuple:
		p.print("{", e.Elems, "}")
	case *ast.List:
		p.print("[", e.Elems)
		if e.Tail != nil {
			p.print(" | ", e.Tail)
		}
		p.print("]")
	case *ast.Map:
		p.print(tight{e.Base, primary})
		enclose(p, "#{", e.Fields, "}")
	case *ast.MapField:
		p.print(e.Key, choose(e.Exact, " := ", " => "), e.Value)
	case *ast.Binary:
		enclose(p, "<<", e.Segments, ">>")
	case *ast.Segment:
		p.segment(e)
	case *ast.Record:
		p.print(tight{e.Base, primary}, "#", RecordName(e.Name))
		enclose(p, "{", e.Fields, "}")
	case *ast.RecordField:
		p.print(e.Name, " = ", e.Value)
	case *ast.RecordAccess:
		p.print(tight{e.Base, primary}, "#", RecordName(e.Name), ".", e.Field)
	case *ast.RecordIndex:
		p.print("#", Atom(e.Name), ".", e.Field)
	default:
		p.operation(e)
	}
}

func enclose[N ast.Expr](p *printer, opener string, nodes []N, closer string) {
	p.print(opener)
	join(p, nodes, ", ", p.node)
	p.print(closer)
}

func integer(n *ast.Integer) string {
	switch {
	case n.Big != nil:
		return n.Big.String()
	case n.Char && utf8.ValidRune(rune(n.Value)):
		return char(rune(n.Value))
	}
	return strconv.FormatInt(n.Value, 10)
}

func (p *printer) segment(s *ast.Segment) {
	if sign, ok := s.Value.(*ast.Unary); ok {
		p.print(prefix(sign.Op), tight{sign.X, primary})
	} else {
		p.print(tight{s.Value, primary})
	}
	if s.Size != nil {
		p.print(":", tight{s.Size, primary})
	}
	for i, t := range s.Types {
		p.print(choose(i == 0, "/", "-"), Atom(t.Name))
		if t.HasValue {
			p.print(":", strconv.Itoa(t.Value))
		}
	}
}

func (p *printer) operation(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Match:
		p.print(tight{e.Pattern, matching + 1}, " = ", tight{e.Value, matching})
	case *ast.MaybeMatch:
		p.print(tight{e.Pattern, matching + 1}, " ?= ", tight{e.Value, matching})
	case *ast.Unary:
		p.print(prefix(e.Op), tight{e.X, prefixed + 1})
	case *ast.Infix:
		left, _, right := infixPrecedences(e.Op)
		p.print(tight{e.X, left}, " ", e.Op, " ", tight{e.Y, right})
	case *ast.Call:
		p.print(tight{e.Callee, remote}, "(", e.Args, ")")
	case *ast.Remote:
		p.print(tight{e.Module, primary}, ":", tight{e.Name, primary})
	case *ast.FunRef:
		p.print("fun ", e.Module, choose(e.Module != nil, ":", ""), e.Name, "/", e.Arity)
	case *ast.Fun:
		p.print("fun", choose(e.Name != "", " ", ""))
		join(p, e.Clauses, "; ", func(c ast.Expr) { p.funClause(e.Name, c.(*ast.Clause)) })
		p.print(" end")
	case *ast.Comprehension:
		p.comprehension(e)
	case *ast.Generator:
		p.print(e.Pattern, " <", choose(e.Strict, ":", ""), choose(e.Kind == ast.OfBinary, "= ", "- "), e.Source)
	case *ast.Zip:
		join(p, e.Generators, " && ", p.node)
	default:
		p.control(e)
	}
}

func (p *printer) comprehension(c *ast.Comprehension) {
	switch c.Kind {
	case ast.OfList:
		p.print("[", c.Templates, " || ", c.Qualifiers, "]")
	case ast.OfMap:
		p.print("#{", c.Templates, " || ", c.Qualifiers, "}")
	case ast.OfBinary:
		p.print("<< ", tight{c.Templates[0], primary}, " || ", c.Qualifiers, " >>")
	}
}

func (p *printer) control(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Clause:
		p.print(e.Patterns)
		p.consequence(e)
	case *ast.Catch:
		p.print("catch ", e.X)
	case *ast.Block:
		p.print("begin ", e.Body, " end")
	case *ast.Case:
		p.print("case ", e.Subject, " of ", e.Clauses, " end")
	case *ast.If:
		p.print("if ", e.Clauses, " end")
	case *ast.Receive:
		p.print("receive", choose(len(e.Clauses) > 0, " ", ""), e.Clauses)
		if e.Timeout != nil {
			p.print(" after ", e.Timeout, " -> ", e.After)
		}
		p.print(" end")
	case *ast.Try:
		p.print("try ", e.Body, choose(len(e.Clauses) > 0, " of ", ""), e.Clauses)
		p.print(choose(len(e.Handlers) > 0, " catch ", ""))
		join(p, e.Handlers, "; ", func(c ast.Expr) { p.handler(c.(*ast.Clause)) })
		p.print(choose(len(e.After) > 0, " after ", ""), e.After, " end")
	case *ast.Maybe:
		p.print("maybe ", e.Body, choose(len(e.Else) > 0, " else ", ""), e.Else, " end")
	}
}

func (p *printer) funClause(name string, c *ast.Clause) {
	p.print(name, "(", c.Patterns, ")", choose(len(c.Patterns) == 0 && len(c.Guard) > 0, " when ", ""))
	p.consequence(c)
}

func (p *printer) handler(c *ast.Clause) {
	p.print(c.Patterns[0], ":", c.Patterns[1])
	if stack, ok := c.Patterns[2].(*ast.Var); ok && stack.Name != "_" {
		p.print(":", stack)
	}
	p.consequence(c)
}

// consequence writes what follows a clause's patterns. Without patterns, as in an if, the guard needs no "when".
func (p *printer) consequence(c *ast.Clause) {
	p.print(choose(len(c.Patterns) > 0 && len(c.Guard) > 0, " when ", ""))
	p.guard(c.Guard)
	p.print(" -> ", c.Body)
}

func (p *printer) guard(guard [][]ast.Expr) {
	for i, tests := range guard {
		p.print(choose(i > 0, "; ", ""), tests)
	}
}

func prefix(op string) string { return op + choose(len(op) > 1, " ", "") }

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
