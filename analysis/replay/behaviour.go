package replay

import (
	"slices"

	"erlflow/analysis/flow"
	"erlflow/cfa/model"
	"erlflow/runner/trace"
)

// A server is what a behaviour's loop keeps in a process, between callbacks.
type server struct {
	states    map[uint32]*state // by slot
	selected  uint32            // the slot of the next callback
	postponed map[trace.Origin]*message
	last      *message // an event manager hands it to each of its handlers
	children  []*call  // of a supervisor, by position
}

// A state is what a behaviour keeps for one callback module, or for one event handler.
type state struct {
	state, data shadow
	next        shadow   // the argument of handle_continue
	last        *message // that it has taken
}

// A delivery is the message that a runner has found a callback to take.
type delivery struct {
	origin      trace.Origin
	channel     model.Channel
	fingerprint uint32
	from        uint32 // the fingerprint of the From
}

// A callback is a call from a behaviour, while it runs.
type callback struct {
	delivery
	continuation continuation // of its frame
	server       *server
	state        *state
	inner        *server // of the callbacks that plain code calls inside this one
	entered      bool

	fn      *function // nil if what was entered plays no part in a behaviour
	request *message  // nil unless it is known
	result  shadow
}

// ownServer returns the server of the next callback.
func (p *process) ownServer() *server {
	s := &p.server
	if last := len(p.callbacks) - 1; last >= 0 {
		s = &p.callbacks[last].inner
	}
	if *s == nil {
		*s = &server{states: map[uint32]*state{}, postponed: map[trace.Origin]*message{}}
	}
	return *s
}

func (s *server) state(slot uint32) *state {
	if s.states[slot] == nil {
		s.states[slot] = new(state)
	}
	return s.states[slot]
}

func (s *server) selectedState() *state { return s.state(s.selected) }

// confuse keeps, of two states that cannot be told apart, what is true of both.
func (s *server) confuse(slot uint32) {
	a, b := s.selectedState(), s.state(slot)
	a.state = meet(a.state, b.state)
	b.state = a.state
}

// dispatch notes that a behaviour is about to enter a callback.
func (p *process) dispatch(d delivery) {
	s := p.ownServer()
	// A runner cannot see a tail call from measured code. The state is then not the behaviour's.
	isDirect := p.call.fn != nil
	p.callbacks = append(p.callbacks, &callback{delivery: d, server: s, state: s.selectedState(), entered: isDirect})
	s.selected = 0
}

// postpone keeps the request of the current callback for a later one.
func (p *process) postpone() {
	if last := len(p.callbacks) - 1; last >= 0 && p.callbacks[last].request != nil {
		c := p.callbacks[last]
		c.server.postponed[c.origin] = c.request
	}
}

// enterCallback sets the call for the function that a behaviour has entered.
func (p *process) enterCallback(c *callback, fn *function) {
	c.entered = true
	if fn.callback == nil {
		return
	}
	c.fn, c.continuation.callback, p.call.continuation = fn, c, &c.continuation
	var payload shadow
	c.request = p.requestFor(c)
	if c.request != nil {
		payload = p.payloadFor(c)
		p.inFlight.expectReply(c.request, c.from)
	} else if c.channel == model.Continue {
		payload = c.state.next
	}
	for _, role := range fn.callback.Params {
		var arg shadow
		switch role {
		case model.Payload:
			arg = payload
		case model.State:
			arg = c.state.state
		case model.Data:
			arg = c.state.data
		case model.From, model.Event, model.Other:
		}
		p.call.args = append(p.call.args, arg)
	}
}

