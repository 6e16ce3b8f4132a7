package replay

import (
	"math"
	"slices"
)

// A list's shadow has cells for as far as anything is known of it.

const whole = math.MaxInt

// pop takes the head and the tail out of a list.
func (r *Replay) pop(list shadow) (head, tail shadow) {
	if !list.is(consObject) {
		return shadow{}, shadow{}
	}
	letters := list.loadLetters()
	return r.via(list.object.parts[0], letters), r.via(list.object.parts[1], letters)
}

// drop returns a list without its first n cells.
func (r *Replay) drop(list shadow, n int) shadow {
	for ; n > 0 && list.object != nil; n-- {
		list = r.load(list, consObject, 1)
	}
	if n > 0 {
		return shadow{}
	}
	return list
}

// elements takes out the known elements of a list, up to a limit.
func (r *Replay) elements(list shadow, limit int) []shadow {
	var elements []shadow
	for len(elements) < limit && list.is(consObject) {
		var head shadow
		head, list = r.pop(list)
		elements = append(elements, head)
	}
	return elements
}

// padded returns the elements of a list of the given length.
func (r *Replay) padded(list shadow, length int) []shadow {
	elements := r.elements(list, length)
	return append(elements, make([]shadow, length-len(elements))...)
}

// listOf builds a list.
func listOf(elements []shadow, tail shadow) shadow {
	for _, element := range slices.Backward(elements) {
		tail = cons(element, tail)
	}
	return tail
}

// A builder gathers a list from its first element on. Its cells change, but nothing else holds them yet.
type builder struct{ *object }

func newBuilder() builder { return builder{newObject(builderObject, 0, 2)} }

func (b builder) add(element shadow) {
	cell := compose(consObject, 0, element, shadow{})
	if last := b.parts[1].object; last == nil {
		b.parts[0] = cell
	} else {
		last.parts[1] = cell
	}
	b.parts[1] = cell
}

func (b builder) list() shadow { return b.parts[0] }
