// Package shape describes what the source tells of a value or a pattern: its
// type, its size or constant, and the same of its first few elements.
//
// Shapes are interned in a [Table], so equal shapes have equal IDs. Two
// relations decide which values get past which patterns, and both err on the
// safe side: [Table.Overlap] may say yes wrongly, and [Table.Covers] no.
package shape

// An ID names a shape of a Table.
type ID int32

// Kinds is a set of types.
type Kinds uint16

// The types. An exception is a carrier of its class and its reason.
const (
	Atom Kinds = 1 << iota
	Integer
	Float
	Nil
	Cons
	Tuple
	Map
	Bits
	Fun
	Native
	Exception
	Handle // a pid, port or reference

	AllKinds = Handle<<1 - 1
)

// Width is the number of elements that a shape remembers.
const Width = 4

// A Shape is a set of values.
type Shape struct {
	Kinds Kinds
	// Picky marks a pattern that asks for more than the other fields tell.
	Picky bool
	// Which tells apart constants, closures, and tuples by size. It is 0 for any.
	Which int32
	// Kids are the first elements. Those of a map are keys that it is sure to have.
	Kids [Width]ID
}

// The shapes that every table has.
const (
	Any     ID = iota
	Unknown    // a pattern of which nothing is known
	Empty      // []
	AnyCons
	AnyTuple
	AnyMap
	AnyNative
)

// A Table interns shapes. Reading it is safe for concurrent use.
type Table struct {
	shapes   []Shape
	outlines []ID // Any until needed
	ids      map[Shape]ID
	names    map[string]int32
}

// NewTable returns a table of just the shapes that have names in this package.
func NewTable() *Table {
	t := &Table{ids: make(map[Shape]ID), names: make(map[string]int32)}
	for _, s := range []Shape{
		Any: {Kinds: AllKinds}, Unknown: {Kinds: AllKinds, Picky: true}, Empty: {Kinds: Nil},
		AnyCons: {Kinds: Cons}, AnyTuple: {Kinds: Tuple}, AnyMap: {Kinds: Map}, AnyNative: {Kinds: Native},
	} {
		t.Intern(s)
	}
	return t
}

// Intern returns the ID of a shape.
func (t *Table) Intern(s Shape) ID {
	id, ok := t.ids[s]
	if !ok {
		id = ID(len(t.shapes))
		t.shapes, t.outlines, t.ids[s] = append(t.shapes, s), append(t.outlines, Any), id
	}
	return id
}

// Get returns the shape that an ID names.
func (t *Table) Get(id ID) Shape { return t.shapes[id] }

// Text returns the shape of an atom, a string or a binary with the given text.
func (t *Table) Text(kind Kinds, text string) ID {
	which, ok := t.names[text]
	if !ok {
		which = int32(len(t.names) + 1)
		t.names[text] = which
	}
	return t.Intern(Shape{Kinds: kind, Which: which})
}

// Int returns the shape of an integer.
func (t *Table) Int(n int32) ID {
	if n < 0 || n+1 < 0 {
		return t.Intern(Shape{Kinds: Integer, Picky: true})
	}
	return t.Intern(Shape{Kinds: Integer, Which: n + 1})
}

// IntOf returns the one integer that has a shape, if it is not negative.
func (t *Table) IntOf(id ID) (n int32, ok bool) {
	s := &t.shapes[id]
	return s.Which - 1, s.Kinds == Integer && s.Which != 0
}

// Tuple returns the shape of a tuple with the given size and first elements.
func (t *Table) Tuple(size int, kids ...ID) ID {
	s := Shape{Kinds: Tuple, Which: int32(size + 1)}
	copy(s.Kids[:], kids)
	return t.Intern(s)
}

// Pair returns the shape of a list cell or an exception.
func (t *Table) Pair(kind Kinds, first, second ID) ID {
	return t.Intern(Shape{Kinds: kind, Kids: [Width]ID{first, second}})
}

// Picky returns a pattern that matches no more than id does, and perhaps less.
func (t *Table) Picky(id ID) ID {
	s := t.shapes[id]
	s.Picky = true
	return t.Intern(s)
}

// Outline returns a shape that forgets all but the constants among the elements of another.
func (t *Table) Outline(id ID) ID {
	if t.outlines[id] == Any {
		outline := t.outline(t.shapes[id])
		t.outlines[id] = outline
	}
	return t.outlines[id]
}

func (t *Table) outline(s Shape) ID {
	for i, kid := range s.Kids {
		if kid != Empty && !t.Constant(kid) {
			s.Kids[i] = Any
		}
	}
	s.Picky = false
	return t.Intern(s)
}

// Constant reports whether just one value has the shape, and no other constant's shape has that value.
func (t *Table) Constant(id ID) bool {
	s := &t.shapes[id]
	return s.Which != 0 && s.Kinds&(Atom|Integer|Cons|Bits) != 0 && !s.Picky
}

// Length returns the length of the lists that have a shape, if it is known and at most limit.
func (t *Table) Length(id ID, limit int) (n int, ok bool) {
	for ; n < limit && t.shapes[id].Kinds == Cons; n++ {
		id = t.shapes[id].Kids[1]
	}
	return n, id == Empty
}

// Overlap reports whether some value may have both shapes.
func (t *Table) Overlap(a, b ID) bool {
	if a == b || a == Any || b == Any {
		return true
	}
	x, y := &t.shapes[a], &t.shapes[b]
	if x.Kinds&y.Kinds == 0 || x.Which != y.Which && x.Which != 0 && y.Which != 0 {
		return false
	}
	if x.Kinds == Map {
		return true
	}
	for i := range Width {
		if !t.Overlap(x.Kids[i], y.Kids[i]) {
			return false
		}
	}
	return true
}

// Covers reports whether a pattern is sure to match every value of a shape.
func (t *Table) Covers(pattern, value ID) bool {
	if pattern == Any {
		return true
	}
	p, v := &t.shapes[pattern], &t.shapes[value]
	if p.Picky || v.Kinds&^p.Kinds != 0 || p.Which != 0 && p.Which != v.Which {
		return false
	}
	for i := range Width {
		if !t.Covers(p.Kids[i], v.Kids[i]) {
			return false
		}
	}
	return true
}
