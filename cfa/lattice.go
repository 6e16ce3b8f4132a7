package cfa

import "slices"

// A sort is the kind of value that a question asks for.
type sort uint8

const (
	funs sort = iota
	atoms
	tuples
	lists // every cell of a list, for the sake of its elements
	maps
	receivers // the receives and callbacks of a process
	// anything asks for a value as a whole, of whatever sort: a list is its first cell.
	anything
	// forms is like anything, but only to match patterns against. An open value
	// matches them all, so nothing more is asked once there is one.
	forms
)

// limit is the size past which a set is widened. Funs and receivers are edges themselves, so they get more room.
func (s sort) limit() int {
	if s == funs || s == receivers {
		return 256
	}
	return 48
}

// A valueID indexes solver.values. The first few are the open values, which are
// of every sort: each stands for the values that an Openness tells of.
type valueID int32

const (
	leaves valueID = iota
	unknown
	widened
	shared
	openValues
)

func (id valueID) openness() Openness {
	if id < openValues {
		return 1 << id
	}
	return 0
}

// A set is an element of the lattice: values in the order of their arrival.
//
// Its laws are that it only grows, that it has no repeats, and that it covers
// all that was added: by the value itself or, past the limit, by widened.
type set struct {
	ids    []valueID
	filter uint64 // bit id%64 of each
	open   Openness
}

// add joins a value to the set. It reports whether the set grew, and whether the value had to be left out.
func (s *set) add(id valueID, limit int) (grew, dropped bool) {
	if s.has(id) {
		return false, false
	}
	if dropped = id >= openValues && len(s.ids) >= limit; dropped {
		if s.open&Widened != 0 {
			return false, true
		}
		id = widened
	}
	s.ids = append(s.ids, id)
	s.filter |= 1 << (id & 63)
	s.open |= id.openness()
	return true, dropped
}

func (s *set) has(id valueID) bool { return s.filter&(1<<(id&63)) != 0 && slices.Contains(s.ids, id) }
