package cfa

import (
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// toModules sends a message to the callback modules that its call names. A Start also puts them in the processes of pids.
func (s *solver) toModules(msg *message, names, pids *setVar) {
	if msg.behaviour.ManyStates { // a handler may be {Module, Id}
		names = s.union(names, s.element(names, 1, shape.Any))
	}
	if msg.channel == model.Start {
		s.runLoopsIn(pids, names)
	}
	s.watchServers(names, func(id valueID) { msg.why |= id.openness() }, func(sv *server) { s.sendTo(msg, sv.process) })
}

// callBack hands a message to a callback, if that takes it (rule 11).
func (s *solver) callBack(msg *message, receiver *value) {
	f := receiver.fun
	m := s.modules[f.Module]
	callback := m.behaviour.Callback(m.Module, f.ID)
	if !m.behaviour.Speaks(msg.behaviour) {
		msg.why |= Shared
		return
	}
	if msg.channel == model.Info && callback.On&(model.Call|model.Cast) != 0 {
		s.unwrapEnvelopes(msg, receiver, callback)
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

// unwrapEnvelopes hands a callback the requests that a plain message is seen to hold.
func (s *solver) unwrapEnvelopes(msg *message, receiver *value, callback *model.Callback) {
	behaviour := s.modules[receiver.fun.Module].behaviour
	s.watch(msg.payload, shapesOnly, func(v *value) {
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
		s.passMessage(msg, m.behaviour, callback, func(i int) *setVar { return s.parameterOf(f, i) })
		return true
	}
	subjects := m.argumentShapes(callback, msg.channel, msg.payload.knownShape())
	s.matrix(m, head).Match(subjects, func(row flowgraph.ClauseID) {
		matches = true
		s.passMessage(msg, m.behaviour, callback, func(i int) *setVar { return s.rowParameter(m, row, i) })
	})
	return matches
}

func (s *solver) passMessage(msg *message, b *model.Behaviour, callback *model.Callback, parameter func(int) *setVar) {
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

func (s *solver) rowParameter(m *module, row flowgraph.ClauseID, i int) *setVar {
	key := rowPosition{row, i}
	if m.server.rowParameters[key] == nil {
		m.server.rowParameters[key] = s.union(s.operand(m, &m.Nodes[m.Clauses[row].Node], i))
	}
	return m.server.rowParameters[key]
}

// argumentShapes returns what a callback is called with, for a message of some shape.
func (m *linkedModule) argumentShapes(callback *model.Callback, channel model.Channel, payload shape.ID) []shape.ID {
	shapes := make([]shape.ID, len(callback.Params))
	shapes[callback.Param(model.Payload)] = payload
	if i := callback.Param(model.Event); i >= 0 {
		shapes[i] = m.events[channel]
	}
	return shapes
}

// guessServers sends each request that may go to an unknown process to its own
// module too, if that is a callback module (rule 13). It reports whether there were any.
func (s *solver) guessServers() bool {
	more := false
	for _, msg := range s.messages {
		unresolved := msg.why&^Shared != 0 || len(msg.to) == 0
		if unresolved && msg.guessable && msg.module.server != nil && msg.module.behaviour.Speaks(msg.behaviour) {
			msg.guessable = false
			more = true
			if msg.why&^Shared == 0 {
				msg.why = Unknown
			}
			s.sendTo(msg, msg.module.server.process)
		}
	}
	return more
}
