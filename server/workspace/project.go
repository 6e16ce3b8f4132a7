package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"erlflow/analysis/coverage"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/server/db"
)

// A Project is a project whose analysis follows its changes.
type Project struct {
	ID, Name string
	Disk     *Disk  // nil if the project is uploaded
	Root     string // of a project on disk, as an absolute path

	db     *db.DB
	loader loader
	state  atomic.Pointer[State] // nil until it is asked for, and once it is forgotten
	lock   *semaphore.Weighted   // a request can give up on it; it guards the rest

	revision int64 // that of the latest state
	stored   int64 // the database's revision that it has
	watch    watch
}

// Current returns the project as it is now.
func (p *Project) Current(ctx context.Context) (*State, error) {
	if err := p.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.lock.Release(1)
	row, err := p.db.Project(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	kept := p.state.Load()
	changed := row.Revision != p.stored || p.watch.changed()
	if kept != nil && !changed {
		return kept, nil
	}
	began := time.Now()
	state, err := p.read(ctx, kept)
	if err != nil {
		return nil, err
	}
	// A state that was only forgotten comes back with its revision, or every open page would ask everything again.
	if p.Disk == nil {
		p.revision = row.Revision
	} else if changed {
		p.revision = began.UnixMicro()
		p.watch = newWatch(append(state.inputs(), p.Disk.Data), began)
	}
	state.Revision = p.revision
	p.stored = row.Revision
	p.state.Store(state)
	return state, nil
}

func (p *Project) read(ctx context.Context, kept *State) (s *State, err error) {
	s = &State{Project: p}
	var opened *project.Project
	var scope snapshot.Scope
	if p.Disk != nil {
		scope = p.Disk.Scope
		opened, err = project.Open(p.Disk.Paths, p.Disk.Config)
	} else if s.Uploaded, err = p.db.Files(ctx, p.ID); err == nil {
		opened, err = project.FromFiles(s.Uploaded, project.Config{})
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	var earlier *snapshot.Snapshot
	if kept != nil {
		earlier = kept.Source
	}
	if s.Source, err = p.loader.Load(ctx, opened, earlier); err != nil {
		return nil, err
	}
	data, err := p.readData(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Source, err = s.Source.WithFound(ctx, data.Found()); err != nil {
		return nil, err
	}
	if s.Coverage, err = coverage.Join(ctx, s.Source, data, scope); err != nil {
		return nil, err
	}
	s.index()
	return s, nil
}

// ErrUnreadable marks the error for a project whose modules can no longer be found.
var ErrUnreadable = errors.New("cannot read the project")

// readData returns the sum of the stored coverage and the runs, or nil if there is none.
// What is damaged is left out, with a notice.
func (p *Project) readData(ctx context.Context, s *State) (sum *store.Data, err error) {
	add := func(data *store.Data, err error) {
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			s.Notices = append(s.Notices, "some coverage cannot be read: "+err.Error())
		case sum == nil:
			sum = data
		default:
			sum.Add(data)
		}
	}
	if p.Disk != nil {
		add(store.Read(p.Disk.Data))
	}
	runs, err := p.db.Coverage(ctx, p.ID)
	for _, run := range runs {
		add(store.Decode(run))
	}
	return sum, err
}
