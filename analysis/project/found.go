package project

import (
	"maps"
	"path/filepath"
	"slices"
)

// WithFound opens the project again, with more of the sources that a run has found; see [Config].
// It looks at every folder afresh, so it also has what a build has written since.
func (p *Project) WithFound(found map[string]string) (*Project, error) {
	config := p.config
	config.Found = map[string]string{}
	maps.Copy(config.Found, p.config.Found)
	maps.Copy(config.Found, found)
	return Open(p.paths, config)
}

// Covers reports whether a file is the project's own, and lies in one of the folders that it was opened with.
func (p *Project) Covers(path string) bool {
	holds := func(dir string) bool { return p.files.isDir(dir) && p.files.holds(dir, path) }
	return p.files.disk && p.Owns(path) && slices.ContainsFunc(p.paths, holds)
}

// addFound adds the sources that only a run could tell of. A module that the build files give has the first claim to its name.
func (f *finder) addFound() {
	taken := map[string]bool{}
	for _, m := range f.Modules {
		taken[m.Name] = true
	}
	for _, rel := range slices.Sorted(maps.Keys(f.config.Found)) {
		path := f.Path(rel)
		if filepath.Ext(path) != ".erl" || taken[moduleName(path)] || !f.Covers(path) || f.isInDependency(path) {
			continue
		}
		if text := f.config.Found[rel]; text != "" && !f.files.exists(path) {
			f.files.add(path, text)
		}
		if f.files.exists(path) {
			taken[moduleName(path)] = true
			f.addFoundFile(path)
		}
	}
}

func (f *finder) addFoundFile(path string) {
	dir := filepath.Dir(path)
	m := &Module{Path: path, Test: f.isTestModule(path)}
	l, top := f.enclosing(dir), f.Root
	if l == nil {
		l = f.layouts[f.files.identity(f.Root)]
	}
	if l == nil {
		m.App = f.standaloneApp(f.Root)
	} else {
		m.App, top = l.App, l.Dir
		m.Test = f.isTestCode(l, path)
	}
	// As in a folder that only the test profile adds, the path may say that it is there for the tests.
	m.Test = m.Test || (l == nil || f.holder(l.sources, path) == nil) && namesTests(f.files.rel(top, dir))
	f.addModule(m)
}

// isInDependency reports whether a file below the root belongs to an application that was fetched:
// one in a folder of libraries or beside one, as rebar3's plugins are, or a repository of its own.
func (f *finder) isInDependency(path string) bool {
	libraries := map[string]bool{}
	for lib := range f.libraries.searched {
		libraries[f.files.absolute(lib)] = true
		libraries[f.files.absolute(filepath.Join(lib, "..", "plugins"))] = filepath.Base(lib) == "lib"
	}
	for _, dir := range f.files.ancestors(filepath.Dir(path)) {
		if f.Rel(dir) == "." || f.layouts[f.files.identity(dir)] != nil {
			break
		}
		if libraries[filepath.Dir(f.files.absolute(dir))] || f.files.exists(dir, ".git") {
			return true
		}
	}
	return false
}

// mayBeFound reports whether a pattern matches a source that no build file names, and that a run may yet find.
func (f *finder) mayBeFound(p Pattern) (matches bool) {
	f.files.walk(f.Root, func(dir string, entries []entry) bool {
		for _, name := range moduleFiles(entries) {
			m := &Module{Name: moduleName(name), Path: filepath.Join(dir, name), App: &App{project: f.Project}}
			matches = matches || f.Covers(m.Path) && p.MatchesModule(m)
		}
		return !matches && (dir == f.Root || !isForeign(dir))
	})
	return matches
}
