package flow

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
)

// Up to this many elements, the library's functions keep positions apart.
const maxUnrolled = shape.MaxLength

// A sequence is the elements of a list in a model.
type sequence struct {
	items []value
	exact bool // the items are the list, one by one; else any element may be any item
}

func someOf(items ...value) sequence { return sequence{items: items} }

// items takes a list apart.
func (b builder) items(list value) sequence {
	n, known := b.shapes.Length(list.shape, maxUnrolled)
	if !known {
		return someOf(b.element(list))
	}
	s := sequence{items: make([]value, n), exact: true}
	for i := range n {
		s.items[i] = b.part(list, anyHead)
		if i+1 < n {
			list = b.part(list, anyTail)
		}
	}
	return s
}

// list puts a list together.
func (b builder) list(s sequence) value {
	if s.exact {
		return b.onto(s.items, value{shape: shape.Empty})
	}
	return b.listWith(b.either(s.items...))
}

func (b builder) onto(items []value, list value) value {
	for _, item := range slices.Backward(items) {
		list = b.cons(0, item, list)
	}
	return list
}

// structural returns a list that counts as taken out of a structure, even where it has stayed as it was.
func (b builder) structural(list value) value {
	same := b.through(list, edgeKind{needs: loads.needs, join: Element}, label{})
	same.shape = list.shape
	return same
}

func (c *modelCall) appended(front *model.Value, rest value) value {
	s := c.sequence(front)
	rest = c.structural(rest)
	switch {
	case s.exact:
		return c.onto(s.items, rest)
	case c.hasElements(front):
		rest = c.through(rest, stores, anyTail)
	}
	return c.either(c.list(s), c.repeat(rest, stores))
}

// hasElements reports whether a list is known not to be empty.
func (c *modelCall) hasElements(v *model.Value) bool {
	if v.Op == model.Reverse {
		v = v.Kids[0]
	}
	return v.Op == model.Arg && c.shapes.Kinds(c.args[v.N].shape) == shape.Cons
}

func (c *modelCall) drop(list value, by model.Selector) value {
	n, known := c.number(by)
	if !known || n == 0 || n > maxUnrolled {
		return c.repeat(c.structural(list), loads)
	}
	for range n {
		list = c.part(list, anyTail)
	}
	return list
}

func (c *modelCall) nth(v *model.Value) value {
	if n, known := c.number(v.By); known && n >= 1 && n <= maxUnrolled {
		list := c.value(v.Kids[0])
		for range n - 1 {
			list = c.part(list, anyTail)
		}
		return c.part(list, anyHead)
	}
	s := c.sequence(v.Kids[0])
	if v.By.Kind != model.KeyPosition && v.By.Kind != model.Property {
		return c.either(s.items...)
	}
	var found []value
	pattern := c.searchPattern(v.By)
	for _, item := range s.items {
		if c.shapes.Overlap(pattern, item.shape) {
			found = append(found, c.matching(item, pattern))
		}
		if s.exact && c.shapes.Covers(pattern, item.shape) {
			break
		}
	}
	return c.either(found...)
}

// searchPattern returns a pattern for the elements that a KeyPosition or a Property can find.
func (c *modelCall) searchPattern(by model.Selector) shape.ID {
	key := c.args[by.Args[0]].shape
	position := 1
	s := shape.Shape{Kinds: shape.Tuple}
	if by.Kind == model.KeyPosition {
		position, _ = c.shapes.IntOf(c.args[by.Args[1]].shape)
	}
	// The lists module compares keys with ==, to which 1 and 1.0 are equal.
	if c.shapes.Kinds(key) == shape.Integer || !c.shapes.Constant(key) || position < 1 || position > shape.Width {
		s.Inexact = true
	} else {
		s.Kids[position-1] = key
	}
	return c.shapes.Intern(s)
}

