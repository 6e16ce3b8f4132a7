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

	Features map[string]bool // those enabled or disabled, by the options or the source
	Lost     []string        // the names of the functions that could not be parsed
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
		Type    Type // nil if absent
	}
	// ImportRecord is -import_record(Module, Names).
	ImportRecord struct {
		Loc
		Module string
		Names  []string
	}
	// TypeDecl is -type Name(Params) :: Type, or its -opaque or -nominal form.
	TypeDecl struct {
		Loc
		Kind   string // "type", "opaque" or "nominal"
		Name   string
		Params []*Var
		Type   Type
	}
	// Spec is -spec Module:Name Signatures, or its -callback form.
	Spec struct {
		Loc
		FuncName
		Callback   bool
		Module     string          // "" if absent
		Signatures []*CompoundType // each a FunType or a BoundedFunType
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
	// Name/Arity has become a tuple. It is an *Atom for -module.
	Attribute struct {
		Loc
		Name  string
		Value Expr
	}
)

func (*Function) form()     {}
func (*Export) form()       {}
func (*Import) form()       {}
func (*RecordDecl) form()   {}
func (*ImportRecord) form() {}
func (*TypeDecl) form()     {}
func (*Spec) form()         {}
func (*FileMark) form()     {}
func (*Attribute) form()    {}

// NewestRelease is the newest OTP whose language the trees can hold. It stands in for a Release of 0.
const NewestRelease = 29

// UnknownMacro starts the name of the atom that a lenient reading puts for a macro without a definition.
const UnknownMacro = "\x00?"
