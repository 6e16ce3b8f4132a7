package flow

import (
	"cmp"
	"slices"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// A callGraph tells recursion from other calls.
type callGraph struct {
	program   *flowgraph.Program
	first     []reach.Node // of each module's functions
	component []reach.Node
	height    []int32 // by component: the longest run of calls below it that are not recursive
}

func newCallGraph(edges *cfa.Edges) *callGraph {
	g := &callGraph{program: edges.Program}
	functions := 0
	for _, m := range g.program.Modules {
		g.first, functions = append(g.first, reach.Node(functions)), functions+len(m.Funcs)
	}
	var calls [][2]reach.Node
	network := reach.NewNetwork(functions, functions)
	for e := range edges.All() {
		if e.Via == cfa.Direct || e.Via == cfa.Dynamic || e.Via == cfa.Looped {
			caller, callee := g.at(e.From), g.at(e.To)
			calls = append(calls, [2]reach.Node{caller, callee})
			network.AddArc(caller, callee, 0)
		}
	}
	var count int
	g.component, count = network.Components()
	g.height = make([]int32, count)
	slices.SortFunc(calls, func(a, b [2]reach.Node) int { return cmp.Compare(g.component[b[0]], g.component[a[0]]) })
	for _, call := range calls {
		if caller, callee := g.component[call[0]], g.component[call[1]]; caller != callee {
			g.height[caller] = max(g.height[caller], g.height[callee]+1)
		}
	}
	return g
}

func (g *callGraph) at(node cfa.Node) reach.Node {
	return g.first[node.Module] + reach.Node(g.program.Modules[node.Module].Nodes[node.ID].Func)
}

func (g *callGraph) recursive(s *site) bool {
	of := func(f *function) reach.Node { return g.component[g.first[f.module.id]+reach.Node(f.id)] }
	return of(s.caller) == of(s.callee)
}

func (g *callGraph) heightOf(def Def) int32 {
	return g.height[g.component[g.at(cfa.Node{Module: def.Module, ID: g.program.Modules[def.Module].Vars[def.ID].Node})]]
}

// cut returns the position of the definition at which next closes a cycle, or else len(passed).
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
