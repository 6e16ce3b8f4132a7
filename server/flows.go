package server

import (
	"context"
	"errors"
	"iter"
	"slices"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/ide"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/flowgraph"
	"erlflow/internal/distinct"
	"erlflow/server/workspace"
)

func (s *Server) flowRoutes(a api) {
	query(a, operation{id: "list-flows", route: "GET /projects/{project}/flows", summary: "List the flows that end in a function, or those to or from a variable"}, listFlows)
	query(a, operation{id: "get-flow", route: "GET /projects/{project}/flow", summary: "Describe a flow, with a shortest chain"}, getFlow)
	query(a, operation{id: "list-gaps", route: "GET /projects/{project}/gaps", summary: "List the groups of gaps, the most useful first"}, listGaps)
}

func describeFlow(f coverage.Flow) wire.Flow {
	return wire.Flow{
		From: unitRef(f.Unit.Unit, entity.OfDef(f.ID.Def)), To: unitRef(f.Unit.Unit, entity.OfUse(f.ID.Use)),
		Covered: f.Covered, Hits: f.Hits, Infeasible: f.Infeasible,
	}
}

type flowsInput struct {
	InProject
	AtLevel
	Paging
	Function  string `query:"function" doc:"The flows whose use is in this function"`
	Into      string `query:"into" doc:"Where the value of this definition or use comes from"`
	OutOf     string `query:"out_of" doc:"Where the value of this definition or use goes"`
	Uncovered bool   `query:"uncovered" doc:"Only those that no test made"`
	Written   bool   `query:"written" doc:"Only those whose ends are both variables of the source, which otherwise come first"`
	Quick     bool   `query:"quick" doc:"For into and out_of: answer at once, if need be with only the nearest flows"`
}

func listFlows(ctx context.Context, state *workspace.State, in flowsInput) (*wire.Flows, error) {
	id := in.Function + in.Into + in.OutOf
	if id == "" || id != in.Function && id != in.Into && id != in.OutOf {
		return nil, invalid(errors.New("give one of function, into and out_of"))
	}
	at, err := findEntity(state, id)
	if err != nil {
		return nil, err
	}
	all, complete, err := in.flows(ctx, at)
	if err != nil {
		return nil, err
	}
	u := at.unit
	level := in.level()
	such := func(written bool) iter.Seq[flow.Flow] {
		return where(all, func(f flow.Flow) bool {
			from, to := u.Modules[f.Def.Module], u.Modules[f.Use.Module]
			named := from.Graph.Vars[f.Def.ID].Kind == flowgraph.Named && to.Graph.Vars[to.Graph.Uses[f.Use.ID].Var].Kind == flowgraph.Named
			return named == written && from.Counts(entity.OfDef(f.Def)) && to.Counts(entity.OfUse(f.Use)) && (!in.Uncovered || !u.Covered(f, level))
		})
	}
	describe := func(f flow.Flow) wire.Flow { return describeFlow(u.Describe(f, level)) }
	result := &wire.Flows{Page: page(in.Paging, such(true), describe), Partial: !complete}
	if !in.Written {
		rest := page(Paging{max(in.Offset-result.Total, 0), in.Limit - len(result.Items)}, such(false), describe)
		result.Items = append(result.Items, rest.Items...)
		result.Total += rest.Total
	}
	return result, nil
}

func (in flowsInput) flows(ctx context.Context, at foundEntity) (all iter.Seq[flow.Flow], complete bool, err error) {
	level := in.level()
	switch {
	case in.Function == "" && at.Kind != entity.Def && at.Kind != entity.Use:
		return nil, false, invalid(errors.New("into and out_of take the ID of a definition or a use"))
	case in.Function != "" && !at.module.Measured():
		return slices.Values([]flow.Flow{}), true, nil
	case in.Function != "":
		set, err := at.unit.FlowsAt(ctx, level)
		if err != nil {
			return nil, false, err
		}
		return set.InFunc(cfa.Func{Module: at.Module, ID: at.Owner(at.module.Graph)}), true, nil
	}
	follow := ide.Origins
	if in.OutOf != "" {
		follow = ide.Destinations
	}
	answers, err := follow(ctx, at.unit.Unit, at.Ref, flow.QueryOptions{Level: level, Exhaustive: !in.Quick})
	var flows []flow.Flow
	complete = true
	for _, trace := range answers {
		flows = append(flows, trace.Flows...)
		complete = complete && trace.Complete
	}
	return slices.Values(flows), complete, err
}

