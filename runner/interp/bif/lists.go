package bif

import (
	"slices"

	"erlflow/runner/interp/iolib"
	"erlflow/runner/interp/term"
)

var listFuncs = table{
	"append/2":   appendLists,
	"subtract/2": subtract,
	"reverse/2":  func(h heap, a args) value { return h.Reverse(a[0], a[1]) },
	"member/2": func(h heap, a args) value {
		for elem := range h.Each(a[1]) {
			if h.Same(a[0], elem) {
				return term.True
			}
		}
		return term.False
	},
	"keyfind/3":   keyfind,
	"keymember/3": func(h heap, a args) value { return term.Bool(keyfind(h, a) != term.False) },
	"keysearch/3": func(h heap, a args) value {
		if found := keyfind(h, a); found != term.False {
			return h.Tuple(atomValue, found)
		}
		return term.False
	},
	"duplicate/2": func(h heap, a args) value {
		n, list := count(a[0], term.FunctionClause), term.Nil
		h.Reserve(n, term.ConsSize)
		for range n {
			list = &term.Cons{Head: a[1], Tail: list}
		}
		return list
	},
	"flatten/1": with(flatten, term.Nil),
	"flatten/2": flatten,
	"sort/1":    func(h heap, a args) value { return h.List(sorted(h, a[0])...) },
	"usort/1": func(h heap, a args) value {
		return h.List(slices.CompactFunc(sorted(h, a[0]), func(x, y value) bool { return h.Compare(x, y) == 0 })...)
	},
}

var atomValue = term.NewAtom("value")

func appendLists(h heap, a args) value {
	var list term.ListBuilder
	for elem := range h.Each(a[0]) {
		list.Add(h, elem)
	}
	return list.End(a[1])
}

// subtract counts what is to go, so that long lists take n log n steps.
func subtract(h heap, a args) value {
	unwanted := h.Slice(a[1])
	slices.SortFunc(unwanted, counted(h, h.CompareKeys))
	h.Reserve(len(unwanted), 8)
	used := make([]int, len(unwanted)) // of each run of equal terms, at its start
	var list term.ListBuilder
	for elem := range h.Each(a[0]) {
		start, found := slices.BinarySearchFunc(unwanted, elem, h.CompareKeys)
		if found && start+used[start] < len(unwanted) && h.Same(unwanted[start+used[start]], elem) {
			used[start]++
		} else {
			list.Add(h, elem)
		}
	}
	return list.End(term.Nil)
}

func keyfind(h heap, a args) value {
	i := within(a[1], 1, huge) - 1
	for elem := range h.Each(a[2]) {
		if t, ok := elem.(*term.Tuple); ok && i < len(t.Elems) && h.Compare(t.Elems[i], a[0]) == 0 {
			return t
		}
	}
	return term.False
}

func flatten(h heap, a args) value {
	if !term.IsList(a[0]) || !term.IsList(a[1]) {
		panic(term.FunctionClause)
	}
	var list term.ListBuilder
	iolib.Walk(h, a[0], func(leaf value, isTail bool) bool {
		if isTail {
			panic(term.FunctionClause)
		}
		list.Add(h, leaf)
		return true
	})
	return list.End(a[1])
}

// counted makes each comparison a step, so that a long sort can be interrupted.
func counted(h heap, compare func(x, y value) int) func(x, y value) int {
	return func(x, y value) int {
		h.Work(1)
		return compare(x, y)
	}
}

func sorted(h heap, list value) []value {
	if _, proper := h.Length(list); !proper {
		panic(term.FunctionClause)
	}
	elems := h.Slice(list)
	slices.SortStableFunc(elems, counted(h, h.Compare))
	return elems
}
