package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/server/db"
	"erlflow/server/workspace"
)

func (s *Server) criteriaRoutes(a api) {
	query(a, operation{id: "list-requirements", route: "GET /projects/{project}/requirements", summary: "List what a criterion demands"}, listRequirements)
	query(a, operation{id: "list-chains", route: "GET /projects/{project}/chains", summary: "List the chains of a flow"}, listChains)
	query(a, operation{id: "list-tests", route: "GET /projects/{project}/tests", summary: "Rank or minimize the tests"}, listTests)
	query(a, operation{id: "list-marks", route: "GET /projects/{project}/marks", summary: "List the marks on infeasible requirements"}, listMarks)
	query(a, operation{id: "add-mark", route: "POST /projects/{project}/marks", summary: "Mark a flow or a requirement as infeasible", status: http.StatusCreated}, s.addMark)
	register(a, operation{id: "delete-mark", route: "DELETE /projects/{project}/marks/{mark}", summary: "Take a mark away"}, s.deleteMark)
}

func listRequirements(ctx context.Context, state *workspace.State, in struct {
	InProject
	Narrowing
	Paging
	Criterion string `query:"criterion" required:"true" example:"all-edges"`
	Uncovered bool   `query:"uncovered" doc:"Only those that no test met"`
}) (*wire.Requirements, error) {
	criterion, err := criteria.Named(in.Criterion)
	if err != nil {
		return nil, invalid(err)
	}
	p, err := in.part(state)
	if err != nil {
		return nil, err
	}
	all, tooMany, err := state.Within(p.unit).Requirements(ctx, criterion, snapshot.Filter{})
	if err != nil {
		return nil, err
	}
	wanted := where(all, func(r coverage.Requirement) bool {
		return p.has(r.Unit.Modules[r.Entities.Home().Module]) && (!in.Uncovered || !r.Covered)
	})
	return &wire.Requirements{Page: page(in.Paging, wanted, func(r coverage.Requirement) wire.Requirement {
		row := wire.Requirement{Covered: r.Covered, Hits: r.Hits, Infeasible: r.Infeasible}
		for _, at := range r.Entities {
			row.Entities = append(row.Entities, unitRef(r.Unit.Unit, at))
		}
		return row
	}), TooMany: tooMany}, nil
}

// mostChains is how many of a flow's chains are listed. There may be exponentially many.
const mostChains = 1000

func listChains(ctx context.Context, state *workspace.State, in struct {
	InProject
	AtLevel
	OneFlow
	Paging
}) (*wire.Chains, error) {
	u, f, err := in.find(state)
	if err != nil {
		return nil, err
	}
	level := in.level()
	set, err := u.FlowsAt(ctx, level)
	if err != nil {
		return nil, err
	}
	result := &wire.Chains{Recorded: state.Coverage.Collected(criteria.Chains + "/" + level.String())}
	first := func(yield func(flow.Chain) bool) {
		n := 0
		for chain := range set.Chains(f) {
			n++
			result.More = n > mostChains
			if result.More || !yield(chain) {
				return
			}
		}
	}
	result.Page = page(in.Paging, first, func(chain flow.Chain) wire.Chain {
		return wire.Chain{Steps: describeChain(u.Unit, chain, unitRef), Covered: result.Recorded && u.ChainCovered(chain, level)}
	})
	return result, nil
}

func listMarks(ctx context.Context, state *workspace.State, in struct {
	InProject
	Paging
}) (wire.Page[wire.Mark], error) {
	marks, err := state.Coverage.Marks(ctx)
	return page(in.Paging, slices.Values(marks), wire.MarkOf), err
}

func (s *Server) addMark(ctx context.Context, state *workspace.State, in struct {
	InProject
	Body wire.NewMark
}) (*wire.Mark, error) {
	var unit *coverage.Unit
	var entities []entity.Ref
	for _, id := range in.Body.Entities {
		at, err := findEntity(state, id)
		if err != nil {
			return nil, err
		}
		if !at.module.Measured() || unit != nil && at.unit != unit {
			return nil, invalid(errors.New("the sites must be in the measured code of one unit"))
		}
		unit = at.unit
		entities = append(entities, at.Ref)
	}
	listed, err := unit.Requires(ctx, in.Body.Criterion, entities)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if !listed {
		return nil, invalid(cmp.Or(err, fmt.Errorf("those sites are no requirement of %s", in.Body.Criterion)))
	}
	mark := unit.NewMark(in.Body.Criterion, entities, in.Body.Reason)
	err = s.editMarks(ctx, state,
		func(text string) (string, error) { return infeasible.With(text, mark) },
		func(path string) error { return infeasible.Add(path, mark) })
	if err != nil {
		return nil, err
	}
	if state, err = state.Project.Current(ctx); err != nil {
		return nil, err
	}
	return findMark(ctx, state, mark.ID())
}

func findMark(ctx context.Context, state *workspace.State, id string) (*wire.Mark, error) {
	marks, err := state.Coverage.Marks(ctx)
	if i := slices.IndexFunc(marks, func(m coverage.Mark) bool { return m.ID == id }); i >= 0 {
		return new(wire.MarkOf(marks[i])), nil
	}
	return nil, cmp.Or(err, fmt.Errorf("mark %q: %w", id, db.ErrNotFound))
}

func (s *Server) deleteMark(ctx context.Context, in *struct {
	InProject
	Mark string `path:"mark" doc:"The mark's ID"`
}) (*nothing, error) {
	state, err := s.current(ctx, in.Project)
	if err != nil {
		return nil, err
	}
	if _, err := findMark(ctx, state, in.Mark); err != nil {
		return nil, err
	}
	return nil, s.editMarks(ctx, state,
		func(text string) (string, error) { return infeasible.Without(text, in.Mark) },
		func(path string) error { return infeasible.Remove(path, in.Mark) })
}

// editMarks changes the file of marks, which is the one file that the server writes in a project on disk.
func (s *Server) editMarks(ctx context.Context, state *workspace.State, uploaded func(text string) (string, error), onDisk func(path string) error) error {
	path := coverage.MarksFile(state.Source.Project)
	return s.db.EditFiles(ctx, state.Project.ID, func(files map[string]string) (err error) {
		if state.Project.Disk != nil {
			return invalid(onDisk(path))
		}
		files[path], err = uploaded(files[path])
		return invalid(err)
	})
}
