package cfa

import "slices"

// A sort is the kind of value that a query asks for.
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
	// shapesOnly is like anything, but only to match patterns against. A top value
	// matches them all, so nothing more is asked once there is one.
	shapesOnly
)

// limit is the size past which a set is widened. Funs and receivers are edges themselves, so they get more room.
func (s sort) limit() int {
	if s == funs || s == receivers {
		return 256
	}
	return 64
}

// highLimit replaces every limit while the solver has work to spare.
// A server with a large state has hundreds of versions of that record.
const highLimit = 512

// A valueID indexes solver.values. The first few are the top values: each
// stands for the values, of whatever sort, that an Openness tells of.
type valueID int32

const (
	leaves valueID = iota
	unknown
	widened
	shared
	topValues
)

func (id valueID) openness() Openness {
	if id < topValues {
		return 1 << id
	}
	return 0
}

// A set is an element of the lattice: values in the order of their arrival.
//
// Its laws are that it has no repeats, that it never takes back a value that
// it has propagated, and that it covers all that was added: by the value itself or by widened.
//
// A set that overflows drops what it has not propagated, and takes no more. Such
// a set has mixed the values of unrelated callers, and any part of it would
// only fill the sets downstream.
type set struct {
	ids        []valueID
	bloom      uint64 // bit id%64 of each
	propagated int32
	tops       Openness
	full       bool
}

// add joins a value to the set, and calls drop for each value that only widened now covers (rule 16).
func (s *set) add(id valueID, limit int, drop func(valueID)) {
	switch {
	case s.has(id):
	case s.full:
		drop(id)
	case len(s.ids) < limit:
		s.append(id)
	default:
		dropped := append(slices.Clone(s.ids[s.propagated:]), id)
		s.ids = s.ids[:s.propagated]
		s.full = true
		if !s.has(widened) {
			s.append(widened)
		}
		for _, id := range dropped {
			drop(id)
		}
	}
}

func (s *set) append(id valueID) {
	s.ids = append(s.ids, id)
	s.bloom |= 1 << (id & 63)
	s.tops |= id.openness()
}

func (s *set) has(id valueID) bool { return s.bloom&(1<<(id&63)) != 0 && slices.Contains(s.ids, id) }

// takeDelta returns the values that have come since it was last called.
func (s *set) takeDelta() []valueID {
	delta := s.ids[s.propagated:]
	s.propagated = int32(len(s.ids))
	return delta
}
