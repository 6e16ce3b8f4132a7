package flow

import (
	"erlflow/cfa"
	"erlflow/cfa/model"
	"erlflow/cfa/shape"
)

// message makes the edges for a send, a request, a start or a reply (rule 6).
func (c *modelCall) message(m *model.Message) {
	payload := c.value(m.Payload)
	kind := sends
	if m.Channel == model.Start {
		kind = starts
	} else if !c.follows(Message) {
		return
	}
	if m.Channel == model.Call {
		c.returned = value{at: c.inbound(c.fn, c.id)}
	}
	for _, t := range c.callees {
		callback := t.callback()
		switch {
		case t.Via == cfa.Child:
		case t.To.ID != t.Import:
			c.connect(payload, c.inbound(t.function, t.To.ID), kind, label{})
		case callback != nil:
			c.callBack(t, callback, m.Channel, payload, kind)
		}
	}
}

// callBack makes the edges from a message to a callback, which gets just the request if the message is an envelope.
func (c *modelCall) callBack(t target, callback *model.Callback, channel model.Channel, payload value, kind edgeKind) {
	whole := payload
	for _, envelope := range c.cfa.Envelopes(t.From, t.module.server.Behaviour) {
		request := c.heldBy(envelope.Tagged)
		if callback.On&envelope.Channel != 0 {
			c.request(t, callback, c.part(payload, request), kind)
		}
		whole = c.narrow(whole, missed, int32(request.shape))
	}
	if callback.On&channel != 0 {
		c.request(t, callback, whole, kind)
	}
}

func (c *modelCall) request(t target, callback *model.Callback, payload value, kind edgeKind) {
	i := callback.Param(model.Payload)
	if i < 0 {
		return
	}
	args := make([]value, t.Arity)
	args[i] = payload
	callee := c.variant(t.function, args, t.Rows)
	for _, in := range c.addressed(t.module, t.From) {
		server := loopBuilder{c.graph.builder(t.function), in}
		request := server.requestVariant(callee)
		c.connect(payload, request.formalIn+vertex(i), kind, label{})
		if c.returned.at != 0 {
			c.connect(value{at: server.replies(request, callback)}, c.returned.at, replies, label{})
		}
	}
	if callback.Children != nil {
		c.children(callback, callee)
	}
}

// children makes the edges from what a supervisor's init returns to the start functions.
func (c *modelCall) children(init *model.Callback, callee *variant) {
	specs := modelCall{builder: c.builder, returned: c.through(value{at: callee.formalOut}, returns, label{})}
	for _, list := range init.Children {
		start := c.either(specs.sequence(list).items...)
		for _, t := range c.callees {
			if t.Via != cfa.Child {
				continue
			}
			mfa := c.shapes.Tuple(3, c.atom(t.module.Name).shape, c.atom(t.Name).shape, shape.Any)
			for i, arg := range c.arguments(c.part(start, label{mfa, 3}), t.Arity) {
				c.connect(arg, c.generalVariant(t.function).formalIn+vertex(i), starts, label{})
			}
		}
	}
}
