package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"erlflow/analysis/coverage"
	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/source"
)

// A State is a project at one moment. It is immutable, and safe for concurrent use.
type State struct {
	Project  *Project
	Revision int64 // higher in each later state
	// Source is the code as it is written, from which tests are run. Coverage has a
	// snapshot of its own, with the code as it ran, and all IDs are from that.
	Source   *snapshot.Snapshot
	Coverage *coverage.Coverage
	Uploaded map[string]string // the files of an uploaded project
	Notices  []string          // what went wrong in reading it, beside the source's diagnostics

	files   map[string]*source.File
	readers map[string]*snapshot.Module // for each file, a module that has it
	modules map[string]*snapshot.Module // by the name in IDs

	summaries, gaps sync.Map // by Question
	alone           sync.Map // by module
}

func (s *State) index() {
	s.files = map[string]*source.File{}
	s.readers = map[string]*snapshot.Module{}
	s.modules = map[string]*snapshot.Module{}
	for _, m := range slices.Backward(s.Source.Modules) {
		ran := s.Coverage.Snapshot.Module(m.Name)
		if ran == nil { // a diagnostic says why
			continue
		}
		s.modules[entity.Prefix(m.Name)] = ran
		s.modules[entity.Prefix(ran.Graph.Name)] = ran
		for _, f := range m.Graph.Files.Files() {
			s.files[f.Path] = f
			s.readers[f.Path] = ran
		}
	}
}

// File returns a source file that a module has read, or an uploaded file, or else nil. It never reads the disk.
func (s *State) File(path string) *source.File {
	if raw, uploaded := s.Uploaded[path]; uploaded && s.files[path] == nil {
		text, _ := source.Decode(raw)
		return &source.File{Path: path, Text: text}
	}
	return s.files[path]
}

// Reader returns the module in a file or, for a header, one that includes it. It may return nil.
func (s *State) Reader(path string) *snapshot.Module { return s.readers[path] }

// Module returns the module of a name, which may be quoted as an atom, or nil.
func (s *State) Module(name string) *snapshot.Module {
	if m := s.modules[name]; m != nil {
		return m
	}
	return s.Coverage.Snapshot.Module(name)
}

// Alone returns the unit in which a module that is not measured is explored, and keeps it.
func (s *State) Alone(m *snapshot.Module) *coverage.Unit {
	once, _ := s.alone.LoadOrStore(m, sync.OnceValue(func() *coverage.Unit { return coverage.Uncovered(m.Alone()) }))
	return once.(func() *coverage.Unit)()
}

// inputs returns the paths whose change may change the state. A folder changes when a file in it comes or goes.
func (s *State) inputs() (paths []string) {
	p := s.Source.Project
	paths = append(paths, p.Root, filepath.Join(p.Root, project.ConfigFile), filepath.Join(p.Root, infeasible.FileName))
	dirs := []string{p.Root}
	for _, app := range p.Apps {
		dirs = append(dirs, app.Dir)
		if app.Dir != p.Root {
			paths = append(paths, filepath.Dir(app.Dir))
		}
	}
	for _, dir := range dirs {
		for _, name := range []string{".", "src", "include", "test", "rebar.config", "Makefile"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	paths = append(paths, p.BuildFiles()...)
	for _, m := range p.Modules {
		paths = append(paths, m.Path, filepath.Dir(m.Path))
	}
	for path := range s.files {
		paths = append(paths, path)
	}
	return append(paths, s.Project.Disk.Paths...)
}

// Within returns the coverage of one unit alone, so that no other is analyzed, or all of it for nil.
func (s *State) Within(u *coverage.Unit) *coverage.Coverage {
	part := *s.Coverage
	if u != nil {
		part.Units = []*coverage.Unit{u}
	}
	return &part
}

// A Question says which figures are wanted.
type Question struct {
	Unit     *coverage.Unit // nil for all
	Level    flow.Level
	Criteria bool
}

// Summary returns the figures, and keeps them.
func (s *State) Summary(ctx context.Context, q Question) (*coverage.Summary, error) {
	return remember(&s.summaries, q, func() (*coverage.Summary, error) {
		request := coverage.Request{Level: q.Level, Recommend: q.Criteria}
		if q.Criteria {
			request.Criteria = s.Coverage.Criteria()
		}
		return s.Within(q.Unit).Summary(ctx, request)
	})
}

// Gaps returns all the gaps of a unit, or of all for nil, and keeps them.
func (s *State) Gaps(ctx context.Context, u *coverage.Unit, level flow.Level) ([]coverage.GapGroup, error) {
	if !s.Coverage.HasData {
		return nil, nil
	}
	return remember(&s.gaps, Question{Unit: u, Level: level}, func() ([]coverage.GapGroup, error) {
		return s.Within(u).Gaps(ctx, level, snapshot.Filter{})
	})
}

// remember lets two first callers both compute: the costly part, the flows, is done only once below it.
func remember[T any](kept *sync.Map, q Question, compute func() (T, error)) (T, error) {
	if answer, ok := kept.Load(q); ok {
		return answer.(T), nil
	}
	answer, err := compute()
	if err == nil {
		kept.Store(q, answer)
	}
	return answer, err
}
