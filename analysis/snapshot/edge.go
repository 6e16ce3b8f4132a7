package snapshot

import (
	"context"
	"fmt"
	"iter"

	"erlflow/analysis/entity"
	"erlflow/cfa"
)

// An Edge is a call, throw or message edge, as the front ends list it.
type Edge struct {
	Kind string `json:"kind"`
	Via  string `json:"via"` // how it comes about; see cfa.Via
	From Place  `json:"from"`
	To   Place  `json:"to"`
	// Loose marks a receive that can match a message whose destination is unknown.
	Loose bool `json:"loose,omitempty"`
	// Open has the reasons for which From may also reach code that no edge names.
	Open []string `json:"open,omitempty"`
}

// String formats the edge on one line.
func (e Edge) String() string {
	how := e.Via
	if e.Loose {
		how += ", loose"
	}
	return fmt.Sprintf("%s: %s (%s) from %s to %s at %s", e.From, e.Kind, how, e.From.Function, e.To.Function, e.To)
}

// ListEdges returns the unit's edges whose kind is wanted: the firm ones, and then
// those of the sends whose destination is not known at all, each ordered by source.
func (u *Unit) ListEdges(ctx context.Context, filter Filter, wanted func(cfa.Kind) bool) (iter.Seq[Edge], error) {
	edges, err := u.Edges(ctx)
	return func(yield func(Edge) bool) {
		filters := filter.ForUnit(u)
		list := func(some iter.Seq[cfa.Edge]) bool {
			for e := range some {
				from, to := entity.OfNode(e.From), entity.OfNode(e.To)
				if wanted(e.Kind()) && filters.Admits(from, to) &&
					!yield(Edge{e.Kind().String(), e.Via.String(), u.Place(from), u.Place(to), e.Loose, edges.Why(e.From).Names()}) {
					return false
				}
			}
			return true
		}
		if !list(edges.All()) || !wanted(cfa.Message) {
			return
		}
		for send := range edges.Sites() {
			if send.Via == cfa.Send && len(send.Edges) == 0 && len(send.Receivers) == 0 && !list(edges.LooseFrom(send.Node)) {
				return
			}
		}
	}, err
}
