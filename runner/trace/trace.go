// Package trace is the contract between the runners and the replay engine.
//
// A runner reports, for each process, just enough to rebuild its path through
// the flow graph. A [Plan] lists the points at which it must do so. An event is
// the number of a point or a marker, followed by its payload: one word for each
// selector, or for a sequence its length and then its words.
//
// # Between events
//
// The path from one event to the next is determined, so most nodes have no
// point. Code that is Outside, or not in the plan, is plain and reports nothing.
//
//   - Every entry of a function reports: the Row of its head that matched, the
//     Fault of its head if none did, or Enter if it has no head.
//   - Every other Row that is taken reports, except the one that ends a loop.
//   - A call that may run plain code reports Resume when it returns and Fault
//     when it raises. Local calls that cannot are silent, and so are tail calls.
//   - A call of a modelled function reports both even in tail position, where
//     the replay returns at once. Only apply and hibernate are true tail calls.
//   - An error of the runtime reports Fault at its node, before any other event.
//     A Raise is silent.
//   - An exception is thus reported by every frame that could have lost track of
//     it: at calls that report their end, at comprehensions that it leaves, and at handlers.
//
// The replay walks past a node only once a later event, or the end of the process,
// shows that it did not fail. At the end it walks on to the next node that must
// report, so a runner has to make each event safe from a kill before it goes on.
//
// # Across plain code
//
// Plain code may hand on what it got, or anything else. So a runner checks, and
// says with a [Marker] what it has found. Where it confirms nothing, the route is unknown.
//
//   - After a call of anything but a local function, the next entry is that of the
//     callee, with the arguments as they were given, unless a Detour comes first.
//   - A term that plain code has held, such as a server's state, counts only if it comes back as the very term.
//   - A message counts only if it is the one that has the tag. Where plain code takes it for
//     a callback, or takes the reply to it, its fingerprint must be the same too.
//
// # Between processes
//
// A send or a spawn reports a fresh tag, and whatever takes the message or
// starts in the new process reports that tag as its [Origin]. Events reach the
// [Sink] in causal order: those of a sender up to the send come before the
// receiver's event, and those of a server up to its reply before the caller's Resume.
package trace

import (
	"time"

	"erlflow/flowgraph"
)

// Nobody is a process whose only events are Born. A runner may have it take any
// tag that no other process will report, and the sink can then forget the message.
const Nobody Process = 0

// An Origin says where a message comes from. It is Unknown, or else the tag of the send.
type Origin = uint32

// The origins.
const (
	Unknown  Origin = iota // plain code, a timer or the runtime
	FirstTag               // tags are at least this, and unique in a run
)

// Keys turns terms into words, just as the runner's own selectors do. Exactly
// equal terms have the same key, and others almost never.
type Keys interface {
	Atom(name string) uint32
	Constant(m *flowgraph.Module, ground flowgraph.TermID) uint32
}

// A Process identifies a process, or a stretch of its life, within a run.
type Process uint64

// A TestID identifies a test within a run. Zero is outside any test.
type TestID int32

// A Test is one test case, or one call from the command line.
type Test struct {
	Framework string // eunit, ct or call
	Module    string // the test module or suite
	Function  string // the test function, generator or case; for a call, its text
	Detail    string // what tells apart the tests of one Function: a line and title, or the groups
}

// An Outcome is how a test ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// A Sink takes what a runner reports. One goroutine at a time may call it, and
// a runner waits for it: no event is dropped.
type Sink interface {
	// Events takes whole events of one process. The slice is the caller's.
	// A call with none, for Nobody, lets the sink do now what it must before the first.
	Events(p Process, events []uint32)
	// Describe says, at any time before Exit, which function a process started
	// in, as lists:map/2, and its registered name if it has one.
	Describe(p Process, initial, name string)
	// Exit says that a process has no more events.
	Exit(p Process)

	// BeginTest announces a test, before any process works for it.
	BeginTest(id TestID, test Test)
	// Attribute says that the next events of a process belong to a test.
	Attribute(p Process, id TestID)
	// EndTest gives the result of a test. Events for it may still follow.
	EndTest(id TestID, outcome Outcome, took time.Duration)

	// Incomplete says that some events are lost, and why.
	Incomplete(reason string)
}
