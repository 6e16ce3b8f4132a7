package model

import "fmt"

// A Value is an expression over the arguments of a call.
type Value struct {
	Op   Op
	Kids []*Value
	By   Selector
	N    int    // for an Arg
	Atom string // for an Atom
}

// An Op is an operation of the algebra.
type Op uint8

// The operations. Each comment calls the kids X, Y and Z.
//
// A structure that an operation builds is a new value. Only the tails of Cons,
// Append and Drop are the very lists that went in.
const (
	Arg   Op = iota // argument N, from 0
	Fresh           // a new value that holds nothing of the program's, such as a number or []
	Atom            // a constant
	If              // X if By is not 0, else Y
	// Opaque is X by a route that no runner follows. Flows end there, but the
	// funs, pids and atoms in X still make edges. Within X an If, an Nth or a
	// Concat may have no By, and then stands for every choice.
	Opaque

	Item     // the current element of a Loop or an Each
	Acc      // the accumulator of a Loop, current or final
	Returned // what the callback or the applied function last returned, or the reply to a message
	Results  // the list of what a Loop has yielded

	Self    // the caller's pid
	Spawned // the pid of the process that the call starts
	Whereis // the pid that has the name X
	MakeFun // fun X:Y/Z; it is opaque

	Tuple        // {Kids}
	Element      // element By of X
	SetElement   // X with Y as element By
	Elements     // the list of the By elements of the tuple X
	FromElements // the tuple of the By elements of the list X

	Cons    // [X | Y]
	Nth     // element By of the list X
	Drop    // X without its first By elements
	Take    // the first By elements of X
	Append  // X, of length By, then Y
	Reverse // X, of length By, backwards
	Pick    // the elements of X at the positions By
	Omit    // X without the elements at the positions By
	Replace // X with Y as element By
	Concat  // the lists in X, of the lengths By, one after another
	Zip     // the pairs of the elements of X and Y
	Each    // Y for each Item of X
	Repeat  // By times X

	Get       // the value of the key By in the map X
	Put       // the map X with the key Y, which is By, and the value Z
	Remove    // the map X without the key or keys By
	Retain    // the map X with only the keys By
	Merge     // the map X with all of the map Y, whose keys are By
	Pairs     // the list of {Key, Value} of the map X, for the keys By
	FromPairs // the map of the list of pairs X, whose keys are By
)

// Unread returns the panic of a reader whose switch lacks an operation.
func (op Op) Unread() error { return fmt.Errorf("a reader of models lacks the operation %d", op) }

// The leaves, and shorthands in which to write the tables.
var (
	a1, a2, a3, a4 = arg(0), arg(1), arg(2), arg(3)

	fresh, item, acc  = Fresh.of(), Item.of(), Acc.of()
	returned, results = Returned.of(), Results.of()
	self, spawned     = Self.of(), Spawned.of()
)

func arg(n int) *Value        { return &Value{Op: Arg, N: n} }
func atom(name string) *Value { return &Value{Op: Atom, Atom: name} }

func (op Op) of(kids ...*Value) *Value             { return &Value{Op: op, Kids: kids} }
func (op Op) by(s Selector, kids ...*Value) *Value { return &Value{Op: op, Kids: kids, By: s} }

func first(tuple *Value) *Value  { return Element.by(at(1), tuple) }
func second(tuple *Value) *Value { return Element.by(at(2), tuple) }
