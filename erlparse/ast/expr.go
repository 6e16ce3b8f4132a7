package ast

import (
	"math/big"

	"erlflow/erlparse/source"
)

// Loc is where a node is.
//
// Text that comes from a macro's body has the span of the macro's call, so a
// span always names text that the user can see. What a parse transform has
// written has no span, though it may have an At.
type Loc struct {
	source.Span
	At source.Pos // the token that Erlang's own parser annotates the node with
}

// Where returns the node's location.
func (l *Loc) Where() *Loc { return l }

// An Expr is an expression, a pattern or a guard test. Erlang writes all three alike.
type Expr interface {
	Where() *Loc
}

// Literals and variables.
type (
	// Atom is an atom.
	Atom struct {
		Loc
		Name string
	}
	// Integer is an integer or a character.
	Integer struct {
		Loc
		Value int64
		Big   *big.Int // the value instead, if it does not fit
		Char  bool     // written as $c
	}
	// Float is a float.
	Float struct {
		Loc
		Value float64
	}
	// String is a string, with adjacent ones joined.
	String struct {
		Loc
		Value string // UTF-8
	}
	// Var is a variable, or the wildcard _.
	Var struct {
		Loc
		Name string
	}
)

// Structures.
type (
	// Tuple is {Elems}.
	Tuple struct {
		Loc
		Elems []Expr
	}
	// List is [Elems | Tail]. It is flat, so that a long list is not a deep tree.
	List struct {
		Loc
		Elems []Expr
		Tail  Expr       // nil for a proper list
		NilAt source.Pos // the closing bracket, as At is the opening one
	}
	// Map is #{Fields}, or the update Base#{Fields}.
	Map struct {
		Loc
		Base   Expr
		Fields []*MapField
	}
	// MapField is Key => Value, or Key := Value if Exact.
	MapField struct {
		Loc
		Key, Value Expr
		Exact      bool
	}
	// Binary is <<Segments>>.
	Binary struct {
		Loc
		Segments []*Segment
	}
	// Segment is Value:Size/Types.
	Segment struct {
		Loc
		Value Expr
		Size  Expr // nil for the default
		Types []BitType
	}
	// BitType is one specifier of a segment: Name, or Name:Value as in unit:8.
	BitType struct {
		Name     string
		Value    int
		HasValue bool
	}
	// Record is #Name{Fields}, or the update Base#Name{Fields}.
	Record struct {
		Loc
		Base   Expr
		Name   RecordName
		Fields []*RecordField
	}
	// RecordField is Name = Value.
	RecordField struct {
		Loc
		Name  Expr // an *Atom, or the *Var _ for all other fields
		Value Expr
	}
	// RecordAccess is Base#Name.Field.
	RecordAccess struct {
		Loc
		Base  Expr
		Name  RecordName
		Field *Atom
	}
	// RecordIndex is #Name.Field.
	RecordIndex struct {
		Loc
		Name  string
		Field *Atom
	}
	// RecordName is name, module:name, or _ for any native record.
	RecordName struct {
		Module, Name string
		Any          bool
	}
)

// Operations.
type (
	// Match is Pattern = Value.
	Match struct {
		Loc
		Pattern, Value Expr
	}
	// Unary is Op X.
	Unary struct {
		Loc
		Op string
		X  Expr
	}
	// Infix is X Op Y, for !, andalso and orelse too.
	Infix struct {
		Loc
		Op   string
		X, Y Expr
	}
	// Call is Callee(Args).
	Call struct {
		Loc
		Callee Expr
		Args   []Expr
	}
	// Remote is Module:Name, as the callee of a call.
	Remote struct {
		Loc
		Module, Name Expr
	}
	// Fun is fun Clauses end.
	Fun struct {
		Loc
		Name    string // of a named fun, else ""
		Clauses []*Clause
	}
	// FunRef is fun Name/Arity, or fun Module:Name/Arity.
	FunRef struct {
		Loc
		Module      Expr // nil for a local function
		Name, Arity Expr
	}
)

// Control.
type (
	// Clause is Patterns when Guard -> Body. A clause of a try's catch section
	// has three patterns: class, reason and stack trace, with the defaults filled in.
	Clause struct {
		Loc
		Patterns []Expr
		Guard    [][]Expr // alternatives of conjunctions
		Body     []Expr
	}
	// Block is begin Body end.
	Block struct {
		Loc
		Body []Expr
	}
	// Case is case Subject of Clauses end.
	Case struct {
		Loc
		Subject Expr
		Clauses []*Clause
	}
	// If is if Clauses end.
	If struct {
		Loc
		Clauses []*Clause
	}
	// Receive is receive Clauses after Timeout -> After end.
	Receive struct {
		Loc
		Clauses []*Clause
		Timeout Expr // nil without an after section
		After   []Expr
	}
	// Try is try Body of Clauses catch Handlers after After end.
	Try struct {
		Loc
		Body              []Expr
		Clauses, Handlers []*Clause
		After             []Expr
	}
	// Catch is catch X.
	Catch struct {
		Loc
		X Expr
	}
	// Maybe is maybe Body else Else end.
	Maybe struct {
		Loc
		Body   []Expr
		Else   []*Clause
		ElseAt source.Pos
	}
	// MaybeMatch is Pattern ?= Value, directly in the body of a Maybe.
	MaybeMatch struct {
		Loc
		Pattern, Value Expr
	}
)

// A Collection is what a comprehension builds or a generator walks.
type Collection uint8

// The collections.
const (
	OfList Collection = iota
	OfBinary
	OfMap
)

// Comprehensions.
type (
	// Comprehension is [Templates || Qualifiers], or its binary or map form.
	Comprehension struct {
		Loc
		Kind       Collection
		Templates  []Expr // each a *MapField in a map comprehension
		Qualifiers []Expr // a *Generator, a *Zip, an assignment (*Match) or a filter
	}
	// Generator is Pattern <- Source, or its binary, map or strict form.
	Generator struct {
		Loc
		Kind    Collection
		Strict  bool
		Pattern Expr // a *MapField in a map generator
		Source  Expr
	}
	// Zip is Generators joined by &&.
	Zip struct {
		Loc
		Generators []*Generator
	}
)

// IsAtom reports whether e is the atom of the given name.
func IsAtom(e Expr, name string) bool {
	atom, ok := e.(*Atom)
	return ok && atom.Name == name
}

// ShortCircuits reports whether the operator is andalso or orelse.
func (e *Infix) ShortCircuits() bool { return e.Op == "andalso" || e.Op == "orelse" }
