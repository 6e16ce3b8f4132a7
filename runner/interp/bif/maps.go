package bif

import "erlflow/runner/interp/term"

var mapFuncs = table{
	"new/0":    func(heap, args) value { return term.EmptyMap },
	"size/1":   mapSize,
	"get/2":    mapGet,
	"is_key/2": isKey,
	"get/3": func(h heap, a args) value {
		if found := h.Get(term.AsMap(a[1]), a[0]); found != nil {
			return found
		}
		return a[2]
	},
	"find/2": func(h heap, a args) value {
		if found := h.Get(term.AsMap(a[1]), a[0]); found != nil {
			return h.Tuple(term.OK, found)
		}
		return term.Error
	},
	"put/3":    func(h heap, a args) value { return h.Put(term.AsMap(a[2]), a[0], a[1]) },
	"update/3": func(h heap, a args) value { return h.Update(term.AsMap(a[2]), a[0], a[1]) },
	"remove/2": func(h heap, a args) value { return h.Remove(term.AsMap(a[1]), a[0]) },
	"take/2": func(h heap, a args) value {
		m := term.AsMap(a[1])
		if found := h.Get(m, a[0]); found != nil {
			return h.Tuple(found, h.Remove(m, a[0]))
		}
		return term.Error
	},
	"keys/1":   project(func(key, _ value) value { return key }),
	"values/1": project(func(_, v value) value { return v }),
	"from_list/1": func(h heap, a args) value {
		m := term.EmptyMap
		for elem := range h.Each(a[0]) {
			pair := term.Elems(elem, 2)
			term.Require(pair != nil)
			m = h.Put(m, pair[0], pair[1])
		}
		return m
	},
	"merge/2": merge,
	// For our own maps module, whose to_list/1 takes iterators too.
	"$pairs/1": func(h heap, a args) value { return h.Pairs(term.AsMap(a[0])) },
}

func mapSize(_ heap, a args) value { return term.Int(term.AsMap(a[0]).Len()) }

func isKey(h heap, a args) value { return term.Bool(h.Get(term.AsMap(a[1]), a[0]) != nil) }

func mapGet(h heap, a args) value { return h.Fetch(term.AsMap(a[1]), a[0]) }

func project(pick func(key, v value) value) Func {
	return func(h heap, a args) value {
		var list term.ListBuilder
		for key, v := range h.Entries(term.AsMap(a[0])) {
			list.Add(h, pick(key, v))
		}
		return list.End(term.Nil)
	}
}

// merge walks the smaller map.
func merge(h heap, a args) value {
	m, other := term.AsMap(a[0]), term.AsMap(a[1])
	overwrite := m.Len() >= other.Len()
	if !overwrite {
		m, other = other, m
	}
	for key, v := range h.Entries(other) {
		if overwrite || h.Get(m, key) == nil {
			m = h.Put(m, key, v)
		}
	}
	return m
}
