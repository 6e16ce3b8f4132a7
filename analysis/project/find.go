package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/erlparse"
)

// StateDir is the folder, in a project's root, that holds its stored coverage.
const StateDir = ".erlflow"

// A finder adds the modules at each path to a project.
type finder struct {
	*Project
	layouts map[string]*layout // by the identity of the application's folder
	order   []*layout
	loose   *App            // the modules that belong to no application
	added   map[string]bool // by absolute path
	version string          // of the installation being read

	buildFiles map[string]*buildFile // by absolute folder
}

// A layout is an application as it lies in its folders.
type layout struct {
	*App
	root  string       // of the build or the installation
	files []*buildFile // the root's first, then the application's own
}

func newFinder(p *Project) *finder {
	return &finder{Project: p, layouts: map[string]*layout{}, added: map[string]bool{}, buildFiles: map[string]*buildFile{}}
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
		f.addModule(l.App, path, f.inTests(l, path))
		return
	}
	f.setLooseRoot(dir)
	f.addModule(f.looseApp(dir), path, hasTestName(path))
}

func (f *finder) addFolder(dir string) {
	l := f.enclosing(dir)
	switch {
	case f.files.isInstallation(dir):
		f.Root = cmp.Or(f.Root, ".")
	case l == nil:
		f.setLooseRoot(dir)
	case f.files.absolute(l.Dir) == f.files.absolute(dir) || len(f.files.subdirs(dir, "*/src")) > 0:
		f.setRoot(l)
	default: // a part of an application
		f.setRoot(l)
		f.addSources(dir, func(path string) { f.addModule(l.App, path, f.inTests(l, path)) })
		return
	}
	f.addBelow(dir)
}

// addBelow adds the installations, applications and loose modules in and below top.
func (f *finder) addBelow(top string) {
	f.files.walk(top, func(dir string, entries []entry) bool {
		switch {
		case dir != top && isForeign(dir):
			return false
		case f.files.isInstallation(dir):
			f.addInstallation(dir)
			return false
		case f.isApp(dir):
			before := len(f.Modules)
			f.addBuild(f.layoutAt(dir))
			if len(f.Modules) > before {
				return false
			}
		}
		rel, _ := filepath.Rel(top, dir)
		inTests := slices.ContainsFunc(strings.Split(rel, string(filepath.Separator)), isTestDir)
		for _, name := range moduleFiles(entries) {
			f.addModule(f.looseApp(top), filepath.Join(dir, name), inTests || hasTestName(name))
		}
		if slices.ContainsFunc(entries, func(e entry) bool { return filepath.Ext(e.name) == ".hrl" }) {
			loose := f.looseApp(top)
			loose.build.includes = append(loose.build.includes, dir)
		}
		return true
	})
}

// addBuild adds an application and, if it is an umbrella, those under it.
func (f *finder) addBuild(l *layout) {
	f.addApp(l)
	for _, dir := range f.memberDirs(l.Dir, l.own()) {
		f.addApp(f.layoutAt(dir))
	}
}

func (f *finder) addApp(l *layout) {
	before := len(f.Modules)
	for _, dir := range l.sourceDirs() {
		f.addSources(dir, func(path string) { f.addModule(l.App, path, !l.installed && hasTestName(path)) })
	}
	// A build's beams may be stale, so they count only if there is nothing else.
	if l.installed || len(f.Modules) == before {
		sources := map[string]bool{}
		for _, m := range f.Modules[before:] {
			sources[m.Name] = true
		}
		for _, path := range f.files.glob(l.Dir, "ebin/*.beam") {
			if !sources[moduleName(path)] {
				f.addModule(l.App, path, false)
			}
		}
	}
	if !l.installed {
		for _, dir := range l.testDirs() {
			f.addSources(dir, func(path string) { f.addModule(l.App, path, true) })
		}
	}
}

func (f *finder) addSources(top string, add func(path string)) {
	f.files.walk(top, func(dir string, entries []entry) bool {
		if dir != top && strings.HasSuffix(dir, "_SUITE_data") {
			return false
		}
		for _, name := range moduleFiles(entries) {
			add(filepath.Join(dir, name))
		}
		return true
	})
}

func (f *finder) addInstallation(root string) {
	for _, dir := range f.files.appDirs(filepath.Join(root, "lib")) {
		f.addApp(f.layoutAt(dir))
	}
}

func (f *finder) addModule(app *App, path string, test bool) {
	if abs := f.files.absolute(path); !f.added[abs] {
		f.added[abs] = true
		size, _, _ := f.files.stat(path) // parsing reports what cannot be read
		f.Modules = append(f.Modules, &Module{Name: moduleName(path), Path: path, App: app, Size: size, Test: test})
	}
}

func (f *finder) looseApp(dir string) *App {
	if f.loose == nil {
		f.loose = &App{Name: strings.TrimPrefix(f.files.name(dir), "/"), Dir: dir, project: f.Project}
		f.loose.Name = cmp.Or(f.loose.Name, "app")
		f.loose.build.includes = []string{"."}
	}
	return f.loose
}

func (f *finder) setRoot(l *layout) {
	if l.installed {
		f.Root = cmp.Or(f.Root, ".")
	}
	f.Root = cmp.Or(f.Root, l.root)
}

// setLooseRoot chooses the root for modules with no build. It is the working
// folder where that holds them, so that later commands find their coverage with no path given.
func (f *finder) setLooseRoot(dir string) {
	if within(f.files.absolute("."), f.files.absolute(dir)) && !f.files.exists(dir, StateDir) {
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
		if ext := filepath.Ext(e.name); !e.dir && isModule(e.name) {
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
	switch name := filepath.Base(dir); name {
	case "_build", "_checkouts", "_rel", "deps", "node_modules":
		return true
	default:
		return strings.HasSuffix(name, "_SUITE_data")
	}
}

func isTestDir(name string) bool { return name == "test" || name == "tests" }

// hasTestName reports whether a file is named as EUnit or Common Test name their modules.
func hasTestName(path string) bool {
	name := moduleName(path)
	return strings.HasSuffix(name, "_tests") || strings.HasSuffix(name, "_SUITE")
}
