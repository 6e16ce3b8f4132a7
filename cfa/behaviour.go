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
	state, data *place
	continued   *place // what each Continuation holds
	// The parameters of single rows of callbacks. A request goes only to the
	// rows that can match it, so that each reply finds its own caller.
	rowParameters map[rowPosition]*place
}

type rowPosition struct {
	row      flowgraph.ClauseID
	position int
}

// serve sets up the loop of a callback module.
func (s *solver) serve(m *module) {
	sv := &server{
		process: s.newProcess(Node{}), state: s.union(), data: s.union(), continued: s.union(),
		rowParameters: make(map[rowPosition]*place),
	}
	m.server = sv
	m.events = make(map[model.Channel]shape.ID)
	for channel, event := range m.behaviour.Events {
		m.events[channel] = s.tagged(event)
	}
	sv.initial = []Func{m.function(m.behaviour.Taking(m.Module, model.Start))}
	s.include(sv.inbox, sv.handlers)
	s.include(sv.inbox, s.open(shared))
	if len(m.Behaviours) > 0 && !slices.Contains(m.Behaviours, m.behaviour.Name) {
		s.include(sv.handlers, s.open(leaves)) // another loop, with callbacks of the same names, may well run it
	}
	if m.behaviour.MayChangeModule(m.Module) {
		s.include(sv.handlers, s.unknown)
	}

	stateFunctions := make(map[string]Func)
	for id, f := range m.Functions() {
		callback := m.behaviour.Callback(m.Module, id)
		switch {
		case callback == nil:
		case f.Outside:
			s.include(sv.handlers, s.open(leaves))
		case callback.StateFunction:
			stateFunctions[f.Name] = m.function(id)
		default:
			s.install(m, m.function(id), callback)
		}
	}
	if len(stateFunctions) == 0 {
		return
	}
	// Any exported function of that arity could be a state function. It is one if a state has its name.
	s.watch(sv.state, atoms, func(v *value) {
		if v.isOpen() {
			s.include(sv.handlers, s.open(shared))
		} else if f, ok := stateFunctions[s.atomOf(v.shape)]; ok {
			s.install(m, f, m.behaviour.Callback(m.Module, f.ID))
		}
	})
}

