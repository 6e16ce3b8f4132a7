package bif

import (
	"math"
	"slices"

	"erlflow/runner/interp/term"
)

var operators = table{
	"+/2":    func(h heap, a args) value { return h.Add(a[0], a[1]) },
	"-/2":    func(h heap, a args) value { return h.Sub(a[0], a[1]) },
	"*/2":    func(h heap, a args) value { return h.Mul(a[0], a[1]) },
	"//2":    func(h heap, a args) value { return h.Divide(a[0], a[1]) },
	"div/2":  func(h heap, a args) value { return h.Div(a[0], a[1]) },
	"rem/2":  func(h heap, a args) value { return h.Rem(a[0], a[1]) },
	"band/2": func(h heap, a args) value { return h.And(a[0], a[1]) },
	"bor/2":  func(h heap, a args) value { return h.Or(a[0], a[1]) },
	"bxor/2": func(h heap, a args) value { return h.Xor(a[0], a[1]) },
	"bsl/2":  func(h heap, a args) value { return h.ShiftLeft(a[0], a[1]) },
	"bsr/2":  func(h heap, a args) value { return h.ShiftRight(a[0], a[1]) },
	"bnot/1": func(h heap, a args) value { return h.Xor(a[0], term.Int(-1)) },
	"-/1":    func(h heap, a args) value { return h.Neg(a[0]) },
	"+/1":    func(h heap, a args) value { return h.Mul(a[0], term.Int(1)) },

	"=:=/2": func(h heap, a args) value { return term.Bool(h.Same(a[0], a[1])) },
	"=/=/2": func(h heap, a args) value { return term.Bool(!h.Same(a[0], a[1])) },
	"==/2":  func(h heap, a args) value { return term.Bool(h.Compare(a[0], a[1]) == 0) },
	"/=/2":  func(h heap, a args) value { return term.Bool(h.Compare(a[0], a[1]) != 0) },
	"</2":   func(h heap, a args) value { return term.Bool(h.Compare(a[0], a[1]) < 0) },
	"=</2":  func(h heap, a args) value { return term.Bool(h.Compare(a[0], a[1]) <= 0) },
	">/2":   func(h heap, a args) value { return term.Bool(h.Compare(a[0], a[1]) > 0) },
	">=/2":  func(h heap, a args) value { return term.Bool(h.Compare(a[0], a[1]) >= 0) },

	"not/1": func(_ heap, a args) value { return term.Bool(!truth(a[0])) },
	"and/2": logical(func(x, y bool) bool { return x && y }),
	"or/2":  logical(func(x, y bool) bool { return x || y }),
	"xor/2": logical(func(x, y bool) bool { return x != y }),

	"++/2":       appendLists,
	"append/2":   appendLists,
	"--/2":       subtract,
	"subtract/2": subtract,
}

func truth(t value) bool {
	term.Require(t == term.True || t == term.False)
	return t == term.True
}

func logical(op func(x, y bool) bool) Func {
	return func(_ heap, a args) value { return term.Bool(op(truth(a[0]), truth(a[1]))) }
}

var typeTests = table{
	"is_atom/1":      test(term.Is[term.Atom]),
	"is_binary/1":    test(term.IsBinary),
	"is_bitstring/1": test(term.Is[*term.Bits]),
	"is_boolean/1":   test(func(t value) bool { return t == term.True || t == term.False }),
	"is_float/1":     test(term.Is[term.Float]),
	"is_function/1":  test(term.Is[*term.Fun]),
	"is_integer/1":   test(term.IsInteger),
	"is_list/1":      test(term.IsList),
	"is_map/1":       test(term.Is[*term.Map]),
	"is_number/1":    test(term.IsNumber),
	"is_pid/1":       test(term.Is[term.Pid]),
	"is_port/1":      test(func(value) bool { return false }),
	"is_record/1":    test(term.Is[*term.Record]),
	"is_reference/1": test(term.Is[term.Ref]),
	"is_tuple/1":     test(term.Is[*term.Tuple]),
	"is_function/2": func(_ heap, a args) value {
		arity := count(a[1], term.Badarg)
		f, ok := a[0].(*term.Fun)
		return term.Bool(ok && f.Arity == arity)
	},
	"is_integer/3": func(h heap, a args) value {
		term.Require(term.IsInteger(a[1]) && term.IsInteger(a[2]))
		return term.Bool(term.IsInteger(a[0]) && h.Compare(a[1], a[0]) <= 0 && h.Compare(a[0], a[2]) <= 0)
	},
	"is_record/2": func(_ heap, a args) value {
		tag := term.As[term.Atom](a[1])
		if r, ok := a[0].(*term.Record); ok {
			return term.Bool(r.Name == tag)
		}
		t, ok := a[0].(*term.Tuple)
		return term.Bool(ok && len(t.Elems) > 0 && t.Elems[0] == tag)
	},
	"is_record/3": func(h heap, a args) value {
		const nativeRecordsSince = 29
		tag := term.As[term.Atom](a[1])
		if term.Is[term.Atom](a[2]) && h.Release >= nativeRecordsSince {
			r, ok := a[0].(*term.Record)
			return term.Bool(ok && r.Module == tag && r.Name == a[2])
		}
		elems := term.Elems(a[0], int(term.As[term.Int](a[2])))
		return term.Bool(len(elems) > 0 && elems[0] == tag)
	},
}

func test(is func(value) bool) Func {
	return func(_ heap, a args) value { return term.Bool(is(a[0])) }
}

