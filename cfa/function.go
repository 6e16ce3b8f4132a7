package cfa

import (
	"math/bits"

	"erlflow/flowgraph"
)

// A function is the set variables of a function or a fun. Each is made on first use.
type function struct {
	result, asValue *setVar
	self            *setVar // the pids of the processes that may run it
	receives        *setVar // the receives that it may run
	replies         *setVar // of a callback
	outsideProcess  *process
	otherCallers
}

// otherCallers says who calls a function, beside the callers in scope.
type otherCallers struct {
	exposed  bool // code outside the scope
	callback bool // a behaviour's loop
}

func (s *solver) function(f Func) *function { return &s.functions[s.index(f)] }

func (m *module) function(f flowgraph.FuncID) Func { return Func{Module: m.id, ID: f} }

// eachCaller visits the direct calls that run a function.
func (s *solver) eachCaller(f Func, visit func(*module, *flowgraph.Node)) {
	for _, c := range s.callersOf(f) {
		m := s.modules[c.module]
		if _, ok := m.runs(&m.transfers[c.transfer]); ok {
			visit(m, &m.Nodes[m.transfers[c.transfer].node])
		}
	}
}

// parameter makes the set variable for a parameter (rule 3). Dynamic calls add theirs to its sources.
func (s *solver) parameter(f Func, i int) *setVar {
	return s.lazy(func(q *query) {
		if s.function(f).exposed {
			s.pull(q, s.unknown)
		}
		if q.saturated() {
			return
		}
		distance := s.callerDistance(f)
		s.eachCaller(f, func(m *module, call *flowgraph.Node) {
			if m.id == f.Module {
				s.pull(q, s.operand(m, call, i))
			} else {
				s.pullFrom(q, s.operand(m, call, i), distance)
			}
		})
	})
}

// callerDistance is the distance from a function to its callers in other modules.
// It grows with their number: a library's parameters join code that has nothing to do with each other.
func (s *solver) callerDistance(f Func) int32 {
	clients := uint(0)
	last := f.Module
	for _, c := range s.callersOf(f) {
		if c.module != last && c.module != f.Module {
			clients++
			last = c.module
		}
	}
	return int32(1 + 3*(bits.Len(clients)-1))
}

func (s *solver) parameterOf(f Func, i int) *setVar {
	m := s.modules[f.Module]
	return s.variable(m, m.Funcs[f.ID].Params.Start+flowgraph.VarID(i))
}

// result returns the set variable for what a function returns, to all its callers alike (rule 3).
func (s *solver) result(f Func) *setVar {
	fn := s.function(f)
	m := s.modules[f.Module]
	if fn.result != nil {
		return fn.result
	}
	fn.result = s.lazy(func(q *query) {
		if m.loadsNIFs {
			s.pull(q, s.unknown)
		}
		if end := &m.Nodes[m.Funcs[f.ID].Return]; !end.Dead {
			s.pullFrom(q, s.operand(m, end, 0), 1)
		}
		for _, tr := range m.transfersOf(f.ID) {
			if tr.tail {
				s.pullFrom(q, s.variable(m, m.Nodes[tr.node].Result), 1)
			}
		}
	})
	return fn.result
}

// expose gives up on a fun that widening has left out of a set: from now on, anything may call it (rule 16).
func (s *solver) expose(v *value) {
	if f := v.fun; f.ID != 0 && !s.function(f).exposed {
		s.function(f).exposed = true
		for i := range s.modules[f.Module].Funcs[f.ID].Arity {
			s.include(s.parameterOf(f, i), s.unknown)
		}
		s.include(s.self(f), s.top(widened))
	}
}
