package server

import (
	"regexp"
	"strconv"
	"strings"

	"erlflow/analysis"
	"erlflow/analysis/site"
	"erlflow/analysis/store"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
	"erlflow/server/workspace"
)

// The API names functions, nodes and rows as package draw does. In the same way
// cart:total/2~d3 is the third definition in that function, and cart:total/2~u3 the third use.
var siteID = regexp.MustCompile(`^(?s)(.+/\d+)(?:(#|~d|~u)(\d+)(?:\.(\d+))?)?$`)

func idOf(m *analysis.Module, r site.Ref) string {
	g := m.Graph
	node, _ := r.Locate(g)
	owner := g.Funcs[g.Nodes[node].Func].Owner
	switch f := &g.Funcs[owner]; r.Kind {
	case site.Def:
		return g.MFA(owner).String() + "~d" + strconv.Itoa(int(r.ID)-int(f.Vars.Start)+1)
	case site.Use:
		return g.MFA(owner).String() + "~u" + strconv.Itoa(int(r.ID)-int(f.Uses.Start)+1)
	case site.Row:
		return draw.RowID(g, flowgraph.ClauseID(r.ID))
	default:
		return draw.NodeID(g, node)
	}
}

func findModule(state *workspace.State, name string) (*analysis.Module, error) {
	if m := state.Module(name); m != nil {
		return m, nil
	}
	return nil, notFound("the project has no module %q", name)
}

func findFunction(state *workspace.State, id string) (*analysis.Module, flowgraph.FuncID, error) {
	m, err := findModule(state, site.ModuleOf(store.Site(id)))
	if err != nil {
		return nil, 0, err
	}
	for f := range m.Graph.Functions() {
		if m.Graph.MFA(f).String() == id {
			return m, f, nil
		}
	}
	return nil, 0, notFound("the project has no function %q", id)
}

// A found site has the Module of its unit's program.
type found struct {
	site.Ref
	module *analysis.Module
	unit   *analysis.UnitCoverage // for a module that is not measured, one of it alone
}

func locate(state *workspace.State, m *analysis.Module, r site.Ref) found {
	f := found{Ref: r, module: m}
	if f.unit, f.Module = state.Coverage.Unit(m); f.unit == nil {
		f.unit = state.Alone(m)
	}
	return f
}

// findSite returns the site with an ID. That of a function is its import node.
func findSite(state *workspace.State, id string) (found, error) {
	parts := siteID.FindStringSubmatch(id)
	if parts == nil {
		return found{}, notFound("%q is not the ID of a site", id)
	}
	m, function, err := findFunction(state, parts[1])
	if err != nil {
		return found{}, err
	}
	f := &m.Graph.Funcs[function]
	var r site.Ref
	switch parts[2] {
	case "":
		r = site.Ref{Kind: site.Node, ID: int32(f.Import)}
	case "~u":
		r = site.Ref{Kind: site.Use, ID: nth(f.Uses, parts[3])}
	case "~d":
		if v := nth(f.Vars, parts[3]); m.Graph.Vars[v].Node != 0 {
			r = site.Ref{Kind: site.Def, ID: v}
		}
	default:
		if r = (site.Ref{Kind: site.Node, ID: nth(f.Nodes, parts[3])}); parts[4] != "" {
			r = site.Ref{Kind: site.Row, ID: nth(m.Graph.Nodes[r.ID].Rows, parts[4])}
		}
	}
	if r.ID == 0 {
		return found{}, notFound("%s has no %q: it has errors, or has changed", parts[1], id)
	}
	return locate(state, m, r), nil
}

// nth returns an ID by its ordinal in a range, or 0.
func nth[ID ~int32](r flowgraph.Range[ID], ordinal string) int32 {
	n, _ := strconv.Atoi(ordinal)
	if n < 1 || n > r.Len() {
		return 0
	}
	return int32(r.Start) + int32(n) - 1
}

// A Spot is a place with the IDs by which to ask about it.
type Spot struct {
	analysis.Place
	ID       string `json:"id" example:"cart:total/2~d3"`
	NodeID   string `json:"node" doc:"The node or row of the graph that has it"`
	NodeKind string `json:"node_kind" example:"call"`
	Code     string `json:"code" doc:"Its line of source"`
}

// longestCode is the most of a line that a Spot quotes, in bytes.
const longestCode = 400

func spotOf(m *analysis.Module, r site.Ref) Spot {
	spot := placeSpot(m.Place(r))
	spot.ID = idOf(m, r)
	if row := rowOf(m.Graph, r); row != 0 {
		spot.NodeID = draw.RowID(m.Graph, row)
	}
	return spot
}

func unitSpot(u *analysis.Unit, r site.Ref) Spot { return spotOf(u.Modules[r.Module], r) }

// placeSpot returns the spot of a place, which goes by the ID of its node.
func placeSpot(p analysis.Place) Spot {
	id, code := draw.NodeID(p.Module.Graph, p.Node), p.SourceLine()
	return Spot{p, id, id, draw.KindOf(p.Module.Graph, p.Node), strings.ToValidUTF8(code[:min(len(code), longestCode)], "")}
}

// rowOf returns the row that a site is, or whose head has it, or 0.
func rowOf(g *flowgraph.Module, r site.Ref) flowgraph.ClauseID {
	switch r.Kind {
	case site.Row:
		return flowgraph.ClauseID(r.ID)
	case site.Use:
		return g.Uses[r.ID].Clause
	case site.Def:
		v := &g.Vars[r.ID]
		for row := range g.Nodes[v.Node].Rows.All() {
			if g.Clauses[row].Span.Contains(v.Span.Start) {
				return row
			}
		}
	default:
	}
	return 0
}
