package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"erlflow/analysis/project"
	"erlflow/analysis/wire"
	"erlflow/erlparse/source"
	"erlflow/server/db"
	"erlflow/server/demo"
	"erlflow/server/upload"
	"erlflow/server/workspace"
)

func (s *Server) projectRoutes(a api) {
	handle(a, operation{id: "list-projects", route: "GET /projects", summary: "List the projects", light: true}, s.listProjects)
	handle(a, operation{id: "create-project", route: "POST /projects", summary: "Upload a project", status: http.StatusCreated, upload: true}, s.createProject)
	query(a, operation{id: "get-project", route: "GET /projects/{project}", summary: "Describe a project as it is now", light: true},
		func(_ context.Context, state *workspace.State, _ InProject) (*wire.Project, error) {
			return describeProject(state), nil
		})
	handle(a, operation{id: "edit-project", route: "PATCH /projects/{project}", summary: "Add, replace or remove uploaded files", upload: true}, s.editProject)
	register(a, operation{id: "delete-project", route: "DELETE /projects/{project}", summary: "Delete an uploaded project and its runs", light: true}, s.deleteProject)
}

// addUpload adds the files of an upload to others.
func addUpload(u wire.Upload, files map[string]string) error {
	tree := upload.NewTree(files)
	for _, name := range slices.Sorted(maps.Keys(u.Encoded)) {
		if err := tree.Unpack(name, u.Encoded[name]); err != nil {
			return invalid(err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.Files)) {
		if err := tree.Add(name, upload.Encode(u.Files[name])); err != nil {
			return invalid(err)
		}
	}
	return nil
}

func describeProject(state *workspace.State) *wire.Project {
	c := state.Coverage
	p := &wire.Project{
		ID: state.Project.ID, Name: state.Project.Name, OnDisk: state.Project.Disk != nil, Revision: state.Revision,
		OTP: state.Source.Project.Release, Modules: len(c.Snapshot.Modules), Units: []wire.Unit{},
		HasCoverage: c.HasData, Tests: len(c.Tests), Runners: c.Runners,
		Stale: wire.Each(c.Stale, wire.StaleOf), Notices: slices.Concat(state.Notices, c.Incomplete),
	}
	for _, u := range c.Units {
		unit := wire.Unit{Name: u.Name, Modules: len(u.Modules)}
		for _, m := range u.Modules {
			unit.Bytes += m.Size
		}
		p.Units = append(p.Units, unit)
	}
	for _, m := range c.Snapshot.Modules {
		if !m.Measured() && m.Omissions.Module != project.TestCode {
			p.Omitted = append(p.Omitted, m.Name)
		}
	}
	for _, d := range diagnosticsOf(state.Source) {
		if d.Severity == source.Error {
			p.Errors++
		} else {
			p.Warnings++
		}
	}
	return p
}

func (s *Server) listProjects(ctx context.Context, in *struct{ Paging }) (wire.Page[wire.ProjectEntry], error) {
	all, err := s.workspace.List(ctx)
	return page(in.Paging, slices.Values(all), func(p db.Project) wire.ProjectEntry {
		return wire.ProjectEntry{ID: p.ID, Name: p.Name, OnDisk: p.OnDisk, Created: time.Unix(p.Created, 0).UTC(), Home: p.ID == s.Home.ID}
	}), err
}

func (s *Server) createProject(ctx context.Context, in *struct{ Body wire.NewProject }) (*wire.Project, error) {
	files := map[string]string{}
	if err := addUpload(in.Body.Upload, files); err != nil {
		return nil, err
	}
	opened, err := project.FromFiles(files, project.Config{})
	if err != nil {
		return nil, invalid(err)
	}
	name := opened.Modules[0].Name
	if app := opened.Apps[0]; len(opened.Modules) > 1 && app.Dir != "" {
		name = cmp.Or(strings.Trim(path.Base(app.Name), "/."), name)
	}
	id := newID()
	if err := s.db.AddProject(ctx, id, cmp.Or(strings.TrimSpace(in.Body.Name), name), files); err != nil {
		return nil, err
	}
	described, err := s.describe(ctx, id)
	if err != nil { // cancelled, or too large: the client never learns the ID
		err = errors.Join(err, s.workspace.Delete(context.WithoutCancel(ctx), id))
	}
	return described, err
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

func (s *Server) describe(ctx context.Context, id string) (*wire.Project, error) {
	state, err := s.current(ctx, id)
	if err != nil {
		return nil, err
	}
	return describeProject(state), nil
}

func (s *Server) editProject(ctx context.Context, in *struct {
	InProject
	Body wire.Edit
}) (*wire.Project, error) {
	p, err := s.uploaded(ctx, in.Project)
	if err != nil {
		return nil, err
	}
	err = s.db.EditFiles(ctx, p.ID, func(files map[string]string) error {
		for _, name := range in.Body.Remove {
			delete(files, name)
		}
		if err := addUpload(in.Body.Upload, files); err != nil {
			return err
		}
		_, err := project.FromFiles(files, project.Config{})
		return invalid(err)
	})
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, p.ID)
}

func (s *Server) deleteProject(ctx context.Context, in *InProject) (*nothing, error) {
	p, err := s.uploaded(ctx, in.Project)
	if err != nil {
		return nil, err
	}
	for _, job := range s.runs.of(p.ID) {
		job.cancel()
	}
	return nil, s.workspace.Delete(ctx, p.ID)
}

var errOnDisk = huma.Error409Conflict("the server does not change or delete a project on disk")

// uploaded returns a project that may be changed.
func (s *Server) uploaded(ctx context.Context, id string) (*workspace.Project, error) {
	p, err := s.workspace.Project(ctx, id)
	if err == nil && p.Disk != nil {
		return nil, errOnDisk
	}
	return p, err
}

// addDemo stores the demo and runs its tests, unless an earlier start has.
func (s *Server) addDemo(ctx context.Context) (*workspace.Project, error) {
	if err := s.db.AddProject(ctx, "demo", demo.Name, demo.Files()); err != nil {
		return nil, err
	}
	p, err := s.workspace.Project(ctx, "demo")
	if err != nil {
		return nil, err
	}
	if runs, err := s.db.Coverage(ctx, p.ID); err != nil || len(runs) > 0 {
		return p, err
	}
	job, err := s.start(p, wire.RunRequest{EUnit: true, Criteria: []string{"all"}})
	if err == nil {
		<-job.done
	}
	return p, err
}
