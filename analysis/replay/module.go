package replay

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// A module is a flowgraph.Module with its plan. Its functions are compiled when they first run.
type module struct {
	*flowgraph.Module
	id        flowgraph.ModuleID
	unit      *unit
	plan      *trace.Plan
	behaviour *model.Behaviour
	functions []function // by FuncID
}

// A function is a named function or a fun.
type function struct {
	module *module
	id     flowgraph.FuncID
	index  uint32 // in Replay.functions
	arity  int

	// These are set once it is compiled.
	entry    *node // its Import
	slots    int
	params   []*definition
	captures []*definition
	self     *definition
	callback *model.Callback
	entered  counter
}

func (r *Replay) newModule(u *unit, id flowgraph.ModuleID, plan *trace.Plan) *module {
	m := &module{Module: plan.Module, id: id, unit: u, plan: plan, behaviour: model.BehaviourOf(plan.Module)}
	m.functions = make([]function, len(m.Funcs))
	for i := range m.functions {
		m.functions[i] = function{module: m, id: flowgraph.FuncID(i), index: uint32(len(r.functions)), arity: m.Funcs[i].Arity}
		r.functions = append(r.functions, &m.functions[i])
	}
	return m
}

// resolve sets the callee of a Call or a FunRef, unless that is plain code.
func (n *node) resolve() {
	m := n.fn.module
	if f, ok := m.unit.edges.Program.Resolve(m.id, m.Callee(&m.Nodes[n.id])); ok {
		n.callee = &m.unit.modules[f.Module].functions[f.ID]
	} else {
		m.unit.unresolved = append(m.unit.unresolved, n)
	}
}

// isLater reports whether the module is not the first build of its name in the unit. The analysis sees only calls of the first.
func (m *module) isLater() bool {
	first, _ := m.unit.edges.Program.Module(m.Name)
	return first != m.id
}

// sameName reports whether two functions are one named function, in any builds of its module.
func (f *function) sameName(other *function) bool {
	return !f.module.Funcs[f.id].IsFun() && !other.module.Funcs[other.id].IsFun() && f.module.MFA(f.id) == other.module.MFA(other.id)
}

// A point is a trace.Point as the walk needs it.
type point struct {
	kind  trace.PointKind
	words int16 // the size of its payload, or -1 if that has sequences
	node  *node // nil until fn is compiled
	row   *row
	fn    *function // nil for a marker
	plan  *trace.Point
}

func newPoint(plan *trace.Point, fn *function) point {
	s := point{kind: plan.Kind, words: int16(len(plan.Payload)), fn: fn, plan: plan}
	if int(s.words) != len(plan.Payload) || slices.ContainsFunc(plan.Payload, trace.Selector.Many) {
		s.words = -1
	}
	return s
}

// size returns the size of the payload at the start of words. It may be more than there are.
func (s *point) size(words []uint32) int {
	if s.words >= 0 {
		return int(s.words)
	}
	return offset(s.plan.Payload, words)
}

// offset returns the number of words that the selectors take at the start of a payload.
func offset(selectors []trace.Selector, payload []uint32) int {
	size := 0
	for _, s := range selectors {
		if s.Many() && size < len(payload) {
			size += int(payload[size])
		}
		size++
	}
	return size
}
