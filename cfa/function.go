package cfa

import (
	"math/bits"

	"erlflow/flowgraph"
)

// A function is the places of a function or a fun. Each is made on first use.
type function struct {
	result, asValue *place
	self            *place // the pids of the processes that may run it
	inbox           *place // the receives that it may run
	replies         *place // of a callback
	visitor         *process
	role
}

// A role says who calls a function, beside the callers in scope.
type role struct {
	entered  bool // code outside the scope
	callback bool // a behaviour's loop
}

func (s *solver) function(f Func) *function { return &s.functions[s.index(f)] }

func (m *module) function(f flowgraph.FuncID) Func { return Func{Module: m.id, ID: f} }

// eachCaller visits the direct calls that run a function.
func (s *solver) eachCaller(f Func, visit func(*module, *flowgraph.Node)) {
	for _, c := range s.callersOf(f) {
		m := s.modules[c.module]
		if _, ok := m.runs(&m.steps[c.step]); ok {
			visit(m, &m.Nodes[m.steps[c.step].node])
		}
	}
}

// parameter makes the place of a parameter. Dynamic calls add theirs to its sources.
func (s *solver) parameter(f Func, i int) *place {
	return s.ruled(func(c *cell) {
		if s.function(f).entered {
			s.pull(c, s.unknown)
		}
		if c.saturated() {
			return
		}
		distance := s.remoteness(f)
		s.eachCaller(f, func(m *module, call *flowgraph.Node) {
			if m.id == f.Module {
				s.pull(c, s.operand(m, call, i))
			} else {
				s.pullFrom(c, s.operand(m, call, i), distance)
			}
		})
	})
}

// remoteness is the distance from a function to its callers in other modules.
// It grows with their number: a library's parameters join code that has nothing to do with each other.
func (s *solver) remoteness(f Func) int32 {
	clients, last := uint(0), f.Module
	for _, c := range s.callersOf(f) {
		if c.module != last && c.module != f.Module {
			clients, last = clients+1, c.module
		}
	}
	return int32(1 + 3*(bits.Len(clients)-1))
}

func (s *solver) parameterOf(f Func, i int) *place {
	m := s.modules[f.Module]
	return s.variable(m, m.Funcs[f.ID].Params.Start+flowgraph.VarID(i))
}

func (s *solver) result(f Func) *place {
	fn, m := s.function(f), s.modules[f.Module]
	if fn.result != nil {
		return fn.result
	}
	fn.result = s.ruled(func(c *cell) {
		if m.native {
			s.pull(c, s.unknown)
		}
		if end := &m.Nodes[m.Funcs[f.ID].Return]; !end.Dead {
			s.pullFrom(c, s.operand(m, end, 0), 1)
		}
		for _, st := range m.stepsOf(f.ID) {
			if st.tail {
				s.pullFrom(c, s.variable(m, m.Nodes[st.node].Result), 1)
			}
		}
	})
	return fn.result
}

// lose gives up on a fun that widening has left out of a set: from now on, anything may call it.
func (s *solver) lose(v *value) {
	if f := v.fun; f.ID != 0 && !s.function(f).entered {
		s.function(f).entered = true
		for i := range s.modules[f.Module].Funcs[f.ID].Arity {
			s.include(s.parameterOf(f, i), s.unknown)
		}
		s.include(s.self(f), s.open(widened))
	}
}
