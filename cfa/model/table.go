package model

import (
	"sync"

	"erlflow/flowgraph"
)

var models = sync.OnceValue(func() table {
	t := make(table)
	for _, describe := range []func(table){terms, listFunctions, listLoops, mapFunctions, properties, processes, timers, remoteCalls, servers} {
		describe(t)
	}
	return t
})

type table map[flowgraph.MFA]*Model

// add enters a model for each of the arities.
func (t table) add(module, name string, m Model, arities ...int) {
	m.gather()
	for _, arity := range arities {
		t[flowgraph.MFA{Module: module, Name: name, Arity: arity}] = &m
	}
}

// in returns a function that enters the models of a module that only compute a result.
func (t table) in(module string) func(name string, arity int, result *Value) {
	return func(name string, arity int, result *Value) { t.add(module, name, Model{Result: result}, arity) }
}

func terms(t table) {
	def := t.in("erlang")
	def("element", 2, Element.by(Int.of(a1), a2))
	def("setelement", 3, SetElement.by(Int.of(a1), a2, a3))
	def("tuple_to_list", 1, Elements.by(Size.of(a1), a1))
	def("list_to_tuple", 1, FromElements.by(Length.of(a1), a1))
	def("hd", 1, Nth.by(at(1), a1))
	def("tl", 1, Drop.by(at(1), a1))
	def("++", 2, Append.by(Length.of(a1), a1, a2))
	def("--", 2, Opaque.of(a1)) // the result does not tell which of two equal elements went
	def("map_get", 2, Get.by(Key.of(a1), a2))
	def("min", 2, If.by(Greater.of(a1, a2), a2, a1))
	def("max", 2, If.by(Less.of(a1, a2), a2, a1))
	def("make_fun", 3, MakeFun.of(a1, a2, a3))
}

func listFunctions(t table) {
	def := t.in("lists")
	reversed := Reverse.by(Length.of(a1), a1)
	def("reverse", 1, reversed)
	def("reverse", 2, Append.by(Length.of(a1), reversed, a2))
	def("append", 1, Concat.by(Lengths.of(a1), a1))
	def("append", 2, Append.by(Length.of(a1), a1, a2))
	def("nth", 2, Nth.by(Int.of(a1), a2))
	def("nthtail", 2, Drop.by(Int.of(a1), a2))
	def("last", 1, Nth.by(Length.of(a1), a1))
	def("droplast", 1, Take.by(Count.of(), a1))
	def("sublist", 2, Take.by(Int.of(a2), a1))
	def("split", 2, Tuple.of(Take.by(Int.of(a1), a2), Drop.by(Int.of(a1), a2)))
	def("duplicate", 2, Repeat.by(Int.of(a1), a2))
	def("zip", 2, Zip.of(a1, a2))
	def("unzip", 1, Tuple.of(Each.of(a1, first(item)), Each.of(a1, second(item))))
	def("enumerate", 1, Each.of(a1, Tuple.of(fresh, item)))
	def("member", 2, fresh)
	def("keymember", 3, fresh)

	where := KeyPosition.of(a1, a2, a3)
	found := Nth.by(where, a3)
	missing := atom("false")
	def("keyfind", 3, If.by(where, found, missing))
	def("keysearch", 3, If.by(where, Tuple.of(atom("value"), found), missing))
	def("keytake", 3, If.by(where, Tuple.of(atom("value"), found, Omit.by(where, a3)), missing))
	def("keydelete", 3, Omit.by(where, a3))
	def("keyreplace", 4, Replace.by(where, a3, a4))
	def("keystore", 4, If.by(where, Replace.by(where, a3, a4), Append.by(Length.of(a3), a3, Cons.of(a4, fresh))))

	// No cheap selector tells where the elements go.
	for _, name := range []string{"sort", "usort", "uniq"} {
		def(name, 1, Opaque.of(a1))
	}
	for _, name := range []string{"keysort", "ukeysort", "delete"} {
		def(name, 2, Opaque.of(a2))
	}
	def("sublist", 3, Opaque.of(a1))
	def("subtract", 2, Opaque.of(a1))
	def("min", 1, Opaque.of(Nth.of(a1)))
	def("max", 1, Opaque.of(Nth.of(a1)))
}

