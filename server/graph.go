package server

import (
	"context"
	"errors"
	"slices"

	"erlflow/analysis/ide"
	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/flowgraph/draw"
	"erlflow/flowgraph/draw/layout"
	"erlflow/server/workspace"
)

func (s *Server) graphRoutes(a api) {
	query(a, operation{id: "get-graph", route: "GET /projects/{project}/graph", summary: "Draw functions node by node, or a module's functions folded"}, s.getGraph)
}

type graphInput struct {
	InProject
	Functions []string        `query:"function,explode" maxItems:"32" doc:"A function to draw node by node; repeatable"`
	Module    string          `query:"module" doc:"A module whose other functions are drawn folded"`
	Reveal    []string        `query:"reveal,explode" maxItems:"64" doc:"The ID of a node, row or fold to show whatever the limits; repeatable"`
	Hide      []draw.EdgeKind `query:"hide,explode" enum:"call,throw,message" doc:"A kind of edge to leave out; repeatable"`
	Named     bool            `query:"named" doc:"Label nodes in the named-definition form"`
}

func (s *Server) getGraph(ctx context.Context, state *workspace.State, in graphInput) (*wire.Graph, error) {
	var expanded, folded []function
	for _, id := range in.Functions {
		m, f, err := findFunction(state, id)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, function{m, f})
	}
	if in.Module != "" {
		m, err := findModule(state, in.Module)
		if err != nil {
			return nil, err
		}
		for _, exported := range []bool{true, false} { // the limits cut from the end
			for id, f := range m.Graph.Functions() {
				if f.Exported == exported && f.Import != 0 {
					folded = append(folded, function{m, id})
				}
			}
		}
	} else if len(expanded) == 0 {
		return nil, invalid(errors.New("give a function or a module to draw"))
	}
	view, err := drawView(ctx, state, expanded, folded, in)
	if err != nil {
		return nil, err
	}
	svg, err := view.SVG(ctx, s.layouts)
	if errors.Is(err, layout.ErrTooTangled) {
		err = invalid(err)
	}
	return &wire.Graph{View: *view, SVG: string(svg)}, err
}

func drawView(ctx context.Context, state *workspace.State, expanded, folded []function, in graphInput) (*draw.View, error) {
	options := draw.Options{Reveal: in.Reveal, Named: in.Named, Limits: draw.Readable}
	all := slices.Concat(expanded, folded)
	if len(all) == 0 {
		return draw.New(flowgraph.NewProgram(), options), nil
	}
	unit, _ := edgeUnit(state, all[0].module)
	refs := func(functions []function) (refs []cfa.Func) {
		for _, f := range functions {
			if id, ok := unit.Program.Module(f.module.Graph.Name); ok {
				refs = append(refs, cfa.Func{Module: id, ID: f.id})
			}
		}
		return refs
	}
	options.Expanded, options.Folded = refs(expanded), refs(folded)
	return ide.View(ctx, state.Coverage, unit, options, in.Hide...)
}
