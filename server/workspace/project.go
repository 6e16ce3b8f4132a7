package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"erlflow/analysis"
	"erlflow/analysis/project"
	"erlflow/analysis/store"
	"erlflow/server/db"
)

// A Project is a project whose analysis follows its changes.
type Project struct {
	ID, Name string
	Disk     *Disk  // nil if the project is uploaded
	Root     string // of a project on disk, as an absolute path

	db   *db.DB
	turn chan struct{} // a lock that a request can give up on; it guards the rest

	state  *State
	stored int64 // the database's revision that state has
	watch  watch
}

// Current returns the project as it is now.
func (p *Project) Current(ctx context.Context) (*State, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	row, err := p.db.Project(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	if p.state != nil && row.Revision == p.stored && !p.watch.changed() {
		return p.state, nil
	}
	began := time.Now()
	state, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	state.Revision = began.UnixMicro()
	if p.Disk != nil {
		p.watch = newWatch(append(state.inputs(), p.Disk.Data), began)
	}
	p.state, p.stored = state, row.Revision
	return state, nil
}

// OpenFiles makes a project of uploaded files. People who upload generated code want to see it.
func OpenFiles(files map[string]string, config project.Config) (*project.Project, error) {
	config.Selection.Generated = true
	return project.FromFiles(files, config)
}

func (p *Project) read(ctx context.Context) (s *State, err error) {
	s = &State{Project: p}
	var opened *project.Project
	var scope analysis.Scope
	if p.Disk != nil {
		scope = p.Disk.Scope
		opened, err = project.Open(p.Disk.Paths, p.Disk.Config)
	} else if s.Uploaded, err = p.db.Files(ctx, p.ID); err == nil {
		opened, err = OpenFiles(s.Uploaded, project.Config{})
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	previous := new(analysis.Snapshot)
	if p.state != nil {
		previous = p.state.Source
	}
	if s.Source, err = previous.Reload(ctx, opened); err != nil {
		return nil, err
	}
	data, err := p.readData(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Coverage, err = s.Source.Coverage(ctx, data, scope); err != nil {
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