// OneFlow is the part of an input that names a flow.
type OneFlow struct {
	From string `query:"from" required:"true" doc:"The ID of the definition"`
	To   string `query:"to" required:"true" doc:"The ID of the use"`
}

func (in OneFlow) find(state *workspace.State) (*coverage.Unit, flow.Flow, error) {
	from, err := findEntity(state, in.From)
	if err != nil {
		return nil, flow.Flow{}, err
	}
	to, err := findEntity(state, in.To)
	if err != nil {
		return nil, flow.Flow{}, err
	}
	if from.Kind != entity.Def || to.Kind != entity.Use || from.unit != to.unit {
		return nil, flow.Flow{}, invalid(errors.New("a flow goes from a definition to a use, in one unit"))
	}
	return from.unit, flow.Flow{Def: from.Def(), Use: to.Use()}, nil
}

// describeChain returns the steps of a chain, whose places describe makes.
func describeChain(u *snapshot.Unit, chain flow.Chain, describe func(*snapshot.Unit, entity.Ref) wire.PlaceRef) []wire.Step[wire.PlaceRef] {
	return wire.Each(coverage.Steps(u, chain), func(s coverage.Step) wire.Step[wire.PlaceRef] {
		return wire.Step[wire.PlaceRef]{How: s.How, At: describe(u, s.Entity)}
	})
}

func getFlow(ctx context.Context, state *workspace.State, in struct {
	InProject
	AtLevel
	OneFlow
}) (*wire.FlowDetail, error) {
	u, f, err := in.find(state)
	if err != nil {
		return nil, err
	}
	a, err := u.Flows(ctx)
	if err != nil {
		return nil, err
	}
	level := in.level()
	chain, err := a.Witness(ctx, f, level)
	if err != nil {
		return nil, err
	}
	levels, err := a.Levels(ctx, f)
	if err != nil {
		return nil, err
	}
	detail := &wire.FlowDetail{
		Flow: describeFlow(u.Describe(f, level)), Measured: slices.Contains(state.Coverage.Units, u), Needs: []string{},
		Steps: describeChain(u.Unit, chain, unitRef), Tests: state.Coverage.TestNames(u.Flow(f, level)),
	}
	for _, weakest := range levels.Weakest() {
		detail.Needs = append(detail.Needs, weakest.String())
	}
	return detail, nil
}

const gapsOfGroup = 20

// homesOf returns the names of the modules and the IDs of the functions in which a group's first gap starts and ends.
func homesOf(group coverage.GapGroup) []string {
	from, to := group.Gaps[0].From, group.Gaps[0].To
	return distinct.Sorted([]string{from.Module.Name, to.Module.Name, from.Function, to.Function})
}

func gapsIn(ctx context.Context, state *workspace.State, in Narrowing, level flow.Level) ([]coverage.GapGroup, error) {
	p, err := in.part(state)
	if err != nil {
		return nil, err
	}
	groups, err := state.Gaps(ctx, p.unit, level)
	return slices.DeleteFunc(slices.Clone(groups), func(group coverage.GapGroup) bool {
		return !p.has(group.Gaps[0].From.Module) && !p.has(group.Gaps[0].To.Module)
	}), err
}

func listGaps(ctx context.Context, state *workspace.State, in struct {
	InProject
	Narrowing
	AtLevel
	Paging
	Function string `query:"function" doc:"Only the groups whose first gap starts or ends in this function"`
}) (wire.Page[wire.GapGroup], error) {
	groups, err := gapsIn(ctx, state, in.Narrowing, in.level())
	groups = slices.DeleteFunc(groups, func(group coverage.GapGroup) bool {
		return in.Function != "" && !slices.Contains(homesOf(group), in.Function)
	})
	return page(in.Paging, slices.Values(groups), func(group coverage.GapGroup) wire.GapGroup {
		gaps := page(Paging{Limit: gapsOfGroup}, slices.Values(group.Gaps), describeFlow)
		return wire.GapGroup{Where: nodeRef(group.Where), Gaps: gaps.Items, Total: gaps.Total}
	}), err
}
