package ide

import (
	"context"
	"iter"

	"erlflow/analysis/coverage"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
)

// LooseMessages yields the loose edges that leave a send or reach a receive.
func LooseMessages(edges *cfa.Edges, node cfa.Node) iter.Seq[cfa.Edge] {
	switch edges.Program.Modules[node.Module].Nodes[node.ID].Kind {
	case flowgraph.Send:
		return edges.LooseFrom(node)
	case flowgraph.Receive:
		return edges.LooseTo(node)
	default:
		return func(func(cfa.Edge) bool) {}
	}
}

// fewLoose is the most loose edges that are drawn at a node. More would say nothing.
const fewLoose = 4

// Links returns the draw.Options.Links of the unit: the firm edges with an end
// in a named function, and the loose ones of its messages where they are few.
func Links(ctx context.Context, u *snapshot.Unit) (func(cfa.Func) []draw.Link, error) {
	edges, err := u.Edges(ctx)
	link := func(e cfa.Edge) draw.Link {
		return draw.Link{Kind: draw.EdgeKind(e.Kind().String()), From: e.From, To: e.To, Doubtful: e.Loose || edges.Why(e.From)&cfa.Widened != 0}
	}
	return func(f cfa.Func) (links []draw.Link) {
		nodes := u.Program.Modules[f.Module].Funcs[f.ID].Nodes
		for id := range nodes.All() {
			node := cfa.Node{Module: f.Module, ID: id}
			for e := range edges.From(node) {
				links = append(links, link(e))
			}
			for e := range edges.To(node) {
				if e.From.Module != f.Module || !nodes.Contains(e.From.ID) {
					links = append(links, link(e))
				}
			}
			firm := len(links)
			for e := range LooseMessages(edges, node) {
				links = append(links, link(e))
				if len(links) > firm+fewLoose {
					links = links[:firm]
					break
				}
			}
		}
		return links
	}, err
}

// View draws functions of one of c's units, with their computed edges and, if there is data, their coverage.
func View(ctx context.Context, c *coverage.Coverage, u *coverage.Unit, options draw.Options) (view *draw.View, err error) {
	if options.Links, err = Links(ctx, u.Unit); err != nil {
		return nil, err
	}
	if c.HasData {
		options.Ran = func(n cfa.Node) bool { return u.Node(n).Hits > 0 }
		options.Taken = func(r flowgraph.Ref[flowgraph.ClauseID]) bool { return u.Row(r).Hits > 0 }
	}
	return draw.New(u.Program, options), nil
}
