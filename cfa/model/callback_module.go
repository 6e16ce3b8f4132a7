package model

import (
	"slices"

	"erlflow/flowgraph"
)

// BehaviourOf returns the behaviour whose callback module m is, or nil.
// The -behaviour attribute is optional, so without one the exports decide.
func BehaviourOf(m *flowgraph.Module) *Behaviour {
	exports := func(name string, arity int) bool { return m.Funcs[m.Lookup(name, arity)].Exported }
	declares := func(b *Behaviour) bool { return slices.Contains(m.Behaviours, b.Name) }
	switch {
	case !exports("init", 1):
		return nil
	case declares(GenServer):
		return GenServer
	case exports("callback_mode", 0):
		return stateMachineOf(m)
	case declares(genEvent):
		return genEvent
	case declares(supervisor):
		return supervisor
	case exports("handle_call", 3), exports("handle_cast", 2):
		return GenServer
	case exports("handle_event", 2):
		return genEvent
	case slices.ContainsFunc(m.Callees, startsSupervisor):
		return supervisor
	case exports("handle_info", 2) && len(m.Behaviours) == 0:
		return GenServer
	default:
		return nil
	}
}

func startsSupervisor(c flowgraph.Callee) bool {
	return c.Module == supervisor.Name && c.Name == "start_link"
}

// genStatem in each of its callback modes.
var (
	withStateFunctions = genStatem.without(func(c Callback) bool { return c.Name == "handle_event" })
	withHandleEvent    = genStatem.without(func(c Callback) bool { return c.StateFunction })
)

func (b *Behaviour) without(unused func(Callback) bool) *Behaviour {
	rest := *b
	rest.Callbacks = slices.DeleteFunc(slices.Clone(b.Callbacks), unused)
	return &rest
}

// stateMachineOf returns genStatem with the callbacks of each mode that callback_mode/0 may return.
func stateMachineOf(m *flowgraph.Module) *Behaviour {
	atoms, closed := atomsOf(m, m.Lookup("callback_mode", 0))
	functions, handleEvent := atoms["state_functions"], atoms["handle_event_function"]
	switch {
	case !closed || functions == handleEvent:
		return genStatem
	case functions:
		return withStateFunctions
	default:
		return withHandleEvent
	}
}

// atomsOf returns the atoms in the expressions of a function and of its local
// callees. They are closed if the function calls no other code, which could give it more.
func atomsOf(m *flowgraph.Module, start flowgraph.FuncID) (atoms map[string]bool, closed bool) {
	atoms = map[string]bool{}
	closed = true
	var gather func(flowgraph.TermID)
	gather = func(id flowgraph.TermID) {
		if name, ok := m.Atom(id); ok {
			atoms[name] = true
		}
		for _, kid := range m.Kids(id) {
			gather(kid)
		}
	}
	functions := []flowgraph.FuncID{start}
	for i := 0; i < len(functions); i++ {
		for id := range m.Funcs[functions[i]].Nodes.All() {
			n := &m.Nodes[id]
			gather(n.Term)
			for _, arg := range m.List(n.Args) {
				gather(arg)
			}
			if callee := m.Callee(n); callee == nil || callee.Local == 0 {
				closed = closed && !n.Kind.IsCall()
			} else if !slices.Contains(functions, callee.Local) {
				functions = append(functions, callee.Local)
			}
		}
	}
	return atoms, closed
}

// Callback returns the part that a function of the behaviour's callback module
// plays, or nil. The behaviour may be nil.
func (b *Behaviour) Callback(m *flowgraph.Module, id flowgraph.FuncID) *Callback {
	f := &m.Funcs[id]
	if b == nil || !f.Exported {
		return nil
	}
	for i := range b.Callbacks {
		c := &b.Callbacks[i]
		if len(c.Params) == f.Arity && (c.Name == f.Name || c.StateFunction) {
			return c
		}
	}
	return nil
}

// Taking returns the exported function of a callback module that takes the messages
// of a channel, or 0. It is never a state function, of which there may be many.
func (b *Behaviour) Taking(m *flowgraph.Module, channel Channel) flowgraph.FuncID {
	for _, c := range b.Callbacks {
		if id := m.Lookup(c.Name, len(c.Params)); c.On&channel != 0 && m.Funcs[id].Exported {
			return id
		}
	}
	return 0
}

// MayChangeModule reports whether a callback module names one of the ModuleChanges.
func (b *Behaviour) MayChangeModule(m *flowgraph.Module) bool {
	return slices.ContainsFunc(b.ModuleChanges, func(tag string) bool { return slices.Contains(m.Strings, tag) })
}
