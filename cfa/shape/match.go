package shape

import "iter"

// Overlap reports whether some value may have both shapes.
func (t *Table) Overlap(a, b ID) bool {
	if a == b || a == Any || b == Any {
		return true
	}
	x, y := &t.shapes[a], &t.shapes[b]
	if disjoint(x, y) {
		return false
	}
	if x.Kinds == Map {
		return t.mayHaveEntries(x, y) && t.mayHaveEntries(y, x)
	}
	for i := range Width {
		if !t.Overlap(x.Kids[i], y.Kids[i]) {
			return false
		}
	}
	return x.Rest == Any || t.Overlap(x.Rest, y.Rest)
}

// disjoint reports whether two shapes differ without a look at their parts.
func disjoint(x, y *Shape) bool {
	return x.Kinds&y.Kinds == 0 || x.Detail != y.Detail && x.Detail != 0 && y.Detail != 0
}

// mayHaveEntries reports whether a map may have each entry that a pattern asks for.
// The entries of a closed map are not asked for, since a later one may replace an earlier.
func (t *Table) mayHaveEntries(value, pattern *Shape) bool {
	if value.Detail != closed || pattern.Detail == closed {
		return true
	}
	for wanted := range t.entries(pattern) {
		if !t.mayHaveEntry(value, wanted) {
			return false
		}
	}
	return true
}

func (t *Table) mayHaveEntry(value *Shape, wanted ID) bool {
	for entry := range t.entries(value) {
		if t.Overlap(entry, wanted) {
			return true
		}
	}
	return false
}

func (t *Table) entries(s *Shape) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		list := s.Rest
		for list != Any && yield(t.shapes[list].Kids[0]) {
			list = t.shapes[list].Kids[1]
		}
	}
}

// Covers reports whether a pattern is sure to match every value of a shape.
func (t *Table) Covers(pattern, value ID) bool {
	if pattern == Any {
		return true
	}
	p, v := &t.shapes[pattern], &t.shapes[value]
	if p.Inexact || v.Kinds&^p.Kinds != 0 || p.Detail != 0 && p.Detail != v.Detail {
		return false
	}
	for i := range Width {
		if !t.Covers(p.Kids[i], v.Kids[i]) {
			return false
		}
	}
	return p.Rest == Any || t.Covers(p.Rest, v.Rest)
}

// meet returns a pattern for the values that match two patterns.
func (t *Table) meet(a, b ID) ID {
	if a == Any || b == Any {
		return max(a, b)
	}
	x, y := t.shapes[a], t.shapes[b]
	if disjoint(&x, &y) {
		return t.Of(0)
	}
	both := Shape{Kinds: x.Kinds & y.Kinds, Inexact: x.Inexact || y.Inexact, Detail: x.Detail}
	if both.Detail == 0 {
		both.Detail = y.Detail
	}
	for i := range Width {
		both.Kids[i] = t.meet(x.Kids[i], y.Kids[i])
	}
	if both.Kinds != Map {
		both.Rest = t.meet(x.Rest, y.Rest)
		return t.Intern(both)
	}
	both.Rest = x.Rest
	for entry := range t.entries(&y) {
		both.Rest = t.Pair(Cons, entry, both.Rest)
	}
	return t.Intern(both)
}

// SharesTag reports whether a pattern, or a tuple in it, has an atom just where a value has the same one.
func (t *Table) SharesTag(pattern, value ID) bool {
	p, v := &t.shapes[pattern], &t.shapes[value]
	if p.Kinds != v.Kinds || p.Detail != v.Detail || p.Detail == 0 {
		return false
	}
	if p.Kinds != Tuple {
		return p.Kinds == Atom && !p.Inexact
	}
	for i := range Width {
		if t.SharesTag(p.Kids[i], v.Kids[i]) {
			return true
		}
	}
	return t.SharesTag(p.Rest, v.Rest)
}
