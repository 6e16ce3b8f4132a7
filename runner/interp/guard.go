package interp

import (
	"slices"
	"strings"

	"erlflow/flowgraph"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A test decides a guard, or a part of one.
type test func(p *process) bool

var comparisons = map[string]func(h *term.Heap, a, b term.Term) bool{
	"=:=": (*term.Heap).Same,
	"=/=": func(h *term.Heap, a, b term.Term) bool { return !h.Same(a, b) },
	"==":  func(h *term.Heap, a, b term.Term) bool { return h.Compare(a, b) == 0 },
	"/=":  func(h *term.Heap, a, b term.Term) bool { return h.Compare(a, b) != 0 },
	"<":   func(h *term.Heap, a, b term.Term) bool { return h.Compare(a, b) < 0 },
	"=<":  func(h *term.Heap, a, b term.Term) bool { return h.Compare(a, b) <= 0 },
	">":   func(h *term.Heap, a, b term.Term) bool { return h.Compare(a, b) > 0 },
	">=":  func(h *term.Heap, a, b term.Term) bool { return h.Compare(a, b) >= 0 },
}

func (c *compiler) test(id flowgraph.TermID) test {
	t, kids := &c.graph.Terms[id], c.graph.Kids(id)
	switch {
	case t.Kind == flowgraph.AnyOf || t.Kind == flowgraph.AllOf:
		tests := make([]test, len(kids))
		for i, kid := range kids {
			tests[i] = c.test(kid)
		}
		if len(tests) == 1 {
			return tests[0]
		}
		decisive := t.Kind == flowgraph.AnyOf
		return func(p *process) bool {
			for _, holds := range tests {
				if holds(p) == decisive {
					return decisive
				}
			}
			return !decisive
		}
	case t.Kind == flowgraph.Op && comparisons[c.graph.Strings[t.Ref]] != nil:
		if c.isOperand(kids[0]) && c.isOperand(kids[1]) {
			holds, operands := comparisons[c.graph.Strings[t.Ref]], c.operands(t.Kids)
			x, y := operands[0], operands[1]
			return func(p *process) bool { return holds(p.heap, x.get(p), y.get(p)) }
		}
		holds, x, y := comparisons[c.graph.Strings[t.Ref]], c.guardExpr(kids[0]), c.guardExpr(kids[1])
		return func(p *process) bool {
			a, b := x(p), y(p)
			return a != nil && b != nil && holds(p.heap, a, b)
		}
	}
	value := c.guardExpr(id)
	return func(p *process) bool { return value(p) == term.True }
}

// evaluated returns the selector that tells how far a guard was evaluated, by running it again.
func (c *compiler) evaluated(guard flowgraph.TermID, word int) selector {
	planned, _ := trace.GuardOf(c.graph, guard)
	shortCircuits := planned.InWord(word)
	goesOn := make([][]test, len(shortCircuits))
	for i, s := range shortCircuits {
		for _, operand := range s.Operands[:len(s.Operands)-1] {
			goesOn[i] = append(goesOn[i], c.goesOn(s.GoesOn, operand.Term))
		}
	}
	return func(p *process, _ term.Term, words []uint32) []uint32 {
		var packed uint32
		for i, tests := range goesOn {
			last := 0
			for last < len(tests) && tests[last](p) {
				last++
			}
			packed |= uint32(last) << shortCircuits[i].Shift
		}
		return append(words, packed)
	}
}

func (c *compiler) goesOn(when trace.Condition, operand flowgraph.TermID) test {
	if when == trace.IfFalse {
		value := c.guardExpr(operand)
		return func(p *process) bool { return value(p) == term.False }
	}
	holds := c.test(operand)
	return func(p *process) bool { return holds(p) == (when == trace.IfTrue) }
}

// guardExpr is like expr, but gives nil in place of an exception.
func (c *compiler) guardExpr(id flowgraph.TermID) expr {
	value := c.expr(id)
	if !c.mayFail(id) {
		return value
	}
	return func(p *process) (result term.Term) {
		term.Try(func() { result = value(p) })
		return result
	}
}

func (c *compiler) isOperand(id flowgraph.TermID) bool {
	return c.graph.Terms[id].Ground || c.graph.Terms[id].Kind == flowgraph.UseOf
}

func (c *compiler) mayFail(id flowgraph.TermID) bool {
	if c.isOperand(id) {
		return false
	}
	t := &c.graph.Terms[id]
	isTypeTest := t.Kind == flowgraph.Op && t.Kids.Len() == 1 && strings.HasPrefix(c.graph.Strings[t.Ref], "is_")
	return !isTypeTest || slices.ContainsFunc(c.graph.Kids(id), c.mayFail)
}

// operation compiles an operator or a BIF in a guard.
func (c *compiler) operation(name string, kids []flowgraph.TermID) expr {
	operands := c.exprs(kids)
	if name == "andalso" || name == "orelse" {
		decisive := term.Bool(name == "orelse")
		return func(p *process) term.Term {
			first := operands[0](p)
			if first == decisive {
				return first
			}
			term.Require(first == term.True || first == term.False)
			return operands[1](p)
		}
	}
	f := c.machine.link(mfa{atomErlang, term.NewAtom(name), len(kids)}, true)
	args := make([]term.Term, len(kids)) // a guard calls no function, so it never runs twice at once
	return func(p *process) (result term.Term) {
		defer clear(args)
		for i, operand := range operands {
			args[i] = operand(p)
		}
		if f.pure != nil {
			return f.pure(p.heap, args)
		}
		return f.native(p, args)
	}
}
