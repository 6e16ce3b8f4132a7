package cfa

import "erlflow/flowgraph"

// variable returns the set variable for a definition or a merge. A copy shares that of its original.
func (s *solver) variable(m *module, v flowgraph.VarID) *setVar {
	if m.variables == nil {
		m.variables = make([]*setVar, len(m.Vars))
	}
	if m.variables[v] == nil {
		m.variables[v] = s.define(m, v)
	}
	return m.variables[v]
}

func (s *solver) define(m *module, v flowgraph.VarID) *setVar {
	id := m.Vars[v].Node
	n := &m.Nodes[id]
	switch {
	case id == 0:
		return s.lazy(func(q *query) {
			for _, definition := range m.Merged(v) {
				s.pull(q, s.variable(m, definition))
			}
		})
	case n.Dead:
		return s.nothing
	case n.Result == v:
		return s.evaluate(m, id)
	case n.Kind == flowgraph.Import:
		return s.parameter(m.function(n.Func), int(v-m.Funcs[n.Func].Params.Start))
	case n.Kind == flowgraph.Context:
		if v == m.Funcs[n.Func].Self {
			return s.funOf(m.function(n.Func))
		}
		return s.term(m, captured(m.Module, n.Func, v))
	case n.Kind == flowgraph.Match:
		return s.bound(m, v, n.Term, s.operand(m, n, 0))
	}
	row := m.rowOf[v]
	patterns := m.List(m.Clauses[row].Patterns)
	i := m.binding(patterns, v)
	return s.bound(m, v, patterns[i], s.subject(m, row, i))
}

// subject returns what pattern i of a row is matched against.
func (s *solver) subject(m *module, row flowgraph.ClauseID, i int) *setVar {
	id := m.Clauses[row].Node
	switch n := &m.Nodes[id]; {
	case n.Kind == flowgraph.Receive:
		return s.mailbox(m, id)
	case n.Kind == flowgraph.Handler && i == 1:
		return s.caught(m, id, s.classesOf(m, row))
	case n.Kind == flowgraph.Handler:
		return s.unknown
	case n.Kind == flowgraph.Generate:
		return s.operand(m, &m.Nodes[n.Partner], i)
	case n.Form == flowgraph.Head && m.behaviour.Callback(m.Module, n.Func) != nil:
		return s.rowParameter(m, row, i)
	default:
		return s.operand(m, n, i)
	}
}

// evaluate returns the set variable for a node's value, and sets up its edges if it is a site. It is called once for a node.
func (s *solver) evaluate(m *module, id flowgraph.NodeID) *setVar {
	n := &m.Nodes[id]
	if described := m.modelOf(n); described != nil {
		return s.applyModel(m, id, described)
	}
	switch n.Kind {
	case flowgraph.Eval:
		return s.term(m, n.Term)
	case flowgraph.Closure:
		return s.funOf(m.function(flowgraph.FuncID(n.Ref)))
	case flowgraph.FunRef:
		return s.funOf(m.targets[n.Ref])
	case flowgraph.Call:
		if target := m.targets[n.Ref]; target.ID != 0 {
			return s.result(target)
		}
	case flowgraph.CallFun, flowgraph.CallDynamic:
		return s.dynamicCall(m, id)
	case flowgraph.Catch:
		return s.caught(m, id, []exceptionClass{thrown})
	case flowgraph.Collect:
		return s.collected(m, id)
	case flowgraph.Builtin:
		if arithmetic[m.Callees[n.Ref].Name] {
			return s.number
		}
	}
	return s.unknown
}

var arithmetic = map[string]bool{
	"+": true, "-": true, "*": true, "/": true, "div": true, "rem": true,
	"band": true, "bor": true, "bxor": true, "bnot": true, "bsl": true, "bsr": true,
	"abs": true, "length": true, "size": true, "byte_size": true, "tuple_size": true, "map_size": true,
}
