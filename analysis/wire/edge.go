package wire

import (
	"fmt"

	"erlflow/analysis/entity"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/flowgraph/draw"
)

// An Edge is a call, throw or message edge, or a site that has no firm one.
type Edge struct {
	Kind string `json:"kind"`
	Via  string `json:"via"` // how it comes about; see cfa.Via
	From Place  `json:"from"`
	To   *Place `json:"to"` // nil for such a site
	// Loose marks an edge that the analysis only cannot rule out, since the callee or the destination is unknown.
	Loose bool `json:"loose,omitempty"`
	// Open has the reasons for which From may also reach code that no edge names.
	Open []string `json:"open,omitempty"`
}

// EdgeOf converts one of a unit's edges.
func EdgeOf(u *snapshot.Unit, edges *cfa.Edges, e cfa.Edge) Edge {
	edge := Edge{
		Kind: e.Kind().String(), Via: e.Via.String(), From: PlaceOf(u.Place(entity.OfNode(e.From))),
		Loose: e.Loose, Open: edges.Why(e.From).Names(),
	}
	if e.To.ID != 0 {
		edge.To = new(PlaceOf(u.Place(entity.OfNode(e.To))))
	}
	return edge
}

// String formats the edge on one line, without Open.
func (e Edge) String() string {
	how := e.Via
	if e.Loose {
		how += ", loose"
	}
	to := "nothing known"
	if e.To != nil {
		to = fmt.Sprintf("%s at %s", e.To.Function, e.To)
	}
	return fmt.Sprintf("%s: %s (%s) from %s to %s", e.From, e.Kind, how, e.From.Function, to)
}

// A Link is a call, throw or message edge.
type Link struct {
	Kind     string   `json:"kind" enum:"call,throw,message"`
	Via      string   `json:"via" doc:"How it comes about, such as direct, dynamic, spawn or request"`
	Outgoing bool     `json:"outgoing" doc:"It leaves the node that was asked about"`
	Loose    bool     `json:"loose" doc:"The send's destination is unknown, and the receive can match its message"`
	From     PlaceRef `json:"from"`
	To       PlaceRef `json:"to"`
}

// Links is a page of a node's edges, the outgoing first and the loose last.
type Links struct {
	Page[Link]
	Open []string `json:"open,omitempty" doc:"Why the node may also reach code that no edge names: leaves, unknown, widened, shared or crowded"`
}

// An End is the other end of an edge.
type End struct {
	At      PlaceRef   `json:"at"`
	Via     string     `json:"via" doc:"How the edge comes about, such as direct, dynamic, spawn or request"`
	Loose   bool       `json:"loose" doc:"The send's destination is unknown, and the receive can match its message"`
	Clauses []PlaceRef `json:"clauses,omitempty" doc:"Those of the receive, the handler or the callback that can match"`
}

// Ends is the other ends of a node's edges, the loose last.
type Ends struct {
	Subject
	Page[End]
	Open []string `json:"open,omitempty" doc:"Why the node may also reach code that no edge names: leaves, unknown, widened, shared or crowded"`
}

// A Graph is a trimmed flow graph with its picture.
type Graph struct {
	draw.View
	SVG string `json:"svg"`
}
