package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"erlflow/analysis/criteria"
	"erlflow/analysis/wire"
	"erlflow/erlparse"
	"erlflow/server/upload"
)

func (s *Server) runRoutes(a api) {
	const one = "/projects/{project}/runs/{run}"
	handle(a, operation{id: "start-run", route: "POST /projects/{project}/runs", summary: "Run calls or the EUnit tests in the embedded interpreter", status: http.StatusAccepted, light: true}, s.startRun)
	handle(a, operation{id: "list-runs", route: "GET /projects/{project}/runs", summary: "List the runs, the newest first, without their results and output", light: true}, s.listRuns)
	handle(a, operation{id: "get-run", route: "GET " + one, summary: "Describe a run", idle: true}, s.getRun)
	handle(a, operation{id: "cancel-run", route: "POST " + one + "/cancel", summary: "Stop a run, keeping what it has covered", idle: true}, s.cancelRun)
	register(a, operation{id: "delete-run", route: "DELETE " + one, summary: "Delete a run and its coverage", idle: true}, s.deleteRun)
}

// InRun is the part of an input that names a run.
type InRun struct {
	InProject
	Run string `path:"run" doc:"The run's ID"`
}

func checkRequest(r wire.RunRequest) error {
	if len(r.Calls) == 0 && !r.EUnit {
		return errors.New("there is nothing to run: give calls, or set eunit")
	}
	if len(strings.Join(r.Calls, "")) > maxCallBytes {
		return fmt.Errorf("%w: the calls of a run may have %d KiB; put the rest in a module", upload.ErrTooLarge, maxCallBytes>>10)
	}
	for i, call := range r.Calls {
		if _, _, err := erlparse.ParseExprs(fmt.Sprint("call ", i+1), call); err != nil {
			return err
		}
	}
	_, err := criteria.ParseRecording(r.Criteria)
	return err
}

func (s *Server) startRun(ctx context.Context, in *struct {
	InProject
	Body wire.RunRequest
}) (wire.Run, error) {
	p, err := s.workspace.Project(ctx, in.Project)
	if err != nil {
		return wire.Run{}, err
	}
	if err := checkRequest(in.Body); err != nil {
		return wire.Run{}, invalid(err)
	}
	job, err := s.start(p, in.Body)
	if err != nil {
		return wire.Run{}, err
	}
	return job.report(), nil
}

func (s *Server) listRuns(ctx context.Context, in *struct {
	InProject
	Paging
}) (none wire.Page[wire.Run], err error) {
	if _, err := s.workspace.Project(ctx, in.Project); err != nil {
		return none, err
	}
	// A job is stored before it is forgotten, so reading in this order misses none.
	var runs []wire.Run
	for _, job := range s.runs.of(in.Project) {
		runs = append(runs, job.report())
	}
	reports, err := s.db.Entries(ctx, in.Project)
	if err != nil {
		return none, err
	}
	for _, report := range reports {
		var stored wire.Run
		if err := json.Unmarshal(report, &stored); err != nil {
			return none, err
		}
		runs = append(slices.DeleteFunc(runs, func(r wire.Run) bool { return r.ID == stored.ID }), stored)
	}
	slices.SortFunc(runs, func(a, b wire.Run) int { return b.Started.Compare(a.Started) })
	return page(in.Paging, slices.Values(runs), entryOf), nil
}

// entryOf returns a run as it is listed.
func entryOf(r wire.Run) wire.Run {
	r.Results, r.Output = nil, ""
	return r
}

func (s *Server) getRun(ctx context.Context, in *struct {
	InRun
	Wait int `query:"wait" minimum:"0" maximum:"120" doc:"Wait up to this many seconds for the run to end"`
}) (wire.Run, error) {
	if job := s.runs.find(in.InRun); job != nil {
		select {
		case <-job.done:
		case <-ctx.Done():
			return wire.Run{}, ctx.Err()
		case <-time.After(time.Duration(in.Wait) * time.Second):
			return job.report(), nil
		}
	}
	return s.storedRun(ctx, in.InRun)
}

func (s *Server) storedRun(ctx context.Context, in InRun) (run wire.Run, err error) {
	report, err := s.db.Report(ctx, in.Project, in.Run)
	if err != nil {
		return run, fmt.Errorf("run %q: %w", in.Run, err)
	}
	return run, json.Unmarshal(report, &run)
}

func (s *Server) cancelRun(ctx context.Context, in *InRun) (wire.Run, error) {
	if job := s.runs.find(*in); job != nil {
		job.cancel()
		<-job.done
	}
	return s.storedRun(ctx, *in)
}

func (s *Server) deleteRun(ctx context.Context, in *InRun) (*nothing, error) {
	if _, err := s.cancelRun(ctx, in); err != nil {
		return nil, err
	}
	return nil, s.db.DeleteRun(ctx, in.Project, in.Run)
}
