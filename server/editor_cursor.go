package server

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/ide"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// AtCursor is the part of an input that names a position.
type AtCursor struct {
	InFile
	Line   int `query:"line" required:"true" minimum:"1"`
	Column int `query:"column" default:"1" minimum:"1"`
}

func (doc document) subject(u *snapshot.Unit, r entity.Ref) wire.Subject {
	return wire.Subject{At: new(doc.unitRef(u, r))}
}

// cursor returns a note in the place of a cursor that is in no function.
func (doc document) cursor(in AtCursor) (c ide.Cursor, note string) {
	offset, ok := doc.file.Offset(in.Line, in.Column, doc.unit)
	if ok {
		c, ok = ide.CursorAt(doc.module, doc.file, offset)
	}
	if !ok {
		return c, "there is no function here, or it has errors"
	}
	return c, ""
}

// measuredCursor is like cursor, but also returns the unit that has the function, and its module's ID there.
func (doc document) measuredCursor(in AtCursor, scope snapshot.Scope) (c ide.Cursor, u *snapshot.Unit, id flowgraph.ModuleID, note string) {
	c, note = doc.cursor(in)
	if note != "" {
		return c, nil, 0, note
	}
	u, id = doc.Unit(scope, c.Module)
	if u == nil || c.Module.Graph.Funcs[c.Func].Outside {
		note = "this is test code, or is excluded, and so is not analyzed"
	}
	return c, u, id, note
}

type valueInput struct {
	AtCursor
	AtLevel
	Paging
	Scope      snapshot.Scope `query:"scope" enum:"module,app,all" doc:"How far flows are followed; by default as in the coverage"`
	Chains     bool           `query:"chains" doc:"Give each flow a shortest chain"`
	Exhaustive bool           `query:"exhaustive" doc:"Find every flow, even if that takes seconds"`
}

// A direction is the way in which a value is followed.
type direction struct {
	search func(context.Context, *snapshot.Unit, entity.Ref, flow.QueryOptions) ([]*flow.Answer, error)
	farEnd func(flow.Flow) entity.Ref
}

func origins(ctx context.Context, doc document, in valueInput) (*wire.ValueFlows, error) {
	return doc.follow(ctx, in, direction{ide.Origins, func(f flow.Flow) entity.Ref { return entity.OfDef(f.Def) }})
}

func destinations(ctx context.Context, doc document, in valueInput) (*wire.ValueFlows, error) {
	return doc.follow(ctx, in, direction{ide.Destinations, func(f flow.Flow) entity.Ref { return entity.OfUse(f.Use) }})
}

// A rankedFlow has the keys by which it is ordered.
type rankedFlow struct {
	flow.Flow
	answer *flow.Answer
	end    entity.Ref
	rank   int
}

