package model

import (
	"slices"

	"erlflow/flowgraph"
)

// A Channel is a way in which a value reaches a process.
type Channel uint8

// The channels.
const (
	Info     Channel = 1 << iota // a plain message
	Call                         // a request that waits for a Reply
	Cast                         // a request that does not
	Start                        // the argument of init/1
	Continue                     // the C of a returned {continue, C}
	Reply
)

// A Behaviour is a server loop that calls back into a module. It keeps a
// State, and perhaps Data, for each module in each process: what one callback
// returns there, the next one gets. That needs s and r.
type Behaviour struct {
	Name      string
	Callbacks []Callback
}

// A Callback is a function that a behaviour calls.
type Callback struct {
	Name    string  // "" for a state function, which is any other exported function of this arity
	On      Channel // the set of channels whose messages it takes
	Params  []Role
	Returns []Return
	// Children are lists of {Module, Name, Args}, computed from Returned, that the behaviour applies.
	Children []*Value
}

// A Role says what a callback's parameter gets.
type Role uint8

// The roles.
const (
	Other   Role = iota // nothing of the program's
	Payload             // the message
	From                // where the reply to the message goes
	Event               // {call, From} for a Call
	State
	Data
)

// A Return is one shape of a callback's result: the atom Tag if Size is 0, else
// a tuple that starts with it. The other fields are positions in that tuple,
// or 0. State and Data that it does not give stay as they were.
type Return struct {
	Tag         string
	Size        int
	State, Data int
	Reply       int
	Continue    int // may hold {continue, C}
	Actions     int // may hold {reply, From, Reply}, or a list with some
}

// The behaviours.
var (
	GenServer = &Behaviour{"gen_server", []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: []Return{{Tag: "ok", Size: 2, State: 2}, {Tag: "ok", Size: 3, State: 2, Continue: 3}}},
		{Name: "handle_call", On: Call, Params: []Role{Payload, From, State}, Returns: append([]Return{
			{Tag: "reply", Size: 3, Reply: 2, State: 3},
			{Tag: "reply", Size: 4, Reply: 2, State: 3, Continue: 4},
			{Tag: "stop", Size: 4, Reply: 3, State: 4},
		}, serverGoesOn...)},
		{Name: "handle_cast", On: Cast, Params: []Role{Payload, State}, Returns: serverGoesOn},
		{Name: "handle_info", On: Info, Params: []Role{Payload, State}, Returns: serverGoesOn},
		{Name: "handle_continue", On: Continue, Params: []Role{Payload, State}, Returns: serverGoesOn},
		{Name: "code_change", Params: []Role{Other, State, Other}, Returns: okState},
		{Name: "terminate", Params: []Role{Other, State}},
	}}

	GenStatem = &Behaviour{"gen_statem", []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: []Return{{Tag: "ok", Size: 3, State: 2, Data: 3}, {Tag: "ok", Size: 4, State: 2, Data: 3}}},
		{Name: "handle_event", On: Info | Call | Cast, Params: []Role{Event, Payload, State, Data}, Returns: transitions},
		{Name: "code_change", Params: []Role{Other, State, Data, Other}, Returns: []Return{{Tag: "ok", Size: 3, State: 2, Data: 3}}},
		{Name: "terminate", Params: []Role{Other, State, Data}},
		{On: Info | Call | Cast, Params: []Role{Event, Payload, Data}, Returns: transitions},
	}}

	GenEvent = &Behaviour{"gen_event", []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: okState},
		{Name: "handle_event", On: Cast, Params: []Role{Payload, State}, Returns: okState},
		{Name: "handle_info", On: Info, Params: []Role{Payload, State}, Returns: okState},
		{Name: "handle_call", On: Call, Params: []Role{Payload, State}, Returns: []Return{
			{Tag: "ok", Size: 3, Reply: 2, State: 3}, {Tag: "ok", Size: 4, Reply: 2, State: 3}, {Tag: "remove_handler", Size: 2, Reply: 2},
		}},
		{Name: "code_change", Params: []Role{Other, State, Other}, Returns: okState},
		{Name: "terminate", Params: []Role{Other, State}},
	}}

	Supervisor = &Behaviour{"supervisor", []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Children: []*Value{
			Each.of(childSpecs, Get.by(startKey, item)),
			Each.of(childSpecs, second(item)),
		}},
	}}

	okState      = []Return{{Tag: "ok", Size: 2, State: 2}, {Tag: "ok", Size: 3, State: 2}}
	serverGoesOn = []Return{{Tag: "noreply", Size: 2, State: 2}, {Tag: "noreply", Size: 3, State: 2, Continue: 3}, {Tag: "stop", Size: 3, State: 3}}
	startKey     = Selector{Kind: ConstKey, Atom: "start"}
	childSpecs   = second(second(returned))
	transitions  = slices.Concat(keeping("keep_state"), keeping("repeat_state"), []Return{
		{Tag: "next_state", Size: 3, State: 2, Data: 3},
		{Tag: "next_state", Size: 4, State: 2, Data: 3, Actions: 4},
		{Tag: "stop"},
		{Tag: "stop", Size: 2},
		{Tag: "stop", Size: 3, Data: 3},
		{Tag: "stop_and_reply", Size: 3, Actions: 3},
		{Tag: "stop_and_reply", Size: 4, Actions: 3, Data: 4},
	})
)

func keeping(tag string) []Return {
	return []Return{
		{Tag: tag, Size: 2, Data: 2},
		{Tag: tag, Size: 3, Data: 2, Actions: 3},
		{Tag: tag + "_and_data"},
		{Tag: tag + "_and_data", Size: 2, Actions: 2},
	}
}

// BehaviourOf returns the behaviour whose callback module m is, or nil. The
// -behaviour attribute is optional, so the exports decide.
func BehaviourOf(m *flowgraph.Module) *Behaviour {
	exports := func(name string, arity int) bool { return m.Funcs[m.Lookup(name, arity)].Exported }
	declares := func(b *Behaviour) bool { return slices.Contains(m.Behaviours, b.Name) }
	switch {
	case !exports("init", 1):
		return nil
	case exports("callback_mode", 0):
		return GenStatem
	case exports("handle_call", 3), exports("handle_cast", 2), declares(GenServer):
		return GenServer
	case exports("handle_event", 2), declares(GenEvent):
		return GenEvent
	case declares(Supervisor), slices.ContainsFunc(m.Callees, startsSupervisor):
		return Supervisor
	case exports("handle_info", 2) && len(m.Behaviours) == 0:
		return GenServer
	default:
		return nil
	}
}

func startsSupervisor(c flowgraph.Callee) bool {
	return c.Module == Supervisor.Name && c.Name == "start_link"
}

// Callback returns the part that a function of the behaviour's callback module
// plays, or nil. The behaviour may be nil.
func (b *Behaviour) Callback(m *flowgraph.Module, id flowgraph.FuncID) *Callback {
	f := &m.Funcs[id]
	if b == nil || !f.Exported {
		return nil
	}
	for i := range b.Callbacks {
		c := &b.Callbacks[i]
		if len(c.Params) == f.Arity && (c.Name == f.Name || c.Name == "" && !handlesAllEvents(m)) {
			return c
		}
	}
	return nil
}

// handlesAllEvents reports whether a state machine has handle_event/4 in place of state functions.
func handlesAllEvents(m *flowgraph.Module) bool { return m.Funcs[m.Lookup("handle_event", 4)].Exported }
