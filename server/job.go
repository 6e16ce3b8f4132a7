package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"erlflow/analysis/criteria"
	"erlflow/analysis/measure"
	"erlflow/analysis/store"
	"erlflow/analysis/wire"
	"erlflow/runner/interp"
	"erlflow/runner/trace"
	"erlflow/server/db"
	"erlflow/server/workspace"
)

// runLimits are the interpreter's own, but for the output, which is stored, and the memory: the runs share a quarter of the server's.
func (s *Server) runLimits() interp.Limits {
	return interp.Limits{Memory: s.config.Memory / 4 / runningRuns, Output: 1 << 20}
}

// A jobQueue holds the runs that have not ended.
type jobQueue struct {
	limiter *limiter
	mu      sync.Mutex
	jobs    []*job
}

// A job is a run in progress. It is an io.Writer for the program's output.
type job struct {
	id, project string
	cancel      context.CancelFunc
	done        chan struct{} // closed once the run is stored

	mu     sync.Mutex
	run    wire.Run
	output strings.Builder
}

func (r *jobQueue) of(project string) []*job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return j.project != project })
}

func (r *jobQueue) find(in InRun) *job {
	for _, j := range r.of(in.Project) {
		if j.id == in.Run {
			return j
		}
	}
	return nil
}

// start queues a run, unless too many wait.
func (s *Server) start(p *workspace.Project, request wire.RunRequest) (*job, error) {
	r := &s.runs
	if err := r.limiter.admit(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(s.lifetime)
	j := &job{id: newID(), project: p.ID, cancel: cancel, done: make(chan struct{})}
	j.run = wire.Run{ID: j.id, Request: request, State: wire.Waiting, Started: time.Now().UTC()}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.jobs = append(r.jobs, j)
	s.background.Go(func() {
		var coverage bytes.Buffer
		err := r.limiter.run(ctx, func() error { return s.execute(ctx, j, p, &coverage) })
		run := j.conclude(ctx, err)
		stored := db.Run{ID: j.id, Coverage: coverage.Bytes()}
		stored.Entry, _ = json.Marshal(entryOf(run)) // it is plain data
		stored.Report, _ = json.Marshal(run)
		err = s.db.AddRun(context.WithoutCancel(ctx), p.ID, stored)
		if err != nil && !errors.Is(err, db.ErrNotFound) { // the project may have been deleted
			fmt.Fprintln(s.config.Log, "erlflow: cannot store a run:", err)
		}
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.jobs = slices.DeleteFunc(r.jobs, func(other *job) bool { return other == j })
		close(j.done)
	})
	return j, nil
}

func (s *Server) execute(ctx context.Context, j *job, p *workspace.Project, coverage *bytes.Buffer) error {
	j.update(func(run *wire.Run) { run.State = wire.Running })
	var state *workspace.State
	err := s.memory.track(ctx, func(ctx context.Context) (err error) {
		state, err = p.Current(ctx)
		return err
	})
	if err != nil {
		return err
	}
	request := j.report().Request
	recorded, err := criteria.ParseRecording(request.Criteria)
	if err != nil {
		return err
	}
	result, err := measure.Run(ctx, state.Source, measure.Tests{
		Runner: measure.Embedded, Calls: request.Calls, EUnit: request.EUnit, Scope: state.Coverage.Scope, Criteria: recorded,
		Schedules: request.Schedules, Limits: s.runLimits(), Stdout: j,
		Warn:     func(message string) { fmt.Fprintln(j, "erlflow:", message) },
		Progress: func(store.Test) { j.update(func(run *wire.Run) { run.Finished++ }) },
	})
	if err != nil {
		return err
	}
	j.update(func(run *wire.Run) {
		run.Problem = result.Stopped
		run.Finished = max(len(result.Results), run.Finished/max(request.Schedules, 1))
		for _, test := range result.Results {
			name := strings.TrimSpace(strings.TrimPrefix(test.Module+":", ":") + test.Function + " " + test.Detail)
			run.Results = append(run.Results, wire.TestResult{Name: name, Outcome: string(test.Outcome), Value: test.Value, Message: test.Message})
			if test.Outcome == trace.Failed {
				run.Failures++
			}
		}
	})
	return result.Data.Encode(coverage)
}

// conclude returns the report of a run that has ended. Until that is stored, the job goes on being reported as running.
func (j *job) conclude(ctx context.Context, err error) wire.Run {
	run := j.report()
	switch {
	case ctx.Err() != nil:
		run.State = wire.Cancelled
		run.Problem = ""
	case err != nil:
		run.State = wire.Failed
		run.Problem = err.Error()
	case run.Failures > 0 || run.Problem != "":
		run.State = wire.Failed
	default:
		run.State = wire.Passed
	}
	return run
}

func (j *job) update(change func(*wire.Run)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.run)
}

func (j *job) report() wire.Run {
	j.mu.Lock()
	defer j.mu.Unlock()
	run := j.run
	run.Output = j.output.String()
	run.Seconds = time.Since(run.Started).Seconds()
	return run
}

func (j *job) Write(text []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.output.Write(text)
}
