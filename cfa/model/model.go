// Package model describes what library functions do with values.
//
// Each function is described once, as an expression in a small algebra of
// [Value]s. Three readers give the algebra a meaning, each at every call
// on its own: the edge solver, over funs and pids; the flow analysis, over
// access paths; and the replay, over shadow values. Where the outcome depends
// on data, a Value names the [Selector] that a runner reports.
//
// The linter holds every switch on an [Op], a [SelectorKind], a [Role] or a [Where]
// to name them all, so it lists the readers that a new one has yet to reach. A switch
// that is right for any new one says why, and is exempt.
//
// A model takes the place of the function's code, even where that is in scope.
// A value that enters a function with no model is not followed further.
//
// # Awareness
//
// Taking a value out of a structure needs s. Handing one to a callback, to an
// applied function or to a new process needs a, and so does taking it out of
// the argument list to do so. A return from the user's code needs r. The
// payload of any message but a Start needs m.
package model

import (
	"slices"

	"erlflow/flowgraph"
)

// A Model describes one function. At most one of Loop, Apply and Message is set.
type Model struct {
	Result   *Value
	Loop     *Loop
	Apply    *Apply
	Message  *Message
	Register *Register
	Enter    *Enter

	// The selectors that its parts name, without constants and repeats: those
	// of the arguments, and those that need the result.
	Before, After []Selector
}

// A Loop calls a fun in the caller's process, once for each element of a list
// or until the function sees fit to stop. Exceptions pass through it.
type Loop struct {
	Fun   int      // which argument
	Over  *Value   // gives Item; nil for a single call
	Args  []*Value // of each call
	Yield *Value   // what each call adds to Results; may be nil

	// For a fold: the first Acc, each next one, and the number of calls.
	Init, Next *Value
	Count      Selector

	Filters bool // the result depends on which of the calls returned true: see Accepted
}

// An Apply calls a function whose arguments are in a list.
type Apply struct {
	Where        Where
	Supervised   bool   // it is Later, and a supervisor runs it to start a child
	Fun          *Value // or else:
	Module, Name *Value
	Args         *Value // a list; nil for none
}

// Where is the process in which an Apply runs.
type Where uint8

// The processes.
const (
	Here   Where = iota // in place of the call itself, which is a tail call if it stands in tail position
	Child               // in a new process, the Spawned one
	Remote              // in this process or another, while the caller waits for Returned; exceptions are not followed
	Later               // in a new process that no runner can tie to the call, so only the edge is known
)

// A Message sends Payload to a process.
type Message struct {
	Channel   Channel
	Behaviour *Behaviour // whose callbacks take it; nil for Info and Reply
	// To is a pid or a name in any of OTP's notations, or for a Reply the From.
	// It is nil for a Start that makes a new process, the Spawned one.
	To      *Value
	Payload *Value // Opaque where a timer carries it
	Module  *Value // the callback module, where the call names one
}

// Fingerprint returns the selector that tells the payload from others. It must not be Opaque.
func (m *Message) Fingerprint() Selector { return Fingerprint.of(m.Payload) }

// Request returns the selector that identifies the message, or for a Reply the call that it answers.
func (m *Message) Request() Selector {
	if m.Channel == Reply {
		return Fingerprint.of(m.To)
	}
	return Selector{Kind: Tag}
}

// A Register gives a process a name, in any of OTP's notations: an atom,
// {local, Name}, {global, Name} or {via, Module, Name}.
type Register struct{ Name, Pid *Value }

// An Enter turns the caller's process into a server of a callback module, and never returns.
// No runner follows State and Data, which may be nil, so flows end there.
type Enter struct{ Module, State, Data *Value }

// Lookup returns the model of a function, or nil. Operators are functions of the module erlang.
func Lookup(f flowgraph.MFA) *Model { return models()[f] }

// Of returns the model of what a Builtin, Call or Send calls, or nil.
func Of(m *flowgraph.Module, n *flowgraph.Node) *Model {
	if callee := m.Callee(n); callee != nil && callee.Local == 0 && n.Kind != flowgraph.FunRef {
		return Lookup(callee.MFA)
	}
	return nil
}

// Mockable returns the modules with models that a test can replace. No mock can do without the others.
func Mockable() (modules []string) {
	for f := range models() {
		if IsMockable(f.Module) && !slices.Contains(modules, f.Module) {
			modules = append(modules, f.Module)
		}
	}
	return modules
}

// IsMockable reports whether a module with models is among [Mockable].
func IsMockable(module string) bool {
	return module != "erlang" && module != "lists" && module != "maps"
}

// Inline reports whether the model is an Apply in place of the call.
func (m *Model) Inline() bool { return m.Apply != nil && m.Apply.Where == Here }

// gather fills in Before and After.
func (m *Model) gather() {
	m.selectIn(m.Result)
	if l := m.Loop; l != nil {
		m.selectIn(l.Over, l.Yield, l.Init, l.Next)
		m.selectIn(l.Args...)
		m.selects(l.Count)
	}
	if a := m.Apply; a != nil && (a.Where == Child || a.Where == Remote) {
		m.selects(Selector{Kind: Tag})
	}
	if msg := m.Message; msg != nil && msg.Payload.Op != Opaque {
		m.selects(msg.Fingerprint())
		m.selects(msg.Request())
		if msg.Channel == Call {
			m.selects(Selector{Kind: ReplyFingerprint})
		}
	}
}

func (m *Model) selectIn(values ...*Value) {
	for _, v := range values {
		if v != nil && v.Op != Opaque {
			m.selects(v.By)
			m.selectIn(v.Kids...)
		}
	}
}

func (m *Model) selects(selectors ...Selector) {
	for _, s := range selectors {
		list := &m.Before
		if s.Kind.NeedsResult() {
			list = &m.After
		}
		if s.Kind == Accepted {
			m.Loop.Filters = true
		} else if !s.Kind.signature().unreported && !slices.Contains(*list, s) {
			*list = append(*list, s)
		}
	}
}