// finds reports whether a KeyPosition or a Property may, and must, find an element in a list.
func (c *modelCall) finds(by model.Selector, list shape.ID) (may, must bool) {
	pattern := c.searchPattern(by)
	for ; c.shapes.Kinds(list) == shape.Cons; list = c.partShape(list, tail) {
		item := c.partShape(list, head)
		if by.Kind == model.Property && !c.shapes.Covers(c.shapes.Tuple(2), item) {
			return true, false
		}
		if c.shapes.Covers(pattern, item) {
			return true, true
		}
		may = may || c.shapes.Overlap(pattern, item)
	}
	return may || list != shape.Empty, false
}

// sequence makes the edges for an expression of the model's algebra that is a list, and returns
// its elements, which the caller may change.
func (c *modelCall) sequence(v *model.Value) sequence {
	switch v.Op {
	case model.Results:
		return sequence{slices.Clone(c.results.items), c.results.exact}
	case model.Elements:
		return c.elements(c.value(v.Kids[0]))
	case model.Repeat:
		return someOf(c.value(v.Kids[0]))
	case model.Pairs:
		m := c.value(v.Kids[0])
		return someOf(c.tuple(c.part(m, label{shape.AnyMap, keys}), c.part(m, label{shape.AnyMap, anyField})))
	case model.Take:
		return c.take(c.sequence(v.Kids[0]), v.By)
	case model.Reverse:
		s := c.sequence(v.Kids[0])
		slices.Reverse(s.items)
		return s
	case model.Pick, model.Omit:
		return someOf(c.sequence(v.Kids[0]).items...)
	case model.Replace:
		return someOf(append(c.sequence(v.Kids[0]).items, c.value(v.Kids[1]))...)
	case model.Concat:
		return c.concat(c.sequence(v.Kids[0]))
	case model.Zip:
		return c.zip(c.sequence(v.Kids[0]), c.sequence(v.Kids[1]))
	case model.Each:
		return c.each(c.sequence(v.Kids[0]), v.Kids[1])
	case model.Arg, model.Fresh, model.Atom, model.If, model.Opaque, model.Item, model.Acc, model.Returned,
		model.Self, model.Spawned, model.Whereis, model.MakeFun,
		model.Tuple, model.Element, model.SetElement, model.FromElements,
		model.Cons, model.Nth, model.Drop, model.Append,
		model.Get, model.Put, model.Remove, model.Retain, model.Merge, model.FromPairs:
		return c.items(c.value(v))
	}
	panic(v.Op.Unread())
}

func (c *modelCall) elements(tuple value) sequence {
	size, known := c.shapes.SizeOf(tuple.shape)
	if !known || size > maxUnrolled {
		return someOf(c.part(tuple, label{shape.AnyTuple, anyField}))
	}
	s := sequence{exact: true}
	for f := field(1); f <= field(size); f++ {
		s.items = append(s.items, c.part(tuple, label{shape.AnyTuple, f}))
	}
	return s
}

func (c *modelCall) take(s sequence, by model.Selector) sequence {
	n, known := c.number(by)
	if !s.exact || !known {
		return someOf(s.items...)
	}
	s.items = s.items[:min(n, len(s.items))]
	return s
}

func (c *modelCall) concat(lists sequence) sequence {
	all := sequence{exact: lists.exact}
	for _, list := range lists.items {
		inner := c.items(list)
		all.items = append(all.items, inner.items...)
		all.exact = all.exact && inner.exact
	}
	return all
}

func (c *modelCall) zip(left, right sequence) sequence {
	if !left.exact || !right.exact || len(left.items) != len(right.items) {
		return someOf(c.tuple(c.either(left.items...), c.either(right.items...)))
	}
	for i := range left.items {
		left.items[i] = c.tuple(left.items[i], right.items[i])
	}
	return left
}

func (c *modelCall) each(s sequence, body *model.Value) sequence {
	outer := c.item
	for i := range s.items {
		c.item = s.items[i]
		s.items[i] = c.value(body)
	}
	c.item = outer
	return s
}