// requestFor takes the message that a callback has got, or returns nil if that is not known.
func (p *process) requestFor(c *callback) *message {
	server, behaviour := c.server, c.fn.module.behaviour
	var m *message
	switch {
	case server.postponed[c.origin] != nil:
		m = server.postponed[c.origin]
	case behaviour.ManyStates && server.last != nil && server.last.tag == c.origin && c.state.last != server.last:
		m = server.last
	default:
		m = p.inFlight.find(c.origin)
		if m != nil && m.taken {
			return nil
		}
	}
	if m == nil || !c.fits(m) {
		return nil
	}
	p.takeMessage(m.tag)
	delete(server.postponed, m.tag)
	m.callbackModule = c.fn.module
	server.last, c.state.last = m, m
	return m
}

// fits reports whether a message is the one that a callback has got.
func (c *callback) fits(m *message) bool {
	_, hasEnvelope := c.fn.module.behaviour.Envelope(c.channel)
	sameChannel := m.channel() == c.channel || m.channel() == model.Info && hasEnvelope
	return sameChannel && m.fingerprint == c.fingerprint && m.from.fn.module.unit == c.fn.module.unit
}

// payloadFor returns what a callback gets of its request.
func (p *process) payloadFor(c *callback) shadow {
	m, behaviour := c.request, c.fn.module.behaviour
	// The edge's letters go with the request and its reply, and not with the state.
	m.letters = p.follow(m.from, c.fn.entry)
	if m.channel() == model.Start {
		return p.via(m.payload, m.letters)
	}
	payload := p.via(m.payload, flow.Message|m.letters)
	if m.channel() == c.channel {
		return payload
	}
	envelope, _ := behaviour.Envelope(c.channel)
	if !slices.Contains(c.fn.module.unit.edges.Envelopes(m.from.ref(), behaviour), envelope) {
		payload = p.via(payload, loose)
	}
	return p.load(payload, tupleObject, envelope.Size-1)
}

// conclude ends a callback, whose result fits the Return with the given number.
func (p *process) conclude(number int, fingerprints []uint32) {
	var c *callback
	p.callbacks, c = popLast(p.callbacks)
	p.call.fn = nil
	if c == nil || c.fn == nil {
		return
	}
	if c.fn.callback.Children != nil {
		p.noteChildren(c)
	}
	if returns := c.fn.callback.Returns; 1 <= number && number <= len(returns) {
		p.keepState(c, returns[number-1])
		p.reply(c, returns[number-1], fingerprints)
	}
}

// field takes a part out of the result of a callback. There is none at position 0.
func (p *process) field(c *callback, position int) shadow {
	return p.load(c.result, tupleObject, position-1)
}

func (p *process) keepState(c *callback, at model.Return) {
	if at.State != 0 {
		c.state.state = p.field(c, at.State)
	}
	if at.Data != 0 {
		c.state.data = p.field(c, at.Data)
	}
	c.state.next = p.load(p.field(c, at.Continue), tupleObject, c.fn.module.behaviour.Continuation.Size-1)
}

// reply answers the requests that the result of a callback does.
func (p *process) reply(c *callback, at model.Return, fingerprints []uint32) {
	if at.Reply != 0 && len(fingerprints) > 0 {
		p.answer(c, c.request, p.field(c, at.Reply), fingerprints[0])
	}
	actions := []shadow{p.field(c, at.Actions)}
	if actions[0].is(consObject) {
		actions = p.elements(actions[0], whole)
	}
	for i, action := range actions[:min(len(actions), len(fingerprints)/2)] {
		if request := p.inFlight.waiting[fingerprints[2*i]]; request != nil {
			reply := p.load(action, tupleObject, c.fn.module.behaviour.ReplyAction.Size-1)
			p.answer(c, request, reply, fingerprints[2*i+1])
		}
	}
}

// answer gives the reply to a request, which may be nil.
func (p *process) answer(c *callback, request *message, reply shadow, fingerprint uint32) {
	if request == nil || request.from.fn.module.unit != c.fn.module.unit {
		return
	}
	letters := flow.Message | request.letters
	if request.server != p || request.callbackModule != c.fn.module {
		letters |= loose // the analysis has a server answer only its own requests
	}
	request.answer(p.via(reply, letters), fingerprint)
}
