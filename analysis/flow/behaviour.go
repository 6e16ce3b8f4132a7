package flow

import (
	"slices"

	"erlflow/cfa/model"
	"erlflow/cfa/shape"
	"erlflow/flowgraph"
)

// The slots: what a behaviour keeps between callbacks, each at a vertex.
const (
	stateSlot = iota
	dataSlot
	lastStateSlot // what only terminate can get
	lastDataSlot
	continuingStateSlot // the state for handle_continue
	continuationSlot
	resultSlot // a state machine's whole result, which names the next state function
	replySlot  // a reply in a state machine's actions, which may be that to any waiting call
	slotCount
)

var (
	keeps   = edgeKind{transition: leave, needs: Alias | Result, join: State}
	sends   = edgeKind{transition: jump, needs: Alias | Message, join: Send}
	replies = edgeKind{transition: leave, needs: Alias | Result | Message, join: Send}
	starts  = edgeKind{transition: jump, needs: Alias, join: Argument}
)

// callback returns the part that a function plays in a behaviour, or nil.
func (f *function) callback() *model.Callback {
	if f.module.server == nil {
		return nil
	}
	return f.module.server.Callback(f.module.Module, f.id)
}

// slot returns one of the things that the behaviour of a callback keeps.
func (b loopBuilder) slot(which vertex) vertex {
	if b.slots == 0 {
		b.slots = b.newEntryExits(b.fn, slotCount)
	}
	return b.slots + which
}

// returned returns a field of what a callback returns through a variant.
func (b builder) returned(callee *variant, r model.Return, position int) value {
	if position == 0 {
		return value{}
	}
	return b.part(value{at: callee.formalOut}, b.tagged(r.Tagged(), position))
}

// tagged returns the label for a position in some tagged tuples.
func (b builder) tagged(t model.Tagged, position int) label {
	return label{b.shapes.Tuple(t.Size, b.atom(t.Tag).shape), field(position)}
}

// heldBy returns the label for what some tagged tuples hold.
func (b builder) heldBy(t model.Tagged) label { return b.tagged(t, t.Size) }

// connectCallback makes the edges from one callback to the next (rule 7).
func (b loopBuilder) connectCallback(callback *model.Callback) {
	callee := b.instanceVariant()
	if callee.formalOut == 0 {
		return
	}
	for i, role := range callback.Params {
		b.passSlots(callback, role, callee.formalIn+vertex(i))
	}
	for _, r := range callback.Returns {
		state, data := vertex(stateSlot), vertex(dataSlot)
		if r.Stops {
			state = lastStateSlot
			data = lastDataSlot
		}
		b.connect(b.stateUnlessContinuing(callee, r), b.slot(state), keeps, label{})
		b.connect(b.returned(callee, r, r.Data), b.slot(data), keeps, label{})
		b.connect(b.repliesIn(b.returned(callee, r, r.Actions)), b.slot(replySlot), replies, label{})
	}
	if b.module.server.HasStateFunctions() {
		b.connect(value{at: callee.formalOut}, b.slot(resultSlot), keeps, label{})
	}
}

// stateUnlessContinuing makes the edges for a result with {continue, C}, and returns the state in any other.
func (b loopBuilder) stateUnlessContinuing(callee *variant, r model.Return) value {
	if r.Continue == 0 || b.module.server.Taking(b.module.Module, model.Continue) == 0 {
		return b.returned(callee, r, r.State)
	}
	next := b.heldBy(b.module.server.Continuation)
	result := value{at: callee.formalOut}
	kids := [shape.Width]shape.ID{b.atom(r.Tag).shape}
	kids[r.Continue-1] = next.shape
	continuing := b.shapes.Tuple(r.Size, kids[:]...)
	b.connect(b.part(b.returned(callee, r, r.Continue), next), b.slot(continuationSlot), keeps, label{})
	b.connect(b.part(result, label{continuing, field(r.State)}), b.slot(continuingStateSlot), keeps, label{})
	return b.part(b.narrow(result, missed, int32(continuing)), b.tagged(r.Tagged(), r.State))
}

// passSlots makes the edges from what the behaviour keeps to a parameter of a callback.
func (b loopBuilder) passSlots(callback *model.Callback, role model.Role, formalIn vertex) {
	if role == model.Data && callback.StateFunction {
		b.passToStateFunction(callback, formalIn)
		return
	}
	for _, which := range slotsFor(callback, role) {
		b.copyTo(value{at: b.slot(which)}, formalIn)
	}
}

