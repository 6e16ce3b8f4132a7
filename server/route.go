package server

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/wire"
	"erlflow/internal/parallel"
	"erlflow/server/db"
	"erlflow/server/upload"
	"erlflow/server/workspace"
)

const apiPrefix = "/api/v1"

// An api is where routes are added.
type api struct {
	huma.API
	server *Server
}

// An operation describes a route.
type operation struct {
	id, route, summary string // the route is a method and a path, as "GET /projects"
	status             int    // 0 for 200
	light              bool   // it solves nothing, and so need not wait at a limiter
	upload             bool   // it takes files, and waits with the other uploads
	idle               bool   // it is light and may rest for long, which says nothing of its memory
}

type response[Body any] struct{ Body Body }

// nothing is the answer that has no body.
type nothing = struct{}

// handle adds a route whose answer is JSON.
func handle[In, Out any](a api, op operation, handler func(context.Context, *In) (Out, error)) {
	register(a, op, func(ctx context.Context, in *In) (*response[Out], error) {
		out, err := handler(ctx, in)
		return &response[Out]{out}, err
	})
}

// query adds a route that asks about the current state of the project that its input names.
func query[In interface{ projectID() string }, Out any](a api, op operation, handler func(context.Context, *workspace.State, In) (Out, error)) {
	handle(a, op, func(ctx context.Context, in *In) (out Out, err error) {
		state, err := a.server.current(ctx, (*in).projectID())
		if err != nil {
			return out, err
		}
		return handler(ctx, state, *in)
	})
}

// register adds a route whose handler gives the whole response.
func register[In, Out any](a api, op operation, handler func(context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID: op.id, Method: method, Path: path, Summary: op.summary, DefaultStatus: op.status,
		MaxBodyBytes: maxRequestBytes, BodyReadTimeout: requestTimeout,
	}
	huma.Register(a.API, described, func(ctx context.Context, in *In) (out *Out, err error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		err = a.server.perform(ctx, op, func(ctx context.Context) (err error) {
			out, err = handler(ctx, in)
			return err
		})
		return out, a.server.explain(err)
	})
}

// perform does the work of an operation, when its turn has come.
func (s *Server) perform(ctx context.Context, op operation, work func(context.Context) error) error {
	tracked := func() error { return s.memory.track(ctx, work) }
	g := s.queries
	switch {
	case op.idle:
		return parallel.Recovering(func() error { return work(ctx) })
	case op.light:
		return parallel.Recovering(tracked)
	case op.upload:
		g = s.uploads
	}
	if err := g.admit(); err != nil {
		return err
	}
	return g.run(ctx, tracked)
}

// explain gives an error its status.
func (s *Server) explain(err error) error {
	_, explained := errors.AsType[huma.StatusError](err)
	switch {
	case err == nil || explained:
		return err
	case errors.Is(err, db.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, upload.ErrTooLarge):
		return huma.NewError(http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return huma.Error503ServiceUnavailable(fmt.Sprintf("the work was cancelled, or took more than %v", requestTimeout))
	case errors.Is(err, workspace.ErrUnreadable):
		return huma.Error409Conflict(err.Error())
	}
	fmt.Fprintln(s.config.Log, "erlflow:", err)
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return huma.Error500InternalServerError(cause)
}

// invalid blames an error on the request, unless it is that of a limit.
func invalid(err error) error {
	if err == nil || errors.Is(err, upload.ErrTooLarge) {
		return err
	}
	if errors.Is(err, project.ErrNoModules) { // it names a folder, which an upload has not
		return huma.Error422UnprocessableEntity("no Erlang modules: a project needs at least one .erl file")
	}
	return huma.Error422UnprocessableEntity(err.Error())
}

func notFound(format string, args ...any) error {
	return huma.Error404NotFound(fmt.Sprintf(format, args...))
}

func (s *Server) current(ctx context.Context, id string) (*workspace.State, error) {
	p, err := s.workspace.Project(ctx, id)
	if err != nil {
		return nil, err
	}
	return p.Current(ctx)
}

// InProject is the part of an input that names a project.
type InProject struct {
	Project string `path:"project" doc:"The project's ID"`
}

func (in InProject) projectID() string { return in.Project }

// AtLevel is the part of an input that names an awareness level.
type AtLevel struct {
	Level string `query:"level" default:"asrfm" pattern:"^(pairs|[asrfm]+)$" patternDescription:"pairs, or letters of asrfm" doc:"The awareness level"`
}

func (in AtLevel) level() flow.Level {
	level, _ := flow.ParseLevel(in.Level) // the pattern has checked it
	return level
}

// Paging is the part of an input that picks a page of a listing.
type Paging struct {
	Offset int `query:"offset" minimum:"0" maximum:"1000000000" doc:"How many items to pass over"`
	Limit  int `query:"limit" default:"100" minimum:"1" maximum:"100000" doc:"The most items to return"`
}

// page describes those of all that are on the page, and counts the rest.
func page[T, Item any](p Paging, all iter.Seq[T], describe func(T) Item) wire.Page[Item] {
	result := wire.Page[Item]{Items: []Item{}}
	for item := range all {
		if result.Total >= p.Offset && len(result.Items) < p.Limit {
			result.Items = append(result.Items, describe(item))
		}
		result.Total++
	}
	return result
}

// where yields the items that are wanted.
func where[T any](all iter.Seq[T], wanted func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for item := range all {
			if wanted(item) && !yield(item) {
				return
			}
		}
	}
}

func itself[T any](item T) T { return item }
