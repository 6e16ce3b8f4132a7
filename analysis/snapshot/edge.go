package snapshot

import (
	"iter"

	"erlflow/analysis/entity"
	"erlflow/cfa"
)

// ListEdges yields those of the unit's edges that pass a filter and whose kind is wanted: the firm
// ones, and then those of the sends whose destination is not known at all, each ordered by source.
func (u *Unit) ListEdges(edges *cfa.Edges, filter Filter, wanted func(cfa.Kind) bool) iter.Seq[cfa.Edge] {
	return func(yield func(cfa.Edge) bool) {
		filters := filter.ForUnit(u)
		list := func(some iter.Seq[cfa.Edge]) bool {
			for e := range some {
				if wanted(e.Kind()) && filters.Admits(entity.OfNode(e.From), entity.OfNode(e.To)) && !yield(e) {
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
	}
}