func listLoops(t table) {
	each := func(name string, yield, result *Value) {
		t.add("lists", name, Model{Result: result, Loop: &Loop{Over: a2, Args: []*Value{item}, Yield: yield}}, 2)
	}
	each("map", returned, results)
	each("foreach", nil, atom("ok"))
	each("any", nil, fresh)
	each("all", nil, fresh)
	each("filter", nil, Pick.by(Accepted.of(), a2))
	each("partition", nil, Tuple.of(Pick.by(Accepted.of(), a2), Omit.by(Accepted.of(), a2)))
	each("takewhile", nil, Take.by(Count.of(), a2))
	each("dropwhile", nil, Drop.by(Dropped.of(a2), a2))
	each("splitwith", nil, Tuple.of(Take.by(Count.of(), a2), Drop.by(Count.of(), a2)))
	each("search", nil, Opaque.of(If.of(Tuple.of(atom("value"), Nth.of(a2)), atom("false"))))
	each("flatmap", returned, Opaque.of(Concat.of(results)))
	each("filtermap", second(returned), Opaque.of(Append.by(Length.of(a2), a2, results)))

	fold := func(name string, over, next, yield, result *Value) {
		loop := &Loop{Over: over, Args: []*Value{item, acc}, Init: a2, Next: next, Yield: yield, Count: Length.of(a3)}
		t.add("lists", name, Model{Result: result, Loop: loop}, 3)
	}
	backwards := Reverse.by(Length.of(a3), a3)
	fold("foldl", a3, returned, nil, acc)
	fold("foldr", backwards, returned, nil, acc)
	fold("mapfoldl", a3, second(returned), first(returned), Tuple.of(results, acc))
	fold("mapfoldr", backwards, second(returned), first(returned), Tuple.of(Reverse.by(Length.of(a3), results), acc))

	zipped := &Loop{Over: Zip.of(a2, a3), Args: []*Value{first(item), second(item)}, Yield: returned}
	t.add("lists", "zipwith", Model{Result: results, Loop: zipped}, 3)
	compared := &Loop{Over: Opaque.of(a2), Args: []*Value{item, item}}
	t.add("lists", "sort", Model{Result: Opaque.of(a2), Loop: compared}, 2)
	t.add("lists", "usort", Model{Result: Opaque.of(a2), Loop: compared}, 2)
}

func mapFunctions(t table) {
	def := t.in("maps")
	key := Key.of(a1)
	has := Has.of(a1, a2)
	value := Get.by(key, a2)
	pairs := Pairs.by(Keys.of(a1), a1)
	def("get", 2, value)
	def("get", 3, If.by(has, value, a3))
	def("find", 2, If.by(has, Tuple.of(atom("ok"), value), atom("error")))
	def("take", 2, If.by(has, Tuple.of(value, Remove.by(key, a2)), atom("error")))
	def("put", 3, Put.by(key, a3, a1, a2))
	def("update", 3, Put.by(key, a3, a1, a2))
	def("remove", 2, Remove.by(key, a2))
	def("without", 2, Remove.by(ListKeys.of(a1), a2))
	def("with", 2, Retain.by(ListKeys.of(a1), a2))
	def("merge", 2, Merge.by(Keys.of(a2), a1, a2))
	def("to_list", 1, pairs)
	def("keys", 1, Each.of(pairs, first(item)))
	def("values", 1, Each.of(pairs, second(item)))
	def("from_list", 1, FromPairs.by(PairKeys.of(a1), a1))
	def("is_key", 2, fresh)
	def("size", 1, fresh)

	entry := []*Value{first(item), second(item)}
	order := IteratedKeys.of(a2)
	visit := func(name string, yield, result *Value) {
		t.add("maps", name, Model{Result: result, Loop: &Loop{Over: Pairs.by(order, a2), Args: entry, Yield: yield}}, 2)
	}
	visit("foreach", nil, atom("ok"))
	visit("map", Tuple.of(first(item), returned), FromPairs.by(order, results))
	visit("filter", nil, Retain.by(order, a2)) // a shadow may keep the keys that the map has lost

	order = IteratedKeys.of(a3)
	fold := &Loop{Over: Pairs.by(order, a3), Args: []*Value{first(item), second(item), acc}, Init: a2, Next: returned, Count: order}
	t.add("maps", "fold", Model{Result: acc, Loop: fold}, 3)

	update := func(m *Value) *Loop { return &Loop{Fun: 1, Args: []*Value{Get.by(key, m)}} }
	t.add("maps", "update_with", Model{Result: Put.by(key, a3, a1, returned), Loop: update(a3)}, 3)
	t.add("maps", "update_with", Model{Result: Put.by(key, a4, a1, If.by(Has.of(a1, a4), returned, a3)), Loop: update(a4)}, 4)
}

func properties(t table) {
	def := t.in("proplists")
	where := Property.of(a1, a2)
	value := second(Nth.by(where, a2))
	def("get_value", 2, If.by(where, value, atom("undefined")))
	def("get_value", 3, If.by(where, value, a3))
	def("delete", 2, Pick.by(Kept.of(a2), a2))
	def("get_bool", 2, fresh)
	def("is_defined", 2, fresh)
	def("get_all_values", 2, Opaque.of(Each.of(a2, second(item))))
}
