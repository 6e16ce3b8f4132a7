package flowgraph

import (
	"slices"

	"erlflow/erlparse/source"
)

// A Kind says what a node does.
type Kind uint8

// The kinds of node. Each comment names the fields that the kind uses, beside
// Next and, if it has a value, Result.
const (
	_ Kind = iota

	Import  // defines the function's Params
	Context // defines a fun's Captures, and Self as a closure over them
	Return  // returns Args[0]; it is Dead if the function only makes tail calls or raises

	Eval    // the value of Term: a copy, a constant, a structure of operands, a record's field
	Match   // matches Args[0] against the pattern Term, or fails with badmatch
	Builtin // Callees[Ref](Args): an operator, or a BIF that neither waits nor calls back
	Closure // makes the fun Funcs[Ref], capturing Args
	FunRef  // fun Callees[Ref]

	Call        // Callees[Ref](Args)
	CallFun     // Args[0](Args[1:])
	CallDynamic // Args[0]:Args[1](Args[2:])
	Send        // Args[0] ! Args[1]; Callees[Ref] is erlang:send/2
	Raise       // Callees[Ref](Args), where that is throw, error, exit or raise; see Module.Raised

	Branch  // takes the first of Rows that matches Args; see Form
	Receive // Rows have one pattern. With a timeout, Args[0], the last row has none and is the after section

	Try        // starts the region that Partner, a Handler, Catch or Finally, protects
	Handler    // takes the first of Rows that matches class, reason and stack trace, or raises again
	Catch      // the value of "catch X" when X raises
	Finally    // starts an after section, on both ways in; Slot keeps the exception, if any
	EndFinally // raises again what the Finally, Partner, kept

	Comprehend // starts a comprehension of the given Form; Slot gathers it; Partner is the Collect
	Iterate    // starts to walk Args, several if zipped; Next is the Generate
	Generate   // takes the next element; see Module.Loop. Slot and the slots after it walk Partner's Args
	Yield      // adds Args[0], or the key and value Args[0] and Args[1], to Partner, the Comprehend
	Collect    // the value that Partner, the Comprehend, has gathered
)

// A Form is the source construct behind a Branch, which decides the error when
// no row matches, or the collection that a Comprehend builds.
type Form uint8

// The forms.
const (
	_ Form = iota

	Head    // a function's clauses, matched position by position: function_clause
	Case    // {case_clause, V}
	If      // no subject: if_clause
	TryOf   // the of section, which the Try no longer protects: {try_clause, V}
	AndAlso // rows true and false: {badarg, V}
	OrElse  // rows true and false: {badarg, V}
	Filter  // rows true and false: {bad_filter, V}; for a guard test, no subject and a guard on the first row
	Maybe   // P ?= V. The first row goes on with the rest of the maybe; the second takes all else, to the Else if any
	Else    // the else section of a maybe: {else_clause, V}

	ListOf
	BinaryOf
	MapOf
)

// A Node is one step of a function.
type Node struct {
	Kind Kind
	Form Form
	Tail bool // a call in tail position
	Dead bool // no path reaches it, since all the ways to it raise
	Bare bool // the source named the callee without a module
	// Optional marks a node that runs only if a parse transform's code so chooses, and
	// is in none of the user's statements there, as are the arguments of a call to a logger.
	Optional bool

	Func FuncID
	// Next is the successor. For a node with Rows, or a Try's Partner, it is
	// where the arms join; control gets there only through them.
	Next    NodeID
	Partner NodeID
	Handler NodeID // the innermost Handler, Catch or Finally of this Func that protects the node

	Result VarID // 0 if the value is dropped
	Slot   Slot  // for a Branch, Receive or Try: the slot in which its arms leave its value, if that is kept
	Ref    int32
	Term   TermID
	Args   Terms // operands: each a UseOf or a ground term
	Rows   Range[ClauseID]

	Span source.Span
	At   source.Pos // gives the line in stack traces
}

// A Clause is one row of a node, and the neighborhood edge that leaves it.
type Clause struct {
	Node     NodeID
	Patterns Terms
	Guard    TermID // an AnyOf, or 0
	Body     NodeID
	Span     source.Span
	At       source.Pos
	HeadEnd  source.Pos // of the patterns and the guard; 0 if the source has none
}

