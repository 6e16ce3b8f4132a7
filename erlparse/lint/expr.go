package lint

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
)

func (c *checker) body(es []ast.Expr) {
	for _, e := range es {
		c.expr(e)
	}
}

// operand checks one of several expressions that do not see each other's bindings (S1).
func (c *checker) operand(e ast.Expr) {
	mark := len(c.trail)
	c.expr(e)
	if len(c.trail) > mark {
		c.setAside(mark)
	}
}

func (c *checker) operands(es ...ast.Expr) {
	for _, e := range es {
		c.operand(e)
	}
}

// expr checks an expression, which may be absent, and puts its bindings in force.
func (c *checker) expr(e ast.Expr) {
	from := len(c.pending)
	switch e := e.(type) {
	case nil, *ast.Atom, *ast.Integer, *ast.Float, *ast.String:
	case *ast.Var:
		c.use(e)
	case *ast.Tuple:
		c.operands(e.Elems...)
	case *ast.List:
		c.operands(e.Elems...)
		c.operand(e.Tail)
	case *ast.Call:
		c.call(e)
	case *ast.Match:
		c.expr(e.Value)
		c.patterns(matching, e.Pattern)
	case *ast.MaybeMatch:
		c.expr(e.Value)
		c.patterns(matching, e.Pattern)
	case *ast.Unary:
		c.expr(e.X)
	case *ast.Infix:
		c.infix(e)
	case *ast.Map:
		c.mapExpr(e, c.operand)
	case *ast.Binary:
		c.binary(e, c.operand)
	case *ast.Record:
		c.recordExpr(e, c.operand)
	case *ast.RecordAccess:
		c.expr(e.Base)
		c.recordAccess(e)
	case *ast.RecordIndex:
		c.recordIndex(e)
	case *ast.FunRef:
		c.funRef(e)
	default:
		c.control(e)
	}
	if len(c.pending) > from {
		c.commit(from)
	}
}

func (c *checker) infix(e *ast.Infix) {
	if !isShortCircuit(e.Op) {
		c.operands(e.X, e.Y)
		return
	}
	c.expr(e.X)
	mark := len(c.trail)
	c.expr(e.Y)
	c.makeUnsafe(mark, construct{e.Op, e.At})
}

// mapExpr checks a map in a body or a guard, with check for its operands.
func (c *checker) mapExpr(e *ast.Map, check func(ast.Expr)) {
	check(e.Base)
	for _, field := range e.Fields {
		if field.Exact && e.Base == nil {
			c.errorf(field, "only association operators '=>' are allowed in map construction")
		}
		check(field.Key)
		check(field.Value)
	}
}

func (c *checker) call(e *ast.Call) {
	module, f, named := callee(e)
	outer := c.inMatchSpec
	switch {
	case !named:
		if remote, ok := e.Callee.(*ast.Remote); ok {
			c.operands(remote.Module, remote.Name)
		} else {
			c.operand(e.Callee)
		}
	case isRecordTest(module, f) && is[*ast.Atom](e.Args[1]):
		c.recordTest(e)
	case module == "" && f == recordInfo:
		c.recordInfo(e)
	case module == "":
		c.localName(e, f)
	case f.Name == "fun2ms" && (module == "ets" || module == "dbg"):
		c.inMatchSpec = true
	}
	c.operands(e.Args...)
	c.inMatchSpec = outer
}

func (c *checker) localName(n ast.Node, f ast.FuncName) {
	if _, local := c.names.Resolve(f.Name, f.Arity); local {
		c.require(n, "function %s undefined", f)
	}
}

func (c *checker) funRef(e *ast.FunRef) {
	if e.Module != nil {
		c.operands(e.Module, e.Name, e.Arity)
		return
	}
	f := ast.FuncName{Name: e.Name.(*ast.Atom).Name, Arity: int(e.Arity.(*ast.Integer).Value)}
	switch _, imported := c.imports[f]; {
	case f == recordInfo:
		c.errorf(e, "illegal record info")
	case imported && c.names.release >= 28:
		c.complain(e, "creating a fun from imported name %s is not allowed", format.FuncName(f))
	case imported && !c.names.isAutoImported(f):
		c.require(e, "function %s undefined", f)
	default:
		c.localName(e, f)
	}
}

func (c *checker) control(e ast.Expr) {
	mark := len(c.trail)
	switch e := e.(type) {
	case *ast.Block:
		c.body(e.Body)
	case *ast.Case:
		c.expr(e.Subject)
		c.branches(e.Clauses, nil, construct{"case", e.At})
	case *ast.If:
		c.branches(e.Clauses, nil, construct{"if", e.At})
	case *ast.Receive:
		c.operand(e.Timeout)
		c.branches(e.Clauses, e.After, construct{"receive", e.At})
		c.setAside(mark) // to be merged with what the timeout binds
	case *ast.Catch:
		c.expr(e.X)
		c.makeUnsafe(mark, construct{"catch", e.At})
	case *ast.Try:
		c.try(e)
	case *ast.Maybe:
		c.body(e.Body)
		c.makeUnsafe(mark, construct{"maybe", e.At})
		mark = len(c.trail)
		c.branches(e.Else, nil, construct{"else", e.ElseAt})
		c.makeUnsafe(mark, construct{"else", e.ElseAt})
	case *ast.Fun, *ast.Comprehension:
		c.enclosed(e)
	default:
		c.errorf(leftmost(e), "illegal expression")
	}
}

