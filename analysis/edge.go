package analysis

import (
	"context"
	"fmt"
	"iter"

	"erlflow/analysis/site"
	"erlflow/cfa"
)

// An Edge is a call, throw or message edge, as the front ends list it.
type Edge struct {
	Kind string `json:"kind"`
	Via  string `json:"via"` // how it comes about; see cfa.Via
	From Place  `json:"from"`
	To   Place  `json:"to"`
	// Open has the reasons for which From may also reach code that no edge names.
	Open []string `json:"open,omitempty"`
}

// String formats the edge on one line.
func (e Edge) String() string {
	return fmt.Sprintf("%s: %s (%s) from %s to %s at %s", e.From, e.Kind, e.Via, e.From.Function, e.To.Function, e.To)
}

// ListEdges returns the unit's firm edges whose kind is wanted, ordered by source.
func (u *Unit) ListEdges(ctx context.Context, filter Filter, wanted func(cfa.Kind) bool) (iter.Seq[Edge], error) {
	edges, err := u.Edges(ctx)
	return func(yield func(Edge) bool) {
		sieves := filter.sieves(u)
		for e := range edges.All() {
			from, to := site.OfNode(e.From), site.OfNode(e.To)
			if !wanted(e.Kind()) || !sieves.admit(from, to) {
				continue
			}
			if !yield(Edge{e.Kind().String(), e.Via.String(), u.Place(from), u.Place(to), edges.Why(e.From).Names()}) {
				return
			}
		}
	}, err
}
