package server

import (
	"context"
	"errors"
	"iter"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/ide"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
	"erlflow/server/workspace"
)

func (s *Server) entityRoutes(a api) {
	query(a, operation{id: "get-site", route: "GET /projects/{project}/site", summary: "Describe a node, a row, a definition or a use, by ID or by position", light: true}, getEntity)
	query(a, operation{id: "list-edges", route: "GET /projects/{project}/edges", summary: "List the call, throw and message edges of a node"}, listEdges)
}

var entityKinds = map[entity.Kind]string{entity.Node: "node", entity.Row: "row", entity.Def: "def", entity.Use: "use"}

// mostVariables bounds Entity.Variables.
const mostVariables = 200

func getEntity(_ context.Context, state *workspace.State, in struct {
	InProject
	ID     string `query:"id" example:"cart:total/2#4"`
	File   string `query:"file"`
	Line   int    `query:"line" minimum:"1"`
	Column int    `query:"column" default:"1" minimum:"1" doc:"In code points, from 1"`
}) (*wire.Entity, error) {
	var at foundEntity
	var err error
	switch {
	case in.ID != "":
		at, err = findEntity(state, in.ID)
	case in.File != "" && in.Line > 0:
		at, err = entityAt(state, source.Position{File: in.File, Line: in.Line, Column: in.Column})
	default:
		err = invalid(errors.New("give an id, or a file and a line"))
	}
	if err != nil {
		return nil, err
	}
	g := at.module.Graph
	node, _ := at.Locate(g)
	result := &wire.Entity{
		PlaceRef: refOf(at.module, at.Ref), Kind: entityKinds[at.Kind], Module: at.module.Name,
		Measured: g.Measured(node), Tests: []string{}, Variables: []wire.PlaceRef{},
	}
	ran := entity.OfNode(cfa.Node{Module: at.Module, ID: node})
	if row := rowOf(g, at.Ref); row != 0 {
		ran.Kind = entity.Row
		ran.ID = int32(row)
	}
	switch at.Kind {
	case entity.Node:
		result.Label = draw.Label(g, node)
	case entity.Row:
		result.Label = draw.RowLabel(g, flowgraph.ClauseID(at.ID))
	default:
		result.Label = result.Text
	}
	if result.Measured {
		tally := at.unit.Entity(ran)
		result.Hits = tally.Hits
		result.Tests = state.Coverage.TestNames(tally)
	}
	for r := range variablesOf(g, at.Ref) {
		if len(result.Variables) < mostVariables {
			result.Variables = append(result.Variables, refOf(at.module, r))
		}
	}
	return result, nil
}

// entitiesOf yields the entities of a named function: variables first, then rows, then nodes.
func entitiesOf(g *flowgraph.Module, id flowgraph.FuncID) iter.Seq[entity.Ref] {
	f := &g.Funcs[id]
	return func(yield func(entity.Ref) bool) {
		span := func(kind entity.Kind, start, end int32) bool {
			for id := start; id < end; id++ {
				if isMerge := kind == entity.Def && g.Vars[id].Node == 0; !isMerge && !yield(entity.Ref{Kind: kind, ID: id}) {
					return false
				}
			}
			return true
		}
		_ = span(entity.Def, int32(f.Vars.Start), int32(f.Vars.End)) && span(entity.Use, int32(f.Uses.Start), int32(f.Uses.End)) &&
			span(entity.Row, int32(f.Clauses.Start), int32(f.Clauses.End)) && span(entity.Node, int32(f.Nodes.Start), int32(f.Nodes.End))
	}
}

// definitions returns a definition itself, those that reach a use, and none for another entity.
func definitions(g *flowgraph.Module, r entity.Ref) []flowgraph.VarID {
	switch r.Kind {
	case entity.Def:
		return []flowgraph.VarID{flowgraph.VarID(r.ID)}
	case entity.Use:
		return slices.Collect(g.Reaching(flowgraph.UseID(r.ID)))
	default:
		return nil
	}
}

// variablesOf yields the definitions and uses in a node or a row, or the others of the same variable.
func variablesOf(g *flowgraph.Module, of entity.Ref) iter.Seq[entity.Ref] {
	home, _ := of.Locate(g)
	own := definitions(g, of)
	return func(yield func(entity.Ref) bool) {
		for r := range entitiesOf(g, g.Owner(home)) {
			r.Module = of.Module
			if r == of || r.Kind != entity.Def && r.Kind != entity.Use {
				continue
			}
			node, _ := r.Locate(g)
			belongs := node == home && rowOf(g, r) == rowOf(g, of)
			if own != nil {
				belongs = slices.ContainsFunc(definitions(g, r), func(v flowgraph.VarID) bool { return slices.Contains(own, v) })
			}
			if belongs && !yield(r) {
				return
			}
		}
	}
}

// entityAt returns the written variable at a position, or else the smallest row or node around it.
func entityAt(state *workspace.State, at source.Position) (foundEntity, error) {
	m := state.Reader(at.File)
	if m == nil {
		return foundEntity{}, notFound("no module reads the file %q", at.File)
	}
	g := m.Graph
	covers := func(span source.Span) bool {
		e := draw.ExtentOf(g, span)
		return e.File == at.File && (e.Line < at.Line || e.Line == at.Line && e.Column <= at.Column) &&
			(at.Line < e.EndLine || at.Line == e.EndLine && at.Column < e.EndColumn)
	}
	for id, f := range g.Functions() {
		if f.Import == 0 || !covers(f.Span) {
			continue
		}
		best := entity.Ref{Kind: entity.Node, ID: int32(f.Import)}
		size := f.Span.End - f.Span.Start + 1
		for r := range entitiesOf(g, id) {
			_, span := r.Locate(g)
			vars := definitions(g, r)
			written := vars == nil || g.Files.Text(span) == g.VarName(vars[0])
			if written && span.End-span.Start < size && covers(span) {
				best = r
				size = span.End - span.Start
			}
		}
		return locate(state, m, best), nil
	}
	return foundEntity{}, notFound("there is no function at %s:%d:%d", at.File, at.Line, at.Column)
}

// edgeUnit returns the unit that has a module's edges, and its ID there. Edges cross applications, wherever flows end.
func edgeUnit(state *workspace.State, m *snapshot.Module) (*snapshot.Unit, flowgraph.ModuleID) {
	if u, id := state.Coverage.Snapshot.Unit(snapshot.AllScope, m); u != nil {
		return u, id
	}
	return state.Alone(m).Unit, 0
}

func listEdges(ctx context.Context, state *workspace.State, in struct {
	InProject
	Paging
	Entity string `query:"site" required:"true" doc:"The ID of the node, or of something in it"`
}) (*wire.Links, error) {
	at, err := findEntity(state, in.Entity)
	if err != nil {
		return nil, err
	}
	u, module := edgeUnit(state, at.module)
	edges, err := u.Edges(ctx)
	if err != nil {
		return nil, err
	}
	node := cfa.Node{Module: module}
	node.ID, _ = at.Locate(at.module.Graph)
	all := slices.AppendSeq(slices.Collect(edges.From(node)), edges.To(node))
	all = slices.AppendSeq(all, ide.LooseMessages(edges, node))
	return &wire.Links{Page: page(in.Paging, slices.Values(all), func(e cfa.Edge) wire.Link {
		return wire.Link{
			Kind: e.Kind().String(), Via: e.Via.String(), Outgoing: e.From == node, Loose: e.Loose,
			From: unitRef(u, entity.OfNode(e.From)), To: unitRef(u, entity.OfNode(e.To)),
		}
	}), Open: edges.Why(node).Names()}, nil
}
