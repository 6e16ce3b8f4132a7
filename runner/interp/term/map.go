package term

import (
	"cmp"
	"iter"
	"slices"
)

// A Map is a persistent B+ tree in key order. A small map is a single leaf, and
// an update of a value shares the leaf's keys.
//
// Iteration is in key order. That is the BEAM's order up to 32 keys, but for
// atoms since OTP 26; beyond that the BEAM's order follows from its addresses
// and hash functions, and programs may not rely on it.
type Map struct {
	root *node // nil when empty
	size int
}

// A node is never empty. Removal merges no nodes, so the height is
// logarithmic in the number of insertions.
type node struct {
	keys     []Term // of an inner node: no key of child i > 0 is less than keys[i]
	values   []Term // of a leaf
	children []*node
}

const (
	fanout   = 16
	nodeSize = 80
)

// EmptyMap is #{}.
var EmptyMap = &Map{}

// AsMap returns t as a map, and fails with badmap if it is something else.
func AsMap(t Term) *Map {
	m, ok := t.(*Map)
	if !ok {
		panic(Failure("badmap", t))
	}
	return m
}

// Len returns the number of keys.
func (m *Map) Len() int { return m.size }

// search returns the place of key in a leaf, or the child of an inner node that could hold it.
func (h *Heap) search(n *node, key Term) (i int, found bool) {
	if n.children != nil {
		i, found = h.bisect(n.keys[1:], key)
		if found {
			i++
		}
		return i, found
	}
	if atom, ok := key.(Atom); ok {
		// Comparing the pointers of all keys is quicker than the names of a few.
		for i, other := range n.keys {
			if other, ok := other.(Atom); ok && other == atom {
				return i, true
			}
		}
	}
	return h.bisect(n.keys, key)
}

