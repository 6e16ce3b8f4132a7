package server

import (
	"regexp"
	"strconv"
	"strings"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/analysis/wire"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
	"erlflow/server/workspace"
)

// The API names functions, nodes and rows as package draw does. In the same way
// cart:total/2~d3 is the third definition in that function, and cart:total/2~u3 the third use.
var entityID = regexp.MustCompile(`^(?s)(.+/\d+)(?:(#|~d|~u)(\d+)(?:\.(\d+))?)?$`)

func idOf(m *snapshot.Module, r entity.Ref) string {
	g := m.Graph
	owner := r.Owner(g)
	f := &g.Funcs[owner]
	switch r.Kind {
	case entity.Def:
		return g.MFA(owner).String() + "~d" + strconv.Itoa(int(r.ID)-int(f.Vars.Start)+1)
	case entity.Use:
		return g.MFA(owner).String() + "~u" + strconv.Itoa(int(r.ID)-int(f.Uses.Start)+1)
	case entity.Row:
		return draw.RowID(g, flowgraph.ClauseID(r.ID))
	default:
		return draw.NodeID(g, flowgraph.NodeID(r.ID))
	}
}

func findModule(state *workspace.State, name string) (*snapshot.Module, error) {
	if m := state.Module(name); m != nil {
		return m, nil
	}
	return nil, notFound("the project has no module %q", name)
}

func findFunction(state *workspace.State, id string) (*snapshot.Module, flowgraph.FuncID, error) {
	m, err := findModule(state, entity.ModuleOf(store.Entity(id)))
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

// A foundEntity has the Module of its unit's program.
type foundEntity struct {
	entity.Ref
	module *snapshot.Module
	unit   *coverage.Unit // for a module that is not measured, one of it alone
}

func locate(state *workspace.State, m *snapshot.Module, r entity.Ref) foundEntity {
	f := foundEntity{Ref: r, module: m}
	f.unit, f.Module = state.Coverage.Unit(m)
	if f.unit == nil {
		f.unit = state.Alone(m)
	}
	return f
}

// findEntity returns the entity with an ID. That of a function is its import node.
func findEntity(state *workspace.State, id string) (foundEntity, error) {
	parts := entityID.FindStringSubmatch(id)
	if parts == nil {
		return foundEntity{}, notFound("%q is not the ID of a site", id)
	}
	m, function, err := findFunction(state, parts[1])
	if err != nil {
		return foundEntity{}, err
	}
	f := &m.Graph.Funcs[function]
	var r entity.Ref
	switch parts[2] {
	case "":
		r = entity.Ref{Kind: entity.Node, ID: int32(f.Import)}
	case "~u":
		r = entity.Ref{Kind: entity.Use, ID: nth(f.Uses, parts[3])}
	case "~d":
		if v := nth(f.Vars, parts[3]); m.Graph.Vars[v].Node != 0 {
			r = entity.Ref{Kind: entity.Def, ID: v}
		}
	default:
		r = entity.Ref{Kind: entity.Node, ID: nth(f.Nodes, parts[3])}
		if parts[4] != "" {
			r = entity.Ref{Kind: entity.Row, ID: nth(m.Graph.Nodes[r.ID].Rows, parts[4])}
		}
	}
	if r.ID == 0 {
		return foundEntity{}, notFound("%s has no %q: it has errors, or has changed", parts[1], id)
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

// longestCode is the most of a line that a PlaceRef quotes, in bytes.
const longestCode = 400

func refOf(m *snapshot.Module, r entity.Ref) wire.PlaceRef {
	ref := nodeRef(m.Place(r))
	ref.ID = idOf(m, r)
	if row := rowOf(m.Graph, r); row != 0 {
		ref.NodeID = draw.RowID(m.Graph, row)
	}
	return ref
}

func unitRef(u *snapshot.Unit, r entity.Ref) wire.PlaceRef { return refOf(u.Modules[r.Module], r) }

// nodeRef returns a place, with the ID of its node as its own.
func nodeRef(p snapshot.Place) wire.PlaceRef {
	id := draw.NodeID(p.Module.Graph, p.Node)
	code := p.SourceLine()
	return wire.PlaceRef{
		Place: wire.PlaceOf(p), ID: id, NodeID: id, NodeKind: draw.KindOf(p.Module.Graph, p.Node),
		Code: strings.ToValidUTF8(code[:min(len(code), longestCode)], ""),
	}
}

// rowOf returns the row that an entity is, or whose head has it, or 0.
func rowOf(g *flowgraph.Module, r entity.Ref) flowgraph.ClauseID {
	switch r.Kind {
	case entity.Row:
		return flowgraph.ClauseID(r.ID)
	case entity.Use:
		return g.Uses[r.ID].Clause
	case entity.Def:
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
