// Package project finds the Erlang modules in files, folders, builds and
// releases, and works out how each must be read.
//
// A Project is a set of applications, and an application is a set of modules
// that share include folders and macros. Those come from the build's own
// description: rebar.config, an erlang.mk Makefile, or the layout of a release.
// Modules that belong to no application share one that has no build.
//
// Opening a project lists folders and reads build files, and parses no module.
// A Project is immutable and keeps no syntax trees, so whoever parses a module
// decides how long its tree lives. Paths stay as the user gave them.
//
// Nothing is executed to learn about a build, so the effects of
// rebar.config.script, of plugins and of a Makefile's commands are not seen.
// The sources that those add are known only from a run: see [Config.Found].
//
// No accident makes a project smaller. A module is left out only if a build file
// surely says so, and a folder of sources that cannot be listed is an error.
package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"erlflow/erlparse"
	"erlflow/erlparse/source"
	"erlflow/runner/interp/library"
)

// ErrNoModules reports that the inputs hold no Erlang module.
var ErrNoModules = errors.New("no Erlang modules")

// Config is what the user adds to a build's own settings.
type Config struct {
	Includes []string          // searched before the build's folders
	Defines  map[string]string // as in erlparse.Options; they override the build's
	Release  int               // 0 for that of the installation being read, else of erl on PATH, else the newest
	Testing  bool              // read every module as a test build does: with TEST and the test profile
	Buffers  map[string]string // unsaved text, by path, that takes the place of files on disk

	// Found has the sources that a run saw its build compile, by their paths from the root, with slashes.
	// The value is a text that the build wrote, for where the file is missing, or else "".
	Found map[string]string

	Selection Selection
}

// A Project is the modules that a list of paths names.
type Project struct {
	Root     string // the folder of the project's settings and stored coverage
	Release  int    // the OTP release whose language is read
	Apps     []*App
	Modules  []*Module           // sorted by path
	Warnings []source.Diagnostic // about build files and unreadable folders of tests

	paths      []string
	config     Config
	selection  Selection
	files      *tree
	loader     *erlparse.Loader
	libraries  *libraries
	buildFiles map[string]bool
	digests    sync.Map // by path
}

// An App is an application, or the modules that belong to none.
type App struct {
	Name    string
	Dir     string
	Modules []*Module

	project   *Project
	installed bool // it is part of an installation or a release, which has no tests
	build     settings
	test      *settings // for a test build, if they are others
	excluded  []Pattern // what the build keeps from cover
}

// Open finds the modules at the given paths. Each is a source file, a beam, a
// folder, a rebar3 or erlang.mk project, an OTP installation, or a release as
// a folder or a tarball.
func Open(paths []string, config Config) (*Project, error) {
	files := newTree(true)
	files.addAll(config.Buffers)
	return open(files, paths, config)
}

// FromFiles makes a project of files in memory, by relative path. Nothing that
// they say leads to the disk, the environment or an installed OTP.
func FromFiles(contents map[string]string, config Config) (*Project, error) {
	files := newTree(false)
	files.addAll(contents)
	files.addAll(config.Buffers)
	return open(files, []string{"."}, config)
}