// bisect is slices.BinarySearchFunc, with no call for a pair of small integers.
func (h *Heap) bisect(keys []Term, key Term) (int, bool) {
	x, small := key.(Int)
	low, high := 0, len(keys)
	for low < high {
		var order int
		middle := int(uint(low+high) / 2)
		if y, ok := keys[middle].(Int); ok && small {
			order = cmp.Compare(y, x)
		} else {
			order = h.CompareKeys(keys[middle], key)
		}
		switch {
		case order == 0:
			return middle, true
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return low, false
}

// Get returns the value of key in m, or nil.
func (h *Heap) Get(m *Map, key Term) Term {
	for n := m.root; n != nil; {
		i, found := h.search(n, key)
		switch {
		case n.children != nil:
			n = n.children[i]
		case found:
			return n.values[i]
		default:
			return nil
		}
	}
	return nil
}

// Fetch returns the value of key in m, or fails with badkey.
func (h *Heap) Fetch(m *Map, key Term) Term {
	value := h.Get(m, key)
	if value == nil {
		panic(Failure("badkey", key))
	}
	return value
}

// Update is [Heap.Put] for a key that must be present.
func (h *Heap) Update(m *Map, key, value Term) *Map {
	updated := h.Put(m, key, value)
	if updated.size != m.size {
		panic(Failure("badkey", key))
	}
	return updated
}

// Put returns m with key bound to value.
func (h *Heap) Put(m *Map, key, value Term) *Map {
	if m.root == nil {
		h.Alloc(headerSize + nodeSize + 2*SlotSize)
		return &Map{&node{keys: []Term{key}, values: []Term{value}}, 1}
	}
	h.Alloc(entrySize + 2*SlotSize)
	root, added := h.insert(m.root, key, value)
	if len(root.keys) > fanout {
		left, right := root.split()
		root = &node{keys: []Term{left.keys[0], right.keys[0]}, children: []*node{left, right}}
	}
	return &Map{root, m.size + added}
}

// insert returns a copy of n that may have one key too many, and the number of keys added.
func (h *Heap) insert(n *node, key, value Term) (*node, int) {
	h.copyNode(n)
	i, found := h.search(n, key)
	switch {
	case n.children != nil:
		child, added := h.insert(n.children[i], key, value)
		if len(child.keys) <= fanout {
			return n.withChild(i, child), added
		}
		left, right := child.split()
		return &node{keys: splice(n.keys, i+1, 0, right.keys[0]), children: splice(n.children, i, 1, left, right)}, added
	case found:
		return &node{keys: n.keys, values: splice(n.values, i, 1, value)}, 0
	}
	return &node{keys: splice(n.keys, i, 0, key), values: splice(n.values, i, 0, value)}, 1
}

// withChild returns a copy of an inner node. It is the commonest copy, and takes one allocation.
func (n *node) withChild(i int, child *node) *node {
	c := new(struct {
		node
		storage [fanout]*node
	})
	c.keys = n.keys
	c.children = append(c.storage[:0], n.children...)
	c.children[i] = child
	return &c.node
}

// copyNode charges for a copy of n. In a run of updates, each copy replaces the one before.
func (h *Heap) copyNode(n *node) {
	h.Work(2)
	h.replace(nodeSize + 8*len(n.children) + (SlotSize+entrySize)*len(n.values))
}

// split copies, so that neither half keeps the other's terms from the collector.
func (n *node) split() (left, right *node) {
	half := len(n.keys) / 2
	left, right = &node{keys: slices.Clone(n.keys[:half])}, &node{keys: slices.Clone(n.keys[half:])}
	if n.children == nil {
		left.values = slices.Clone(n.values[:half])
		right.values = slices.Clone(n.values[half:])
	} else {
		left.children = slices.Clone(n.children[:half])
		right.children = slices.Clone(n.children[half:])
	}
	return left, right
}

// splice returns a copy of s in which elems replace the count elements at i.
func splice[T any](s []T, i, count int, elems ...T) []T {
	out := make([]T, len(s)-count+len(elems))
	copy(out, s[:i])
	copy(out[i:], elems)
	copy(out[i+len(elems):], s[i+count:])
	return out
}

// Remove returns m without key.
func (h *Heap) Remove(m *Map, key Term) *Map {
	if h.Get(m, key) == nil {
		return m
	}
	root := h.remove(m.root, key)
	for root != nil && len(root.children) == 1 {
		root = root.children[0]
	}
	return &Map{root, m.size - 1}
}

func (h *Heap) remove(n *node, key Term) *node {
	h.copyNode(n)
	i, _ := h.search(n, key)
	if n.children != nil {
		if child := h.remove(n.children[i], key); child != nil {
			return n.withChild(i, child)
		}
	}
	switch {
	case len(n.keys) == 1:
		return nil
	case n.children != nil:
		return &node{keys: splice(n.keys, i, 1), children: splice(n.children, i, 1)}
	}
	return &node{keys: splice(n.keys, i, 1), values: splice(n.values, i, 1)}
}

// Entries yields the keys and values of m in key order.
func (h *Heap) Entries(m *Map) iter.Seq2[Term, Term] {
	return func(yield func(key, value Term) bool) {
		for c := m.leaves(); c.next(); {
			h.Work(1)
			if !yield(c.key(), c.value()) {
				return
			}
		}
	}
}

// Pairs returns the list of the {Key, Value} of m.
func (h *Heap) Pairs(m *Map) Term {
	var list ListBuilder
	for key, value := range h.Entries(m) {
		list.Add(h, h.Tuple(key, value))
	}
	return list.End(Nil)
}

// A cursor walks the entries of a map.
type cursor struct {
	pending []*node
	leaf    *node
	i       int
}

func (m *Map) leaves() *cursor {
	if m.root == nil {
		return &cursor{}
	}
	return &cursor{pending: []*node{m.root}}
}

func (c *cursor) next() bool {
	c.i++
	if c.leaf != nil && c.i < len(c.leaf.keys) {
		return true
	}
	for len(c.pending) > 0 {
		last := len(c.pending) - 1
		n := c.pending[last]
		c.pending = c.pending[:last]
		if n.children == nil {
			c.leaf, c.i = n, 0
			return true
		}
		for _, child := range slices.Backward(n.children) {
			c.pending = append(c.pending, child)
		}
	}
	return false
}

func (c *cursor) key() Term   { return c.leaf.keys[c.i] }
func (c *cursor) value() Term { return c.leaf.values[c.i] }
