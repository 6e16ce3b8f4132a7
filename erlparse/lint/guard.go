package lint

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
)

func (c *checker) guard(guard [][]ast.Expr) {
	for _, tests := range guard {
		for _, test := range tests {
			c.guardTest(test)
		}
	}
}

func (c *checker) guardTest(test ast.Expr) {
	if call, ok := test.(*ast.Call); ok {
		if module, f, _ := callee(call); module == "" && IsOldTypeTest(f.Name, f.Arity) {
			c.oldTypeTest(call, f)
			return
		}
	}
	c.guardExpr(test)
}

func (c *checker) oldTypeTest(call *ast.Call, f ast.FuncName) {
	c.guardExprs(call.Args)
	switch {
	case f.Name == "record":
		c.recordTest(call)
	case c.names.overrides(f):
		c.illegalCall(call, f)
	}
}

func (c *checker) guardExprs(es []ast.Expr) {
	for _, e := range es {
		c.guardExpr(e)
	}
}

// guardExpr checks an expression, which may be absent, in a guard, a map key or a segment size.
func (c *checker) guardExpr(e ast.Expr) {
	switch e := e.(type) {
	case nil, *ast.Atom, *ast.Integer, *ast.Float, *ast.String:
	case *ast.Var:
		c.use(e)
	case *ast.Tuple:
		c.guardExprs(e.Elems)
	case *ast.List:
		c.guardExprs(e.Elems)
		c.guardExpr(e.Tail)
	case *ast.Map:
		c.mapExpr(e, c.guardExpr)
	case *ast.Binary:
		c.binary(e, c.guardExpr)
	case *ast.Record:
		c.recordInGuard(e)
	case *ast.RecordAccess:
		c.guardExpr(e.Base)
		c.recordAccess(e)
	case *ast.RecordIndex:
		c.recordIndex(e)
	case *ast.Unary:
		c.guardExpr(e.X)
	case *ast.Infix:
		c.guardExpr(e.X)
		c.guardExpr(e.Y)
		if !isShortCircuit(e.Op) && !isGuardOperator(e.Op, 2) {
			c.illegalGuard(e)
		}
	case *ast.Call:
		c.guardCall(e)
	default:
		c.illegalGuard(e)
	}
}

func (c *checker) guardCall(call *ast.Call) {
	module, f, named := callee(call)
	if !named || module != "" && module != "erlang" {
		c.illegalGuard(call)
		return
	}
	c.guardExprs(call.Args)
	switch {
	case isRecordTest(module, f):
		c.recordTest(call)
	case c.inMatchSpec:
	case module == "" && c.names.overrides(f):
		c.illegalCall(call, f)
	case !c.names.isGuardCall(call):
		c.illegalGuard(call)
	case module == "" && !c.names.isAutoImported(f) && c.imports[f] == "":
		c.illegalGuard(call)
	}
}

func (c *checker) illegalGuard(e ast.Expr) {
	if c.inSize {
		c.errorf(e, "illegal bit size")
	} else {
		c.errorf(e, "illegal guard expression")
	}
}

func (c *checker) illegalCall(call *ast.Call, f ast.FuncName) {
	place := "guard"
	if c.inSize {
		place = "a size expression for a binary segment"
	}
	c.errorf(call, "call to local/imported function %s is illegal in %s", format.FuncName(f), place)
}
