// Package workspace holds the projects of a server, each with its current analysis.
//
// A [Project] is uploaded, with its files in the database, or lies on disk.
// [Project.Current] returns its [State], and reads again whatever has changed
// since it was last asked: files, runs or stored coverage. Nothing watches in
// the background. A State is immutable, so a request that has one is consistent
// to its end.
package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/server/db"
)

// keptInMemory is how many uploaded projects stay analyzed.
const keptInMemory = 64

// Disk says which project on disk is served.
type Disk struct {
	Paths  []string
	Config project.Config
	Data   string         // the coverage file; "" for the project's own
	Scope  snapshot.Scope // "" for that of the coverage
}

// A Workspace is the projects in a database, and at most one on disk.
type Workspace struct {
	loader
	db *db.DB

	mu     sync.Mutex
	served *Project
	latest *Project   // the one last asked for
	recent []*Project // uploaded ones, the latest used first
}

// New returns the workspace of a database.
func New(store *db.DB) *Workspace { return &Workspace{loader: newLoader(), db: store} }

// Serve adds the project on disk. It finds the modules, and parses none yet.
func (w *Workspace) Serve(ctx context.Context, disk Disk) (*Project, error) {
	opened, err := project.Open(disk.Paths, disk.Config)
	if err != nil {
		return nil, err
	}
	root, err := filepath.Abs(opened.Root)
	if err != nil {
		return nil, err
	}
	disk.Data = cmp.Or(disk.Data, project.CoverageFile(opened.Root))
	// The ID is the same at each start, so that the project keeps its runs and its URLs.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", root, disk.Paths))
	name := filepath.Base(root)
	if given, err := filepath.Abs(disk.Paths[0]); err == nil && len(disk.Paths) == 1 {
		name = filepath.Base(given)
	}
	p := w.newProject(hex.EncodeToString(sum[:5]), name)
	p.Disk = &disk
	p.Root = root
	if err := w.db.AddProject(ctx, p.ID, p.Name, nil); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.served = p
	return p, nil
}

func (w *Workspace) newProject(id, name string) *Project {
	return &Project{ID: id, Name: name, db: w.db, loader: w.loader, lock: semaphore.NewWeighted(1)}
}

// List returns the served project, if any, and then the uploaded ones, the newest first.
func (w *Workspace) List(ctx context.Context) ([]db.Project, error) {
	all, err := w.db.Projects(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	var listed []db.Project
	for _, row := range all {
		if !row.OnDisk {
			listed = append(listed, row)
		} else if w.served != nil && row.ID == w.served.ID {
			listed = slices.Insert(listed, 0, row)
		}
	}
	return listed, err
}

// Project returns the project with an ID, or db.ErrNotFound.
func (w *Workspace) Project(ctx context.Context, id string) (*Project, error) {
	row, err := w.db.Project(ctx, id)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case err != nil:
		return nil, fmt.Errorf("project %q: %w", id, err)
	case w.served != nil && id == w.served.ID:
		w.latest = w.served
		return w.served, nil
	case row.OnDisk:
		return nil, fmt.Errorf("project %q, which another server has on disk: %w", id, db.ErrNotFound)
	}
	p := w.newProject(id, row.Name)
	if i := slices.IndexFunc(w.recent, func(p *Project) bool { return p.ID == id }); i >= 0 {
		p = w.recent[i]
		w.recent = slices.Delete(w.recent, i, i+1)
	}
	w.recent = append([]*Project{p}, w.recent[:min(len(w.recent), keptInMemory-1)]...)
	w.latest = p
	return p, nil
}

// Forget frees the analyses of all projects, or of all but the one last asked for. They are made again on demand.
func (w *Workspace) Forget(all bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range append([]*Project{w.served}, w.recent...) {
		if p != nil && (all || p != w.latest) {
			p.state.Store(nil)
		}
	}
}

// Delete deletes an uploaded project.
func (w *Workspace) Delete(ctx context.Context, id string) error {
	w.mu.Lock()
	w.recent = slices.DeleteFunc(w.recent, func(p *Project) bool { return p.ID == id })
	w.latest = nil
	w.mu.Unlock()
	return w.db.DeleteProject(ctx, id)
}