// slotsFor returns what a callback's parameter with some role gets, of all that the behaviour keeps.
func slotsFor(callback *model.Callback, role model.Role) []vertex {
	continues := callback.On == model.Continue
	switch role {
	case model.Payload:
		if continues {
			return []vertex{continuationSlot}
		}
	case model.State:
		if continues {
			return []vertex{continuingStateSlot}
		}
		if callback.Last {
			return []vertex{stateSlot, continuingStateSlot, lastStateSlot}
		}
		return []vertex{stateSlot}
	case model.Data:
		if callback.Last {
			return []vertex{dataSlot, lastDataSlot}
		}
		return []vertex{dataSlot}
	case model.From, model.Event, model.Other:
	}
	return nil
}

// passToStateFunction hands it the data of the results that name it, and of its own that keep the state.
func (b loopBuilder) passToStateFunction(own *model.Callback, formalIn vertex) {
	for _, r := range own.Returns {
		if r.State == 0 && !r.Stops {
			b.connect(b.returned(b.instanceVariant(), r, r.Data), formalIn, keeps, label{})
		}
	}
	var made []label
	for _, callback := range b.module.server.Callbacks {
		for _, r := range callback.Returns {
			if r.State == 0 {
				continue
			}
			kids := [shape.Width]shape.ID{b.atom(r.Tag).shape}
			kids[r.State-1] = b.atom(b.fn.Name).shape
			l := label{b.shapes.Tuple(r.Size, kids[:]...), field(r.Data)}
			if !slices.Contains(made, l) {
				made = append(made, l)
				b.connect(value{at: b.slot(resultSlot)}, formalIn, edgeKind{op: load, needs: loads.needs, join: State}, l)
			}
		}
	}
}

// repliesIn returns the replies in an action or a list of them.
func (b builder) repliesIn(actions value) value {
	if !b.module.server.RepliesByAction() {
		return value{}
	}
	return b.part(b.either(actions, b.element(actions)), b.heldBy(b.module.server.ReplyAction))
}

// replies returns the vertex that has the replies to the requests which come through a variant.
func (b loopBuilder) replies(callee *variant, callback *model.Callback) vertex {
	if callee.replies != 0 || callee.formalOut == 0 {
		return callee.replies
	}
	callee.replies = b.newExits(b.fn, 1)
	for _, r := range callback.Returns {
		b.copyTo(b.returned(callee, r, r.Reply), callee.replies)
		b.copyTo(b.repliesIn(b.returned(callee, r, r.Actions)), callee.replies)
	}
	if b.module.server.RepliesByAction() && b.mayReplyLater(callee) {
		b.copyTo(value{at: b.slot(replySlot)}, callee.replies)
	}
	return callee.replies
}

// mayReplyLater reports whether a state machine may keep the From of a call
// that comes through a variant. It cannot if each row only puts it in {reply, From, _}.
func (b builder) mayReplyLater(callee *variant) bool {
	if callee.rows == nil {
		return true
	}
	events := make(map[flowgraph.VarID]bool)
	position := b.fn.callback().Param(model.Event)
	for _, row := range callee.rows {
		b.module.Walk(b.module.List(b.module.Clauses[row].Patterns)[position], func(_ flowgraph.TermID, t *flowgraph.Term) {
			if t.Kind == flowgraph.Bind {
				events[flowgraph.VarID(t.Ref)] = true
			}
		})
	}
	for _, use := range b.module.Uses[b.fn.Uses.Start:b.fn.Uses.End] {
		if events[use.Var] && !b.returnsReply(use.Node) {
			return true
		}
	}
	return false
}

// returnsReply reports whether a node builds a reply action as part of the function's result.
func (b builder) returnsReply(id flowgraph.NodeID) bool {
	n := &b.module.Nodes[id]
	if n.Kind != flowgraph.Eval || b.module.Terms[n.Term].Kind != flowgraph.Tuple {
		return false
	}
	if tag, _ := b.module.Atom(b.module.Kids(n.Term)[0]); tag != b.module.server.ReplyAction.Tag {
		return false
	}
	for n.Kind == flowgraph.Eval && b.module.Vars[n.Result].Kind == flowgraph.Temp {
		n = &b.module.Nodes[n.Next]
	}
	return n.Kind == flowgraph.Eval && b.module.Vars[n.Result].Kind == flowgraph.Ret && n.Func == b.fn.id
}