var structures = table{
	"hd/1": func(_ heap, a args) value { return term.As[*term.Cons](a[0]).Head },
	"tl/1": func(_ heap, a args) value { return term.As[*term.Cons](a[0]).Tail },
	"length/1": func(h heap, a args) value {
		n, proper := h.Length(a[0])
		term.Require(proper)
		return term.Int(n)
	},

	"tuple_size/1":    func(_ heap, a args) value { return term.Int(len(elems(a[0]))) },
	"tuple_to_list/1": func(h heap, a args) value { return h.List(elems(a[0])...) },
	"list_to_tuple/1": func(h heap, a args) value { return &term.Tuple{Elems: h.Slice(a[0])} },
	"element/2":       func(_ heap, a args) value { return elems(a[1])[position(a[0], a[1], 0)] },
	"setelement/3": func(h heap, a args) value {
		t := h.Tuple(elems(a[1])...)
		t.Elems[position(a[0], t, 0)] = a[2]
		return t
	},
	"append_element/2": func(h heap, a args) value { return h.Tuple(slices.Concat(elems(a[0]), a[1:])...) },
	"insert_element/3": func(h heap, a args) value {
		i := position(a[0], a[1], 1)
		return h.Tuple(slices.Concat(elems(a[1])[:i], a[2:], elems(a[1])[i:])...)
	},
	"delete_element/2": func(h heap, a args) value {
		i := position(a[0], a[1], 0)
		return h.Tuple(slices.Concat(elems(a[1])[:i], elems(a[1])[i+1:])...)
	},
	"make_tuple/2": with(makeTuple, term.Nil),
	"make_tuple/3": makeTuple,

	"map_size/1":   mapSize,
	"map_get/2":    mapGet,
	"is_map_key/2": isKey,

	"bit_size/1":    func(_ heap, a args) value { return term.Int(term.As[*term.Bits](a[0]).Len()) },
	"byte_size/1":   func(_ heap, a args) value { return term.Int((term.As[*term.Bits](a[0]).Len() + 7) / 8) },
	"binary_part/2": partByPair,
	"binary_part/3": part,
	"split_binary/2": func(h heap, a args) value {
		b := term.As[*term.Bits](a[0])
		at := 8 * within(a[1], 0, b.Len()/8)
		return h.Tuple(h.Window(b, 0, at), h.Window(b, at, b.Len()-at))
	},
	"size/1": func(_ heap, a args) value {
		if b, ok := a[0].(*term.Bits); ok {
			return term.Int(b.Len() / 8)
		}
		return term.Int(len(elems(a[0])))
	},

	"min/2":   extreme(-1),
	"max/2":   extreme(+1),
	"ceil/1":  rounding(math.Ceil),
	"floor/1": rounding(math.Floor),
	"round/1": rounding(math.Round),
	"trunc/1": rounding(math.Trunc),
	"float/1": func(_ heap, a args) value { return term.Float(toFloat(a[0])) },
	"abs/1": func(h heap, a args) value {
		term.Require(term.IsNumber(a[0]))
		if f, ok := a[0].(term.Float); ok {
			return term.Float(math.Abs(float64(f)))
		}
		return h.Mul(a[0], term.Int(term.BigValue(a[0]).Sign()))
	},

	"make_fun/3": func(h heap, a args) value {
		h.Reserve(3, term.SlotSize)
		return &term.Fun{Module: term.As[term.Atom](a[0]), Name: term.As[term.Atom](a[1]), Arity: within(a[2], 0, 255)}
	},
	"fun_info/2": funInfo,
}

func elems(t value) []value { return term.As[*term.Tuple](t).Elems }

// position returns the index of a place in a tuple, which may lie past its end by slack.
func position(n, tuple value, slack int) int { return within(n, 1, len(elems(tuple))+slack) - 1 }

func makeTuple(h heap, a args) value {
	const maxArity = 1<<24 - 1
	t := h.BlankTuple(within(a[0], 0, maxArity))
	for i := range t.Elems {
		t.Elems[i] = a[1]
	}
	for field := range h.Each(a[2]) {
		pair := term.Elems(field, 2)
		term.Require(pair != nil)
		t.Elems[position(pair[0], t, 0)] = pair[1]
	}
	return t
}

func extreme(sign int) Func {
	return func(h heap, a args) value {
		if h.Compare(a[1], a[0]) == sign {
			return a[1]
		}
		return a[0]
	}
}

func toFloat(t value) float64 {
	f, ok := term.ToFloat(t)
	term.Require(ok)
	return f
}

func rounding(round func(float64) float64) Func {
	return func(h heap, a args) value {
		if term.IsInteger(a[0]) {
			return a[0]
		}
		return h.Truncate(round(toFloat(a[0])))
	}
}

func funInfo(h heap, a args) value {
	f := term.As[*term.Fun](a[0])
	var info value
	switch item := name(a[1]); item {
	case "arity":
		info = term.Int(f.Arity)
	case "module":
		info = f.Module
	case "name":
		info = f.Name
	case "env":
		info = h.List(f.Env...)
	case "type":
		info = term.NewAtom("local")
		if f.Code == nil {
			info = term.NewAtom("external")
		}
	case "index", "new_index", "new_uniq", "uniq", "pid":
		panic(&term.Unsupported{What: "the item " + item + " of erlang:fun_info/2"})
	default:
		panic(term.Badarg)
	}
	return h.Tuple(a[1], info)
}
