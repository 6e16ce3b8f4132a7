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
	Continue                     // what a returned Continuation holds
	Reply
)

// A Behaviour is a server loop that calls back into a module. It keeps a
// State, and perhaps Data: what one callback returns there, the next one gets. That needs s and r.
//
// The readers know no behaviour, callback or atom by name. They go by these fields, each of which may be empty.
// Only the order of a state machine's events is not here: erlflow_statem.erl, in the shim, keeps that queue.
type Behaviour struct {
	Name      string // of OTP's module
	Callbacks []Callback
	Envelopes []Envelope
	// ManyStates is set if one process runs any number of callback modules, each with a state, and hands a message to them all.
	ManyStates bool
	// Imitated is set if other libraries call the same callbacks, as do modules that wrap a callback module.
	Imitated bool

	// Events are what a parameter with the role Event gets, by channel. That of a Call holds the From.
	Events map[Channel]Tagged
	// Continuation, in a result, holds the message of the next callback: the one on Continue.
	Continuation Tagged
	// ReplyAction, in a result, holds a reply to any waiting call. The From follows its tag.
	ReplyAction Tagged
	// ModuleChanges are the tags of the actions that hand the process to another callback module.
	ModuleChanges []string
	// TemplateStrategy is the one of a callback's Strategies under which each start of a child adds arguments.
	TemplateStrategy string
}

// A Tagged is the atom Tag if Size is 0, and else the tuples of that size that
// start with it. The value that such a tuple holds is its last element.
type Tagged struct {
	Tag  string
	Size int
}

// An Envelope is a plain message that holds a request.
type Envelope struct {
	Tagged
	Channel Channel
}

// A Callback is a function that a behaviour calls.
type Callback struct {
	Name string
	// StateFunction is set in place of a Name. Any other exported function of
	// this arity is then the callback, while the State is its name.
	StateFunction bool

	On      Channel // the set of channels whose messages it takes
	Params  []Role
	Returns []Return
	Last    bool // no other comes after it

	// These are computed from Returned, with one value for each notation.
	Children   []*Value // lists of {Module, Name, Args}, which the behaviour applies
	Strategies []*Value // an atom, which says how it does so
}

// A Role says what a callback's parameter gets.
type Role uint8

// The roles.
const (
	Other   Role = iota // nothing of the program's
	Payload             // the message
	From                // where the reply to the message goes
	Event               // one of the behaviour's Events
	State
	Data
)

// A Return is one kind of result of a callback, with Tag and Size as in a
// [Tagged]. The other numbers are positions in that tuple, or 0. State and Data
// that it does not give stay as they were.
type Return struct {
	Tag         string
	Size        int
	State, Data int
	Reply       int
	Continue    int  // may be a Continuation
	Actions     int  // may be a ReplyAction, or a list with some
	Stops       bool // only the Last callback can follow
}

// Tagged returns the results of this kind.
func (r Return) Tagged() Tagged { return Tagged{r.Tag, r.Size} }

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

// HasStateFunctions reports whether the State may name the next callback.
func (b *Behaviour) HasStateFunctions() bool {
	return slices.ContainsFunc(b.Callbacks, func(c Callback) bool { return c.StateFunction })
}

// RepliesByAction reports whether the behaviour has a ReplyAction.
func (b *Behaviour) RepliesByAction() bool { return b.ReplyAction != Tagged{} }

// Param returns the index of the parameter that has a role, or -1.
func (c *Callback) Param(role Role) int { return slices.Index(c.Params, role) }
