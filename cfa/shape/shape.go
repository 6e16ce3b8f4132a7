// Package shape is the abstract domain of what the source tells of a value or
// a pattern: its type, its size or constant, and the same of its elements. The
// edge solver and the flow analysis both use it to keep values from the
// patterns that they cannot match.
//
// A shape stands for a set of values, and a pattern for those that it matches.
// Shapes are interned in a [Table], so equal shapes have equal IDs. A [Reader]
// finds the shapes of a module's terms.
//
// Two relations are the whole of matching, and both err on the safe side:
// [Table.Overlap] may say yes wrongly, and [Table.Covers] no. A [Matrix] applies
// them to the rows of a node:
//
//	case {ok, X} of
//	    {error, _} -> ...   % no overlap, so it is left out
//	    {ok, []} -> ...     % overlaps
//	    {ok, _} -> ...      % covers
//	    _ -> ...            % so this is left out
package shape

import (
	"math"
	"strconv"
)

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

	Number   = Integer | Float
	List     = Nil | Cons
	AllKinds = Handle<<1 - 1
)

// Width is the number of elements that a shape holds itself.
const Width = 4

// A Shape is a set of values.
type Shape struct {
	Kinds Kinds
	// Inexact marks a pattern that asks for more than the other fields tell.
	Inexact bool
	// Detail tells apart constants, closures, and tuples by size. It is 0 for any.
	Detail int32
	// Kids are the first elements. Those of a map are keys that it is sure to have.
	Kids [Width]ID
	// Rest has a tuple's further elements, as a tuple. That of a map is a list of
	// {Key, Value}: all its entries if its Detail is closed, and else some.
	Rest ID
}

// closed is the Detail of a map whose entries are all known.
const closed = 1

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
	texts    []string // of constants, by number less 1
	numbers  map[string]int32
}

// NewTable returns a table of just the shapes that have names in this package.
func NewTable() *Table {
	t := &Table{ids: make(map[Shape]ID), numbers: make(map[string]int32)}
	for _, s := range []Shape{
		Any: {Kinds: AllKinds}, Unknown: {Kinds: AllKinds, Inexact: true}, Empty: {Kinds: Nil},
		AnyCons: {Kinds: Cons}, AnyTuple: {Kinds: Tuple}, AnyMap: {Kinds: Map}, AnyNative: {Kinds: Native},
	} {
		t.Intern(s)
	}
	return t
}

// Seal frees what interning needs. The table can then only be read.
func (t *Table) Seal() { *t = Table{shapes: t.shapes, texts: t.texts} }

// Intern returns the ID of a shape.
func (t *Table) Intern(s Shape) ID {
	id, ok := t.ids[s]
	if !ok {
		id = ID(len(t.shapes))
		t.ids[s] = id
		t.shapes = append(t.shapes, s)
		t.outlines = append(t.outlines, Any)
	}
	return id
}

// Get returns the shape that an ID names.
func (t *Table) Get(id ID) Shape { return t.shapes[id] }

// Kinds returns the types that the values of a shape may have.
func (t *Table) Kinds(id ID) Kinds { return t.shapes[id].Kinds }

// Of returns the shape of all the values of some types.
func (t *Table) Of(kinds Kinds) ID { return t.Intern(Shape{Kinds: kinds}) }

// number numbers texts from 1.
func (t *Table) number(text string) int32 {
	n, ok := t.numbers[text]
	if !ok {
		t.texts = append(t.texts, text)
		n = int32(len(t.texts))
		t.numbers[text] = n
	}
	return n
}

// text returns the shape of an atom, a string or a binary with the given text.
func (t *Table) text(kind Kinds, text string) ID {
	return t.Intern(Shape{Kinds: kind, Detail: t.number(text)})
}

// Atom returns the shape of an atom.
func (t *Table) Atom(name string) ID { return t.text(Atom, name) }

// AtomOf returns the one atom that has a shape.
func (t *Table) AtomOf(id ID) (name string, ok bool) {
	if s := &t.shapes[id]; s.Kinds == Atom && s.Detail != 0 {
		return t.texts[s.Detail-1], true
	}
	return "", false
}

