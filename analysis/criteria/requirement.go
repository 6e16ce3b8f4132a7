package criteria

import (
	"context"
	"sync"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/store"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// budget is the most paths or potential associations that are listed for one function or fun.
const budget = 10_000

// A Unit is the code within which requirements are followed. It is safe for concurrent use.
type Unit struct {
	Program *flowgraph.Program
	Edges   *cfa.Edges
	Flows   *flow.Analysis

	indexed sync.Once
	uses    [][][]flowgraph.UseID // by module and definition
}

// A Requirement is one thing that a criterion demands, in the order in which a
// run meets its entities.
//
//	node                  a node, or a block of one
//	node, node            a block's first and last node, or an edge
//	row                   a decision, or the edge that leaves the row
//	def                   a definition
//	def, use              a c-use
//	def, use, row         a p-use
//	node or row, ...      a path: the start of each block
//	three of those        a potential association: the defining block, and the ends of the edge
//	def, ..., use         a chain: each definition that the value passes
type Requirement []entity.Ref

// Home returns the entity whose function the requirement counts for. Like a flow, a chain belongs to its use.
func (r Requirement) Home() entity.Ref {
	if last := r[len(r)-1]; last.Kind == entity.Use {
		return last
	}
	return r[0]
}

// A Listing is what a criterion requires of a module.
type Listing struct {
	Requirements []Requirement // in the order of the functions
	Exceeded     []Excess
}

// An Excess is code whose requirements are too many to list. No total that includes it has a percentage.
type Excess struct {
	Func     flowgraph.FuncID // 0 for the whole module
	MoreThan int
}

// A Tally says how often something happened, and in which tests. It is covered if it has hits.
type Tally = store.Tally

// choices is the name under which a run stores, as the entities def and row, the
// rows that were taken while one of a merge's definitions was being tested.
const choices = "choices"

// Tallies is what runs have met in a unit.
type Tallies interface {
	// Entity returns the tally of a node, which counts when it is begun, or of a row.
	Entity(entity.Ref) Tally
	// Edge returns the tally of a computed edge, or of the edge from a node to its Next.
	Edge(from, to cfa.Node) Tally
	// Pair returns the tally of a flow at the level pairs.
	Pair(flow.Flow) Tally
	// Stored returns a tally that was stored under the name of a criterion, or under choices.
	Stored(name string, entities []entity.Ref) Tally
}

// Require lists the requirements of a module's measured code. It fails only if ctx is cancelled.
func (c *Criterion) Require(ctx context.Context, u *Unit, module flowgraph.ModuleID) (Listing, error) {
	if c.Level != flow.Pairs {
		return requireChains(ctx, u, module, c.Level)
	}
	var listing Listing
	m := u.Program.Modules[module]
	for id := flowgraph.FuncID(1); int(id) < len(m.Funcs) && ctx.Err() == nil; id++ {
		if !m.Measured(m.Funcs[id].Import) {
			continue
		}
		f := newFunction(u, cfa.Func{Module: module, ID: id})
		if !c.ofPaths() {
			listing.Requirements = append(listing.Requirements, c.require(f)...)
			continue
		}
		g := newGraph(f)
		paths, within := c.paths(g)
		if !within {
			listing.Exceeded = append(listing.Exceeded, Excess{id, budget})
		}
		for _, p := range paths {
			listing.Requirements = append(listing.Requirements, g.requirement(p))
		}
	}
	return listing, ctx.Err()
}

// Tally returns the tally of one of the criterion's requirements.
func (c *Criterion) Tally(u *Unit, t Tallies, r Requirement) Tally {
	switch {
	case c.Level != flow.Pairs:
		return TallyChain(t, r, c.Level)
	case c.ofPaths():
		return t.Stored(c.Name, r)
	default:
		return c.tally(u, t, r)
	}
}

// Reaches returns a node or a row, if all that a requirement asks is that it run.
func (c *Criterion) Reaches(r Requirement) (entity.Ref, bool) {
	last := r[len(r)-1]
	isCode := last.Kind == entity.Node || last.Kind == entity.Row
	asksOnlyLast := len(r) == 1 || c.straight
	return last, isCode && asksOnlyLast && !c.Recorded
}

// AsksNoLess reports whether a run that meets a requirement of c also meets that of d with the same entities.
func (c *Criterion) AsksNoLess(d *Criterion) bool {
	return d.Level.Allows(c.Level) && c.ofPaths() == d.ofPaths() && c.ends == d.ends && (d.cyclic || !c.cyclic)
}
