package snapshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"erlflow/analysis/project"
	"erlflow/cfa"
	"erlflow/erlparse/source"
)

// A Snapshot is a project as it was read at one moment. It is immutable and
// safe for concurrent use; what is costly to derive from it is computed on first use, and kept.
type Snapshot struct {
	Project     *project.Project
	Modules     []*Module           // those that could be read, in the order of their paths
	Diagnostics []source.Diagnostic // the faults in the source

	byName map[string]*Module
	mu     sync.Mutex
	solved map[unitKey]*solution // shared with the snapshots that this one came from
	caches map[string]*cfa.Cache // likewise, by the name of a unit
}

// Load parses and lowers the modules of a project, on every core.
func Load(ctx context.Context, p *project.Project) (*Snapshot, error) {
	return new(Snapshot).Reload(ctx, p)
}

// LoadGraphs is Load in half the memory, as for a whole release; see [ParseGraph].
func LoadGraphs(ctx context.Context, p *project.Project) (*Snapshot, error) {
	return LoadWith(ctx, p, p.Modules, func(file *project.Module) (*Module, []source.Diagnostic) {
		return ParseGraph(ctx, file, file.Options())
	})
}

// A ReadFunc returns the module in a file, or nil if that cannot be read, and its faults. It is called on every core.
type ReadFunc func(*project.Module) (*Module, []source.Diagnostic)

// LoadWith is Load for some of a project's files, which read makes into modules.
func LoadWith(ctx context.Context, p *project.Project, files []*project.Module, read ReadFunc) (*Snapshot, error) {
	return new(Snapshot).derive(ctx, p, files, read)
}

// Reload is Load for a project that was opened again after an edit. It redoes
// only the modules whose files or settings have changed, and keeps the edges
// and flows of every unit that has no such module. It leaves s as it is.
func (s *Snapshot) Reload(ctx context.Context, p *project.Project) (*Snapshot, error) {
	return s.Derive(ctx, p, func(file *project.Module) (*Module, []source.Diagnostic) {
		return s.read(ctx, file, file.Options())
	})
}

// ReloadForTests is like Reload, but reads each module as a test build does.
func (s *Snapshot) ReloadForTests(ctx context.Context, p *project.Project) (*Snapshot, error) {
	return s.Derive(ctx, p, func(file *project.Module) (*Module, []source.Diagnostic) {
		return s.read(ctx, file, file.TestOptions())
	})
}

// Replace returns the snapshot with other versions of some modules. The function returns nil for a module that stays.
func (s *Snapshot) Replace(ctx context.Context, other func(name string) *Module) (*Snapshot, error) {
	return s.Derive(ctx, s.Project, func(file *project.Module) (*Module, []source.Diagnostic) {
		if m := cmp.Or(other(file.Name), s.byName[file.Name]); m != nil {
			return m, m.Diagnostics
		}
		return nil, s.FaultsIn(file.Path)
	})
}

// Derive returns the snapshot that has a module from read for each of the project's. It shares with s what is solved of those that stay.
func (s *Snapshot) Derive(ctx context.Context, p *project.Project, read ReadFunc) (*Snapshot, error) {
	return s.derive(ctx, p, p.Modules, read)
}

func (s *Snapshot) derive(ctx context.Context, p *project.Project, files []*project.Module, read ReadFunc) (*Snapshot, error) {
	files, clashes := project.OnePerName(files)
	modules := make([]*Module, len(files))
	diagnostics, err := project.Each(ctx, files, func(i int, file *project.Module) (diagnostics []source.Diagnostic) {
		modules[i], diagnostics = read(file)
		return diagnostics
	})
	if err != nil {
		return nil, err
	}
	next := &Snapshot{
		Project: p, Modules: slices.DeleteFunc(modules, func(m *Module) bool { return m == nil }), Diagnostics: append(clashes, diagnostics...),
		byName: make(map[string]*Module, len(modules)), solved: map[unitKey]*solution{}, caches: map[string]*cfa.Cache{},
	}
	current := map[uint64]bool{}
	for _, m := range next.Modules {
		next.byName[m.Name] = m
		current[m.serial] = true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(next.caches, s.caches)
	maps.Copy(next.solved, s.solved)
	maps.DeleteFunc(next.solved, func(_ unitKey, old *solution) bool {
		return slices.ContainsFunc(old.serials, func(serial uint64) bool { return !current[serial] })
	})
	return next, nil
}

// FaultsIn returns the diagnostics about a file. For that of a module which the snapshot lacks, they say why.
func (s *Snapshot) FaultsIn(path string) (faults []source.Diagnostic) {
	for _, d := range s.Diagnostics {
		if d.File == path {
			faults = append(faults, d)
		}
	}
	return faults
}

// Module returns the module of a name, or nil.
func (s *Snapshot) Module(name string) *Module { return s.byName[name] }

// moduleAt returns the module in the file at a path, or nil.
func (s *Snapshot) moduleAt(path string) *Module {
	if i := slices.IndexFunc(s.Modules, func(m *Module) bool { return m.Path == path }); i >= 0 {
		return s.Modules[i]
	}
	return nil
}

// Reader returns the module in a file or, for a header, the first that includes it, and the file as that has read it. Both may be nil.
func (s *Snapshot) Reader(path string) (*Module, *source.File) {
	if m := s.moduleAt(path); m != nil {
		return m, m.File()
	}
	for _, m := range s.Modules {
		if file := m.Source(path); file != nil {
			return m, file
		}
	}
	return nil, nil
}
