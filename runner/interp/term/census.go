package term

import "reflect"

// A Census measures the memory that a set of terms holds. It counts shared
// parts once and uses no recursion, so it is linear in that memory whatever the shape.
type Census struct {
	bytes   int64
	pending []Term
	seen    map[uintptr]*page
}

// A page has one mark for each word of a stretch of addresses. Go's collector
// moves nothing on the heap, so an address identifies a live object.
type page [pageWords / 64]uint64

const pageWords = 1 << 12

// AddBytes counts memory that is not a term.
func (c *Census) AddBytes(n int) { c.bytes += int64(n) }

// Add counts slots and what they hold. A slot may be nil.
func (c *Census) Add(slots ...Term) {
	for _, t := range slots {
		c.hold(t)
		for len(c.pending) > 0 {
			last := len(c.pending) - 1
			next := c.pending[last]
			c.pending = c.pending[:last]
			c.visit(next)
		}
	}
}

func (c *Census) hold(slots ...Term) {
	c.AddBytes(len(slots) * SlotSize)
	for _, t := range slots {
		switch t.(type) {
		case *Cons, *Tuple, *Record, *Fun, *Map, *Bits, *Big:
			if c.first(t) {
				c.pending = append(c.pending, t)
			}
		}
	}
}

func (c *Census) visit(t Term) {
	if cell, ok := t.(*Cons); ok {
		c.AddBytes(ConsSize - 2*SlotSize)
		c.hold(cell.Tail, cell.Head)
		return
	}
	c.AddBytes(headerSize)
	switch t := t.(type) {
	case *Tuple:
		c.hold(t.Elems...)
	case *Record:
		c.hold(t.Values...)
	case *Fun:
		c.AddBytes(headerSize)
		c.hold(t.Env...)
	case *Map:
		c.visitNode(t.root)
	case *Big:
		c.AddBytes(8 * cap(t.value.Bits()))
	case *Bits:
		if c.first(t.buffer) {
			c.AddBytes(headerSize + cap(t.buffer.data))
		}
	}
}

func (c *Census) visitNode(n *node) {
	if n == nil || !c.first(n) {
		return
	}
	c.AddBytes(nodeSize + 8*len(n.children) + entrySize*len(n.values))
	if c.first(&n.keys[0]) {
		c.hold(n.keys...)
	}
	c.hold(n.values...)
	for _, child := range n.children {
		c.visitNode(child)
	}
}

// first marks the object behind a pointer and reports whether it was unmarked.
func (c *Census) first(pointer any) bool {
	word := reflect.ValueOf(pointer).Pointer() / 8
	marks := c.seen[word/pageWords]
	if marks == nil {
		if c.seen == nil {
			c.seen = map[uintptr]*page{}
		}
		marks = new(page)
		c.seen[word/pageWords] = marks
	}
	cell, bit := &marks[word%pageWords/64], uint64(1)<<(word%64)
	unmarked := *cell&bit == 0
	*cell |= bit
	return unmarked
}
