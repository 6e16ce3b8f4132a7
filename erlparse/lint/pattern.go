package lint

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
)

// A patternMode says what a pattern does with a variable that already exists.
type patternMode uint8

const (
	matching  patternMode = iota // compares with it
	shadowing                    // hides it (S4)
)

// patterns checks patterns that match at once, and puts their bindings in force.
func (c *checker) patterns(mode patternMode, ps ...ast.Expr) {
	from := len(c.pending)
	for _, p := range ps {
		c.pattern(p, mode)
	}
	c.commit(from)
}

// pattern leaves its bindings pending, so that no key or size sees them (S5).
func (c *checker) pattern(p ast.Expr, mode patternMode) {
	switch p := p.(type) {
	case nil, *ast.Atom, *ast.Integer, *ast.Float, *ast.String:
	case *ast.Var:
		c.bind(p, mode)
	case *ast.Tuple:
		for _, elem := range p.Elems {
			c.pattern(elem, mode)
		}
	case *ast.List:
		for _, elem := range p.Elems {
			c.pattern(elem, mode)
		}
		c.pattern(p.Tail, mode)
	case *ast.Match:
		c.pattern(p.Pattern, mode)
		c.pattern(p.Value, mode)
	case *ast.Map:
		c.mapPattern(p, mode)
	case *ast.Binary:
		c.binaryPattern(p, mode)
	case *ast.Record:
		c.recordPattern(p, mode)
	case *ast.RecordIndex:
		c.recordIndex(p)
	default:
		if infix, ok := p.(*ast.Infix); ok && infix.Op == "++" && isCharacters(infix.X) {
			c.pattern(infix.Y, mode)
		} else if numberKind(p) == noNumber {
			c.errorf(p, "illegal pattern")
		}
	}
}

func (c *checker) bind(p *ast.Var, mode patternMode) {
	if p.Name == "_" {
		return
	}
	v := c.lookup(p.Name)
	switch {
	case v.status == bound:
		return
	case v.status == unsafe && mode == matching:
		c.unsafeUse(p, v.in)
	case c.inDefault:
		c.errorf(p, "variable %s in record definition", format.Atom(p.Name))
	}
	c.pending = append(c.pending, binding{v, state{status: bound}})
}

func (c *checker) mapPattern(p *ast.Map, mode patternMode) {
	if p.Base != nil {
		c.errorf(p, "illegal pattern")
		return
	}
	for _, field := range p.Fields {
		switch {
		case field.Exact:
			c.guardExpr(field.Key)
			c.pattern(field.Value, mode)
		case c.names.release >= 26:
			c.errorf(field, "illegal pattern, did you mean to use `:=`?")
		default:
			c.errorf(field, "illegal pattern")
		}
	}
}

// isCharacters reports whether e may be the prefix in a pattern Prefix ++ Rest.
func isCharacters(e ast.Expr) bool {
	list, ok := e.(*ast.List)
	if !ok {
		return is[*ast.String](e)
	}
	return !slices.ContainsFunc(list.Elems, func(e ast.Expr) bool { return !is[*ast.Integer](e) }) &&
		(list.Tail == nil || isCharacters(list.Tail))
}

// A number is the kind of value that constant arithmetic has.
type number uint8

const (
	anInteger number = iota
	aFloat
	noNumber
)

// numberKind computes kinds and no values, so of divisions by zero it finds only the literal ones.
func numberKind(e ast.Expr) number {
	switch e := e.(type) {
	case *ast.Integer:
		return anInteger
	case *ast.Float:
		return aFloat
	case *ast.Unary:
		return resultKind(e.Op, numberKind(e.X))
	case *ast.Infix:
		divisor, literal := e.Y.(*ast.Integer)
		if literal && divisor.Value == 0 && divisor.Big == nil && (e.Op == "/" || e.Op == "div" || e.Op == "rem") {
			return noNumber
		}
		return resultKind(e.Op, max(numberKind(e.X), numberKind(e.Y)))
	}
	return noNumber
}

func resultKind(op string, operands number) number {
	switch op {
	case "+", "-", "*":
		return operands
	case "/":
		return max(operands, aFloat)
	case "div", "rem", "band", "bor", "bxor", "bsl", "bsr", "bnot":
		if operands == anInteger {
			return anInteger
		}
	}
	return noNumber
}
