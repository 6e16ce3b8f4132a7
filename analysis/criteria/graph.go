package criteria

import (
	"erlflow/analysis/entity"
	"erlflow/flowgraph"
)

// A blockID indexes graph.blocks. The entry is 0, and every edge leads to a
// higher one, but those back to a Generate.
type blockID int32

// A path is a sequence of blocks.
type path []blockID

// A graph is a function as the path criteria see it. Its blocks do not end at
// calls, which would multiply the associations and add no path.
type graph struct {
	*function
	blocks  []block
	blockAt []blockID                   // by the index of a vertex
	home    map[flowgraph.VarID]blockID // where each variable is defined
}

type block struct {
	first, last entity.Ref
	next        []blockID
	defines     bool
	pass        blockID // if the block takes an element, the block of its Generate; else 0
}

func newGraph(f *function) *graph {
	f = f.asWritten()
	g := &graph{function: f, blockAt: make([]blockID, len(f.vertices)), home: map[flowgraph.VarID]blockID{}}
	for i, run := range f.stretches(func(entity.Ref) bool { return false }) {
		id := blockID(i)
		g.blocks = append(g.blocks, block{first: run[0], last: run[len(run)-1], defines: id == 0})
		for _, r := range run {
			g.blockAt[f.index(r)] = id
			f.definitions(r, func(def flowgraph.VarID) {
				g.home[def] = id
				g.blocks[id].defines = true
			})
		}
	}
	for id := range g.blocks {
		b := &g.blocks[id]
		for _, to := range f.at(b.last).next {
			b.next = append(b.next, g.blockOf(to))
		}
		if f.kind(b.last) == flowgraph.Generate {
			g.blocks[b.next[0]].pass = blockID(id)
		}
	}
	return g
}

// definitions calls visit on the variables that a vertex defines. It leaves out
// those of the Import and the Context, whose home is the entry.
func (f *function) definitions(r entity.Ref, visit func(flowgraph.VarID)) {
	var patterns []flowgraph.TermID
	if r.Kind == entity.Row {
		patterns = f.m.List(f.m.Clauses[r.ID].Patterns)
	} else if n := &f.m.Nodes[r.ID]; n.Kind == flowgraph.Match {
		patterns = []flowgraph.TermID{n.Term}
	} else if n.Result != 0 {
		visit(n.Result)
	}
	for _, pattern := range patterns {
		f.m.Walk(pattern, func(_ flowgraph.TermID, t *flowgraph.Term) {
			if t.Kind == flowgraph.Bind {
				visit(flowgraph.VarID(t.Ref))
			}
		})
	}
}

func (g *graph) blockOf(r entity.Ref) blockID { return g.blockAt[g.index(r)] }

// redefines reports whether b starts a new pass of a comprehension that has origin inside it.
func (g *graph) redefines(origin, b blockID) bool {
	generate := g.blocks[b].pass
	return generate != 0 && generate < origin
}

func (g *graph) requirement(p path) Requirement {
	r := make(Requirement, len(p))
	for i, b := range p {
		r[i] = g.blocks[b].first
	}
	return r
}
