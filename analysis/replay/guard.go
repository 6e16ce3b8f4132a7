package replay

import (
	"slices"

	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A guard is the part of a row's guard that may not be evaluated, although the row is taken.
type guard struct {
	shortCircuits []shortCircuit
	offset        int // of its words in the row's payload
}

type shortCircuit struct {
	*trace.ShortCircuit
	operands []guardTest
}

type guardTest struct {
	uses          []use
	shortCircuits []shortCircuit
}

// compileGuard adds the uses of a guard to its row. It must have the row's payload at hand.
func (c *compiler) compileGuard(r *row, id flowgraph.TermID) {
	planned, words := trace.GuardOf(c.m.Module, id)
	test := c.guardTest(planned)
	r.uses = append(r.uses, test.uses...)
	if words > 0 {
		first := trace.Selector{Kind: trace.Evaluated, Terms: [3]flowgraph.TermID{id}}
		r.guard = &guard{test.shortCircuits, slices.Index(c.payload, first)}
	}
}

func (c *compiler) guardTest(planned trace.GuardTest) (test guardTest) {
	for _, id := range planned.Uses {
		test.uses = append(test.uses, c.use(id))
	}
	for i := range planned.ShortCircuits {
		s := shortCircuit{ShortCircuit: &planned.ShortCircuits[i]}
		for _, operand := range s.Operands {
			s.operands = append(s.operands, c.guardTest(operand))
		}
		test.shortCircuits = append(test.shortCircuits, s)
	}
	return test
}

// creditShortCircuits counts the uses in the operands that were evaluated.
func (r *Replay) creditShortCircuits(all []shortCircuit, words []uint32, slots []shadow) {
	for _, s := range all {
		for _, operand := range s.operands[:s.Last(words)+1] {
			r.credit(slots, operand.uses)
			r.creditShortCircuits(operand.shortCircuits, words, slots)
		}
	}
}
