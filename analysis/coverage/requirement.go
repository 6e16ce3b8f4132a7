package coverage

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
)

// A Requirement is one thing that a criterion demands, with its places.
type Requirement struct {
	ID         string // that of a mark on it
	Criterion  string
	Places     []snapshot.Place // see criteria.Requirement
	Covered    bool
	Hits       uint64
	Infeasible string // the reason that a mark gives

	Unit     *Unit
	Entities criteria.Requirement
	Tally    store.Tally
}

// Requirements lists what a criterion demands, module by module. Beside that it
// says, in a sentence each, which code has too many requirements to list.
func (c *Coverage) Requirements(ctx context.Context, criterion *criteria.Criterion, filter snapshot.Filter) (iter.Seq[Requirement], []string, error) {
	listings, err := c.require(ctx, criterion, filter)
	var tooMany []string
	for _, l := range listings {
		for _, excess := range l.Exceeded {
			name := l.module.Name
			if excess.Func != 0 {
				name = l.module.FunctionName(excess.Func)
			}
			tooMany = append(tooMany, fmt.Sprintf("%s has more than %d requirements of %s", name, excess.MoreThan, criterion.Name))
		}
	}
	return func(yield func(Requirement) bool) {
		indexes := map[*Unit]*infeasible.Index{}
		for _, l := range listings {
			if indexes[l.unit] == nil {
				indexes[l.unit] = infeasible.NewIndex(l.unit.Program)
			}
			for _, r := range l.Requirements {
				if !yield(l.unit.requirement(indexes[l.unit], criterion, r, l.tally(r))) {
					return
				}
			}
		}
	}, tooMany, err
}

func (u *Unit) requirement(index *infeasible.Index, c *criteria.Criterion, r criteria.Requirement, tally store.Tally) Requirement {
	return Requirement{
		ID: index.Mark(c.Name, r).ID(), Criterion: c.Name, Places: placesOf(u.Unit, r), Covered: tally.Hits > 0, Hits: tally.Hits,
		Infeasible: reasonOf(tally.Hits > 0, u.marks.Requirement(c, r)), Unit: u, Entities: r, Tally: tally,
	}
}

// Requirement returns the flow in the form of a requirement, whose criterion is infeasible.Flow.
func (f Flow) Requirement() Requirement {
	entities := criteria.Requirement{entity.OfDef(f.ID.Def), entity.OfUse(f.ID.Use)}
	return Requirement{
		ID: f.Unit.NewMark(infeasible.Flow, entities, "").ID(), Criterion: infeasible.Flow, Places: []snapshot.Place{f.From, f.To},
		Covered: f.Covered, Hits: f.Hits, Infeasible: f.Infeasible, Unit: f.Unit, Entities: entities, Tally: f.Tally(),
	}
}

// placesOf gives a Text to nodes and rows too.
func placesOf(u *snapshot.Unit, entities []entity.Ref) []snapshot.Place {
	places := make([]snapshot.Place, len(entities))
	for i, r := range entities {
		g := u.Modules[r.Module].Graph
		places[i] = u.Place(r)
		switch r.Kind {
		case entity.Node:
			places[i].Text = nodeText(g, &g.Nodes[r.ID])
		case entity.Row:
			places[i].Text = rowText(g, flowgraph.ClauseID(r.ID))
		default:
		}
	}
	return places
}

func nodeText(g *flowgraph.Module, n *flowgraph.Node) string {
	text := draw.Excerpt(g, n.Span)
	switch n.Kind {
	case flowgraph.Import:
		return "entry of " + text
	case flowgraph.Context:
		return "context of " + text
	case flowgraph.Return:
		return "return"
	case flowgraph.Generate:
		return "next of " + text
	case flowgraph.Collect:
		return "end of " + text
	default:
		return text
	}
}

// rowText names a row by its clause or, where the source has none, by the outcome that it stands for.
func rowText(g *flowgraph.Module, id flowgraph.ClauseID) string {
	listed := &g.Clauses[id]
	n := &g.Nodes[listed.Node]
	isFirst := id == n.Rows.Start
	whole := draw.Excerpt(g, n.Span)
	either := func(first, second string) string {
		if isFirst {
			return first
		}
		return second
	}
	switch {
	case n.Kind == flowgraph.Generate && id == n.Rows.End-1:
		return "no more in " + whole
	case n.Kind == flowgraph.Generate:
		return either("take from ", "skip in ") + whole
	case n.Form == flowgraph.AndAlso || n.Form == flowgraph.OrElse:
		return either("true", "false") + " on the left of " + whole
	case n.Form == flowgraph.Filter:
		return either("true ", "false ") + whole
	case n.Form == flowgraph.Maybe:
		return either("match ", "no match ") + whole
	}
	head, _, _ := strings.Cut(draw.Excerpt(g, listed.Span), " ->")
	return "clause " + head
}

// A listing is the requirements of a module that pass a filter.
type listing struct {
	criteria.Listing
	unit   *Unit
	module *snapshot.Module
	tally  func(criteria.Requirement) store.Tally
}

func (u *Unit) require(ctx context.Context, c *criteria.Criterion, module flowgraph.ModuleID, filters snapshot.UnitFilter) (listing, error) {
	unit, err := u.ForCriteria(ctx)
	if err != nil {
		return listing{}, err
	}
	l, err := c.Require(ctx, unit, module)
	l.Requirements = slices.DeleteFunc(l.Requirements, func(r criteria.Requirement) bool { return !filters.Admits(r...) })
	l.Exceeded = slices.DeleteFunc(l.Exceeded, func(e criteria.Excess) bool { return !filters[module].PassesFunction(e.Func) })
	return listing{l, u, u.Modules[module], func(r criteria.Requirement) store.Tally { return c.Tally(unit, u, r) }}, err
}

func (c *Coverage) require(ctx context.Context, criterion *criteria.Criterion, filter snapshot.Filter) ([]listing, error) {
	var all []listing
	for _, u := range c.Units {
		filters := u.filter(filter)
		for module := range flowgraph.ModuleID(len(u.Modules)) {
			l, err := u.require(ctx, criterion, module, filters)
			if err != nil {
				return nil, err
			}
			all = append(all, l)
		}
	}
	return all, nil
}
