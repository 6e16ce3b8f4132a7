package flow

import (
	"cmp"
	"slices"

	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/internal/scc"
)

// A callGraph tells recursion from other calls.
type callGraph struct {
	program   *flowgraph.Program
	first     []int32 // the number of each module's first function
	component []int32
	height    []int32 // by component: the longest run of calls below it that are not recursive
}

func newCallGraph(edges *cfa.Edges) *callGraph {
	g := &callGraph{program: edges.Program}
	functions := 0
	for _, m := range g.program.Modules {
		g.first = append(g.first, int32(functions))
		functions += len(m.Funcs)
	}
	callees := make([][]int32, functions)
	for e := range edges.All() {
		if e.Via == cfa.Direct || e.Via == cfa.Dynamic || e.Via == cfa.Looped {
			callees[g.at(e.From)] = append(callees[g.at(e.From)], g.at(e.To))
		}
	}
	var count int
	g.component, count = scc.Components(functions, func(f int32) []int32 { return callees[f] })
	g.height = make([]int32, count)
	all := flowgraph.Range[int32]{End: int32(functions)}.All()
	for _, f := range slices.SortedFunc(all, func(a, b int32) int { return cmp.Compare(g.component[a], g.component[b]) }) {
		for _, callee := range callees[f] {
			if above, below := g.component[f], g.component[callee]; above != below {
				g.height[above] = max(g.height[above], g.height[below]+1)
			}
		}
	}
	return g
}

func (g *callGraph) at(node cfa.Node) int32 {
	return g.first[node.Module] + int32(g.program.Modules[node.Module].Nodes[node.ID].Func)
}

func (g *callGraph) recursive(s *callSite) bool {
	of := func(f *function) int32 { return g.component[g.first[f.module.id]+int32(f.id)] }
	return of(s.caller) == of(s.callee)
}

func (g *callGraph) heightOf(def Def) int32 {
	return g.height[g.component[g.at(cfa.Node{Module: def.Module, ID: g.program.Modules[def.Module].Vars[def.ID].Node})]]
}

// cut returns the position of the definition at which next closes a cycle, by rule 17, or else len(passed).
func (g *callGraph) cut(passed []Def, next Def) int {
	height := g.heightOf(next)
	for i, def := range slices.Backward(passed) {
		if def == next {
			return i
		}
		if g.heightOf(def) > height {
			break
		}
	}
	return len(passed)
}

// Cut takes the definitions that a value has passed, with no cycle among them,
// and returns how many of them stay in its chain when it comes to next: all of
// them, unless next closes a cycle. The chain is then passed[:n] followed by next.
//
// To come to a definition again is a cycle, unless the value has been in a
// function higher up the call graph meanwhile, as it has in id(id(X)).
func (a *Analysis) Cut(passed []Def, next Def) (n int) { return a.calls().cut(passed, next) }
