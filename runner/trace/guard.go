package trace

import (
	"math/bits"

	"erlflow/flowgraph"
)

// A GuardTest is a guard, or a part of one. Whenever it is evaluated its Uses happen,
// and each of its short circuits begins.
type GuardTest struct {
	Term          flowgraph.TermID
	Uses          []flowgraph.UseID
	ShortCircuits []ShortCircuit
}

// A ShortCircuit is a series of operands that are evaluated until one decides.
//
// A row that is taken reports the index of the last one that was. The indexes of
// a guard are packed into the words of its Evaluated selectors.
type ShortCircuit struct {
	Operands []GuardTest
	GoesOn   Condition
	Word     int
	Shift    int
}

// A Condition says when the next operand of a short circuit is evaluated.
type Condition uint8

// The conditions. An operand that raises is neither true nor false.
const (
	IfTrue     Condition = iota // a comma, or andalso
	IfFalse                     // orelse
	UnlessTrue                  // a semicolon
)

// Last returns the index of the last operand that was evaluated, given the words of the guard.
func (s *ShortCircuit) Last(words []uint32) int {
	return min(int(words[s.Word]>>s.Shift)&(1<<s.bits()-1), len(s.Operands)-1)
}

func (s *ShortCircuit) bits() int { return bits.Len(uint(len(s.Operands) - 1)) }

// InWord returns the short circuits in a test, at any depth, whose indexes are in a word.
func (t *GuardTest) InWord(word int) (found []*ShortCircuit) {
	for i := range t.ShortCircuits {
		s := &t.ShortCircuits[i]
		if s.Word == word {
			found = append(found, s)
		}
		for j := range s.Operands {
			found = append(found, s.Operands[j].InWord(word)...)
		}
	}
	return found
}

// GuardOf returns the guard of a row that is taken, and the number of words that it reports. The guard may be 0.
func GuardOf(m *flowgraph.Module, guard flowgraph.TermID) (test GuardTest, words int) {
	g := guardReader{m: m, shift: wordBits}
	g.read(&test, guard, true)
	return test, g.words
}

const wordBits = 32

type guardReader struct {
	m            *flowgraph.Module
	words, shift int // how many words are begun, and how much of the last is taken
}

// read adds a term to a test. If the term is known to be true, so are all the operands of a conjunction.
func (g *guardReader) read(test *GuardTest, id flowgraph.TermID, isTrue bool) {
	t := &g.m.Terms[id]
	goesOn, operands := g.operands(id)
	switch {
	case t.Ground:
	case t.Kind == flowgraph.UseOf:
		test.Uses = append(test.Uses, flowgraph.UseID(t.Ref))
	case operands == nil:
		for _, kid := range g.m.Kids(id) {
			g.read(test, kid, false)
		}
	case len(operands) == 1 || isTrue && goesOn == IfTrue:
		for _, operand := range operands {
			g.read(test, operand, isTrue)
		}
	default:
		test.ShortCircuits = append(test.ShortCircuits, g.shortCircuit(goesOn, operands, isTrue))
	}
}

func (g *guardReader) shortCircuit(goesOn Condition, operands []flowgraph.TermID, isTrue bool) ShortCircuit {
	s := ShortCircuit{Operands: make([]GuardTest, len(operands)), GoesOn: goesOn}
	if g.shift+s.bits() > wordBits {
		g.words, g.shift = g.words+1, 0
	}
	s.Word, s.Shift = g.words-1, g.shift
	g.shift += s.bits()
	for i, operand := range operands {
		s.Operands[i].Term = operand
		g.read(&s.Operands[i], operand, isTrue && i == len(operands)-1)
	}
	return s
}

// operands returns those of a term that short-circuits, or nil. A chain of one operator is one series.
func (g *guardReader) operands(id flowgraph.TermID) (goesOn Condition, operands []flowgraph.TermID) {
	switch t := &g.m.Terms[id]; {
	case t.Kind == flowgraph.AnyOf:
		return UnlessTrue, g.m.Kids(id)
	case t.Kind == flowgraph.AllOf:
		return IfTrue, g.m.Kids(id)
	case g.isOperator(id, "andalso"):
		return IfTrue, g.chain(nil, id, "andalso")
	case g.isOperator(id, "orelse"):
		return IfFalse, g.chain(nil, id, "orelse")
	default:
		return 0, nil
	}
}

func (g *guardReader) chain(operands []flowgraph.TermID, id flowgraph.TermID, operator string) []flowgraph.TermID {
	if !g.isOperator(id, operator) {
		return append(operands, id)
	}
	kids := g.m.Kids(id)
	return g.chain(g.chain(operands, kids[0], operator), kids[1], operator)
}

func (g *guardReader) isOperator(id flowgraph.TermID, name string) bool {
	t := &g.m.Terms[id]
	return t.Kind == flowgraph.Op && g.m.Strings[t.Ref] == name
}
