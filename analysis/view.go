package analysis

import (
	"context"

	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
)

// Links returns the draw.Options.Links of the unit: the firm edges with an end in a named function.
func (u *Unit) Links(ctx context.Context) (func(cfa.Func) []draw.Link, error) {
	edges, err := u.Edges(ctx)
	link := func(e cfa.Edge) draw.Link {
		return draw.Link{Kind: draw.EdgeKind(e.Kind().String()), From: e.From, To: e.To, Doubtful: edges.Why(e.From)&cfa.Widened != 0}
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
		}
		return links
	}, err
}

// View draws functions of one of c's units, with their computed edges and, if there is data, their coverage.
func (c *Coverage) View(ctx context.Context, u *UnitCoverage, options draw.Options) (view *draw.View, err error) {
	if options.Links, err = u.Links(ctx); err != nil {
		return nil, err
	}
	if c.HasData {
		options.Ran = func(n cfa.Node) bool { return u.Node(n).Hits > 0 }
		options.Taken = func(r flowgraph.Ref[flowgraph.ClauseID]) bool { return u.Row(r).Hits > 0 }
	}
	return draw.New(u.Program, options), nil
}
