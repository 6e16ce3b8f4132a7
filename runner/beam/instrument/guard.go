package instrument

import (
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// evaluated returns a word that tells how far a guard was evaluated. A guard has no effects, so it can run again.
func (b *block) evaluated(guard flowgraph.TermID, word int) form {
	test, _ := trace.GuardOf(b.m, guard)
	sum := b.at.integer(0)
	for _, s := range test.InWord(word) {
		sum = b.at.operation("+", list{sum, b.lastOperand(s)})
	}
	return sum
}

// lastOperand returns the index of the operand at which a short circuit stops, shifted to its place.
func (b *block) lastOperand(s *trace.ShortCircuit) form {
	at, last := b.at, len(s.Operands)-1
	index := at.integer(last << s.Shift)
	for i := last - 1; i >= 0; i-- {
		operand, stop := s.Operands[i].Term, at.integer(i<<s.Shift)
		switch s.GoesOn {
		case trace.UnlessTrue:
			index = at.when(b.terms(b.m.Kids(operand)), stop, index)
		case trace.IfTrue:
			index = at.when(list{b.term(operand)}, index, stop)
		case trace.IfFalse:
			index = at.when(list{at.operation("=:=", list{b.term(operand), at.atom("false")})}, index, stop)
		}
	}
	return index
}

// when returns an if on some guard tests.
func (l line) when(tests list, ifTrue, otherwise form) form {
	return l.node("if", list{l.guardedClause(list{tests}, ifTrue), l.clause(nil, otherwise)})
}
