package preprocess

import (
	"math"
	"math/big"
	"slices"

	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
)

// maxIntegerBits bounds the integers in a condition, which a few shifts could make of any size.
const maxIntegerBits = 1 << 16

var (
	yes etf.Term = etf.Atom("true")
	no  etf.Term = etf.Atom("false")
)

func boolean(b bool) etf.Term {
	if b {
		return yes
	}
	return no
}

func isBoolean(t etf.Term) bool { return t == yes || t == no }

// evaluate returns the value of a guard expression, or nil if it raises.
func evaluate(e ast.Expr) etf.Term {
	switch e := e.(type) {
	case *ast.Tuple:
		if elems, ok := evaluateAll(e.Elems...); ok {
			return etf.Tuple(elems)
		}
	case *ast.List:
		if elems, ok := evaluateAll(e.Elems...); ok && e.Tail == nil {
			return etf.List(elems)
		} else if tail := evaluate(e.Tail); ok && tail != nil {
			return etf.Cons(elems, tail)
		}
	case *ast.Unary:
		return apply(e.Op, e.X)
	case *ast.Infix:
		if e.Op != "andalso" && e.Op != "orelse" {
			return apply(e.Op, e.X, e.Y)
		}
		if x := evaluate(e.X); x == boolean(e.Op == "andalso") {
			return evaluate(e.Y)
		} else if isBoolean(x) {
			return x
		}
	case *ast.Call:
		callee := e.Callee
		if remote, ok := callee.(*ast.Remote); ok {
			callee = remote.Name
		}
		if name, ok := callee.(*ast.Atom); ok {
			return apply(name.Name, e.Args...)
		}
	default:
		literal, _ := abstract.Term(e)
		return literal
	}
	return nil
}

func evaluateAll(es ...ast.Expr) (values []etf.Term, ok bool) {
	for _, e := range es {
		values = append(values, evaluate(e))
	}
	return values, !slices.Contains(values, nil)
}

// apply returns the result of an operator or a guard function, or nil if it raises.
func apply(name string, operands ...ast.Expr) etf.Term {
	switch args, ok := evaluateAll(operands...); {
	case !ok:
	case len(args) == 0 && name == "node":
		return etf.Atom("nonode@nohost")
	case len(args) == 1:
		return applyUnary(name, args[0])
	case len(args) == 2:
		return applyBinary(name, args[0], args[1])
	case len(args) == 3 && name == "is_integer" && etf.BigInteger(args[1]) != nil && etf.BigInteger(args[2]) != nil:
		return boolean(etf.BigInteger(args[0]) != nil && compare(args[1], args[0], false) <= 0 && compare(args[0], args[2], false) <= 0)
	}
	return nil
}

var typeTests = map[string]rank{
	"is_number": numberRank, "is_atom": atomRank, "is_function": funRank, "is_tuple": tupleRank, "is_map": mapRank,
	"is_list": listRank, "is_bitstring": bitsRank, "is_pid": noRank, "is_port": noRank, "is_reference": noRank,
}

func applyUnary(name string, x etf.Term) etf.Term {
	if rank, ok := typeTests[name]; ok {
		return boolean(rankOf(x) == rank)
	}
	switch name {
	case "is_boolean":
		return boolean(isBoolean(x))
	case "is_integer":
		return boolean(etf.BigInteger(x) != nil)
	case "is_float":
		return boolean(is[float64](x))
	case "is_binary":
		return boolean(is[etf.Binary](x))
	case "not":
		return applyBinary("xor", x, yes)
	case "+", "-":
		return arithmetic(name, int64(0), x)
	case "bnot":
		return arithmetic("bxor", int64(-1), x)
	case "float":
		return arithmetic("*", 1.0, x)
	case "abs":
		if compare(x, int64(0), false) < 0 {
			return applyUnary("-", x)
		}
		return applyUnary("+", x)
	}
	if round, ok := roundings[name]; ok && rankOf(x) == numberRank {
		if f, ok := x.(float64); ok {
			n, _ := big.NewFloat(round(f)).Int(nil)
			return etf.Integer(n)
		}
		return x
	}
	return inspect(name, x)
}

