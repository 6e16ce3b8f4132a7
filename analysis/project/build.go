package project

import (
	"errors"
	"path/filepath"
	"slices"

	"erlflow/analysis/project/makefile"
)

// A buildConfig is what the build files in one folder say. With none, it is rebar3's defaults.
type buildConfig struct {
	dir   string
	rebar rebarFile
	make  *erlangMk // nil unless a Makefile includes erlang.mk

	members  []member // found on first use, with the faults of that
	faults   []error
	searched bool

	memberMakefiles map[*buildConfig]*erlangMk
}

// A member is a folder in which an umbrella looks for an application.
type member struct {
	dir             string
	ignored         bool // the build finds none there
	onlyInTestBuild bool
}

// A recipe is how a build compiles one application.
type recipe struct {
	sources, tests       []folder
	options, testOptions []option
	skipped              []string // Make's patterns for the sources that are not compiled, from the application's folder
	uncovered            []Pattern
	configFile           string // to blame for the options
}

// A folder is one that a build takes modules from.
type folder struct {
	dir             string
	recursive       bool
	onlyInTestBuild bool
}

func (r *recipe) skips(rel string) bool {
	return slices.ContainsFunc(r.skipped, func(pattern string) bool { return makefile.Match(pattern, rel) })
}

// addForTestBuild adds a folder of sources that only a test build compiles.
// Cover measures those, and so do we, unless the path says that they are there for the tests.
func (r *recipe) addForTestBuild(source folder, path string) {
	if namesTests(path) {
		r.tests = append(r.tests, source)
		return
	}
	source.onlyInTestBuild = true
	r.sources = append(r.sources, source)
}

// join adds the recipe of a second tool, whose macros win.
func (r *recipe) join(other recipe) {
	r.sources = append(r.sources, other.sources...)
	r.tests = append(r.tests, other.tests...)
	r.options = append(r.options, other.options...)
	r.testOptions = append(r.testOptions, other.testOptions...)
	r.skipped = append(r.skipped, other.skipped...)
	r.uncovered = append(r.uncovered, other.uncovered...)
}

func (f *finder) buildAt(dir string) *buildConfig {
	id := f.files.absolute(dir)
	if f.builds[id] == nil {
		f.builds[id] = &buildConfig{dir: dir, rebar: f.readRebar(dir), make: f.readErlangMk(dir, f.environment), memberMakefiles: map[*buildConfig]*erlangMk{}}
	}
	return f.builds[id]
}

// readBuildFile returns the text of a file, and notes that the project depends on it.
func (f *finder) readBuildFile(path string) (string, error) {
	text, err := f.files.read(path)
	if !isAbsent(err) {
		f.buildFiles[path] = true
	}
	return text, errors.Unwrap(err)
}

// hasBuildFile reports whether dir is the root of a build, or an application with settings of its own.
func (f *finder) hasBuildFile(dir string) bool {
	return f.files.exists(dir, rebarConfigFile) || f.files.exists(dir, "erlang.mk") || f.buildAt(dir).make != nil
}

func (b *buildConfig) usesRebar() bool { return b.rebar.exists || b.make == nil }

// isBroken reports whether a part of a build file is lost, which may have named more folders.
func (b *buildConfig) isBroken() bool { return b.rebar.broken || b.make != nil && b.make.broken }

// members returns the folders of an umbrella's applications, apart from its own.
func (f *finder) members(b *buildConfig) ([]member, []error) {
	if b.searched {
		return b.members, b.faults
	}
	b.searched = true
	var all []member
	if b.make != nil && !f.files.holds(b.make.appsDir, b.dir) {
		all = append(all, f.appsMatching(b, b.make.appsDir, "*")...)
	}
	if b.isBroken() {
		all = append(all, f.appsMatching(b, b.dir, "**")...)
	}
	if b.usesRebar() {
		all = append(all, f.rebarMembers(b)...)
	}
	seen := map[string]bool{f.files.identity(b.dir): true}
	for _, m := range all {
		if id := f.files.identity(m.dir); !seen[id] {
			seen[id] = true
			b.members = append(b.members, m)
		}
	}
	return b.members, b.faults
}

// appsMatching returns the folders that match a pattern and look like applications.
func (f *finder) appsMatching(b *buildConfig, dir, pattern string) (members []member) {
	for _, found := range f.searchFor(b, dir, pattern) {
		f.searchFor(b, found, "src/*") // for its faults, which isApp would take for a no
		if f.isApp(found) {
			members = append(members, member{dir: found})
		}
	}
	return members
}

// searchFor is glob on behalf of a build, which keeps the faults.
func (f *finder) searchFor(b *buildConfig, dir, pattern string) []string {
	paths, faults := f.files.search(dir, pattern)
	b.faults = append(b.faults, faults...)
	return paths
}

// recipeOf returns how the application of a name is built, as part of root or by itself.
// Where both tools can build it, neither is known to be the one in use, so it has what either gives.
func (f *finder) recipeOf(root, own *buildConfig, name string) recipe {
	var r recipe
	mk := f.makefileOf(root, own)
	switch {
	case root.usesRebar():
		r = f.rebarRecipe(root, own, name)
	case own.rebar.exists, mk == nil:
		r = f.rebarRecipe(own, own, name)
	}
	if mk != nil {
		r.join(mk.recipe)
	}
	if root != own && root.make != nil {
		r.uncovered = append(r.uncovered, root.make.uncovered...)
	}
	// A lock file shows that rebar3 is in use, and that compiles what erlang.mk is told to skip.
	if root.rebar.exists && f.files.exists(root.dir, "rebar.lock") {
		r.skipped = nil
	}
	if root.rebar.broken || own.rebar.broken {
		r.sources = append(r.sources, folder{dir: own.dir, recursive: true})
	}
	return r
}

// libraryDirs returns the folders that hold a build's dependencies.
func (f *finder) libraryDirs(b *buildConfig) (dirs []string) {
	if b.make != nil {
		dirs = append(dirs, b.make.libraryDirs...)
	}
	for _, pattern := range b.rebar.libraryPatterns() {
		dirs = append(dirs, f.files.subdirs(b.dir, pattern)...)
	}
	if above := filepath.Join(b.dir, ".."); slices.Contains([]string{"lib", "deps", "apps"}, f.files.name(above)) {
		dirs = append(dirs, above)
	}
	return dirs
}
