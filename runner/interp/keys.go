package interp

import "erlflow/flowgraph"

// Keys is the interpreter's [trace.Keys]. It has no state.
type Keys struct{}

// Atom returns the key of an atom.
func (Keys) Atom(name string) uint32 { return 0 }

// Constant returns the key of a ground term.
func (Keys) Constant(m *flowgraph.Module, ground flowgraph.TermID) uint32 { return 0 }
