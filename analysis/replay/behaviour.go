package replay

import (
	"slices"

	"erlflow/analysis/flow"
	"erlflow/cfa/model"
	"erlflow/runner/trace"
)

// A server is what a behaviour's loop keeps in a process, between callbacks.
type server struct {
	states   map[*module]*state
	last     *message // an event manager hands it to each of its handlers
	children []child
}

// A state is what a behaviour keeps for one callback module.
type state struct {
	state, data shadow
	next        shadow // the argument of handle_continue
	shared      bool   // two event handlers have this module, and their states cannot be told apart
}

// A callback is a call from a behaviour, while it runs.
type callback struct {
	fn     *function
	state  *state
	before state
}

// dispatch sets the call for a callback that its behaviour has entered.
func (p *process) dispatch(fn *function, origin trace.Origin) {
	if p.server == nil {
		p.server = &server{states: map[*module]*state{}}
	}
	role, states := fn.callback, p.server.states
	s, known := states[fn.module]
	if !known {
		s = new(state)
		states[fn.module] = s
	}
	if role.Name == "terminate" {
		delete(states, fn.module)
	}
	if s.shared || known && role.On == model.Start && fn.module.behaviour == model.GenEvent {
		*s = state{shared: true}
	}

	c := &p.call
	c.link = &link{callback: &callback{fn, s, *s}}
	var from shadow
	payload := s.next
	if role.On != model.Continue {
		payload = shadow{}
		if m := p.requestFor(fn, origin); m != nil {
			// The edge's letters go with the request and its reply, and not with the state.
			m.letters = p.follow(m.from, fn.entry)
			c.link.request, payload = m, p.via(m.payload, m.letters)
			if m.channel() != model.Start {
				payload = p.via(payload, flow.Message)
			}
			if m.channel() == model.Call {
				from = compose(fromObject, m.tag)
			}
		}
	}
	byRole := [...]shadow{model.Payload: payload, model.From: from, model.Event: tuple(shadow{}, from), model.State: s.state, model.Data: s.data}
	for _, param := range role.Params {
		c.args = append(c.args, byRole[param])
	}
	*s = state{shared: s.shared} // it stays unknown if the callback ends in plain code
}

// requestFor returns the message that a callback takes, or nil.
func (p *process) requestFor(fn *function, origin trace.Origin) *message {
	m := p.server.last
	if m == nil || m.tag != origin || fn.module.behaviour != model.GenEvent {
		if fn.callback.On == 0 {
			return nil
		}
		m = p.takeMessage(origin)
	}
	if m == nil || m.channel()&fn.callback.On == 0 || m.from.fn.module.unit != fn.module.unit {
		return nil
	}
	p.server.last = m
	return m
}

// conclude takes the result of a callback.
func (p *process) conclude(l *link, result shadow) {
	c := l.callback
	p.adoptChildren(c.fn, l.request, result)
	i := slices.IndexFunc(c.fn.callback.Returns, func(shape model.Return) bool { return p.hasShape(result, shape.Tag, shape.Size) })
	if i < 0 {
		return
	}
	shape := c.fn.callback.Returns[i]
	field := func(position int, otherwise shadow) shadow {
		if position == 0 {
			return otherwise
		}
		return p.open(result, tupleObject, position-1)
	}
	c.state.state, c.state.data = field(shape.State, c.before.state), field(shape.Data, c.before.data)
	if next := field(shape.Continue, shadow{}); p.hasShape(next, "continue", 2) {
		c.state.next = p.open(next, tupleObject, 1)
	}
	if shape.Reply != 0 && l.request != nil {
		l.request.answer(p.via(field(shape.Reply, shadow{}), flow.Message|l.request.letters))
	}
	actions := field(shape.Actions, shadow{})
	for _, action := range append(p.elements(actions, whole), actions) {
		if request := p.requestOf(action.part(tupleObject, 1)); request != nil && p.hasShape(action, "reply", 3) {
			request.answer(p.via(p.open(action, tupleObject, 2), flow.Message|request.letters))
		}
	}
}

// hasShape reports whether a value is known to be an atom or, unless size is 0, a tuple that starts with it.
func (p *process) hasShape(value shadow, tag string, size int) bool {
	if size > 0 {
		if !value.is(tupleObject) || len(value.object.parts) != size {
			return false
		}
		value = value.object.parts[0]
	}
	return value.is(atomObject) && value.object.word == p.keys.Atom(tag)
}

// crashed notes that an exception has left a frame for plain code. A behaviour
// takes a throw as the result, and after any other goes on to terminate with the state that it had.
func (p *process) crashed(l *link, e exception) {
	if l == nil || l.callback == nil {
		return
	}
	if e.origin != nil && (e.class() == "throw" || e.class() == "") {
		return
	}
	*l.callback.state = l.callback.before
}