func open(files *tree, paths []string, config Config) (*Project, error) {
	if r := config.Release; r != 0 && (r < erlparse.OldestRelease || r > erlparse.NewestRelease) {
		return nil, fmt.Errorf("OTP %d is not supported: choose from %d to %d", r, erlparse.OldestRelease, erlparse.NewestRelease)
	}
	p := &Project{paths: paths, config: config, files: files, libraries: newLibraries(files), buildFiles: map[string]bool{}}
	f := newFinder(p)
	for _, path := range paths {
		if err := f.add(filepath.Clean(path)); err != nil {
			return nil, err
		}
	}
	if f.unlisted != nil {
		return nil, fmt.Errorf("cannot tell which modules there are: %w", f.unlisted)
	}
	f.addFound()
	if len(p.Modules) == 0 {
		return nil, fmt.Errorf("%w in %s", ErrNoModules, strings.Join(paths, ", "))
	}
	// Whoever names one module alone wants it, whatever it is called.
	if only := p.Modules[0]; len(p.Modules) == 1 && only.Path == filepath.Clean(paths[0]) && !isTestDir(files.name(filepath.Dir(only.Path))) {
		only.Test = false
	}
	f.configure()
	if err := f.selectCode(); err != nil {
		return nil, err
	}

	byPath := func(a, b *Module) int { return cmp.Compare(a.Path, b.Path) }
	slices.SortFunc(p.Modules, byPath)
	for _, m := range p.Modules {
		if len(m.App.Modules) == 0 {
			p.Apps = append(p.Apps, m.App)
		}
		m.App.Modules = append(m.App.Modules, m)
	}
	p.loader = library.WithHeaders(files.loader())
	return p, nil
}

// Name returns the name of the project's only application, or else of its folder.
func (p *Project) Name() string {
	if len(p.Apps) == 1 {
		return p.Apps[0].Name
	}
	return cmp.Or(strings.TrimPrefix(p.files.name(p.Root), "/"), "project")
}

// ReadFile returns a file as the project sees it: from a buffer, an archive or the disk.
func (p *Project) ReadFile(path string) (string, error) { return p.files.read(path) }

// Digest identifies the text that a file had when the project first looked,
// whatever its line endings. It is "" for a file that cannot be read.
func (p *Project) Digest(path string) string {
	digest, known := p.digests.Load(path)
	if !known {
		digest = ""
		if text, err := p.files.read(path); err == nil {
			sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
			digest = hex.EncodeToString(sum[:])
		}
		digest, _ = p.digests.LoadOrStore(path, digest)
	}
	return digest.(string)
}

// Rel returns a file's path from the project's root, with slashes.
func (p *Project) Rel(path string) string { return p.files.rel(p.Root, path) }

// Path is the inverse of Rel.
func (p *Project) Path(rel string) string { return filepath.Join(p.Root, filepath.FromSlash(rel)) }

// Owns reports whether a file is the project's own, and not that of a dependency or of OTP.
func (p *Project) Owns(path string) bool {
	rel := p.Rel(path)
	return filepath.IsLocal(rel) && !slices.ContainsFunc(strings.Split(rel, "/"), isForeign)
}

// LibDir returns the folder of an application, as -include_lib finds it: in
// the project, its dependencies, ERL_LIBS or the installed OTP.
func (p *Project) LibDir(app string) (dir string, ok bool) { return p.libraries.dir(app) }

// InstalledLibDir returns a LibDir that knows only ERL_LIBS and the installed OTP.
func InstalledLibDir() func(app string) (dir string, ok bool) { return newLibraries(newTree(true)).dir }

// OnDisk reports whether the project may use the disk, which one made by FromFiles may not.
func (p *Project) OnDisk() bool { return p.files.disk }

// BuildFiles returns the files that the settings of the builds were read from.
func (p *Project) BuildFiles() []string { return slices.Sorted(maps.Keys(p.buildFiles)) }

// warn notes a fault in a file, unless it is known. It is only a warning, since the rest of the file still counts.
func (p *Project) warn(path string, fault error) {
	d := FileDiagnostic(path, source.Warning, fault.Error())
	errors.As(fault, &d)
	d.Severity = source.Warning
	if !slices.Contains(p.Warnings, d) {
		p.Warnings = append(p.Warnings, d)
	}
}

// FileDiagnostic returns a diagnostic about a file as a whole.
func FileDiagnostic(path string, severity source.Severity, message string) source.Diagnostic {
	start := source.Position{File: path, Line: 1, Column: 1}
	return source.Diagnostic{Position: start, End: start, Severity: severity, Message: message}
}

// CoverageFile returns the file in which a project's coverage is kept, unless the user names another.
func CoverageFile(root string) string { return filepath.Join(root, StateDir, "coverage") }
