package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/analysis/project/makefile"
	"erlflow/erlparse"
)

// StateDir is the folder, in a project's root, that holds its stored coverage.
const StateDir = ".erlflow"

// A finder adds the modules at each path to a project.
type finder struct {
	*Project
	layouts    map[string]*layout // by the identity of the application's folder
	order      []*layout
	standalone *App            // the modules that belong to no application
	added      map[string]bool // by absolute path
	version    string          // of the installation being read

	builds      map[string]*buildConfig // by absolute folder
	environment map[string]string
	budget      makefile.Budget // of all Makefiles together
	platforms   map[string]bool // whether each expression of platform_define matches

	scope    string // the folder whose modules are being added, or "" for all that a build has
	unlisted error  // of the first folder of sources that could not be listed
}

func newFinder(p *Project) *finder {
	return &finder{
		Project: p, layouts: map[string]*layout{}, added: map[string]bool{},
		builds: map[string]*buildConfig{}, environment: p.files.environment(), budget: makeBudget, platforms: map[string]bool{},
	}
}

func (f *finder) add(path string) error {
	_, isDir, err := f.files.stat(path)
	switch {
	case err != nil && f.files.disk:
		return fmt.Errorf("%s: %w", path, err)
	case isDir:
		f.addFolder(path)
	case isArchive(path):
		dir, err := f.files.mount(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		f.Root = cmp.Or(f.Root, ".")
		f.addBelow(dir)
	case isModule(path):
		f.addFile(path)
	case err == nil:
		return fmt.Errorf("%s: not an Erlang module (.erl or .beam), a folder or a tarball", path)
	}
	return nil
}

func (f *finder) addFile(path string) {
	dir := filepath.Dir(path)
	if l := f.enclosing(dir); l != nil {
		f.setRoot(l)
		f.addTo(l, path)
		return
	}
	f.setStandaloneRoot(dir)
	f.addModule(&Module{App: f.standaloneApp(dir), Path: path, Test: f.isTestModule(path)})
}

func (f *finder) addFolder(dir string) {
	l := f.enclosing(dir)
	switch {
	case f.files.isInstallation(dir):
		f.Root = cmp.Or(f.Root, ".")
	case l == nil:
		f.setStandaloneRoot(dir)
	case f.files.absolute(l.Dir) == f.files.absolute(dir):
		f.setRoot(l)
	default:
		f.setRoot(l)
		f.addPart(l, dir)
		return
	}
	f.addBelow(dir)
}

// addPart adds what a build compiles in one of its folders or, if that is nothing, all that is there.
func (f *finder) addPart(l *layout, dir string) {
	f.scope = dir
	defer func() { f.scope = "" }()
	switch {
	case len(f.addBuild(l)) > 0:
	case len(f.files.subdirs(dir, "*/src")) > 0:
		f.addBelow(dir)
	default:
		paths, faults := f.modulesIn(l, folder{dir: dir, recursive: true})
		f.mustList(faults)
		for _, path := range paths {
			f.addTo(l, path)
		}
	}
}

// addBelow adds the installations, applications and loose modules in and below top.
func (f *finder) addBelow(top string) {
	f.mustList(f.files.walk(top, func(dir string, entries []entry) bool {
		switch {
		case dir != top && isForeign(dir):
			return false
		case f.files.isInstallation(dir):
			f.addInstallation(dir)
			return false
		case f.isApp(dir), dir == top && f.layouts[f.files.identity(dir)] != nil:
			if slices.ContainsFunc(f.addBuild(f.layoutAt(dir)), func(m *Module) bool { return !m.Test }) {
				return false
			}
		}
		inTests := slices.ContainsFunc(strings.Split(f.files.rel(top, dir), "/"), isTestDir)
		for _, name := range moduleFiles(entries) {
			path := filepath.Join(dir, name)
			f.addModule(&Module{App: f.standaloneApp(top), Path: path, Test: inTests || f.isTestModule(path)})
		}
		if slices.ContainsFunc(entries, func(e entry) bool { return filepath.Ext(e.name) == ".hrl" }) {
			standalone := f.standaloneApp(top)
			standalone.build.includes = append(standalone.build.includes, dir)
		}
		return true
	}))
}

// addBuild adds an application and, if it is an umbrella, those under it. It returns their modules.
func (f *finder) addBuild(l *layout) (found []*Module) {
	if l.installed {
		return f.addApp(l)
	}
	// The members go first, since a folder of the root's sources may hold them.
	members, faults := f.members(f.buildAt(l.Dir))
	f.mustList(faults)
	for _, m := range members {
		if !m.ignored {
			found = append(found, f.addApp(f.layoutIn(l, m))...)
		}
	}
	found = append(found, f.addApp(l)...)
	f.warnOfIgnored(members)
	return found
}

// warnOfIgnored names the folders whose sources are not compiled for want of a resource file.
func (f *finder) warnOfIgnored(members []member) {
	for _, m := range members {
		sources := f.files.glob(m.dir, "src/*.erl")
		if m.ignored && len(sources) > 0 && f.inScope(m.dir) && !f.added[f.files.absolute(sources[0])] {
			f.warn(m.dir, errors.New("left out, since rebar3 finds no .app.src file here"))
		}
	}
}

func (f *finder) addApp(l *layout) (found []*Module) {
	var paths []string
	for _, source := range l.sources {
		more, faults := f.modulesIn(l, source)
		f.mustList(faults)
		paths = append(paths, more...)
	}
	// A build's beams may be stale, so they count only if there is nothing else.
	if l.installed || len(paths) == 0 && len(l.sources) > 0 {
		paths = append(paths, f.beamsWithoutSource(l, paths)...)
	}
	for _, test := range l.tests {
		more, faults := f.modulesIn(l, test)
		for _, fault := range faults {
			f.warn(test.dir, fault)
		}
		paths = append(paths, more...)
	}
	for _, path := range paths {
		if f.inScope(path) && !l.skips(f.files.rel(l.Dir, path)) {
			found = append(found, f.addTo(l, path))
		}
	}
	return found
}

func (f *finder) beamsWithoutSource(l *layout, sources []string) []string {
	hasSource := map[string]bool{}
	for _, path := range sources {
		hasSource[moduleName(path)] = true
	}
	beams, faults := f.files.search(l.Dir, "ebin/*.beam")
	f.mustList(faults)
	return slices.DeleteFunc(beams, func(path string) bool { return hasSource[moduleName(path)] })
}

func (f *finder) modulesIn(l *layout, top folder) (paths []string, faults []error) {
	faults = f.files.walk(top.dir, func(dir string, entries []entry) bool {
		// Further down, deps is a name like any other.
		if dir != top.dir && (!top.recursive || isSuiteData(dir) || isForeign(dir) && filepath.Dir(dir) == l.Dir) {
			return false
		}
		for _, name := range moduleFiles(entries) {
			paths = append(paths, filepath.Join(dir, name))
		}
		return true
	})
	return paths, faults
}

func (f *finder) inScope(path string) bool { return f.scope == "" || f.files.holds(f.scope, path) }

// mustList makes it an error that folders which may hold sources could not be listed.
func (f *finder) mustList(faults []error) {
	for _, fault := range faults {
		if at, ok := errors.AsType[*fs.PathError](fault); ok && f.unlisted == nil && f.inScope(at.Path) {
			f.unlisted = fault
		}
	}
}

func (f *finder) addInstallation(root string) {
	lib := filepath.Join(root, "lib")
	_, err := f.files.list(lib)
	f.mustList([]error{err})
	for _, dir := range f.files.appDirs(lib) {
		f.addApp(f.layoutAt(dir))
	}
}

func (f *finder) addTo(l *layout, path string) *Module {
	holder := f.holder(l.sources, path)
	m := &Module{App: l.App, Path: path, Test: f.isTestCode(l, path), onlyInTestBuild: holder != nil && holder.onlyInTestBuild}
	f.addModule(m)
	return m
}

func (f *finder) addModule(m *Module) {
	if abs := f.files.absolute(m.Path); !f.added[abs] {
		f.added[abs] = true
		m.Name = moduleName(m.Path)
		m.Size, _, _ = f.files.stat(m.Path) // parsing reports what cannot be read
		f.Modules = append(f.Modules, m)
	}
}

func (f *finder) standaloneApp(dir string) *App {
	if f.standalone == nil {
		f.standalone = &App{Name: strings.TrimPrefix(f.files.name(dir), "/"), Dir: dir, project: f.Project}
		f.standalone.Name = cmp.Or(f.standalone.Name, "app")
		f.standalone.build.includes = []string{"."}
	}
	return f.standalone
}

func (f *finder) setRoot(l *layout) {
	if l.installed {
		f.Root = cmp.Or(f.Root, ".")
	}
	f.Root = cmp.Or(f.Root, l.root)
}

// setStandaloneRoot chooses the root for modules with no build. It is the working
// folder where that holds them, so that later commands find their coverage with no path given.
func (f *finder) setStandaloneRoot(dir string) {
	if f.files.holds(".", dir) && !f.files.exists(dir, StateDir) {
		dir = "."
	}
	f.Root = cmp.Or(f.Root, dir)
}

// configure settles the release, and then the settings of each application, which can depend on it.
func (f *finder) configure() {
	version := f.version
	if f.config.Release != 0 && f.config.Release != majorVersion(version) {
		version = fmt.Sprintf("%d.0", f.config.Release)
	}
	if version == "" {
		version = cmp.Or(f.libraries.otp().version, fmt.Sprintf("%d.0", erlparse.NewestRelease))
	}
	f.Release = min(max(majorVersion(version), erlparse.OldestRelease), erlparse.NewestRelease)
	for _, l := range f.order {
		if l.installed {
			f.configureInstalled(l)
		} else {
			f.configureBuilt(l, version)
		}
	}
}

// moduleFiles returns the names of a folder's sources or, if it has none, of its beams.
func moduleFiles(entries []entry) []string {
	byExt := map[string][]string{}
	for _, e := range entries {
		ext := filepath.Ext(e.name)
		if !e.dir && isModule(e.name) {
			byExt[ext] = append(byExt[ext], e.name)
		}
	}
	if sources := byExt[".erl"]; sources != nil {
		return sources
	}
	return byExt[".beam"]
}

func isModule(path string) bool {
	ext := filepath.Ext(path)
	return ext == ".erl" || ext == ".beam"
}

func moduleName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// isForeign reports whether a folder holds what a build fetched or made, or a suite's data.
func isForeign(dir string) bool {
	return slices.Contains([]string{"_build", "_checkouts", "_rel", "deps", "node_modules"}, filepath.Base(dir)) || isSuiteData(dir)
}

func isSuiteData(dir string) bool { return strings.HasSuffix(dir, "_SUITE_data") }
