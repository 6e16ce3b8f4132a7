package interp

import (
	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
)

// Keys is the interpreter's trace.Keys. It has no state.
type Keys struct{}

// Atom returns the key of an atom.
func (Keys) Atom(name string) uint32 { return term.HashText(name) }

// Constant returns the key of a ground term, or 0 if it is too large for any run to use.
func (Keys) Constant(m *flowgraph.Module, ground flowgraph.TermID) (key uint32) {
	term.Bounded(m.Release, 1<<24, func(h *term.Heap) {
		c := newConstants(m, h)
		key = h.Hash(c.constant(ground))
	})
	return key
}

// keyOf returns 0 for nil, which stands for an expression that failed.
func keyOf(h *term.Heap, t term.Term) uint32 {
	if t == nil {
		return 0
	}
	return h.Hash(t)
}
