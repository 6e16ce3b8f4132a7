package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/server/workspace"
)

func (s *Server) figureRoutes(a api) {
	query(a, operation{id: "get-summary", route: "GET /projects/{project}/summary", summary: "Sum up the coverage at each level"}, getSummary)
	query(a, operation{id: "list-figures", route: "GET /projects/{project}/figures", summary: "List the coverage of each module or function"}, listFigures)
	query(a, operation{id: "list-lines", route: "GET /projects/{project}/lines", summary: "List the coverage of each line of a module"}, listLines)
}

// Narrowing is the part of an input that narrows an answer to some of the code.
type Narrowing struct {
	Unit   string `query:"unit" doc:"Only this unit, so that no other is analyzed"`
	Module string `query:"module" doc:"Only this module"`
}

// A part is the code that a Narrowing names. The zero part is all of it.
type part struct {
	unit   *coverage.Unit
	module *snapshot.Module
}

func (in Narrowing) part(state *workspace.State) (p part, err error) {
	if in.Module != "" {
		if p.module, err = findModule(state, in.Module); err != nil {
			return p, err
		}
		p.unit, _ = state.Coverage.Unit(p.module)
		if p.unit == nil {
			err = notFound("the module %s is not measured: it is %s code", in.Module, p.module.Omissions.Module)
		}
	} else if in.Unit != "" {
		i := slices.IndexFunc(state.Coverage.Units, func(u *coverage.Unit) bool { return u.Name == in.Unit })
		if i < 0 {
			return p, notFound("the project has no unit %q", in.Unit)
		}
		p.unit = state.Coverage.Units[i]
	}
	return p, err
}

func (p part) has(m *snapshot.Module) bool { return p.module == nil || p.module == m }

// summarize returns the summary of the unit that holds a part, and the modules of the part.
func summarize(ctx context.Context, state *workspace.State, in Narrowing, q workspace.Question) (*coverage.Summary, []*coverage.ModuleSummary, error) {
	p, err := in.part(state)
	if err != nil {
		return nil, nil, err
	}
	q.Unit = p.unit
	summary, err := state.Summary(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	return summary, slices.DeleteFunc(slices.Clone(summary.Modules), func(m *coverage.ModuleSummary) bool { return !p.has(m.Module) }), nil
}

func getSummary(ctx context.Context, state *workspace.State, in struct {
	InProject
	Narrowing
	AtLevel
	Criteria bool `query:"criteria" doc:"Count every criterion that has data, not just lines, branches and functions"`
}) (*wire.Summary, error) {
	summary, modules, err := summarize(ctx, state, in.Narrowing, workspace.Question{Level: in.level(), Criteria: in.Criteria})
	if err != nil {
		return nil, err
	}
	figures := summary.Figures
	if in.Module != "" {
		figures = modules[0].Figures
	}
	result := &wire.Summary{
		Unpredicted: summary.Unpredicted, Limited: summary.Limited, Recommended: map[string]string{},
		Processes: wire.Each(summary.Processes, wire.ProcessGroupOf),
	}
	for _, m := range modules {
		if m.Recommended != "" {
			result.Recommended[m.Name] = m.Recommended
		}
	}
	for _, level := range summary.Levels {
		result.Levels = append(result.Levels, wire.Figure{Name: level.String(), Count: wire.Count(figures[level.String()])})
	}
	for _, name := range summary.Criteria {
		figure := wire.Figure{Name: name, Count: wire.Count(figures[name])}
		if c, err := criteria.Named(name); err == nil {
			figure.Meaning = c.Summary
		}
		result.Criteria = append(result.Criteria, figure)
	}
	return result, nil
}

func listFigures(ctx context.Context, state *workspace.State, in struct {
	InProject
	Narrowing
	AtLevel
	Paging
	Of      string `query:"of" enum:"modules,functions" default:"modules"`
	Sort    string `query:"sort" doc:"name, gaps, or a key of counts, the worst first; by default the level"`
	Reverse bool   `query:"reverse"`
}) (none wire.Page[wire.Figures], err error) {
	summary, modules, err := summarize(ctx, state, in.Narrowing, workspace.Question{Level: in.level()})
	if err != nil {
		return none, err
	}
	key := cmp.Or(in.Sort, in.level().String())
	isLevel := func(level flow.Level) bool { return level.String() == key }
	if key != "name" && key != "gaps" && !slices.Contains(summary.Criteria, key) && !slices.ContainsFunc(summary.Levels, isLevel) {
		return none, invalid(fmt.Errorf("cannot sort by %q: give name, gaps, %s or a standard level", key, strings.Join(summary.Criteria, ", ")))
	}
	groups, err := gapsIn(ctx, state, in.Narrowing, in.level())
	if err != nil {
		return none, err
	}
	gaps := map[string]int{} // by module and by function
	for _, group := range groups {
		for _, name := range homesOf(group) {
			gaps[name]++
		}
	}
	var rows []wire.Figures
	for _, m := range modules {
		if in.Of == "modules" {
			rows = append(rows, wire.Figures{Module: m.Name, Function: "", File: m.Path, Counts: wire.CountsOf(m.Figures), Gaps: gaps[m.Name]})
			continue
		}
		for _, f := range m.Functions {
			rows = append(rows, wire.Figures{Module: m.Name, Function: f.Place.Function, File: m.Path, Counts: wire.CountsOf(f.Figures), Gaps: gaps[f.Place.Function]})
		}
	}
	slices.SortStableFunc(rows, func(a, b wire.Figures) int {
		switch key {
		case "name":
			return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Function, b.Function))
		case "gaps":
			return b.Gaps - a.Gaps
		default:
			x, y := coverage.Count(a.Counts[key]).Feasible(), coverage.Count(b.Counts[key]).Feasible()
			return cmp.Or(cmp.Compare(x.Percent(), y.Percent()), y.Required-x.Required)
		}
	})
	if in.Reverse {
		slices.Reverse(rows)
	}
	return page(in.Paging, slices.Values(rows), itself), nil
}

func listLines(ctx context.Context, state *workspace.State, in struct {
	InProject
	AtLevel
	Paging
	Module string `query:"module" required:"true"`
}) (wire.Page[wire.LineCoverage], error) {
	_, modules, err := summarize(ctx, state, Narrowing{Module: in.Module}, workspace.Question{Level: in.level()})
	if err != nil {
		return wire.Page[wire.LineCoverage]{}, err
	}
	return page(in.Paging, slices.Values(modules[0].Lines), describeLine), nil
}

func describeLine(l *coverage.Line) wire.LineCoverage {
	return wire.LineCoverage{Line: l.Number, Executable: l.Executable, Hits: l.Hits, Flows: wire.Count(l.Flows)}
}