// IsCall reports whether the kind is one of the three kinds of call.
func (k Kind) IsCall() bool { return k == Call || k == CallFun || k == CallDynamic }

// Callee returns the function that a Builtin, FunRef, Call, Send or Raise
// names, and nil for any other node.
func (m *Module) Callee(n *Node) *Callee {
	switch n.Kind {
	case Builtin, FunRef, Call, Send, Raise:
		return &m.Callees[n.Ref]
	default:
		return nil
	}
}

// Raised returns the class of a Raise, or "" if only a run knows it, and the
// operand that is its reason.
//
// The graph takes erlang:raise/3 to raise always. Given a bad class or stack
// trace it returns badarg, and the run goes on at Next, which may be Dead.
func (m *Module) Raised(n *Node) (class string, reason TermID) {
	args := m.List(n.Args)
	if name := m.Callees[n.Ref].Name; name != "raise" {
		return name, args[0]
	}
	class, _ = m.Atom(args[0])
	return class, args[1]
}

// Loop returns the rows of a Generate. The patterns of take are a Generator
// term for each source. An element that does not match goes to skip, which is
// 0 if there can be none; done leaves the loop.
func (m *Module) Loop(n *Node) (take, skip, done ClauseID) {
	if n.Rows.Len() == 3 {
		skip = n.Rows.Start + 1
	}
	return n.Rows.Start, skip, n.Rows.End - 1
}

// IsChoice reports whether the user wrote several rows for a node. An
// exception that is caught is a choice too, even where there is but one way to catch it.
func (m *Module) IsChoice(n *Node) bool {
	written := 0
	for row := range n.Rows.All() {
		if !m.Clauses[row].Span.Synthetic() {
			written++
		}
	}
	return written > 1 || written == 1 && n.Kind == Handler
}

// Exhaustive reports whether some row of the node is sure to match.
func (m *Module) Exhaustive(n *Node) bool {
	for row := range n.Rows.All() {
		if m.irrefutable(&m.Clauses[row]) {
			return true
		}
	}
	return false
}

// irrefutable reports whether a clause matches everything.
func (m *Module) irrefutable(c *Clause) bool {
	return c.Guard == 0 && !slices.ContainsFunc(m.List(c.Patterns), m.Refutable)
}

// Fallible reports whether the runtime may raise an error at the node itself.
// For a Handler that is an exception that no row matches.
func (m *Module) Fallible(n *Node) bool {
	switch n.Kind {
	case Eval:
		t := &m.Terms[n.Term]
		return !t.Ground && (t.Kind == Binary || t.Kind == MapUpdate || t.Kind == Field || t.Kind == Update || t.Kind == Native)
	case Match:
		return m.Refutable(n.Term)
	case Builtin:
		return builtinOf(m.Callees[n.Ref].MFA) != total
	case Branch, Handler:
		return !m.Exhaustive(n)
	case Receive:
		return n.Args.Len() > 0 && !m.validTimeout(m.List(n.Args)[0])
	case Call, CallFun, CallDynamic, Send, Generate:
		return true
	case Yield:
		return m.Nodes[n.Partner].Form == BinaryOf
	default:
		return false
	}
}

func (m *Module) validTimeout(id TermID) bool {
	name, _ := m.Atom(id)
	return name == "infinity" || m.Terms[id].Kind == Int && m.Terms[id].Ref >= 0
}

// ofSection returns the Branch that takes the value of a Try's region, or 0 if there is no of section.
func (m *Module) ofSection(try NodeID) NodeID {
	t := &m.Nodes[try]
	for id := try + 1; id < t.Partner; id++ {
		if n := &m.Nodes[id]; n.Form == TryOf && n.Func == t.Func && n.Handler == t.Handler {
			return id
		}
	}
	return 0
}

// EndOfFinally returns the EndFinally of a Finally.
func (m *Module) EndOfFinally(finally NodeID) NodeID {
	id := finally
	for m.Nodes[id].Kind != EndFinally || m.Nodes[id].Partner != finally {
		id++
	}
	return id
}
