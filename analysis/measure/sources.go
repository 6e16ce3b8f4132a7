package measure

import (
	"context"
	"slices"
	"sync"
	"time"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/source"
)

// runSources are a project's modules while a command runs. Its build may compile
// sources that we could not know of, and may write sources. They are safe for concurrent use.
type runSources struct {
	ctx     context.Context
	warn    func(string)
	project *project.Project // as the run began
	began   time.Time
	fixed   bool // no command runs, so the sources are compiled as they were read

	mutex   sync.Mutex
	current *snapshot.Snapshot
	readAt  time.Time
	found   map[string]string // as in project.Config, with no texts yet
}

func newRunSources(ctx context.Context, s *snapshot.Snapshot, tests *Tests) *runSources {
	now := time.Now()
	return &runSources{
		ctx: context.WithoutCancel(ctx), warn: tests.Warn, project: s.Project, began: now, fixed: len(tests.Command) == 0,
		current: s, readAt: now, found: map[string]string{},
	}
}

// Root implements beam.Finder.
func (r *runSources) Root() string { return r.project.Root }

// MayAdopt implements beam.Finder.
func (r *runSources) MayAdopt(path string) bool { return r.project.Covers(r.project.Local(path)) }

// Adopt implements beam.Finder.
func (r *runSources) Adopt(paths []string) (measured []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, path := range paths {
		r.found[r.project.Rel(r.project.Local(path))] = ""
	}
	r.readAgain()
	measured, _ = moduleNames(r.current)
	return measured
}

// module returns a module as its files are now, or nil.
func (r *runSources) module(name string) *snapshot.Module {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if m := r.current.Module(name); m != nil && r.isRewritten(m) {
		r.readAgain()
	}
	return r.current.Module(name)
}

// final returns the sources as the run has left them, and what it has found, for store.Layer.
func (r *runSources) final() (*snapshot.Snapshot, map[string]string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if slices.ContainsFunc(r.current.Modules, r.isRewritten) {
		r.readAgain()
	}
	p := r.current.Project
	found := map[string]string{}
	for _, file := range p.Modules {
		rel := p.Rel(file.Path)
		if _, isFound := r.found[rel]; !isFound || file.Test {
			continue
		}
		found[rel] = ""
		if m := r.current.Module(file.Name); m != nil && m.Measured() && source.WrittenSince(r.began, file.Path) {
			found[rel], _ = p.ReadFile(file.Path) // without it the module counts only where it is built
		}
	}
	return r.current, found
}

func (r *runSources) isRewritten(m *snapshot.Module) bool {
	return !r.fixed && slices.ContainsFunc(m.Tree.Files.Files(), func(f *source.File) bool { return source.WrittenSince(r.readAt, f.Path) })
}

func (r *runSources) readAgain() {
	r.readAt = time.Now()
	old := r.current
	p, err := old.Project.WithFound(r.found)
	if err == nil {
		r.current, err = old.ReloadForTests(r.ctx, p)
	}
	if err != nil {
		r.current = old
		r.warn("the sources that the build has added are not measured: " + err.Error())
	}
}

// moduleNames returns those of the modules that are measured, and of the others.
func moduleNames(s *snapshot.Snapshot) (measured, others []string) {
	for _, m := range s.Modules {
		if m.Measured() {
			measured = append(measured, m.Name)
		} else {
			others = append(others, m.Name)
		}
	}
	return measured, others
}
