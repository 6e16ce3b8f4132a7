package server

import (
	"context"
	"errors"
	"iter"
	"slices"

	"erlflow/analysis/entity"
	"erlflow/analysis/ide"
	"erlflow/analysis/snapshot"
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

// A Site is a node, a row, a definition or a use.
type Site struct {
	Spot
	Kind      string   `json:"kind" enum:"node,row,def,use"`
	Module    string   `json:"module"`
	Label     string   `json:"label" doc:"Its text, on one line"`
	Measured  bool     `json:"measured"`
	Hits      uint64   `json:"hits" doc:"How often its node or row ran"`
	Tests     []string `json:"tests" doc:"The tests that ran it"`
	Variables []Spot   `json:"variables" doc:"What a node or a row defines and uses; for a variable, its other places"`
}

var entityKinds = map[entity.Kind]string{entity.Node: "node", entity.Row: "row", entity.Def: "def", entity.Use: "use"}

// mostVariables bounds Site.Variables.
const mostVariables = 200

func getEntity(_ context.Context, state *workspace.State, in struct {
	InProject
	ID     string `query:"id" example:"cart:total/2#4"`
	File   string `query:"file"`
	Line   int    `query:"line" minimum:"1"`
	Column int    `query:"column" default:"1" minimum:"1" doc:"In code points, from 1"`
}) (*Site, error) {
	var at found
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
	result := &Site{
		Spot: spotOf(at.module, at.Ref), Kind: entityKinds[at.Kind], Module: at.module.Name,
		Measured: g.Measured(node), Tests: []string{}, Variables: []Spot{},
	}
	ran := entity.OfNode(cfa.Node{Module: at.Module, ID: node})
	if row := rowOf(g, at.Ref); row != 0 {
		ran.Kind, ran.ID = entity.Row, int32(row)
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
		result.Hits, result.Tests = tally.Hits, state.Coverage.TestNames(tally)
	}
	for r := range variablesOf(g, at.Ref) {
		if len(result.Variables) < mostVariables {
			result.Variables = append(result.Variables, spotOf(at.module, r))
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
			if r.Module = of.Module; r == of || r.Kind != entity.Def && r.Kind != entity.Use {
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
func entityAt(state *workspace.State, at source.Position) (found, error) {
	m := state.Reader(at.File)
	if m == nil {
		return found{}, notFound("no module reads the file %q", at.File)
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
		best, size := entity.Ref{Kind: entity.Node, ID: int32(f.Import)}, f.Span.End-f.Span.Start+1
		for r := range entitiesOf(g, id) {
			_, span := r.Locate(g)
			vars := definitions(g, r)
			written := vars == nil || g.Files.Text(span) == g.VarName(vars[0])
			if written && span.End-span.Start < size && covers(span) {
				best, size = r, span.End-span.Start
			}
		}
		return locate(state, m, best), nil
	}
	return found{}, notFound("there is no function at %s:%d:%d", at.File, at.Line, at.Column)
}

// A Link is a call, throw or message edge.
type Link struct {
	Kind     string `json:"kind" enum:"call,throw,message"`
	Via      string `json:"via" doc:"How it comes about, such as direct, dynamic, spawn or request"`
	Outgoing bool   `json:"outgoing" doc:"It leaves the node that was asked about"`
	Loose    bool   `json:"loose" doc:"The send's destination is unknown, and the receive can match its message"`
	From     Spot   `json:"from"`
	To       Spot   `json:"to"`
}

// Links is a page of a node's edges, the outgoing first and the loose last.
type Links struct {
	Page[Link]
	Open []string `json:"open,omitempty" doc:"Why the node may also reach code that no edge names: leaves, unknown, widened, shared or crowded"`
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
}) (*Links, error) {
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
	return &Links{page(in.Paging, slices.Values(all), func(e cfa.Edge) Link {
		return Link{e.Kind().String(), e.Via.String(), e.From == node, e.Loose, unitSpot(u, entity.OfNode(e.From)), unitSpot(u, entity.OfNode(e.To))}
	}), edges.Why(node).Names()}, nil
}