// IsAtom reports whether a shape is that of the given atom.
func (t *Table) IsAtom(id ID, name string) bool {
	known, ok := t.AtomOf(id)
	return ok && known == name
}

// integer returns the shape of an integer. The Detail of one that can be a position or a size is one more than itself.
func (t *Table) integer(n int32) ID {
	if n < 0 || n == math.MaxInt32 {
		return t.decimal(strconv.Itoa(int(n)))
	}
	return t.Intern(Shape{Kinds: Integer, Detail: n + 1})
}

// decimal returns the shape of any other integer.
func (t *Table) decimal(digits string) ID {
	return t.Intern(Shape{Kinds: Integer, Detail: -t.number(digits)})
}

// IntOf returns the one integer that has a shape, if it can be a position or a size.
func (t *Table) IntOf(id ID) (n int, ok bool) {
	if s := &t.shapes[id]; s.Kinds == Integer && s.Detail > 0 {
		return int(s.Detail - 1), true
	}
	return 0, false
}

// Tuple returns the shape of a tuple with the given size and first elements.
func (t *Table) Tuple(size int, elements ...ID) ID { return t.Intern(t.tuple(size, elements)) }

func (t *Table) tuple(size int, elements []ID) Shape {
	s := Shape{Kinds: Tuple, Detail: int32(size + 1)}
	for len(elements) > 0 && elements[len(elements)-1] == Any {
		elements = elements[:len(elements)-1]
	}
	copy(s.Kids[:], elements)
	if len(elements) > Width {
		s.Rest = t.Tuple(size-Width, elements[Width:]...)
	}
	return s
}

// SizeOf returns the size of the tuples that have a shape, if it is known.
func (t *Table) SizeOf(id ID) (size int, ok bool) {
	if s := &t.shapes[id]; s.Kinds == Tuple && s.Detail != 0 {
		return int(s.Detail - 1), true
	}
	return 0, false
}

// Element returns the shape at a position, from 1, of a tuple. The head of a list cell is at 1, and its tail at 2.
func (t *Table) Element(id ID, position int) ID {
	switch s := &t.shapes[id]; {
	case s.Kinds != Tuple && s.Kinds != Cons || position < 1:
		return Any
	case position > Width:
		return t.Element(s.Rest, position-Width)
	default:
		return s.Kids[position-1]
	}
}

// Pair returns the shape of a list cell or an exception.
func (t *Table) Pair(kind Kinds, first, second ID) ID {
	return t.Intern(Shape{Kinds: kind, Kids: [Width]ID{first, second}})
}

// Length returns the length of the lists that have a shape, if it is known and at most limit.
func (t *Table) Length(id ID, limit int) (n int, ok bool) {
	for ; n < limit && t.shapes[id].Kinds == Cons; n++ {
		id = t.shapes[id].Kids[1]
	}
	return n, id == Empty
}

// Constant reports whether just one value has the shape, and no other constant's shape has that value.
func (t *Table) Constant(id ID) bool {
	s := &t.shapes[id]
	return s.Detail != 0 && s.Kinds&(Atom|Integer|Cons|Bits) != 0 && !s.Inexact
}

// Outline returns a shape that forgets all but the constants among the first elements of another.
func (t *Table) Outline(id ID) ID {
	if t.outlines[id] == Any {
		outline := t.outline(t.shapes[id]) // which may move t.outlines
		t.outlines[id] = outline
	}
	return t.outlines[id]
}

func (t *Table) outline(s Shape) ID {
	outline := s.outermost()
	for i, kid := range s.Kids {
		if kid == Empty || t.Constant(kid) {
			outline.Kids[i] = kid
		}
	}
	return t.Intern(outline)
}

// outermost forgets all that a shape tells of parts.
func (s Shape) outermost() Shape {
	if s.Kinds == Map {
		return Shape{Kinds: Map}
	}
	return Shape{Kinds: s.Kinds, Detail: s.Detail}
}

// EqualTo returns a pattern for all that may compare equal, even by ==, to some value of a shape. It looks at no parts.
func (t *Table) EqualTo(id ID) ID {
	if id == Any {
		return Unknown
	}
	s := t.shapes[id].outermost()
	s.Inexact = true
	if s.Kinds&Number != 0 {
		s.Kinds |= Number
	}
	return t.Intern(s)
}
