package ide

import (
	"context"
	"iter"
	"slices"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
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

// links returns the firm edges with an end in a named function, and the loose ones of its messages where they are few.
func links(edges *cfa.Edges, f cfa.Func) (links []draw.Link) {
	link := func(e cfa.Edge) draw.Link {
		return draw.Link{Kind: draw.EdgeKind(e.Kind().String()), From: e.From, To: e.To, Doubtful: e.Loose || edges.Why(e.From)&cfa.Widened != 0}
	}
	nodes := edges.Program.Modules[f.Module].Funcs[f.ID].Nodes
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
}

// View draws functions of a unit of c.Snapshot, in any scope, with their computed edges
// but those of the hidden kinds. If there is data, measured code shows its coverage.
func View(ctx context.Context, c *coverage.Coverage, u *snapshot.Unit, options draw.Options, hidden ...draw.EdgeKind) (*draw.View, error) {
	edges, err := u.Edges(ctx)
	if err != nil {
		return nil, err
	}
	options.Links = func(f cfa.Func) []draw.Link {
		return slices.DeleteFunc(links(edges, f), func(link draw.Link) bool { return slices.Contains(hidden, link.Kind) })
	}
	if measured, _ := c.Unit(u.Modules[0]); c.HasData && measured != nil {
		ran := func(r entity.Ref) bool {
			tallies, module := c.Unit(u.Modules[r.Module])
			r.Module = module
			return tallies.Entity(r).Hits > 0
		}
		options.Ran = func(n cfa.Node) bool { return ran(entity.OfNode(n)) }
		options.Taken = func(row flowgraph.Ref[flowgraph.ClauseID]) bool { return ran(entity.OfRow(row)) }
	}
	return draw.New(u.Program, options), nil
}
