package flow

import (
	"slices"

	"erlflow/cfa"
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// What a behaviour keeps between callbacks.
const (
	keptState = iota
	keptData
	keptLastState // what only terminate can get
	keptLastData
	keptContinuing // the state for handle_continue
	keptContinue
	keptResult // a state machine's whole result, which names the next state function
	keptAnswer // a reply in a state machine's actions, which may answer any waiting call
	keptCount
)

var (
	keeps   = how{route: leave, needs: Alias | Result, join: State}
	sends   = how{route: jump, needs: Alias | Message, join: Send}
	answers = how{route: leave, needs: Alias | Result | Message, join: Send}
	starts  = how{route: jump, needs: Alias, join: Argument}
)

// callback returns the part that a function plays in a behaviour, or nil.
func (f *function) callback() *model.Callback {
	if f.module.server == nil {
		return nil
	}
	return f.module.server.Callback(f.module.Module, f.id)
}

// kept returns one of the things that the behaviour of a callback keeps.
func (b turn) kept(which vertex) vertex {
	if b.memory == 0 {
		b.memory = b.newJunctions(b.fn, keptCount)
	}
	return b.memory + which
}

// returned returns a field of what a callback returns through a port.
func (b builder) returned(p *port, r model.Return, position int) value {
	if position == 0 {
		return value{}
	}
	return b.part(value{at: p.outlet}, b.tagged(r.Tagged(), position))
}

// tagged returns the label for a position in some tagged tuples.
func (b builder) tagged(t model.Tagged, position int) label {
	return label{b.shapes.Tuple(t.Size, b.atom(t.Tag).shape), field(position)}
}

// heldBy returns the label for what some tagged tuples hold.
func (b builder) heldBy(t model.Tagged) label { return b.tagged(t, t.Size) }

// serve makes the edges from one callback to the next.
func (b turn) serve(callback *model.Callback) {
	p := b.gate()
	if p.outlet == 0 {
		return
	}
	for i, role := range callback.Params {
		b.hand(callback, role, p.inlets+vertex(i))
	}
	for _, r := range callback.Returns {
		state, data := vertex(keptState), vertex(keptData)
		if r.Stops {
			state, data = keptLastState, keptLastData
		}
		b.connect(b.stateUnlessContinuing(p, r), b.kept(state), keeps, label{})
		b.connect(b.returned(p, r, r.Data), b.kept(data), keeps, label{})
		b.connect(b.answersIn(b.returned(p, r, r.Actions)), b.kept(keptAnswer), answers, label{})
	}
	if b.m.server.HasStateFunctions() {
		b.connect(value{at: p.outlet}, b.kept(keptResult), keeps, label{})
	}
}

// stateUnlessContinuing makes the edges for a result with {continue, C}, and returns the state in any other.
func (b turn) stateUnlessContinuing(p *port, r model.Return) value {
	if r.Continue == 0 || b.m.server.Taking(b.m.Module, model.Continue) == 0 {
		return b.returned(p, r, r.State)
	}
	next, result := b.heldBy(b.m.server.Continuation), value{at: p.outlet}
	kids := [shape.Width]shape.ID{b.atom(r.Tag).shape}
	kids[r.Continue-1] = next.shape
	continuing := b.shapes.Tuple(r.Size, kids[:]...)
	b.connect(b.part(b.returned(p, r, r.Continue), next), b.kept(keptContinue), keeps, label{})
	b.connect(b.part(result, label{continuing, field(r.State)}), b.kept(keptContinuing), keeps, label{})
	return b.part(b.narrow(result, missed, int32(continuing)), b.tagged(r.Tagged(), r.State))
}

// hand makes the edges from what the behaviour keeps to a parameter of a callback.
func (b turn) hand(callback *model.Callback, role model.Role, inlet vertex) {
	if role == model.Data && callback.StateFunction {
		b.handToStateFunction(callback, inlet)
		return
	}
	for _, which := range keptFor(callback, role) {
		b.copyTo(value{at: b.kept(which)}, inlet)
	}
}

// keptFor returns what a callback's parameter with some role gets, of all that the behaviour keeps.
func keptFor(callback *model.Callback, role model.Role) []vertex {
	continues := callback.On == model.Continue
	switch role {
	case model.Payload:
		if continues {
			return []vertex{keptContinue}
		}
	case model.State:
		if continues {
			return []vertex{keptContinuing}
		}
		if callback.Last {
			return []vertex{keptState, keptContinuing, keptLastState}
		}
		return []vertex{keptState}
	case model.Data:
		if callback.Last {
			return []vertex{keptData, keptLastData}
		}
		return []vertex{keptData}
	case model.From, model.Event, model.Other:
	}
	return nil
}

// handToStateFunction hands it the data of the results that name it, and of its own that keep the state.
func (b turn) handToStateFunction(own *model.Callback, inlet vertex) {
	for _, r := range own.Returns {
		if r.State == 0 && !r.Stops {
			b.connect(b.returned(b.gate(), r, r.Data), inlet, keeps, label{})
		}
	}
	var made []label
	for _, callback := range b.m.server.Callbacks {
		for _, r := range callback.Returns {
			if r.State == 0 {
				continue
			}
			kids := [shape.Width]shape.ID{b.atom(r.Tag).shape}
			kids[r.State-1] = b.atom(b.fn.Name).shape
			if l := (label{b.shapes.Tuple(r.Size, kids[:]...), field(r.Data)}); !slices.Contains(made, l) {
				made = append(made, l)
				b.connect(value{at: b.kept(keptResult)}, inlet, how{op: load, needs: loads.needs, join: State}, l)
			}
		}
	}
}

// answersIn returns the replies in an action or a list of them.
func (b builder) answersIn(actions value) value {
	if !b.m.server.RepliesByAction() {
		return value{}
	}
	return b.part(b.either(actions, b.element(actions)), b.heldBy(b.m.server.ReplyAction))
}

// replies returns the vertex that has the replies to the requests which come through a port.
func (b turn) replies(p *port, callback *model.Callback) vertex {
	if p.replies != 0 || p.outlet == 0 {
		return p.replies
	}
	p.replies = b.newExits(b.fn, 1)
	for _, r := range callback.Returns {
		b.copyTo(b.returned(p, r, r.Reply), p.replies)
		b.copyTo(b.answersIn(b.returned(p, r, r.Actions)), p.replies)
	}
	if b.m.server.RepliesByAction() && b.mayAnswerLater(p) {
		b.copyTo(value{at: b.kept(keptAnswer)}, p.replies)
	}
	return p.replies
}

// message makes the edges for a send, a request, a start or a reply.
func (c *library) message(m *model.Message) {
	payload, h := c.value(m.Payload), sends
	if m.Channel == model.Start {
		h = starts
	} else if !c.follows(Message) {
		return
	}
	if m.Channel == model.Call {
		c.returned = value{at: c.box(c.fn, c.id)}
	}
	for _, t := range c.callees {
		callback := t.callback()
		switch {
		case t.Via == cfa.Child:
		case t.To.ID != t.Import:
			c.connect(payload, c.box(t.function, t.To.ID), h, label{})
		case callback != nil:
			c.callBack(t, callback, m.Channel, payload, h)
		}
	}
}

// callBack makes the edges from a message to a callback, which gets just the request if the message is an envelope.
func (c *library) callBack(t target, callback *model.Callback, channel model.Channel, payload value, h how) {
	whole := payload
	for _, envelope := range c.cfa.Envelopes(t.From, t.module.server.Behaviour) {
		request := c.heldBy(envelope.Tagged)
		if callback.On&envelope.Channel != 0 {
			c.request(t, callback, c.part(payload, request), h)
		}
		whole = c.narrow(whole, missed, int32(request.shape))
	}
	if callback.On&channel != 0 {
		c.request(t, callback, whole, h)
	}
}

func (c *library) request(t target, callback *model.Callback, payload value, h how) {
	i := callback.Param(model.Payload)
	if i < 0 {
		return
	}
	args := make([]value, t.Arity)
	args[i] = payload
	p := c.port(t.function, args, t.Rows)
	for _, in := range c.addressed(t.module, t.From) {
		server := turn{c.graph.builder(t.function), in}
		way := server.admit(p)
		c.connect(payload, way.inlets+vertex(i), h, label{})
		if c.returned.at != 0 {
			c.connect(value{at: server.replies(way, callback)}, c.returned.at, answers, label{})
		}
	}
	if callback.Children != nil {
		c.children(callback, p)
	}
}

// children makes the edges from what a supervisor's init returns to the start functions.
func (c *library) children(init *model.Callback, p *port) {
	specs := library{builder: c.builder, returned: c.through(value{at: p.outlet}, returns, label{})}
	for _, list := range init.Children {
		start := c.either(specs.sequence(list).items...)
		for _, t := range c.callees {
			if t.Via != cfa.Child {
				continue
			}
			mfa := c.shapes.Tuple(3, c.atom(t.module.Name).shape, c.atom(t.Name).shape, shape.Any)
			for i, arg := range c.spread(c.part(start, label{mfa, 3}), t.Arity) {
				c.connect(arg, c.wholePort(t.function).inlets+vertex(i), starts, label{})
			}
		}
	}
}

// mayAnswerLater reports whether a state machine may keep the From of a call
// that comes through a port. It cannot if each row only puts it in {reply, From, _}.
func (b builder) mayAnswerLater(p *port) bool {
	if p.rows == nil {
		return true
	}
	events := make(map[flowgraph.VarID]bool)
	for _, row := range p.rows {
		b.m.Walk(b.m.List(b.m.Clauses[row].Patterns)[b.fn.callback().Param(model.Event)], func(_ flowgraph.TermID, t *flowgraph.Term) {
			if t.Kind == flowgraph.Bind {
				events[flowgraph.VarID(t.Ref)] = true
			}
		})
	}
	for _, use := range b.m.Uses[b.fn.Uses.Start:b.fn.Uses.End] {
		if events[use.Var] && !b.returnsAnswer(use.Node) {
			return true
		}
	}
	return false
}

// returnsAnswer reports whether a node builds a reply action as part of the function's result.
func (b builder) returnsAnswer(id flowgraph.NodeID) bool {
	n := &b.m.Nodes[id]
	if n.Kind != flowgraph.Eval || b.m.Terms[n.Term].Kind != flowgraph.Tuple {
		return false
	}
	if tag, _ := b.m.Atom(b.m.Kids(n.Term)[0]); tag != b.m.server.ReplyAction.Tag {
		return false
	}
	for n.Kind == flowgraph.Eval && b.m.Vars[n.Result].Kind == flowgraph.Temp {
		n = &b.m.Nodes[n.Next]
	}
	return n.Kind == flowgraph.Eval && b.m.Vars[n.Result].Kind == flowgraph.Ret && n.Func == b.fn.id
}
