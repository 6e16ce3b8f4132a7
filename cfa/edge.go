package cfa

import (
	"erlflow/flowgraph"
)

// A Node is a node of some module of the program.
type Node = flowgraph.Ref[flowgraph.NodeID]

// A Func is a function or fun of some module of the program.
type Func = flowgraph.Ref[flowgraph.FuncID]

// A Kind is one of the three computed kinds of edge.
type Kind uint8

// The kinds of edge.
const (
	Call    Kind = iota // to an Import; it stands for the return too
	Throw               // from a Raise to a Handler or a Catch
	Message             // from a send to a Receive or a callback's Import, or from a reply to its request
)

// String returns "call", "throw" or "message".
func (k Kind) String() string { return [...]string{"call", "throw", "message"}[k] }

// Via says how an edge comes about, and so what passes along it.
type Via uint8

// The ways. Those up to Request are of the kind Call.
const (
	Direct   Via = iota // the source names the callee
	Modelled            // the same, but a model stands in for the callee's code, so no value passes
	Dynamic             // a CallFun or CallDynamic, or an Apply in place of the call
	Looped              // the fun of the model's Loop
	Spawn               // an Apply that is not in place of the call: a spawn, a remote call or a timer
	Start               // to a behaviour's init/1
	Child               // from the start of a supervisor to the start function of a child
	Request             // a behaviour's call, cast or event, to the callback that takes it

	Raise // of the kind Throw

	Send  // a plain message
	Reply // an explicit reply, to the node that made the request
)

// String returns the name in lower case.
func (v Via) String() string {
	return [...]string{"direct", "modelled", "dynamic", "looped", "spawn", "start", "child", "request", "raise", "send", "reply"}[v]
}

// Kind returns the kind of the edges that come about this way.
func (v Via) Kind() Kind {
	switch v {
	case Raise:
		return Throw
	case Send, Reply:
		return Message
	default:
		return Call
	}
}

// inProcess reports whether the callee runs on the caller's stack, so that its
// exceptions and its receives are the caller's.
func (v Via) inProcess() bool { return v == Direct || v == Dynamic || v == Looped }

// An Edge is a call, throw or message edge.
type Edge struct {
	From, To Node
	// Rows are those of a Receive or a Handler that can match. For a Start, a
	// Request or a Send to a callback they are rows of the callback's Head.
	// Every other edge has AllRows.
	Rows Rows
	Via  Via
	// Loose marks an edge that exists only because its source is open.
	Loose bool
}

// Kind returns the kind of the edge.
func (e Edge) Kind() Kind { return e.Via.Kind() }

// Rows is a set of a node's rows, numbered from 0. The rows from 63 on share one bit.
type Rows uint64

// AllRows has every row.
const AllRows = ^Rows(0)

// Has reports whether row n.Rows.Start+i of the node n is in the set.
func (r Rows) Has(i int) bool { return r&rowBit(i) != 0 }

func rowBit(i int) Rows { return 1 << min(i, 63) }

// Openness is the set of reasons for which a node may reach more than its firm edges say.
type Openness uint8

// The reasons.
const (
	Leaves  Openness = 1 << iota // a target is outside the scope
	Unknown                      // the callee or destination may come from outside the scope
	Widened                      // a set of values grew past its cap, and the rest were not followed
	Shared                       // the destination is known, but code outside the scope may hold its name or take its messages
	Crowded                      // the destination runs many receives that would take the message and do not expect it
)

// Names returns the reasons in lower case.
func (o Openness) Names() []string {
	var names []string
	for i, name := range []string{"leaves", "unknown", "widened", "shared", "crowded"} {
		if o&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}
