package cfa

import (
	"erlflow/cfa/model"
	"erlflow/flowgraph"
)

// A message is a site that sends something.
type message struct {
	*site
	channel       model.Channel
	behaviour     *model.Behaviour
	payload       *setVar
	payloadShapes *query

	receivers *setVar    // a set variable of its own, so that each is met once
	reached   []*value   // the receivers, whether or not they match
	to        []*process // the destinations that are known
	starts    bool       // it is the first message of a process that its site starts
	senders   *query
	toSelf    bool // its destination is self()
	guessable bool // it is a request that may yet go to its own module, for want of a destination

	from, reply *setVar // of a Call
}

func (a *modelCall) message(at *site, described *model.Message) {
	payload := a.eval(described.Payload)
	if described.Channel == model.Reply {
		a.reply(at, a.eval(described.To), payload)
		return
	}
	msg := a.newMessage(at, described, payload)
	a.returned = msg.reply
	var pids *setVar // where a Start puts its callback module
	if described.To != nil {
		to := a.eval(described.To)
		pids = a.pids(to)
		msg.toSelf = to == a.function(at.caller()).self
	} else {
		a.spawned = a.newProcess(at.node)
		msg.starts = true
		pids = a.spawned.pid
	}
	if described.Module != nil {
		a.toModules(msg, a.eval(described.Module), pids)
		return
	}
	msg.guessable = described.Behaviour != nil
	a.watch(pids, anything, func(v *value) {
		msg.why |= v.id.openness()
		if v.process != nil {
			a.sendTo(msg, v.process)
		}
	})
}

func (s *solver) newMessage(at *site, described *model.Message, payload *setVar) *message {
	msg := &message{
		site: at, channel: described.Channel, behaviour: described.Behaviour,
		payload: payload, payloadShapes: s.ask(payload, shapesOnly, 0), receivers: s.union(),
	}
	if msg.channel != model.Start {
		msg.senders = s.ask(s.self(at.caller()), anything, 0)
	}
	if msg.channel == model.Call {
		msg.reply = s.union(s.unknown)
		msg.from = s.tupleOf(s.self(at.caller()), s.unknown)
		msg.from.known.request = msg
	}
	s.messages = append(s.messages, msg)
	s.watch(msg.receivers, receivers, func(v *value) { s.deliver(msg, v) })
	return msg
}

func (s *solver) sendTo(msg *message, p *process) {
	msg.to = append(msg.to, p)
	if msg.channel == model.Info {
		s.include(msg.receivers, p.receivers)
	} else {
		s.include(msg.receivers, p.callbacks)
	}
}

// deliver hands a message to one receiver (rule 9). Which rows can match is decided at the end, when all its shapes are known.
func (s *solver) deliver(msg *message, receiver *value) {
	switch {
	case receiver.isTop():
		msg.why |= receiver.id.openness()
	case receiver.fun.ID != 0:
		s.callBack(msg, receiver)
	default:
		m := s.modules[receiver.receive.Module]
		id := receiver.receive.ID
		if rows, _ := matchRows(s.matrix(m, id), msg.payload.knownShape()); rows != 0 {
			msg.reached = append(msg.reached, receiver)
			s.include(s.mailbox(m, id), msg.payload)
		}
	}
}

// mailbox returns the set variable for the messages that get to a receive (rule 9). Anyone may send one.
func (s *solver) mailbox(m *module, receive flowgraph.NodeID) *setVar {
	if m.mailboxes[receive] == nil {
		m.mailboxes[receive] = s.union(s.unknown)
	}
	return m.mailboxes[receive]
}

// reply sends a reply to the requests whose From a set variable holds (rule 11).
func (s *solver) reply(at *site, from, payload *setVar) {
	s.watch(from, tuples, func(v *value) {
		switch {
		case v.isTop():
			at.why |= v.id.openness()
		case v.request == nil:
			at.why |= Unknown // it may have been taken apart and put together
		default:
			s.found = append(s.found, Edge{From: at.node, To: v.request.node, Rows: AllRows, Via: Reply})
			s.include(v.request.reply, payload)
		}
	})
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
