package batch

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
)

// An Answer is an edge, or a site that has no firm one.
type Answer struct {
	Kind  string          `json:"kind"`
	Via   string          `json:"via"`
	From  snapshot.Place  `json:"from"`
	To    *snapshot.Place `json:"to"`
	Loose bool            `json:"loose,omitempty"`
	Open  []string        `json:"open,omitempty"` // why From may reach more
}

// String formats the answer on one line.
func (a Answer) String() string {
	how, to := a.Via, "nothing known"
	if a.Loose {
		how += ", loose"
	}
	if a.To != nil {
		to = fmt.Sprintf("%s at %s", a.To.Function, a.To)
	}
	text := fmt.Sprintf("%s: %s (%s) from %s to %s", a.From, a.Kind, how, a.From.Function, to)
	if len(a.Open) > 0 {
		text += "; open: " + strings.Join(a.Open, ", ")
	}
	return text
}

// Sources lists the edges into the functions that some patterns name, and into their funs: who
// calls them, whose messages they receive and whose exceptions they catch. It fails if a pattern names none.
func (r *Release) Sources(patterns []project.Pattern, loose bool) (iter.Seq[Answer], error) {
	nodes, err := r.nodesOf(patterns)
	return func(yield func(Answer) bool) {
		for _, node := range nodes {
			if !r.answer(r.edges.To(node), yield) || loose && !r.answer(r.edges.LooseTo(node), yield) {
				return
			}
		}
	}, err
}

// Targets lists where the calls, sends and raises of those functions go. It
// leaves out direct calls, which the source shows, and lists a site that has no firm edge too.
func (r *Release) Targets(patterns []project.Pattern, loose bool) (iter.Seq[Answer], error) {
	nodes, err := r.nodesOf(patterns)
	sites := map[cfa.Node]cfa.Via{}
	for site := range r.edges.Sites() {
		sites[site.Node] = site.Via
	}
	return func(yield func(Answer) bool) {
		for _, node := range nodes {
			via, isSite := sites[node]
			if r.modules[node.Module].graph.Nodes[node.ID].Kind == flowgraph.Raise {
				via, isSite = cfa.Raise, true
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

func (r *Release) answer(edges iter.Seq[cfa.Edge], yield func(Answer) bool) bool {
	for e := range edges {
		a := Answer{Kind: e.Kind().String(), Via: e.Via.String(), From: r.place(e.From), Loose: e.Loose, Open: r.edges.Why(e.From).Names()}
		if e.To.ID != 0 {
			a.To = new(r.place(e.To))
		}
		if !yield(a) {
			return false
		}
	}
	return true
}

// nodesOf returns the live nodes of the functions that some patterns name.
func (r *Release) nodesOf(patterns []project.Pattern) ([]cfa.Node, error) {
	var nodes []cfa.Node
	used := make([]bool, len(patterns))
	for id, m := range r.modules {
		for _, f := range m.graph.Functions() {
			named := false
			for i, p := range patterns {
				if p.MatchesFunction(m.Module, ast.FuncName{Name: f.Name, Arity: f.Arity}) {
					named, used[i] = true, true
				}
			}
			for node := f.Nodes.Start; named && node < f.Nodes.End; node++ {
				if m.graph.Measured(node) {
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
