package replay

import (
	"erlflow/analysis/flow"
)

// A shadow stands for a value. Either field may be nil.
type shadow struct {
	object     *object
	provenance *provenance
}

// An object is what is known of the inside of a value. It is immutable once a variable can hold it (rule 2).
type object struct {
	parts []shadow
	word  uint32
	kind  objectKind
}

type objectKind uint8

// The kinds of object, with the meaning of parts and word.
const (
	tupleObject   objectKind = iota // the elements
	consObject                      // head and tail
	branchObject                    // of a map: see map.go
	leafObject                      // of a map: a key and its value; word is the key
	closureObject                   // the captures; word is the function's index
	keptObject                      // an exception during an after section: its reason; word indexes Replay.raises
	builderObject                   // a list comprehension under way: its first and last cell
)

func (s shadow) is(kind objectKind) bool { return s.object != nil && s.object.kind == kind }

// meet returns what is known of a value that is one of two.
func meet(a, b shadow) (both shadow) {
	if a.provenance != b.provenance {
		return both
	}
	both.provenance = a.provenance
	if a.object == b.object {
		both.object = a.object
	}
	return both
}

// route returns the letters that a value has needed since it was built.
func (s shadow) route() flow.Level {
	if s.provenance == nil {
		return 0
	}
	return s.provenance.route
}

// loadLetters returns the letters that a part needs to come out of the value (rule 3).
func (s shadow) loadLetters() flow.Level { return flow.Structure | s.route() }

// part returns part i as it went in, if the value is of the given kind.
func (s shadow) part(kind objectKind, i int) shadow {
	if !s.is(kind) || uint(i) >= uint(len(s.object.parts)) {
		return shadow{}
	}
	return s.object.parts[i]
}

// load takes part i out of a value.
func (r *Replay) load(s shadow, kind objectKind, i int) shadow {
	return r.via(s.part(kind, i), s.loadLetters())
}

// An inline is an object in one allocation with its parts.
type inline[Parts any] struct {
	object
	storage Parts
}

func newObject(kind objectKind, word uint32, size int) *object {
	switch {
	case size <= 2:
		o := new(inline[[2]shadow])
		o.object = object{o.storage[:size], word, kind}
		return &o.object
	case size <= 4:
		o := new(inline[[4]shadow])
		o.object = object{o.storage[:size], word, kind}
		return &o.object
	default:
		return &object{make([]shadow, size), word, kind}
	}
}

func compose(kind objectKind, word uint32, parts ...shadow) shadow {
	o := newObject(kind, word, len(parts))
	copy(o.parts, parts)
	return shadow{object: o}
}

func tuple(elements ...shadow) shadow { return compose(tupleObject, 0, elements...) }

func cons(head, tail shadow) shadow {
	if head == (shadow{}) && tail == (shadow{}) {
		return shadow{}
	}
	return compose(consObject, 0, head, tail)
}

// renew returns a new object with the parts of a value, which keep the letters of its route so far.
func (r *Replay) renew(s shadow, kind objectKind, size int) *object {
	o := newObject(kind, 0, size)
	if s.is(kind) {
		copy(o.parts, s.object.parts)
		if route := s.route(); route != 0 {
			for i, part := range o.parts {
				o.parts[i] = r.via(part, route)
			}
		}
	}
	return o
}

// setElement returns a tuple with a new element i. One of unknown size ends there.
func (r *Replay) setElement(s shadow, i int, element shadow) shadow {
	size := i + 1
	if s.is(tupleObject) {
		size = max(size, len(s.object.parts))
	}
	o := r.renew(s, tupleObject, size)
	o.parts[i] = element
	return shadow{object: o}
}
