// Package ast declares the syntax trees of Erlang modules.
//
// The trees hold what Erlang's abstract format holds, plus exact ranges, and
// no semantic facts. They are immutable once built.
package ast

import "erlflow/erlparse/source"

// A Module is one source file after preprocessing.
type Module struct {
	Name    string
	Release int // the OTP release whose language it was read as
	Forms   []Form
	Files   *source.FileSet
}

// A Form is a function or an attribute.
type Form interface {
	Where() *Loc
	form()
}

// FuncName is Name/Arity.
type FuncName struct {
	Name  string
	Arity int
}

// Forms.
type (
	// Function is a function declaration.
	Function struct {
		Loc
		FuncName
		Clauses  []*Clause
		TestOnly bool // inside a conditional that needs the macro TEST or EUNIT
		Broken   bool // the checks found an error in it
	}
	// Export is -export(Functions).
	Export struct {
		Loc
		Functions []FuncName
	}
	// Import is -import(Module, Functions).
	Import struct {
		Loc
		Module    string
		Functions []FuncName
	}
	// RecordDecl is -record(Name, {Fields}), or its native form.
	RecordDecl struct {
		Loc
		Name   string
		Native bool
		Fields []*FieldDecl
	}
	// FieldDecl is Name = Default :: Type.
	FieldDecl struct {
		Loc
		Name    *Atom
		Default Expr // nil if absent
	}
	// FileMark is a -file attribute, written by the user or by the preprocessor
	// around an include. The compiler calls the place of the mark Path:Line.
	FileMark struct {
		Loc
		Path     string
		Line     int
		Explicit bool // written in the source, as generators of code do
	}
	// Attribute is any other -Name(Value). Value is a literal term, in which
	// Name/Arity has become a tuple.
	Attribute struct {
		Loc
		Name  string
		Value Expr
	}
)

func (*Function) form()   {}
func (*Export) form()     {}
func (*Import) form()     {}
func (*RecordDecl) form() {}
func (*FileMark) form()   {}
func (*Attribute) form()  {}
