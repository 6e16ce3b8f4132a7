// Package term holds the values of the embedded interpreter and the accounts
// that keep a program within its limits.
//
// Terms are immutable and are shared freely, also between Erlang processes.
// Small integers, atoms, pids, references and the empty list are equal exactly
// when Go's == says so, which keeps matching on them cheap.
//
// Whatever takes more than constant time or space goes through a [Heap], which
// charges for it first. So a limit holds inside a single operation, and a term
// that shares its parts exponentially costs its owner steps rather than
// hanging the host.
//
// Operations fail by panicking: with an [*Exception], which the Erlang program
// may catch, or with a [*LimitError], which it may not. The machine recovers both.
package term

import (
	"math/big"
	"unique"
)

// A Term is an Erlang value.
type Term interface{ rank() rank }

// A rank is the place of a type in the order of terms.
type rank uint8

const (
	rankNumber rank = iota
	rankAtom
	rankRef
	rankFun
	rankPid
	rankTuple
	rankRecord
	rankMap
	rankNil
	rankCons
	rankBits
)

type (
	// Int is an integer that fits in 64 bits.
	Int int64
	// Big is an integer that does not.
	Big struct{ value *big.Int }
	// Float is a float. It is always finite.
	Float float64
	// Atom is an atom. Names are interned weakly, so an atom lives no longer than its users.
	Atom struct{ name unique.Handle[string] }
	// Ref is a reference.
	Ref uint64
	// Pid identifies a process.
	Pid uint32
	// Empty is the type of [Nil].
	Empty struct{}
	// Cons is a list cell.
	Cons struct{ Head, Tail Term }
	// Tuple is a tuple.
	Tuple struct{ Elems []Term }

	// Fun is a closure, or the external fun Module:Name/Arity.
	Fun struct {
		Module, Name Atom
		Arity        int
		Code         any // what the machine runs; nil for an external fun
		Index        int // tells the closures of one module apart
		Env          []Term
	}

	// Record is a native record.
	Record struct {
		*Shape
		Values []Term
	}
	// Shape is the declaration of a native record.
	Shape struct {
		Module, Name Atom
		Fields       []Atom
		Exported     bool
	}
)

func (Int) rank() rank     { return rankNumber }
func (*Big) rank() rank    { return rankNumber }
func (Float) rank() rank   { return rankNumber }
func (Atom) rank() rank    { return rankAtom }
func (Ref) rank() rank     { return rankRef }
func (*Fun) rank() rank    { return rankFun }
func (Pid) rank() rank     { return rankPid }
func (*Tuple) rank() rank  { return rankTuple }
func (*Record) rank() rank { return rankRecord }
func (*Map) rank() rank    { return rankMap }
func (Empty) rank() rank   { return rankNil }
func (*Cons) rank() rank   { return rankCons }
func (*Bits) rank() rank   { return rankBits }

// Nil is the empty list.
var Nil Term = Empty{}

// Atoms that most of the interpreter needs.
var (
	True      = NewAtom("true")
	False     = NewAtom("false")
	OK        = NewAtom("ok")
	Undefined = NewAtom("undefined")
	Error     = NewAtom("error")
	Exit      = NewAtom("exit")
	Throw     = NewAtom("throw")
)

// NewAtom returns the atom with a name that the interpreter or the program's
// text spells out. Atoms that a program computes come from [Heap.Atom].
func NewAtom(name string) Atom { return Atom{unique.Make(name)} }

// String returns the atom's name, without quotes.
func (a Atom) String() string { return a.name.Value() }

// Bool returns the atom true or false.
func Bool(b bool) Term {
	if b {
		return True
	}
	return False
}

// Is reports whether t has the type T.
func Is[T Term](t Term) bool {
	_, ok := t.(T)
	return ok
}

// As returns t as a T, and fails with badarg if it is something else.
func As[T Term](t Term) T {
	v, ok := t.(T)
	if !ok {
		panic(Badarg)
	}
	return v
}

// IsInteger reports whether t is an integer of any size.
func IsInteger(t Term) bool { return Is[Int](t) || Is[*Big](t) }

// IsNumber reports whether t is an integer or a float.
func IsNumber(t Term) bool { return t.rank() == rankNumber }

// IsList reports whether t is a list cell or the empty list.
func IsList(t Term) bool { return Is[*Cons](t) || Is[Empty](t) }

// Elems returns the elements of t if it is a tuple of size n, else nil.
func Elems(t Term, n int) []Term {
	if tuple, ok := t.(*Tuple); ok && len(tuple.Elems) == n {
		return tuple.Elems
	}
	return nil
}

// An Exception is an Erlang exception in flight.
type Exception struct {
	Class  Atom
	Reason Term
	Stack  Term // nil until the machine has added it
}

// The errors that many operations raise. They are shared and must not be changed.
var (
	Badarg         = Failure("badarg")
	Badarith       = Failure("badarith")
	FunctionClause = Failure("function_clause")
	SystemLimit    = Failure("system_limit")
)

// Failure returns the error whose reason is the atom tag, or with details the tuple {tag, details...}.
func Failure(tag string, details ...Term) *Exception {
	if len(details) == 0 {
		return &Exception{Class: Error, Reason: NewAtom(tag)}
	}
	return &Exception{Class: Error, Reason: &Tuple{append([]Term{NewAtom(tag)}, details...)}}
}

// Require fails with badarg unless ok.
func Require(ok bool) {
	if !ok {
		panic(Badarg)
	}
}

// Try runs f and returns the exception that it raised, if any.
func Try(f func()) (raised *Exception) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if raised, ok = r.(*Exception); !ok {
				panic(r)
			}
		}
	}()
	f()
	return nil
}
