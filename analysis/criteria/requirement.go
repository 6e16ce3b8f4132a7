package criteria

import (
	"sync"

	"erlflow/analysis/flow"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// Budget is the most paths or potential associations that are listed for one function or fun.
const Budget = 10_000

// A Unit is the code within which requirements are followed. It is safe for concurrent use.
type Unit struct {
	Program *flowgraph.Program
	Edges   *cfa.Edges

	indexed sync.Once
	uses    [][][]flowgraph.UseID // by module and definition
}

// A Requirement is one thing that a criterion demands, in the order in which a
// run meets its sites. It counts for the function of the first.
//
//	node                  a node, or a block of one
//	node, node            a block's first and last node, or an edge
//	row                   a decision, or the edge that leaves the row
//	def                   a definition
//	def, use              a c-use
//	def, use, row         a p-use
//	node or row, ...      a path: the start of each block
//	three of those        a potential association: the defining block, and the ends of the edge
type Requirement []site.Ref

// A Listing is what a criterion requires of a module.
type Listing struct {
	Requirements []Requirement // in the order of the functions
	// Exceeded holds the functions and funs that have more than Budget requirements
	// each. Those are not listed, so no total that has such a function has a percentage.
	Exceeded []flowgraph.FuncID
}

// A Tally says how often something happened, and in which tests. It is covered if it has hits.
type Tally = store.Tally

// Choices is the name under which a run stores, as the sites def and row, the
// rows that were taken while one of a merge's definitions was being tested.
const Choices = "choices"

// Tallies is what runs have met in a unit.
type Tallies interface {
	// Site returns the tally of a node, which counts when it is begun, or of a row.
	Site(site.Ref) Tally
	// Edge returns the tally of a computed edge, or of the edge from a node to its Next.
	Edge(from, to cfa.Node) Tally
	// Pair returns the tally of a flow at the level pairs.
	Pair(flow.Flow) Tally
	// Stored returns a tally that was stored under the name of a criterion, or under Choices.
	Stored(name string, sites []site.Ref) Tally
}

// Require lists the requirements of a module's measured code.
func (c *Criterion) Require(u *Unit, module flowgraph.ModuleID) Listing {
	var listing Listing
	m := u.Program.Modules[module]
	for id := flowgraph.FuncID(1); int(id) < len(m.Funcs); id++ {
		if !m.Measured(m.Funcs[id].Import) {
			continue
		}
		f := newFunction(u, cfa.Func{Module: module, ID: id})
		if c.paths == nil {
			listing.Requirements = append(listing.Requirements, c.require(f)...)
			continue
		}
		g := newGraph(f)
		paths, within := c.paths(g)
		if !within {
			listing.Exceeded = append(listing.Exceeded, id)
		}
		for _, p := range paths {
			listing.Requirements = append(listing.Requirements, g.requirement(p))
		}
	}
	return listing
}

// Tally returns the tally of one of the criterion's requirements.
func (c *Criterion) Tally(u *Unit, t Tallies, r Requirement) Tally {
	if c.Recorded {
		return t.Stored(c.Name, r)
	}
	return c.tally(u, t, r)
}

// Reaches returns a node or a row, if all that a requirement asks is that it run.
func (c *Criterion) Reaches(r Requirement) (site.Ref, bool) {
	last := r[len(r)-1]
	return last, (last.Kind == site.Node || last.Kind == site.Row) && !c.Recorded && (len(r) == 1 || c.Name == "all-blocks")
}

// AsksNoLess reports whether a run that meets a requirement of c also meets that of d with the same sites.
func (c *Criterion) AsksNoLess(d *Criterion) bool {
	return c == d || c.Recorded == d.Recorded && c.ends == d.ends && (d.cyclic || !c.cyclic)
}
