package model

import "slices"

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
// State, and perhaps Data: what one callback returns there, the next one gets. That needs s and r.
type Behaviour struct {
	Name      string // of OTP's module
	Callbacks []Callback
	Envelopes []Envelope
	// ManyStates is set if one process runs any number of callback modules, each with a state, and hands a message to them all.
	ManyStates bool
}

// An Envelope is a plain message that a behaviour takes as a request: a tuple with the payload last.
type Envelope struct {
	Tag     string
	Size    int
	Channel Channel
}

// A Callback is a function that a behaviour calls.
type Callback struct {
	Name    string  // "" for a state function, which is any other exported function of this arity
	On      Channel // the set of channels whose messages it takes
	Params  []Role
	Returns []Return
	Last    bool // no other comes after it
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

// Stops reports whether only the Last callback can follow a result of this shape.
func (r Return) Stops() bool { return r.Tag == "stop" || r.Tag == "stop_and_reply" }

// The behaviours.
var (
	GenServer = &Behaviour{Name: "gen_server", Envelopes: genericEnvelopes, Callbacks: []Callback{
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
		{Name: "terminate", Last: true, Params: []Role{Other, State}},
	}}

	GenStatem = &Behaviour{Name: "gen_statem", Envelopes: genericEnvelopes, Callbacks: []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: []Return{{Tag: "ok", Size: 3, State: 2, Data: 3}, {Tag: "ok", Size: 4, State: 2, Data: 3, Actions: 4}}},
		{Name: "handle_event", On: Info | Call | Cast, Params: []Role{Event, Payload, State, Data}, Returns: transitions},
		{Name: "code_change", Params: []Role{Other, State, Data, Other}, Returns: []Return{{Tag: "ok", Size: 3, State: 2, Data: 3}}},
		{Name: "terminate", Last: true, Params: []Role{Other, State, Data}},
		{On: Info | Call | Cast, Params: []Role{Event, Payload, Data}, Returns: transitions},
	}}

	GenEvent = &Behaviour{Name: "gen_event", Envelopes: []Envelope{{"notify", 2, Cast}}, ManyStates: true, Callbacks: []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Returns: okState},
		{Name: "handle_event", On: Cast, Params: []Role{Payload, State}, Returns: okState},
		{Name: "handle_info", On: Info, Params: []Role{Payload, State}, Returns: okState},
		{Name: "handle_call", On: Call, Params: []Role{Payload, State}, Returns: []Return{
			{Tag: "ok", Size: 3, Reply: 2, State: 3}, {Tag: "ok", Size: 4, Reply: 2, State: 3}, {Tag: "remove_handler", Size: 2, Reply: 2},
		}},
		{Name: "code_change", Params: []Role{Other, State, Other}, Returns: okState},
		{Name: "terminate", Last: true, Params: []Role{Other, State}},
	}}

	Supervisor = &Behaviour{Name: "supervisor", Callbacks: []Callback{
		{Name: "init", On: Start, Params: []Role{Payload}, Children: []*Value{
			Each.of(childSpecs, Get.by(startKey, item)),
			Each.of(childSpecs, second(item)),
		}},
	}}

	genericEnvelopes = []Envelope{{"$gen_cast", 2, Cast}, {"$gen_call", 3, Call}}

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

// Speaks reports whether the behaviour takes the messages of another, which is nil for plain ones.
// Servers and state machines have the same protocol.
func (b *Behaviour) Speaks(sender *Behaviour) bool {
	return sender == nil || sender.Name == b.Name || len(b.Envelopes) > 0 && slices.Equal(b.Envelopes, sender.Envelopes)
}

// Envelope returns the plain message that the behaviour takes as a request of a channel, if there is one.
func (b *Behaviour) Envelope(channel Channel) (Envelope, bool) {
	i := slices.IndexFunc(b.Envelopes, func(e Envelope) bool { return e.Channel == channel })
	if i < 0 {
		return Envelope{}, false
	}
	return b.Envelopes[i], true
}

// Param returns the index of the parameter that has a role, or -1.
func (c *Callback) Param(role Role) int { return slices.Index(c.Params, role) }
