package flowgraph

import (
	"fmt"
	"iter"
	"math/big"

	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
)

// Indexes into the tables of a Module.
type (
	// FuncID indexes Module.Funcs.
	FuncID int32
	// NodeID indexes Module.Nodes.
	NodeID int32
	// ClauseID indexes Module.Clauses.
	ClauseID int32
	// TermID indexes Module.Terms.
	TermID int32
	// VarID indexes Module.Vars.
	VarID int32
	// UseID indexes Module.Uses.
	UseID int32
)

// A Slot indexes a function's frame at run time. Slot 0 is none.
//
// The definitions in a merge share a slot. So may unrelated variables whose
// lives do not overlap.
type Slot int32

// A Range is the IDs from Start up to, but without, End.
type Range[ID ~int32] struct{ Start, End ID }

// Len returns the number of IDs.
func (r Range[ID]) Len() int { return int(r.End - r.Start) }

// Contains reports whether id is in the range.
func (r Range[ID]) Contains(id ID) bool { return r.Start <= id && id < r.End }

// All yields the IDs in order.
func (r Range[ID]) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for id := r.Start; id < r.End; id++ {
			if !yield(id) {
				return
			}
		}
	}
}

// Terms is a sequence of terms. [Module.List] returns it.
type Terms = Range[int32]

// A Module is the flow graph of one Erlang module.
type Module struct {
	Name       string
	Release    int
	Files      *source.FileSet
	Behaviours []string

	Funcs   []Func
	Nodes   []Node
	Clauses []Clause
	Vars    []Var
	Uses    []Use
	Terms   []Term

	Statements []Statement // in the order of their nodes

	// What the Ref of a node or a term refers to.
	Callees  []Callee
	Strings  []string
	Bigs     []*big.Int
	Floats   []float64
	Records  []Record
	BitTypes []BitType

	lists  []TermID
	merged []VarID
	named  map[MFA]FuncID
}

// MFA names a function.
type MFA struct {
	Module, Name string
	Arity        int
}

// String formats the name as lists:map/2.
func (f MFA) String() string {
	return fmt.Sprintf("%s:%s/%d", format.Atom(f.Module), format.Atom(f.Name), f.Arity)
}

// A Callee is a function that the source names.
type Callee struct {
	MFA
	Local FuncID // for a call that names no module and stays in this one
}

// A Func is a named function or a fun.
type Func struct {
	Name   string // of a fun, that of its Owner
	Arity  int
	Owner  FuncID // the enclosing named function, or the function itself
	Origin NodeID // the Closure node of a fun; 0 for a named function
	Span   source.Span
	At     source.Pos

	Exported bool
	// Outside marks code that runs but is not measured, such as tests and their
	// funs. It has no probes and no flows, and is plain code to every analysis.
	Outside bool

	// A function with errors has no nodes, and is Outside.
	Import, Context, Return NodeID

	Head     NodeID       // the Branch over the function's clauses; 0 if it needs none
	Params   Range[VarID] // defined at Import
	Captures []VarID      // defined at Context, one for each of Origin's Args
	Self     VarID        // a named fun's own name, defined at Context
	Slots    int          // the size of a frame

	// What lies in the function's text, its funs included.
	Nodes   Range[NodeID]
	Clauses Range[ClauseID]
	Vars    Range[VarID]
	Uses    Range[UseID]
}

// IsFun reports whether the function is a fun expression.
func (f *Func) IsFun() bool { return f.Origin != 0 }

// List returns the terms of a sequence.
func (m *Module) List(terms Terms) []TermID { return m.lists[terms.Start:terms.End:terms.End] }

// Lookup returns the named function, or 0.
func (m *Module) Lookup(name string, arity int) FuncID { return m.named[MFA{m.Name, name, arity}] }

// MFA returns the name of a function, or of the function that encloses a fun.
func (m *Module) MFA(f FuncID) MFA {
	owner := &m.Funcs[m.Funcs[f].Owner]
	return MFA{m.Name, owner.Name, owner.Arity}
}

// Functions yields the named functions in source order.
func (m *Module) Functions() iter.Seq2[FuncID, *Func] {
	return func(yield func(FuncID, *Func) bool) {
		for id := FuncID(1); int(id) < len(m.Funcs); id++ {
			if f := &m.Funcs[id]; !f.IsFun() && !yield(id, f) {
				return
			}
		}
	}
}

// Measured reports whether a node counts: it can run, and is not Outside.
func (m *Module) Measured(id NodeID) bool {
	n := &m.Nodes[id]
	return id != 0 && !n.Dead && !m.Funcs[n.Func].Outside
}

// Owner returns the named function in whose text a node lies.
func (m *Module) Owner(id NodeID) FuncID { return m.Funcs[m.Nodes[id].Func].Owner }
