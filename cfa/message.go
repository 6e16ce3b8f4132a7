package cfa

import (
	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// A message is a site that sends something.
type message struct {
	*site
	channel   model.Channel
	behaviour *model.Behaviour
	payload   *place
	forms     *cell // of the payload

	receivers *place     // a place of its own, so that each is met once
	reached   []*value   // the receivers, whether or not they match
	to        []*process // the destinations that are known
	starts    bool       // it is the first message of a process that its site starts
	senders   *cell
	guessable bool // it is a request that may yet go to its own module, for want of a destination

	from, reply *place // of a Call
}

func (a *application) message(at *site, described *model.Message) {
	payload := a.eval(described.Payload)
	if described.Channel == model.Reply {
		a.answer(at, a.eval(described.To), payload)
		return
	}
	msg := a.newMessage(at, described, payload)
	a.returned = msg.reply
	var host *place // where a Start puts its callback module
	if described.To != nil {
		host = a.pids(a.eval(described.To))
	} else {
		a.spawned, msg.starts = a.newProcess(at.node), true
		host = a.spawned.pid
	}
	if described.Module != nil {
		a.toModules(msg, a.eval(described.Module), host)
		return
	}
	msg.guessable = described.Behaviour != nil
	a.watch(host, anything, func(v *value) {
		msg.why |= v.id.openness()
		if v.process != nil {
			a.sendTo(msg, v.process)
		}
	})
}

func (s *solver) newMessage(at *site, described *model.Message, payload *place) *message {
	msg := &message{
		site: at, channel: described.Channel, behaviour: described.Behaviour,
		payload: payload, forms: s.ask(payload, forms, 0), receivers: s.union(),
	}
	if msg.channel != model.Start {
		msg.senders = s.ask(s.self(at.caller()), anything, 0)
	}
	if msg.channel == model.Call {
		msg.reply = s.union(s.unknown)
		msg.from = s.tupleOf(s.self(at.caller()), s.unknown)
		msg.from.sure.request = msg
	}
	s.messages = append(s.messages, msg)
	s.watch(msg.receivers, receivers, func(v *value) { s.deliver(msg, v) })
	return msg
}

func (s *solver) sendTo(msg *message, p *process) {
	msg.to = append(msg.to, p)
	if msg.channel == model.Info {
		s.include(msg.receivers, p.inbox)
	} else {
		s.include(msg.receivers, p.handlers)
	}
}

// deliver hands a message to one receiver. Which rows can match is settled at the end, when all its forms are known.
func (s *solver) deliver(msg *message, receiver *value) {
	switch {
	case receiver.isOpen():
		msg.why |= receiver.id.openness()
	case receiver.fun.ID != 0:
		s.callBack(msg, receiver)
	default:
		m, id := s.modules[receiver.receive.Module], receiver.receive.ID
		if rows, _ := matchRows(m.Module, &m.Nodes[id], *msg.payload.knownShape()); rows != 0 {
			msg.reached = append(msg.reached, receiver)
			s.include(s.mailbox(m, id), msg.payload)
		}
	}
}

// mailbox returns the place of the messages that get to a receive. Anyone may send one.
func (s *solver) mailbox(m *module, receive flowgraph.NodeID) *place {
	if m.mailboxes[receive] == nil {
		m.mailboxes[receive] = s.union(s.unknown)
	}
	return m.mailboxes[receive]
}

// answer sends a reply to the requests whose From a place holds.
func (s *solver) answer(at *site, from, payload *place) {
	s.watch(from, tuples, func(v *value) {
		switch {
		case v.isOpen():
			at.why |= v.id.openness()
		case v.request == nil:
			at.why |= Unknown // it may have been taken apart and put together
		default:
			s.found = append(s.found, Edge{From: at.node, To: v.request.node, Rows: AllRows, Via: Reply})
			s.include(v.request.reply, payload)
		}
	})
}

// A letter is what is left of a message once the solver is done: enough to tell who could take it.
type letter struct {
	channel   model.Channel
	behaviour *model.Behaviour
	forms     []shape
}

// shapes returns the forms that a cell has found.
func (s *solver) shapes(c *cell) []shape {
	if c.open != 0 {
		return []shape{{}}
	}
	shapes := make([]shape, len(c.ids))
	for i, id := range c.ids {
		shapes[i] = s.values[id].shape
	}
	return shapes
}

func (l *letter) via() Via {
	switch l.channel {
	case model.Info:
		return Send
	case model.Start:
		return Start
	default:
		return Request
	}
}

// rowsAt returns the rows that can take the letter at a Receive, or at the Import of a callback.
func (l *letter) rowsAt(u *unit, id flowgraph.NodeID) Rows {
	n := &u.Nodes[id]
	subjects := func(form shape) []shape { return []shape{form} }
	if n.Kind == flowgraph.Import {
		callback := u.behaviour.Callback(u.Module, n.Func)
		if callback.On&l.channel == 0 || !speaks(u.behaviour, l.behaviour) {
			return 0
		}
		if u.Funcs[n.Func].Head == 0 {
			return AllRows
		}
		n = &u.Nodes[u.Funcs[n.Func].Head]
		subjects = func(form shape) []shape { return argumentShapes(callback, l.channel, form) }
	} else if l.channel != model.Info {
		return 0
	}
	var rows Rows
	for _, form := range l.forms {
		more, _ := matchRows(u.Module, n, subjects(form)...)
		rows |= more
	}
	return rows
}

// settle adds the edges of a message, and returns its letter.
func (s *solver) settle(msg *message) *letter {
	l := &letter{msg.channel, msg.behaviour, s.shapes(msg.forms)}
	if len(msg.to) == 0 && msg.why&^Shared == 0 {
		msg.why = Unknown // such as a name that nothing in scope registers
	}
	for _, receiver := range msg.reached {
		to := receiver.receive
		if receiver.fun.ID != 0 {
			to = s.importOf(receiver.fun)
		}
		if rows := l.rowsAt(s.units[to.Module], to.ID); rows != 0 {
			s.found = append(s.found, Edge{From: msg.node, To: to, Rows: rows, Via: l.via()})
		}
	}
	return l
}

// startsOfReceivers returns the sites that start the destinations, or nil unless each has one.
func (msg *message) startsOfReceivers() (starts []Node) {
	if msg.starts {
		return []Node{msg.node}
	}
	for _, p := range msg.to {
		if msg.why != 0 || p.start.ID == 0 {
			return nil
		}
		starts = append(starts, p.start)
	}
	return starts
}
