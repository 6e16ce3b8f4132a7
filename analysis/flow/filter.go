package flow

import (
	"iter"

	"erlflow/cfa/shape"
)

// A condition is what a filter asks of a label.
type condition struct {
	kind conditionKind
	arg  int32
}

type conditionKind int32

const (
	rebuilt conditionKind = iota // only what a carrier of this shape holds goes on, as in an update
	killed                       // this field does not
	matched                      // the value must be able to match this pattern
	missed                       // and to get past this one
)

// A filter is a set of conditions. The zero filter has none.
type filter int32

// filters interns sets of conditions, as sorted linked lists.
type filters struct{ interner[filterEntry] }

type filterEntry struct {
	condition
	rest filter
}

// with returns a filter with one more condition.
func (fs *filters) with(f filter, c condition) filter {
	switch first := fs.get(int32(f)); {
	case f == 0 || c.kind < first.kind || c.kind == first.kind && c.arg > first.arg:
		return filter(fs.intern(filterEntry{c, f}))
	case c == first.condition:
		return f
	default:
		return filter(fs.intern(filterEntry{first.condition, fs.with(first.rest, c)}))
	}
}

// each yields the conditions of a filter.
func (fs *filters) each(f filter) iter.Seq[condition] {
	return func(yield func(condition) bool) {
		for f != 0 && yield(fs.get(int32(f)).condition) {
			f = fs.get(int32(f)).rest
		}
	}
}

func (fs *filters) has(f filter, wanted condition) bool {
	for c := range fs.each(f) {
		if c == wanted {
			return true
		}
	}
	return false
}

// both returns the filter that has the conditions of two.
func (fs *filters) both(f, g filter) filter {
	if f == 0 {
		return g
	}
	for c := range fs.each(g) {
		f = fs.with(f, c)
	}
	return f
}

// either returns the filter that has the conditions which two have in common. It passes all that either does.
func (fs *filters) either(f, g filter) (common filter) {
	if f == g {
		return f
	}
	for c := range fs.each(f) {
		if fs.has(g, c) {
			common = fs.with(common, c)
		}
	}
	return common
}

// rebuilds reports whether a filter stops every value, and passes only what carriers hold.
func (fs *filters) rebuilds(f filter) bool { return f != 0 && fs.get(int32(f)).kind == rebuilt }

// admits reports whether what a label stands for passes a filter.
func (g *graph) admits(f filter, l label) bool {
	for c := range g.filters.each(f) {
		var passes bool
		switch c.kind {
		case rebuilt:
			passes = l.field != itself && g.shapes.Overlap(shape.ID(c.arg), l.shape)
		case killed:
			passes = l.field != field(c.arg)
		case matched:
			passes = g.shapes.Overlap(shape.ID(c.arg), l.shape)
		case missed:
			passes = !g.shapes.Covers(shape.ID(c.arg), l.shape)
		}
		if !passes {
			return false
		}
	}
	return true
}

// mayAdmit reports whether a filter passes some store that a load with the label matches.
func (g *graph) mayAdmit(f filter, loaded label) bool {
	if loaded.field == itself {
		return !g.filters.rebuilds(f)
	}
	return !g.filters.has(f, condition{killed, int32(loaded.field)})
}
