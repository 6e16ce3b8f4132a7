package flow

import (
	"iter"

	"erlflow/cfa/shape"
)

// A label is a field of the carriers of some shape.
type label struct {
	shape shape.ID
	field field
}

// A field is a position from 1, or the shape of a map's constant key, or one of those below.
type field int32

const (
	anyField field = 0  // a position or key that only a run knows
	keys     field = -1 // the keys of a map
	itself   field = -2 // no field: the label stands for the value itself

	head, tail field = 1, 2 // of a list cell
)

var anyHead, anyTail = label{shape.AnyCons, head}, label{shape.AnyCons, tail}

// opens reports whether a load may take out what a store put in.
func (g *graph) opens(loaded, stored label) bool {
	x, y := loaded.field, stored.field
	return (x == y || min(x, y) == anyField) && g.shapes.Overlap(loaded.shape, stored.shape)
}

func (g *graph) isTail(l label) bool {
	return l.field == tail && g.shapes.Kinds(l.shape) == shape.Cons
}

// A test is a condition on a label.
type test struct {
	kind testKind
	arg  int32
}

type testKind int32

const (
	rebuilt testKind = iota // only what a carrier of this shape holds goes on, as in an update
	killed                  // this field does not
	matched                 // the value must be able to match this pattern
	missed                  // and to get past this one
)

// A filter is a set of tests. The zero filter has none.
type filter int32

// filters interns sets of tests, as sorted linked lists.
type filters struct{ interner[filterCell] }

type filterCell struct {
	test
	rest filter
}

// with returns a filter with one more test.
func (fs *filters) with(f filter, t test) filter {
	switch first := fs.get(int32(f)); {
	case f == 0 || t.kind < first.kind || t.kind == first.kind && t.arg > first.arg:
		return filter(fs.intern(filterCell{t, f}))
	case t == first.test:
		return f
	default:
		return filter(fs.intern(filterCell{first.test, fs.with(first.rest, t)}))
	}
}

// each yields the tests of a filter.
func (fs *filters) each(f filter) iter.Seq[test] {
	return func(yield func(test) bool) {
		for f != 0 && yield(fs.get(int32(f)).test) {
			f = fs.get(int32(f)).rest
		}
	}
}

func (fs *filters) has(f filter, wanted test) bool {
	for t := range fs.each(f) {
		if t == wanted {
			return true
		}
	}
	return false
}

// both returns the filter that has the tests of two.
func (fs *filters) both(f, g filter) filter {
	if f == 0 {
		return g
	}
	for t := range fs.each(g) {
		f = fs.with(f, t)
	}
	return f
}

// either returns the filter that has the tests which two have in common. It passes all that either does.
func (fs *filters) either(f, g filter) (common filter) {
	if f == g {
		return f
	}
	for t := range fs.each(f) {
		if fs.has(g, t) {
			common = fs.with(common, t)
		}
	}
	return common
}

// rebuilds reports whether a filter stops every value, and passes only what carriers hold.
func (fs *filters) rebuilds(f filter) bool { return f != 0 && fs.get(int32(f)).kind == rebuilt }

// admits reports whether what a label stands for passes a filter.
func (g *graph) admits(f filter, l label) bool {
	for t := range g.filters.each(f) {
		var passes bool
		switch t.kind {
		case rebuilt:
			passes = l.field != itself && g.shapes.Overlap(shape.ID(t.arg), l.shape)
		case killed:
			passes = l.field != field(t.arg)
		case matched:
			passes = g.shapes.Overlap(shape.ID(t.arg), l.shape)
		case missed:
			passes = !g.shapes.Covers(shape.ID(t.arg), l.shape)
		}
		if !passes {
			return false
		}
	}
	return true
}

// mayAdmit reports whether a filter passes some store that a load with the label opens.
func (g *graph) mayAdmit(f filter, loaded label) bool {
	if loaded.field == itself {
		return !g.filters.rebuilds(f)
	}
	return !g.filters.has(f, test{killed, int32(loaded.field)})
}

// An interner numbers values from 1. The zero interner is ready.
type interner[T comparable] struct {
	values []T
	ids    map[T]int32
}

func (in *interner[T]) intern(value T) int32 {
	id, ok := in.ids[value]
	if !ok {
		if in.ids == nil {
			in.ids = make(map[T]int32)
		}
		in.values = append(in.values, value)
		id = int32(len(in.values))
		in.ids[value] = id
	}
	return id
}

// get returns the value with a number, or the zero value for 0.
func (in *interner[T]) get(id int32) (value T) {
	if id != 0 {
		value = in.values[id-1]
	}
	return value
}
