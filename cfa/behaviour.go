package cfa

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// A server is a behaviour's loop around one callback module.
type server struct {
	*process
	state, data *setVar
	continued   *setVar // what each Continuation holds
	// The parameters of single rows of callbacks. A request goes only to the
	// rows that can match it, so that each reply finds its own caller.
	rowParameters map[rowPosition]*setVar
}

type rowPosition struct {
	row      flowgraph.ClauseID
	position int
}

// newServer sets up the loop of a callback module.
func (s *solver) newServer(m *module) {
	sv := &server{
		process: s.newProcess(Node{}), state: s.union(), data: s.union(), continued: s.union(),
		rowParameters: make(map[rowPosition]*setVar),
	}
	m.server = sv
	m.events = make(map[model.Channel]shape.ID)
	for channel, event := range m.behaviour.Events {
		m.events[channel] = s.tagged(event)
	}
	sv.initial = []Func{m.function(m.behaviour.Taking(m.Module, model.Start))}
	s.include(sv.receivers, sv.callbacks)
	s.include(sv.receivers, s.top(shared))
	if len(m.Behaviours) > 0 && !slices.Contains(m.Behaviours, m.behaviour.Name) {
		s.include(sv.callbacks, s.top(leaves)) // another loop, with callbacks of the same names, may well run it
	}
	if m.behaviour.MayChangeModule(m.Module) {
		s.include(sv.callbacks, s.unknown)
	}

	stateFunctions := make(map[string]Func)
	for id, f := range m.Functions() {
		callback := m.behaviour.Callback(m.Module, id)
		switch {
		case callback == nil:
		case f.Outside:
			s.include(sv.callbacks, s.top(leaves))
		case callback.StateFunction:
			stateFunctions[f.Name] = m.function(id)
		default:
			s.addCallback(m, m.function(id), callback)
		}
	}
	if len(stateFunctions) == 0 {
		return
	}
	// Any exported function of that arity could be a state function. It is one if a state has its name.
	s.watch(sv.state, atoms, func(v *value) {
		if v.isTop() {
			s.include(sv.callbacks, s.top(shared))
		} else if f, ok := stateFunctions[s.atomOf(v.shape)]; ok {
			s.addCallback(m, f, m.behaviour.Callback(m.Module, f.ID))
		}
	})
}

// addCallback lets a callback take messages, and hand the state on to the next one (rule 11).
func (s *solver) addCallback(m *module, f Func, callback *model.Callback) {
	sv := m.server
	s.function(f).callback = true
	s.include(s.self(f), sv.pid)
	s.include(s.self(f), s.top(shared)) // a test may call it too
	s.include(sv.receivers, s.receives(f))
	s.include(sv.callbacks, s.constant(value{sort: receivers, fun: f}))
	for i, role := range callback.Params {
		switch role {
		case model.State:
			s.include(s.parameterOf(f, i), sv.state)
		case model.Data:
			s.include(s.parameterOf(f, i), sv.data)
		case model.Payload:
			if callback.On == model.Continue {
				s.include(s.parameterOf(f, i), sv.continued)
			}
		case model.From, model.Event, model.Other: // only a message brings these
		}
	}
	s.include(sv.state, s.returnedAt(f, callback, func(r model.Return) int { return r.State }))
	s.include(sv.data, s.returnedAt(f, callback, func(r model.Return) int { return r.Data }))
	continues := s.returnedAt(f, callback, func(r model.Return) int { return r.Continue })
	s.include(sv.continued, s.heldBy(continues, m.behaviour.Continuation))
}

// returnedAt selects one part of each kind of result of a callback.
func (s *solver) returnedAt(f Func, callback *model.Callback, position func(model.Return) int) *setVar {
	return s.projection(s.result(f), tuples, func(q *query, v *value) {
		for _, r := range callback.Returns {
			if i := position(r); i != 0 && s.shapes.Overlap(s.tagged(r.Tagged()), v.shape) {
				s.pull(q, v.part(i))
			}
		}
	})
}

// replies returns the set variable for the replies that a callback gives by returning.
func (s *solver) replies(f Func, callback *model.Callback) *setVar {
	fn := s.function(f)
	if fn.replies == nil {
		actions := s.returnedAt(f, callback, func(r model.Return) int { return r.Actions })
		fn.replies = s.union(
			s.returnedAt(f, callback, func(r model.Return) int { return r.Reply }),
			s.heldBy(s.union(actions, s.elements(actions)), s.modules[f.Module].behaviour.ReplyAction),
		)
	}
	return fn.replies
}

// watchServers finds the servers of the callback modules whose names a set variable holds.
func (s *solver) watchServers(names *setVar, unresolved func(valueID), found func(*server)) {
	s.watch(names, atoms, func(v *value) {
		id, inScope := s.program.Module(s.atomOf(v.shape))
		switch {
		case v.isTop():
			unresolved(v.id)
		case !inScope || s.modules[id].server == nil:
			unresolved(leaves)
		default:
			found(s.modules[id].server)
		}
	})
}

// runLoopsIn lets the processes whose pids a set variable holds run the loops of some callback modules.
func (s *solver) runLoopsIn(pids, names *setVar) {
	put := func(callbacks, receiving *setVar, initial []Func) {
		s.watch(pids, anything, func(v *value) {
			if p := v.process; p != nil {
				s.include(p.callbacks, callbacks)
				s.include(p.receivers, receiving)
				p.initial = append(p.initial, initial...)
			}
		})
	}
	s.watchServers(names,
		func(id valueID) { put(s.top(id), s.top(id), nil) },
		func(sv *server) { put(sv.callbacks, sv.receivers, sv.initial[:1]) })
}

// enter makes the caller's process a server.
func (a *modelCall) enter(at *site, described *model.Enter) {
	names := a.eval(described.Module)
	a.runLoopsIn(a.self(at.caller()), names)
	a.watchServers(names, func(valueID) {}, func(sv *server) {
		a.include(sv.state, a.eval(described.State))
		if described.Data != nil {
			a.include(sv.data, a.eval(described.Data))
		}
	})
}