func (doc document) follow(ctx context.Context, in valueInput, way direction) (*wire.ValueFlows, error) {
	result := &wire.ValueFlows{Page: wire.Page[wire.ValueFlow]{Items: []wire.ValueFlow{}}, Complete: true}
	cursor, u, module, note := doc.measuredCursor(in.AtCursor, cmp.Or(in.Scope, doc.State.Coverage.Scope))
	result.Note = note
	if note != "" {
		return result, nil
	}
	var all []rankedFlow
	result.Note = "there is no variable here, and no expression whose value is kept"
	for _, r := range cursor.Value() {
		r.Module = module
		answers, err := way.search(ctx, u, r, flow.QueryOptions{Level: in.level(), Exhaustive: in.Exhaustive})
		if err != nil {
			return nil, err
		}
		result.Subject = doc.subject(u, r)
		for _, trace := range answers {
			result.Complete = result.Complete && trace.Complete
			for _, f := range trace.Flows {
				all = append(all, rankedFlow{f, trace, way.farEnd(f), rank(u, way.farEnd(f), module)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b rankedFlow) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(a.end.Module, b.end.Module), cmp.Compare(a.end.ID, b.end.ID))
	})
	var err error
	result.Page = page(in.Paging, slices.Values(all), func(t rankedFlow) wire.ValueFlow {
		row := doc.describeFlow(u, t.Flow, in.level())
		err = cmp.Or(err, ctx.Err())
		if in.Chains && err == nil {
			var chain flow.Chain
			chain, err = t.answer.Witness(t.Flow)
			row.Steps = describeChain(u, chain, doc.unitRef)
		}
		return row
	})
	return result, err
}

// rank is lower for a definition or a use that a reader in some module would rather see.
func rank(u *snapshot.Unit, r entity.Ref, home flowgraph.ModuleID) (rank int) {
	g := u.Program.Modules[r.Module]
	if _, span := r.Locate(g); g.Files.Text(span) != g.VarName(definitions(g, r)[0]) {
		rank += 2
	}
	if r.Module != home {
		rank++
	}
	return rank
}

func (doc document) describeFlow(u *snapshot.Unit, f flow.Flow, level flow.Level) wire.ValueFlow {
	row := wire.ValueFlow{From: doc.unitRef(u, entity.OfDef(f.Def)), To: doc.unitRef(u, entity.OfUse(f.Use))}
	if ran, ok := doc.Mapping.Flow(u, f, level); ok {
		row.Coverage = &wire.FlowCoverage{Covered: ran.Covered, Hits: ran.Hits, Tests: doc.State.Coverage.TestNames(ran.Tally()), Infeasible: ran.Infeasible}
	}
	return row
}

func editorEdges(ctx context.Context, doc document, in struct {
	AtCursor
	Paging
	To    string         `query:"to" required:"true" enum:"callees,callers,receives,sends,handlers,throws"`
	Scope snapshot.Scope `query:"scope" enum:"module,app,all" doc:"How far edges are followed; by default through all the project"`
}) (*wire.Ends, error) {
	result := &wire.Ends{Page: wire.Page[wire.End]{Items: []wire.End{}}}
	cursor, u, module, note := doc.measuredCursor(in.AtCursor, cmp.Or(in.Scope, snapshot.AllScope))
	result.Note = note
	if note != "" {
		return result, nil
	}
	edges, err := u.Edges(ctx)
	if err != nil {
		return nil, err
	}
	relation := ide.Relations[in.To]
	node, ok := cursor.Node(edges, module, relation)
	if !ok {
		result.Note = fmt.Sprintf("there is nothing here that has %s", in.To)
		return result, nil
	}
	result.Subject = doc.subject(u, entity.OfNode(node))
	if !relation.Backward {
		result.Open = edges.Why(node).Names()
	}
	result.Page = page(in.Paging, relation.Edges(edges, node), func(e cfa.Edge) wire.End {
		if relation.Backward {
			return wire.End{At: doc.unitRef(u, entity.OfNode(e.From)), Via: e.Via.String(), Loose: e.Loose, Clauses: nil}
		}
		return wire.End{At: doc.unitRef(u, entity.OfNode(e.To)), Via: e.Via.String(), Loose: e.Loose, Clauses: doc.clauses(u, e)}
	})
	return result, nil
}

// clauses returns the rows at the target of an edge that it can take, where the edge tells them apart.
func (doc document) clauses(u *snapshot.Unit, e cfa.Edge) (refs []wire.PlaceRef) {
	m := u.Modules[e.To.Module]
	n := &m.Graph.Nodes[e.To.ID]
	if n.Kind == flowgraph.Import && e.Rows != cfa.AllRows {
		n = &m.Graph.Nodes[m.Graph.Funcs[n.Func].Head]
	}
	for row := range n.Rows.All() {
		if e.Rows.Has(int(row-n.Rows.Start)) && m.Graph.Clauses[row].Patterns.Len() > 0 {
			refs = append(refs, doc.refOf(m, entity.Ref{Kind: entity.Row, ID: int32(row)}))
		}
	}
	return refs
}

type graphAddressInput struct {
	AtCursor
	host string
}

// Resolve is a huma.Resolver.
func (in *graphAddressInput) Resolve(ctx huma.Context) []error {
	in.host = ctx.Host()
	return nil
}

func editorGraph(_ context.Context, doc document, in graphAddressInput) (*wire.GraphAddress, error) {
	cursor, note := doc.cursor(in.AtCursor)
	if note != "" {
		return &wire.GraphAddress{Subject: wire.Subject{Note: note}}, nil
	}
	at := doc.refOf(doc.module, entity.Ref{Kind: entity.Node, ID: int32(doc.module.Graph.Funcs[cursor.Func].Import)})
	if _, _, err := findFunction(doc.State, at.Function); err != nil {
		note = "the browser shows saved code, and " + at.Function + " is not saved yet"
		return &wire.GraphAddress{Subject: wire.Subject{At: &at, Note: note}}, nil //nolint:nilerr // the note tells it
	}
	address := fmt.Sprintf("http://%s/#/%s/code?site=%s", in.host, in.Project, url.QueryEscape(at.Function))
	return &wire.GraphAddress{Subject: wire.Subject{At: &at}, URL: address}, nil
}