// install lets a callback take messages, and hand the state on to the next one.
func (s *solver) install(m *module, f Func, callback *model.Callback) {
	sv := m.server
	s.function(f).callback = true
	s.include(s.self(f), sv.pid)
	s.include(s.self(f), s.open(shared)) // a test may call it too
	s.include(sv.inbox, s.inbox(f))
	s.include(sv.handlers, s.constant(value{sort: receivers, fun: f}))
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

// returnedAt selects one part of each shape that a callback may return.
func (s *solver) returnedAt(f Func, callback *model.Callback, position func(model.Return) int) *place {
	return s.selection(s.result(f), tuples, func(c *cell, v *value) {
		for _, r := range callback.Returns {
			if i := position(r); i != 0 && s.shapes.Overlap(s.tagged(r.Tagged()), v.shape) {
				s.pull(c, v.part(i))
			}
		}
	})
}

// replies returns the place of the replies that a callback gives by returning.
func (s *solver) replies(f Func, callback *model.Callback) *place {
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

// watchServers finds the servers of the callback modules whose names a place holds.
func (s *solver) watchServers(names *place, open func(valueID), found func(*server)) {
	s.watch(names, atoms, func(v *value) {
		switch id, inScope := s.program.Module(s.atomOf(v.shape)); {
		case v.isOpen():
			open(v.id)
		case !inScope || s.modules[id].server == nil:
			open(leaves)
		default:
			found(s.modules[id].server)
		}
	})
}

// host lets the processes whose pids a place holds run the loops of some callback modules.
func (s *solver) host(pids, names *place) {
	put := func(handlers, inbox *place, initial []Func) {
		s.watch(pids, anything, func(v *value) {
			if p := v.process; p != nil {
				s.include(p.handlers, handlers)
				s.include(p.inbox, inbox)
				p.initial = append(p.initial, initial...)
			}
		})
	}
	s.watchServers(names,
		func(id valueID) { put(s.open(id), s.open(id), nil) },
		func(sv *server) { put(sv.handlers, sv.inbox, sv.initial[:1]) })
}

// toModules sends a message to the callback modules that its call names. A Start also puts them in the processes of host.
func (s *solver) toModules(msg *message, names, host *place) {
	if msg.behaviour.ManyStates { // a handler may be {Module, Id}
		names = s.union(names, s.element(names, 1, shape.Any))
	}
	if msg.channel == model.Start {
		s.host(host, names)
	}
	s.watchServers(names, func(id valueID) { msg.why |= id.openness() }, func(sv *server) { s.sendTo(msg, sv.process) })
}

// enter makes the caller's process a server.
func (a *application) enter(at *site, described *model.Enter) {
	names := a.eval(described.Module)
	a.host(a.self(at.caller()), names)
	a.watchServers(names, func(valueID) {}, func(sv *server) {
		a.include(sv.state, a.eval(described.State))
		if described.Data != nil {
			a.include(sv.data, a.eval(described.Data))
		}
	})
}

// callBack hands a message to a callback, if that takes it.
func (s *solver) callBack(msg *message, receiver *value) {
	f, m := receiver.fun, s.modules[receiver.fun.Module]
	callback := m.behaviour.Callback(m.Module, f.ID)
	if !m.behaviour.Speaks(msg.behaviour) {
		msg.why |= Shared
		return
	}
	if msg.channel == model.Info && callback.On&(model.Call|model.Cast) != 0 {
		s.openEnvelopes(msg, receiver, callback)
	}
	if !s.offerMessage(msg, f, callback) {
		return
	}
	msg.reached = append(msg.reached, receiver)
	if msg.channel == model.Call {
		s.include(msg.reply, s.replies(f, callback))
	}
	s.startChildren(msg.site, f, callback)
}

// openEnvelopes hands a callback the requests that a plain message is seen to hold.
func (s *solver) openEnvelopes(msg *message, receiver *value, callback *model.Callback) {
	behaviour := s.modules[receiver.fun.Module].behaviour
	s.watch(msg.payload, forms, func(v *value) {
		envelope, ok := s.envelope(v.shape, behaviour)
		if !ok {
			return
		}
		request := &message{channel: envelope.Channel, payload: v.part(envelope.Size), from: s.unknown}
		if s.offerMessage(request, receiver.fun, callback) {
			msg.reached = append(msg.reached, receiver)
		}
	})
}

// envelope returns the envelope of a behaviour that the values of a shape are sure to be.
func (l *linked) envelope(id shape.ID, b *model.Behaviour) (model.Envelope, bool) {
	size, _ := l.shapes.SizeOf(id)
	for _, e := range b.Envelopes {
		if size == e.Size && l.shapes.IsAtom(l.shapes.Element(id, 1), e.Tag) {
			return e, true
		}
	}
	return model.Envelope{}, false
}

// offerMessage passes a message to the rows of a callback that can match it, and reports whether there are any.
func (s *solver) offerMessage(msg *message, f Func, callback *model.Callback) (matches bool) {
	m := s.modules[f.Module]
	head := m.Funcs[f.ID].Head
	switch {
	case callback.On&msg.channel == 0:
		return false
	case head == 0:
		s.passMessage(msg, m.behaviour, callback, func(i int) *place { return s.parameterOf(f, i) })
		return true
	}
	subjects := m.argumentShapes(callback, msg.channel, msg.payload.knownShape())
	s.matrix(m, head).Match(subjects, func(row flowgraph.ClauseID) {
		matches = true
		s.passMessage(msg, m.behaviour, callback, func(i int) *place { return s.rowParameter(m, row, i) })
	})
	return matches
}

func (s *solver) passMessage(msg *message, b *model.Behaviour, callback *model.Callback, parameter func(int) *place) {
	for i, role := range callback.Params {
		switch role {
		case model.Payload:
			s.include(parameter(i), msg.payload)
		case model.From:
			s.include(parameter(i), msg.from)
		case model.Event:
			if msg.channel == model.Call {
				s.include(parameter(i), s.tupleOf(s.atom(b.Events[model.Call].Tag), msg.from))
			}
		case model.State, model.Data, model.Other:
		}
	}
}

func (s *solver) rowParameter(m *module, row flowgraph.ClauseID, i int) *place {
	key := rowPosition{row, i}
	if m.server.rowParameters[key] == nil {
		m.server.rowParameters[key] = s.union(s.operand(m, &m.Nodes[m.Clauses[row].Node], i))
	}
	return m.server.rowParameters[key]
}

// argumentShapes returns what a callback is called with, for a message of some shape.
func (u *unit) argumentShapes(callback *model.Callback, channel model.Channel, payload shape.ID) []shape.ID {
	shapes := make([]shape.ID, len(callback.Params))
	shapes[callback.Param(model.Payload)] = payload
	if i := callback.Param(model.Event); i >= 0 {
		shapes[i] = u.events[channel]
	}
	return shapes
}

// guessServers sends each request that may go to an unknown process to its own
// module too, if that is a callback module. It reports whether there were any.
func (s *solver) guessServers() bool {
	more := false
	for _, msg := range s.messages {
		lost := msg.why&^Shared != 0 || len(msg.to) == 0
		if lost && msg.guessable && msg.m.server != nil && msg.m.behaviour.Speaks(msg.behaviour) {
			msg.guessable, more = false, true
			if msg.why&^Shared == 0 {
				msg.why = Unknown
			}
			s.sendTo(msg, msg.m.server.process)
		}
	}
	return more
}
