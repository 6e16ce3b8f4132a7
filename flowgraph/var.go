package flowgraph

import (
	"iter"
	"strconv"

	"erlflow/erlparse/source"
)

// A VarKind says where a variable comes from.
type VarKind uint8

// The kinds of variable, with the meaning of Ref.
const (
	Named VarKind = iota // Strings[Ref], from the source
	Temp                 // ~VarN~, numbered within the named function
	Arg                  // ~ArgN~
	Ret                  // ~Ret~
)

// A Var is a definition of a variable, or a merge of definitions.
type Var struct {
	Kind VarKind
	Ref  int32
	Slot Slot
	Node NodeID      // where it is defined; 0 for a merge
	Span source.Span // of a made-up variable, the expression that it names

	merged Range[int32]
}

// A Use is a place that reads a variable. One in a pattern or a guard happens
// when its clause is taken.
type Use struct {
	Var    VarID
	Node   NodeID
	Clause ClauseID // the row whose pattern or guard has the use, else 0
	Span   source.Span
}

// VarName returns the name of a variable, as ~Var1~ if it is made up.
func (m *Module) VarName(id VarID) string {
	switch v := &m.Vars[id]; v.Kind {
	case Temp:
		return "~Var" + strconv.Itoa(int(v.Ref)) + "~"
	case Arg:
		return "~Arg" + strconv.Itoa(int(v.Ref)) + "~"
	case Ret:
		return "~Ret~"
	default:
		return m.Strings[v.Ref]
	}
}

// Merged returns the definitions in a merge, and none for a definition.
func (m *Module) Merged(id VarID) []VarID {
	r := m.Vars[id].merged
	return m.merged[r.Start:r.End:r.End]
}

// Reaching yields the definitions that reach a use.
func (m *Module) Reaching(id UseID) iter.Seq[VarID] {
	return func(yield func(VarID) bool) {
		v := m.Uses[id].Var
		if m.Vars[v].Node != 0 {
			yield(v)
			return
		}
		for _, def := range m.Merged(v) {
			if !yield(def) {
				return
			}
		}
	}
}

// Pairs yields the du-pairs of the measured code, ordered by use.
func (m *Module) Pairs() iter.Seq2[VarID, UseID] {
	return func(yield func(VarID, UseID) bool) {
		for use := UseID(1); int(use) < len(m.Uses); use++ {
			if !m.Measured(m.Uses[use].Node) {
				continue
			}
			for def := range m.Reaching(use) {
				if !yield(def, use) {
					return
				}
			}
		}
	}
}

// CountPairs returns the number of du-pairs, and how many are non-trivial: the
// defining node reaches another using node, and the using node is reached from
// another defining one, whatever the variables (Widera's definition 3).
func (m *Module) CountPairs() (pairs, nonTrivial int) {
	const several = -1
	reaches := make([]NodeID, len(m.Nodes))
	reachedBy := make([]NodeID, len(m.Nodes))
	note := func(known *NodeID, node NodeID) {
		if *known != 0 && *known != node {
			node = several
		}
		*known = node
	}
	for def, use := range m.Pairs() {
		d, u := m.Vars[def].Node, m.Uses[use].Node
		note(&reaches[d], u)
		note(&reachedBy[u], d)
		pairs++
	}
	for def, use := range m.Pairs() {
		if reaches[m.Vars[def].Node] == several && reachedBy[m.Uses[use].Node] == several {
			nonTrivial++
		}
	}
	return pairs, nonTrivial
}
