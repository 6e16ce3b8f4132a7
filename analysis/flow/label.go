package flow

import (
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

// matches reports whether a load may take out what a store put in.
func (g *graph) matches(loaded, stored label) bool {
	x, y := loaded.field, stored.field
	return (x == y || min(x, y) == anyField) && g.shapes.Overlap(loaded.shape, stored.shape)
}

func (g *graph) isTail(l label) bool {
	return l.field == tail && g.shapes.Kinds(l.shape) == shape.Cons
}
