package flowgraph

import "erlflow/erlparse/ast"

// A TermKind says what a term is.
type TermKind uint8

// The kinds of term, with the meaning of Ref and Kids.
const (
	_ TermKind = iota

	Atom   // Strings[Ref]; equal atoms are one term
	Int    // Ref itself
	BigInt // Bigs[Ref], for an integer beyond 32 bits
	Float  // Floats[Ref]
	String // Strings[Ref], a list of characters that is not empty
	Nil    // []

	UseOf    // the value of Uses[Ref]; in a pattern, a comparison with it
	Bind     // a pattern that defines Vars[Ref]
	Wildcard // _
	Both     // the pattern Kids[0] = Kids[1]

	Tuple     // {Kids}; a record if Ref, into Records, is not 0
	List      // the last of Kids is the tail
	Map       // Kids are Assoc or Exact
	MapUpdate // Kids[0] is the base, the rest are Assoc or Exact
	Assoc     // Kids[0] => Kids[1]
	Exact     // Kids[0] := Kids[1]
	Binary    // Kids are Segments
	Segment   // Kids[0], of size Kids[1] if present, and of BitTypes[Ref]. A String stands for each of its characters

	// In the terms on Records[Ref], a key is an Int position in the tuple, or the Atom of a native record's field.
	Field  // the field with the key Kids[1] of Kids[0]
	Update // Kids[0] with the rest, each an Exact of key and value
	Native // a native record; Kids are Exacts. Fields left out take their defaults at run time

	Op        // in a guard, or constant in a pattern: the operator or BIF Strings[Ref] on Kids; andalso and orelse too
	AnyOf     // a guard: Kids joined by semicolons, each an AllOf
	AllOf     // Kids joined by commas
	Generator // the pattern Kids[0], or for a map the key and value patterns; see Term.Walks
)

// A Term is an operand, a pattern, a guard, or the value of an Eval.
type Term struct {
	Kind TermKind
	// Ground marks a constant whose evaluation cannot fail. In a pattern, a ground
	// term matches just the equal value, so a map is never ground there.
	Ground bool
	Ref    int32
	Kids   Terms
}

// A Record is a record as the terms name it.
type Record struct {
	Module, Name string // of a native record; both are "" for #_
	Native       bool
	Fields       []string
	Defaults     []TermID // of a native record that this module declares; 0 where there is none
}

// A BitType is the type specifiers of a segment. Each is "" or 0 where the source has none.
type BitType struct {
	Type   string // integer, float, binary, bytes, bitstring, bits, utf8, utf16 or utf32
	Sign   string // signed or unsigned
	Endian string // big, little or native
	Unit   int
}

const strictGenerator = 1 << 8

// Walks returns what a Generator term walks, and whether an element that does not match is an error.
func (t *Term) Walks() (over ast.Collection, strict bool) {
	return ast.Collection(t.Ref &^ strictGenerator), t.Ref&strictGenerator != 0
}

// Kids returns the subterms of a term.
func (m *Module) Kids(id TermID) []TermID { return m.List(m.Terms[id].Kids) }

// Atom returns the name of a term that is an atom.
func (m *Module) Atom(id TermID) (name string, ok bool) {
	if t := &m.Terms[id]; t.Kind == Atom {
		return m.Strings[t.Ref], true
	}
	return "", false
}

// Walk calls visit on a term and then on each term below it, left to right.
// It does not look inside ground terms.
func (m *Module) Walk(id TermID, visit func(TermID, *Term)) {
	t := &m.Terms[id]
	visit(id, t)
	if !t.Ground {
		for _, kid := range m.List(t.Kids) {
			m.Walk(kid, visit)
		}
	}
}

// Refutable reports whether a pattern may fail to match.
func (m *Module) Refutable(pattern TermID) bool {
	switch m.Terms[pattern].Kind {
	case Bind, Wildcard:
		return false
	case Both:
		kids := m.Kids(pattern)
		return m.Refutable(kids[0]) || m.Refutable(kids[1])
	default:
		return true
	}
}
