package format

import (
	"math"

	"erlflow/erlparse/ast"
)

// How tightly expressions bind, from the loosest up.
const (
	catching = iota
	matching
	disjunction
	conjunction
	comparison
	concatenation
	addition
	multiplication
	prefixed
	applied // calls, maps and records
	remote
	primary
)

func precedence(e ast.Expr) int {
	switch e := e.(type) {
	case *ast.Catch:
		return catching
	case *ast.Match:
		return matching
	case *ast.Infix:
		_, precedence, _ := infixPrecedences(e.Op)
		return precedence
	case *ast.Unary:
		return prefixed
	case *ast.Call, *ast.Map, *ast.Record, *ast.RecordAccess, *ast.RecordIndex:
		return applied
	case *ast.Remote:
		return remote
	case *ast.Integer:
		if e.Value < 0 || e.Big != nil && e.Big.Sign() < 0 {
			return prefixed
		}
	case *ast.Float:
		if math.Signbit(e.Value) {
			return prefixed
		}
	}
	return primary
}

// infixPrecedences returns the precedence of an operator, between those that its operands must have.
func infixPrecedences(op string) (left, precedence, right int) {
	switch op {
	case "!":
		return matching + 1, matching, matching
	case "orelse":
		return disjunction + 1, disjunction, disjunction
	case "andalso":
		return conjunction + 1, conjunction, conjunction
	case "++", "--":
		return concatenation + 1, concatenation, concatenation
	case "+", "-", "bor", "bxor", "bsl", "bsr", "or", "xor":
		return addition, addition, addition + 1
	case "*", "/", "div", "rem", "band", "and":
		return multiplication, multiplication, multiplication + 1
	}
	return comparison + 1, comparison, comparison + 1
}
