package flow

// An interner numbers values from 1. The zero interner is ready.
type interner[T comparable] struct {
	values []T
	ids    map[T]int32
}

func (in *interner[T]) intern(value T) int32 {
	id, ok := in.ids[value]
	if !ok {
		if in.ids == nil {
			in.ids = make(map[T]int32)
		}
		in.values = append(in.values, value)
		id = int32(len(in.values))
		in.ids[value] = id
	}
	return id
}

// get returns the value with a number, or the zero value for 0.
func (in *interner[T]) get(id int32) (value T) {
	if id != 0 {
		value = in.values[id-1]
	}
	return value
}
