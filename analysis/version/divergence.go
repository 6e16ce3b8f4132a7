package version

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"erlflow/analysis/entity"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/flowgraph"
)

// rankBuilds puts first, among each module's versions, the build that has the most coverage to lose if another is shown.
func rankBuilds(versions map[string][]*store.Module, layers []*store.Layer) {
	weights := sync.OnceValue(func() map[string]int { return nodesByHash(layers) })
	for _, list := range versions {
		slices.SortStableFunc(list, func(a, b *store.Module) int {
			if a.Hash == b.Hash {
				return 0
			}
			return weights()[b.Hash] - weights()[a.Hash]
		})
	}
}

// nodesByHash counts the nodes that ran in each version of a module.
func nodesByHash(layers []*store.Layer) map[string]int {
	counts := map[string]int{}
	for _, layer := range layers {
		hashes := map[string]string{}
		for _, v := range layer.Modules {
			hashes[entity.Prefix(v.Name)] = v.Hash
		}
		for key := range layer.Tallies(store.Nodes) {
			counts[hashes[entity.ModuleOf(key.Entities()[0])]]++
		}
	}
	return counts
}

// A Divergence marks, by NodeID, where another build of a module's source has
// other code in the same place, through its macros or parse transforms. Entities
// are named by place, so there the one would be credited with what the other did.
type Divergence []bool

// DivergenceFrom compares the module with a stored version of the same text. It is nil if there is nothing to compare.
func DivergenceFrom(m *snapshot.Module, v *store.Module) Divergence {
	if v.Hash == "" || v.Hash == m.Hash() {
		return nil
	}
	other, err := restore(m.Module, v)
	if err != nil { // as in asMeasured, our own reading then serves
		return nil
	}
	return Diverge(m.Graph, other.Graph)
}

// Diverge marks the nodes of g at which other has other code.
func Diverge(g, other *flowgraph.Module) Divergence {
	ours, theirs := outlines(g), outlines(other)
	d := make(Divergence, len(g.Nodes))
	for id := 1; id < len(d); id++ {
		at := extentOf(g, flowgraph.NodeID(id))
		d[id] = theirs[at] == nil || ours[at].String() != theirs[at].String()
	}
	return d
}

// Has reports whether an entity of g lies where the other build has other code.
func (d Divergence) Has(g *flowgraph.Module, r entity.Ref) bool {
	node, _ := r.Locate(g)
	return d != nil && d[node]
}

// An extent is the text of a node. All the nodes that one macro call gives share it.
type extent struct {
	function                         flowgraph.MFA
	line, column, endLine, endColumn int
}

func extentOf(g *flowgraph.Module, id flowgraph.NodeID) extent {
	n := &g.Nodes[id]
	start, end := g.Files.Position(n.Span.Start), g.Files.Position(n.Span.End)
	return extent{g.MFA(n.Func), start.Line, start.Column, end.Line, end.Column}
}

// outlines describes the nodes of each extent. Constants are left out: with a shorter timeout it is still the same code.
func outlines(g *flowgraph.Module) map[extent]*strings.Builder {
	all := map[extent]*strings.Builder{}
	for id := 1; id < len(g.Nodes); id++ {
		n := &g.Nodes[id]
		at := extentOf(g, flowgraph.NodeID(id))
		if all[at] == nil {
			all[at] = new(strings.Builder)
		}
		fmt.Fprintln(all[at], n.Kind, n.Rows.End-n.Rows.Start)
		if n.Kind == flowgraph.Call {
			fmt.Fprintln(all[at], g.Callee(n).MFA)
		}
	}
	return all
}