var roundings = map[string]func(float64) float64{"trunc": math.Trunc, "round": math.Round, "floor": math.Floor, "ceil": math.Ceil}

// inspect returns a size or a part of a structure.
func inspect(name string, x etf.Term) etf.Term {
	elems, tail := cells(x)
	data, bits := bitsOf(x)
	switch rank := rankOf(x); {
	case name == "length" && is[etf.List](x):
		return int64(len(elems))
	case name == "hd" && len(elems) > 0:
		return elems[0]
	case name == "tl" && len(elems) > 0:
		return etf.Cons(elems[1:], tail)
	case (name == "size" || name == "tuple_size") && rank == tupleRank:
		return int64(len(x.(etf.Tuple)))
	case name == "map_size" && rank == mapRank:
		return int64(len(x.(etf.Map)))
	case name == "size" && rank == bitsRank:
		return int64(bits / 8)
	case name == "byte_size" && rank == bitsRank:
		return int64(len(data))
	case name == "bit_size" && rank == bitsRank:
		return int64(bits)
	}
	return nil
}

func applyBinary(name string, x, y etf.Term) etf.Term {
	order := compare(x, y, name == "=:=" || name == "=/=")
	switch name {
	case "==", "=:=":
		return boolean(order == 0)
	case "/=", "=/=":
		return boolean(order != 0)
	case "<", ">=":
		return boolean((order < 0) == (name == "<"))
	case ">", "=<":
		return boolean((order > 0) == (name == ">"))
	case "min", "max":
		if order == 0 || (order < 0) == (name == "min") {
			return x
		}
		return y
	case "and", "or", "xor":
		if !isBoolean(x) || !isBoolean(y) {
			return nil
		}
		return boolean(x != y && name != "and" || x == yes && y == yes && name != "xor")
	case "element":
		tuple, _ := y.(etf.Tuple)
		if i, _ := x.(int64); 1 <= i && i <= int64(len(tuple)) {
			return tuple[i-1]
		}
	case "map_get", "is_map_key":
		pairs, isMap := y.(etf.Map)
		i := slices.IndexFunc(pairs, func(p etf.Pair) bool { return compare(p.Key, x, true) == 0 })
		if isMap && name == "is_map_key" {
			return boolean(i >= 0)
		} else if i >= 0 {
			return pairs[i].Value
		}
	}
	return arithmetic(name, x, y)
}

var integerOperators = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "div": (*big.Int).Quo, "rem": (*big.Int).Rem,
	"band": (*big.Int).And, "bor": (*big.Int).Or, "bxor": (*big.Int).Xor,
	"bsl": shift, "bsr": func(z, x, y *big.Int) *big.Int { return shift(z, x, new(big.Int).Neg(y)) },
}

func shift(z, x, left *big.Int) *big.Int {
	distance, _ := left.Float64()
	bits := uint(min(math.Abs(distance), 2*maxIntegerBits))
	if distance < 0 {
		return z.Rsh(x, bits)
	}
	return z.Lsh(x, bits)
}

func arithmetic(op string, x, y etf.Term) etf.Term {
	if rankOf(x) != numberRank || rankOf(y) != numberRank {
		return nil
	}
	operator := integerOperators[op]
	if a, b := etf.BigInteger(x), etf.BigInteger(y); a != nil && b != nil && operator != nil {
		if b.Sign() == 0 && (op == "div" || op == "rem") {
			return nil
		}
		if n := operator(new(big.Int), a, b); n.BitLen() <= maxIntegerBits {
			return etf.Integer(n)
		}
		return nil
	}
	a, _ := exact(x).Float64()
	b, _ := exact(y).Float64()
	if f, ok := map[string]float64{"+": a + b, "-": a - b, "*": a * b, "/": a / b}[op]; ok && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return f
	}
	return nil
}
