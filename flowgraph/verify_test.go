package flowgraph

import (
	"errors"
	"fmt"
)

// Verify checks the invariants that the package's documentation states.
func (m *Module) Verify() error {
	v := verifier{m: m, used: make([]bool, len(m.Uses)), defined: make([]bool, len(m.Vars))}
	for id := NodeID(1); int(id) < len(m.Nodes); id++ {
		v.at = id
		v.control(&m.Nodes[id])
		v.variables(&m.Nodes[id])
	}
	for id, use := range m.Uses[1:] {
		v.at = use.Node
		v.require(v.used[id+1], "no term has its use")
	}
	for id, def := range m.Vars[1:] {
		v.at = def.Node
		v.require(def.Node == 0 || v.defined[id+1], "nothing binds its variable")
		for _, part := range m.Merged(VarID(id + 1)) {
			v.require(m.Vars[part].Slot == def.Slot, "the definitions in a merge have different slots")
		}
	}
	return errors.Join(v.faults...)
}

type verifier struct {
	m             *Module
	at            NodeID
	used, defined []bool
	faults        []error
}

func (v *verifier) require(ok bool, fault string) {
	if !ok {
		n := &v.m.Nodes[v.at]
		v.faults = append(v.faults, fmt.Errorf("%v, line %d, node %d: %s", v.m.MFA(n.Func), v.m.Files.Position(n.At).Line, v.at, fault))
	}
}

func (v *verifier) control(n *Node) {
	m := v.m
	v.require(m.Funcs[n.Func].Nodes.Contains(v.at), "it lies outside its function")
	v.require((n.Next == 0) == (n.Kind == Return), "only a return has no successor")
	v.require(!n.Tail || n.Kind.IsCall() && n.Handler == 0, "only an unprotected call is a tail call")
	h := &m.Nodes[n.Handler]
	if n.Handler != 0 {
		v.require(h.Func == n.Func && h.Partner < v.at && v.at < n.Handler, "it lies outside its handler's region")
	}
	for e := range m.Edges(v.at) {
		to := &m.Nodes[e.To]
		v.require(to.Func == n.Func, "an edge leaves the function")
		v.require(e.To > v.at || to.Kind == Generate, "an edge leads backwards")
		v.require(n.Dead || !to.Dead || n.Kind == EndFinally, "an edge leads to a dead node")
	}
}

func (v *verifier) variables(n *Node) {
	m := v.m
	f := &m.Funcs[n.Func]
	switch n.Kind {
	case Import:
		for param := range f.Params.All() {
			v.define(param)
		}
	case Context:
		v.require(len(f.Captures) == m.Nodes[f.Origin].Args.Len(), "its captures differ from the closure's")
		for _, captured := range f.Captures {
			v.define(captured)
		}
		v.define(f.Self)
	default:
		v.define(n.Result)
	}
	for _, arg := range m.List(n.Args) {
		v.require(m.Terms[arg].Ground || m.Terms[arg].Kind == UseOf, "an operand is no variable or constant")
		v.term(arg, 0)
	}
	v.term(n.Term, 0)
	for row := range n.Rows.All() {
		v.require(m.Clauses[row].Node == v.at, "its row is another node's")
		for _, pattern := range m.List(m.Clauses[row].Patterns) {
			v.term(pattern, row)
		}
		v.term(m.Clauses[row].Guard, row)
	}
}

func (v *verifier) define(id VarID) {
	if id != 0 {
		v.require(v.m.Vars[id].Node == v.at && !v.defined[id], "it binds another node's variable")
		v.inFrame(id)
		v.defined[id] = true
	}
}

func (v *verifier) inFrame(id VarID) {
	m := v.m
	f := m.Nodes[v.at].Func
	def := &m.Vars[id]
	v.require(def.Slot > 0 && int(def.Slot) < m.Funcs[f].Slots, "a variable lies outside the frame")
	v.require(def.Node == 0 || m.Nodes[def.Node].Func == f, "it uses a variable that it has not captured")
}

func (v *verifier) term(id TermID, row ClauseID) {
	v.m.Walk(id, func(_ TermID, t *Term) {
		switch t.Kind {
		case Bind:
			v.define(VarID(t.Ref))
		case UseOf:
			use := &v.m.Uses[t.Ref]
			v.require(use.Node == v.at && use.Clause == row && !v.used[t.Ref], "it has another node's use")
			v.inFrame(use.Var)
			v.used[t.Ref] = true
		default:
		}
	})
}
