// Package draw turns flow graphs into pictures, after figure 2 of Widera's
// "Structural testing of Erlang programs": a branch is one node with a row for
// each clause, and a call edge is dashed and points both ways, since it stands
// for the return too.
//
// [New] trims the graph to a [View], which is plain data. [View.DOT] and
// [View.SVG] draw it. What is left out is never silently gone: it becomes a
// fold that says how many steps it hides, or is counted in View.Omitted.
//
// # IDs
//
//	pool:checkin/2       a named function
//	pool:checkin/2#5     a node, counted from the function's first
//	pool:checkin/2#5.2   a row of that node
//	pool:checkin/2#9+    the fold that starts at a node
//	pool:checkin/2@7     the fun that a node makes
//
// An ID changes only when its own function does.
package draw

import (
	"strconv"

	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

type (
	funcRef = flowgraph.Ref[flowgraph.FuncID]
	nodeRef = flowgraph.Ref[flowgraph.NodeID]
)

// An EdgeKind says what an edge stands for.
type EdgeKind string

// The kinds of edge.
const (
	Neighborhood EdgeKind = "neighborhood"
	Call         EdgeKind = "call"
	Throw        EdgeKind = "throw"
	Message      EdgeKind = "message"
	Closure      EdgeKind = "closure" // no edge of the flow graph: it ties a fun to the node that makes it
)

// A Link is a computed edge. That of a call ends at the callee's Import node.
type Link struct {
	Kind     EdgeKind
	From, To flowgraph.Ref[flowgraph.NodeID]
	Doubtful bool // the analysis could not narrow the destination down
}

// Limits bound a view. The zero value bounds nothing.
type Limits struct {
	Function int // the nodes of one function, before the rest fold
	Rows     int // the rows of one node
	Nodes    int // all nodes, before further functions stay folded
	Folded   int // folded functions
	Links    int // computed edges
	Fan      int // computed edges of one node, in each direction
}

// Readable keeps a picture small enough to read, and its layout well under a second.
var Readable = Limits{Function: 70, Rows: 12, Nodes: 300, Folded: 60, Links: 120, Fan: 8}

// Options say what to draw.
type Options struct {
	Expanded []flowgraph.Ref[flowgraph.FuncID] // named functions to draw node by node, the most wanted first
	Folded   []flowgraph.Ref[flowgraph.FuncID] // named functions to draw as one box each
	Reveal   []string                          // the IDs of nodes, rows and folds to show, whatever the limits
	// Links returns the computed edges with an end in a named function or its funs. It may be nil.
	Links  func(flowgraph.Ref[flowgraph.FuncID]) []Link
	Named  bool // label nodes in the named-definition form, not with their source
	Limits Limits

	// Ran and Taken say what the tests covered. Both are nil if there is no coverage.
	Ran   func(flowgraph.Ref[flowgraph.NodeID]) bool
	Taken func(flowgraph.Ref[flowgraph.ClauseID]) bool
}

// A View is a trimmed flow graph.
type View struct {
	Frames  []Frame `json:"frames"`
	Nodes   []Node  `json:"nodes"`
	Edges   []Edge  `json:"edges"`
	Omitted Omitted `json:"omitted"`
}

// Omitted counts what the limits left out of a view.
type Omitted struct {
	Functions int `json:"functions"`
	Edges     int `json:"edges"`
}

// A Frame is a function or a fun that is drawn node by node.
type Frame struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// A State is the coverage of a node or a row.
type State string

// The states. Without coverage, all that is not Dead has none.
const (
	Covered State = "covered"
	Missed  State = "missed"
	Dead    State = "dead" // no path reaches it
)

// The kinds of node that stand for others.
const (
	KindFunction = "function"
	KindFold     = "fold"
)

// A Node is a node of the flow graph, a folded function or a fold.
type Node struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Frame  string `json:"frame,omitempty"`
	Label  string `json:"label"`
	Extent Extent `json:"extent"`
	State  State  `json:"state,omitempty"`
	Tail   bool   `json:"tail,omitempty"`   // a tail call, which takes the place of the return
	Hidden int    `json:"hidden,omitempty"` // the nodes behind a fold
	Rows   []Row  `json:"rows,omitempty"`
}

// A Row is a clause of a node, or a fold of several.
type Row struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Extent Extent `json:"extent"`
	State  State  `json:"state,omitempty"`
	Hidden int    `json:"hidden,omitempty"` // the clauses behind a fold
}

// An Edge joins two things in a view.
type Edge struct {
	Kind EdgeKind `json:"kind"`
	From string   `json:"from"` // a node or a row
	To   string   `json:"to"`
	// Source and Target are the true ends of a computed edge, which a fold or a folded function may stand for.
	Source   string `json:"source,omitempty"`
	Target   string `json:"target,omitempty"`
	Doubtful bool   `json:"doubtful,omitempty"`
}

// An Extent is a piece of source. Lines and columns count from 1, and the end is exclusive.
type Extent struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// ExtentOf returns where a span of a module lies.
func ExtentOf(m *flowgraph.Module, span source.Span) Extent {
	start, end := m.Files.Position(span.Start), m.Files.Position(span.End)
	if end.File != start.File {
		end = start
	}
	return Extent{start.File, start.Line, start.Column, end.Line, end.Column}
}

// NodeID returns the ID of a node.
func NodeID(m *flowgraph.Module, id flowgraph.NodeID) string { return relativeID(m, id, "#") }

// RowID returns the ID of a row.
func RowID(m *flowgraph.Module, id flowgraph.ClauseID) string {
	node := m.Clauses[id].Node
	return NodeID(m, node) + "." + strconv.Itoa(int(id-m.Nodes[node].Rows.Start)+1)
}

func frameID(m *flowgraph.Module, id flowgraph.FuncID) string {
	if f := &m.Funcs[id]; f.IsFun() {
		return relativeID(m, f.Origin, "@")
	}
	return m.MFA(id).String()
}

func relativeID(m *flowgraph.Module, id flowgraph.NodeID, mark string) string {
	owner := m.Owner(id)
	return m.MFA(owner).String() + mark + strconv.Itoa(int(id-m.Funcs[owner].Nodes.Start)+1)
}
