package batch

import (
	"fmt"
	"iter"
	"slices"

	"erlflow/analysis/project"
	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
)

// Sources lists the edges into the functions that some patterns name, and into their funs: who
// calls them, whose messages they receive and whose exceptions they catch. It fails if a pattern names none.
func (r *Release) Sources(patterns []project.Pattern, loose bool) (iter.Seq[wire.Edge], error) {
	nodes, err := r.nodesOf(patterns)
	return func(yield func(wire.Edge) bool) {
		for _, node := range nodes {
			if !r.answer(r.edges.To(node), yield) || loose && !r.answer(r.edges.LooseTo(node), yield) {
				return
			}
		}
	}, err
}

// Targets lists where the calls, sends and raises of those functions go. It
// leaves out direct calls, which the source shows, and lists a site that has no firm edge too.
func (r *Release) Targets(patterns []project.Pattern, loose bool) (iter.Seq[wire.Edge], error) {
	nodes, err := r.nodesOf(patterns)
	sites := map[cfa.Node]cfa.Via{}
	for site := range r.edges.Sites() {
		sites[site.Node] = site.Via
	}
	return func(yield func(wire.Edge) bool) {
		for _, node := range nodes {
			via, isSite := sites[node]
			if r.unit.Modules[node.Module].Graph.Nodes[node.ID].Kind == flowgraph.Raise {
				via = cfa.Raise
				isSite = true
			}
			if !isSite {
				continue
			}
			firm := slices.DeleteFunc(slices.Collect(r.edges.From(node)), func(e cfa.Edge) bool { return e.Via == cfa.Modelled })
			if len(firm) == 0 {
				firm = []cfa.Edge{{From: node, Via: via}}
			}
			if !r.answer(slices.Values(firm), yield) || loose && !r.answer(r.edges.LooseFrom(node), yield) {
				return
			}
		}
	}, err
}

func (r *Release) answer(edges iter.Seq[cfa.Edge], yield func(wire.Edge) bool) bool {
	for e := range edges {
		if !yield(wire.EdgeOf(r.unit, r.edges, e)) {
			return false
		}
	}
	return true
}

// nodesOf returns the live nodes of the functions that some patterns name.
func (r *Release) nodesOf(patterns []project.Pattern) ([]cfa.Node, error) {
	var nodes []cfa.Node
	used := make([]bool, len(patterns))
	for id, m := range r.unit.Modules {
		for _, f := range m.Graph.Functions() {
			named := false
			for i, p := range patterns {
				if p.MatchesFunction(m.Module, ast.FuncName{Name: f.Name, Arity: f.Arity}) {
					named = true
					used[i] = true
				}
			}
			for node := f.Nodes.Start; named && node < f.Nodes.End; node++ {
				if m.Graph.Measured(node) {
					nodes = append(nodes, cfa.Node{Module: flowgraph.ModuleID(id), ID: node})
				}
			}
		}
	}
	if i := slices.Index(used, false); i >= 0 {
		return nil, fmt.Errorf("the pattern %s matches no function", patterns[i])
	}
	return nodes, nil
}
