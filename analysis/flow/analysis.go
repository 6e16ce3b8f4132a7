package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"erlflow/analysis/flow/internal/reach"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/internal/memo"
)

type (
	// A Def is a definition in some module of the program.
	Def = flowgraph.Ref[flowgraph.VarID]
	// A Use is a use in some module of the program.
	Use = flowgraph.Ref[flowgraph.UseID]
)

func compareFlows(a, b Flow) int {
	return cmp.Or(flowgraph.CompareRefs(a.Use, b.Use), flowgraph.CompareRefs(a.Def, b.Def))
}

// Options narrow an analysis. The zero value follows every join through the whole program.
type Options struct {
	// Scope is the modules within which flows are followed; nil for all.
	Scope []flowgraph.ModuleID
	// Without is joins that no level asked for will have. Leaving them out saves work.
	Without Level
	// Budget is the memory, in bytes, that the sets of one level may take. If it is 0, the size of the code decides.
	Budget int
}

// An Analysis answers queries about the flows of one scope. It works only
// when asked, keeps what it has found, and is safe for concurrent use.
type Analysis struct {
	edges *cfa.Edges
	opts  Options
	calls func() *callGraph

	whole     func() *graph              // it never changes
	levels    [Full + 1]memo.Value[*Set] // each on its own, so that levels are solved in parallel
	strongest memo.Value[*solution]

	mu      sync.Mutex
	partial *graph // what the slices have needed so far
}

// Analyze prepares to analyze the program that has the given edges. It costs next to nothing.
func Analyze(edges *cfa.Edges, opts Options) *Analysis {
	opts.Scope = slices.Compact(slices.Sorted(slices.Values(opts.Scope)))
	a := &Analysis{edges: edges, opts: opts}
	a.calls = sync.OnceValue(func() *callGraph { return newCallGraph(edges) })
	a.whole = sync.OnceValue(a.buildAll)
	return a
}

// scope returns the modules of the scope, in order.
func (a *Analysis) scope() []flowgraph.ModuleID {
	if a.opts.Scope != nil {
		return a.opts.Scope
	}
	return slices.Collect(flowgraph.Range[flowgraph.ModuleID]{End: flowgraph.ModuleID(len(a.edges.Program.Modules))}.All())
}

func (a *Analysis) buildAll() *graph {
	g := newGraph(a.edges, a.opts)
	vars := 0
	for _, id := range a.scope() {
		vars += len(g.module(id).Vars)
	}
	g.scoped = true
	room := vars * 3 / 2
	if g.follows(Result) {
		room *= 2 // for the summary edges
	}
	g.vertices, g.edges = slices.Grow(g.vertices, room), slices.Grow(g.edges, room)
	for _, id := range a.scope() {
		m := g.module(id)
		for fn := range m.Functions() {
			g.build(g.function(m, fn))
		}
	}
	for id := range g.edges {
		g.summarizeCall(edgeID(id))
	}
	g.summaries = summaries{}
	g.summaryEdges = summaryEdges{}
	return g
}

// At returns all the flows of a level. It fails only if ctx is cancelled.
func (a *Analysis) At(ctx context.Context, level Level) (*Set, error) {
	return a.levels[level].Get(ctx, func() (*Set, error) { return a.find(ctx, level) })
}

func (a *Analysis) find(ctx context.Context, level Level) (*Set, error) {
	effective := a.effective(level)
	weakened := false
	if effective == level {
		solved, err := a.solveAll(ctx, level)
		if err == nil {
			return newSet(a, solved), nil
		}
		if !errors.Is(err, reach.ErrBudget) {
			return nil, err
		}
		effective = level.weaker()
		weakened = true
	}
	other, err := a.At(ctx, effective)
	if err != nil {
		return nil, err
	}
	set := *other
	set.Level = level
	set.weakened = weakened || other.weakened
	return &set, nil
}

// effective leaves out of a level the letters that no edge needs.
func (a *Analysis) effective(level Level) Level { return level & (a.whole().needed | Alias) }

// solve solves a slice.
func (a *Analysis) solve(ctx context.Context, part *slice) (*solution, error) {
	s := &solution{graph: part.graph, level: part.level, slice: part, calls: a.calls}
	return s, s.solve(ctx, a.budget(s))
}

// weaker returns what is left of a level, other than Pairs, at the next standard level below it.
func (l Level) weaker() Level {
	return l & StandardLevels[slices.IndexFunc(StandardLevels, func(standard Level) bool { return standard.Allows(l) })-1]
}