func leftmost(e ast.Expr) ast.Expr {
	if remote, ok := e.(*ast.Remote); ok {
		return remote.Module
	}
	return e
}

func (c *checker) clause(clause *ast.Clause, mode patternMode) {
	c.patterns(mode, clause.Patterns...)
	c.guard(clause.Guard)
	c.body(clause.Body)
}

// branches checks clauses of which one runs, or else the body of a timeout (S2).
func (c *checker) branches(clauses []*ast.Clause, timeout []ast.Expr, in construct) {
	mark := len(c.trail)
	from := len(c.pending)
	count := len(clauses)
	for _, clause := range clauses {
		c.clause(clause, matching)
		c.setAside(mark)
	}
	if len(timeout) > 0 {
		c.body(timeout)
		c.setAside(mark)
		count++
	}
	c.join(from, count, in)
}

func (c *checker) try(e *ast.Try) {
	mark := len(c.trail)
	from := len(c.pending)
	in := construct{"try", e.At}
	c.body(e.Body)
	afterBody := len(c.trail)
	for _, clause := range e.Clauses {
		c.clause(clause, matching)
		c.setAside(afterBody)
	}
	c.makeUnsafe(mark, in)
	for _, handler := range e.Handlers {
		c.handler(handler)
		c.setAside(afterBody)
	}
	c.commit(from)
	c.makeUnsafe(mark, in)
	c.body(e.After)
	c.makeUnsafe(mark, in)
}

func (c *checker) handler(clause *ast.Clause) {
	c.patterns(matching, clause.Patterns[:2]...)
	stack, ok := clause.Patterns[2].(*ast.Var)
	if !ok || stack.Name == "_" {
		c.guard(clause.Guard)
		c.body(clause.Body)
		return
	}
	v := c.lookup(stack.Name)
	if v.status != unbound {
		c.errorf(stack, "stacktrace variable %s must not be previously bound", format.Atom(stack.Name))
	}
	c.set(v, state{status: stacktrace})
	c.guard(clause.Guard)
	c.set(v, state{status: bound})
	c.body(clause.Body)
}

// enclosed checks a fun or a comprehension (S4).
func (c *checker) enclosed(e ast.Expr) {
	mark := len(c.trail)
	outer := c.inDefault
	c.inDefault = false
	switch e := e.(type) {
	case *ast.Fun:
		if e.Name != "" && e.Name != "_" {
			c.set(c.lookup(e.Name), state{status: bound})
		}
		c.funClauses(e.Clauses)
	case *ast.Comprehension:
		c.comprehension(e)
	}
	c.undo(mark)
	c.inDefault = outer
}

func (c *checker) funClauses(clauses []*ast.Clause) {
	mark := len(c.trail)
	for _, clause := range clauses {
		c.clause(clause, shadowing)
		c.undo(mark)
	}
}

func (c *checker) comprehension(e *ast.Comprehension) {
	for _, qualifier := range e.Qualifiers {
		c.qualifier(qualifier)
	}
	from := len(c.pending)
	for _, template := range e.Templates {
		field, ok := template.(*ast.MapField)
		if !ok {
			c.operand(template)
			continue
		}
		if field.Exact {
			c.errorf(field, "illegal map association, did you mean to use `=>`?")
		}
		c.operands(field.Key, field.Value)
	}
	c.pending = c.pending[:from]
}

func (c *checker) qualifier(q ast.Expr) {
	switch q := q.(type) {
	case *ast.Generator:
		c.generators(q)
	case *ast.Zip:
		c.generators(q.Generators...)
	case *ast.Match:
		if c.names.release >= 29 && !c.m.Features["compr_assign"] {
			c.errorf(q, "matches using '=' are not allowed in comprehension qualifiers "+
				"unless the experimental 'compr_assign' language feature is enabled")
		}
		c.expr(q)
	default:
		if c.names.IsGuardTest(q) {
			c.guardTest(q)
		} else {
			c.expr(q)
		}
	}
}

// generators checks generators that advance together (S4).
func (c *checker) generators(generators ...*ast.Generator) {
	mark := len(c.trail)
	var patterns []ast.Expr
	for _, g := range generators {
		c.expr(g.Source)
		if field, ok := g.Pattern.(*ast.MapField); ok {
			patterns = append(patterns, field.Key, field.Value)
		} else {
			patterns = append(patterns, g.Pattern)
		}
		if b, ok := g.Pattern.(*ast.Binary); ok && g.Kind == ast.OfBinary && len(b.Segments) > 0 {
			if last := b.Segments[len(b.Segments)-1]; takesRest(last) {
				c.errorf(last, "binary fields without size are not allowed in patterns of bit string generators")
			}
		}
	}
	c.undo(mark)
	c.patterns(shadowing, patterns...)
}
