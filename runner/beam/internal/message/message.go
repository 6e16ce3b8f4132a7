// Package message reads the tuples that the shim sends.
package message

import "erlflow/erlparse/etf"

// Fields are the elements of a tuple. One that is missing or of another type reads as zero.
type Fields etf.Tuple

// Of returns the fields of a term.
func Of(t etf.Term) Fields {
	tuple, _ := t.(etf.Tuple)
	return Fields(tuple)
}

func field[T any](f Fields, i int) (value T) {
	if i < len(f) {
		value, _ = f[i].(T)
	}
	return value
}

// Int returns an integer.
func (f Fields) Int(i int) int64 { return field[int64](f, i) }

// Atom returns the name of an atom.
func (f Fields) Atom(i int) string { return string(field[etf.Atom](f, i)) }

// Bytes returns a binary.
func (f Fields) Bytes(i int) []byte { return field[etf.Binary](f, i) }

// List returns a list.
func (f Fields) List(i int) etf.List { return field[etf.List](f, i) }

// Tuple returns a tuple.
func (f Fields) Tuple(i int) Fields { return Fields(field[etf.Tuple](f, i)) }

// Text returns a string.
func (f Fields) Text(i int) string {
	text, _ := etf.Text(f.List(i))
	return text
}

// Texts returns a list of strings.
func (f Fields) Texts(i int) []string {
	list := Fields(f.List(i))
	texts := make([]string, len(list))
	for at := range list {
		texts[at] = list.Text(at)
	}
	return texts
}
