package project

import (
	"cmp"
	"path/filepath"
	"slices"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/internal/distinct"
)

const rebarConfigFile = "rebar.config"

// A rebarFile is a folder's rebar.config.
type rebarFile struct {
	rebarConfig
	exists bool
	broken bool
}

func (f *finder) readRebar(dir string) rebarFile {
	path := filepath.Join(dir, rebarConfigFile)
	if !f.files.exists(path) {
		return rebarFile{}
	}
	var terms []ast.Expr
	text, err := f.readBuildFile(path)
	if err == nil {
		terms, err = erlparse.ParseTerms(path, text)
	}
	if err != nil {
		f.warn(path, err)
	}
	return rebarFile{rebarConfig: newRebarConfig(terms), exists: true, broken: err != nil}
}

// rebarMembers returns the folders in which rebar3 looks for applications. The root may be one.
func (f *finder) rebarMembers(b *buildConfig) (members []member) {
	for _, testing := range []bool{false, true} {
		c := b.rebar.inProfile(testing)
		for _, pattern := range c.appPatterns() {
			for _, dir := range f.searchFor(b, b.dir, pattern) {
				declared := f.hasResource(b, c, dir)
				if declared || f.isApp(dir) {
					members = append(members, member{dir: dir, ignored: !declared, onlyInTestBuild: testing})
				}
			}
		}
	}
	// Where rebar3 may not be the tool, or a script may say more, the sources are all that there is to go by.
	anyDeclared := slices.ContainsFunc(members, func(m member) bool { return !m.ignored })
	if !anyDeclared || !b.rebar.exists || f.files.exists(b.dir, rebarConfigFile+".script") {
		for i := range members {
			members[i].ignored = false
		}
	}
	return members
}

// hasResource reports whether rebar3 finds an application's resource file in dir. It looks in the root's src_dirs.
func (f *finder) hasResource(b *buildConfig, root rebarConfig, dir string) bool {
	patterns := []string{"ebin/*.app"}
	for _, source := range root.sourceDirs(".") {
		for _, extension := range root.textsOr("application_resource_extensions", ".app.src", ".app.src.script") {
			patterns = append(patterns, source.dir+"/*"+extension)
		}
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool { return len(f.searchFor(b, dir, pattern)) > 0 })
}

// rebarRecipe returns how rebar3, started in the root, builds the application of a name.
func (f *finder) rebarRecipe(root, own *buildConfig, name string) recipe {
	plain, test := appConfig(root, own, name, false), appConfig(root, own, name, true)
	top := root.rebar.inProfile(true)
	r := recipe{
		options:     plain.options(root.dir, own.dir, "erl_opts"),
		testOptions: test.options(root.dir, own.dir, "erl_opts", "ct_compile_opts", "eunit_compile_opts"),
		tests:       f.rebarTestDirs(test, own.dir, root.rebar.exists),
		uncovered:   modulePatterns(texts(top["cover_excl_mods"])),
		configFile:  filepath.Join(root.dir, rebarConfigFile),
	}
	if own.rebar.exists {
		r.configFile = filepath.Join(own.dir, rebarConfigFile)
	}
	if root.rebar.exists {
		r.testOptions = append(r.testOptions, option{macro: "EUNIT"})
	}
	if slices.Contains(texts(top["cover_excl_apps"]), name) {
		r.uncovered = append(r.uncovered, everyModule)
	}
	switch {
	case slices.Contains(texts(top["excluded_apps"]), name):
		r.tests = nil
	case root != own || f.rootIsApp(root):
		r.sources = plain.sourceDirs(own.dir)
		for _, source := range test.sourceDirs(own.dir) {
			if !slices.Contains(r.sources, source) {
				r.addForTestBuild(source, f.files.rel(own.dir, source.dir))
			}
		}
	}
	return r
}

// rootIsApp reports whether the sources in a build's own folder are compiled, as they are not in a mere umbrella.
func (f *finder) rootIsApp(b *buildConfig) bool {
	built := slices.DeleteFunc(f.rebarMembers(b), func(m member) bool { return m.ignored })
	return len(built) == 0 || !b.rebar.exists || slices.ContainsFunc(built, func(m member) bool { return f.files.rel(b.dir, m.dir) == "." })
}

// appConfig returns the configuration of an application. Overrides do not touch the root's own.
func appConfig(root, own *buildConfig, name string, testing bool) rebarConfig {
	c := root.rebar.rebarConfig
	if own != root {
		c = own.rebar.over(c).overridden(c.inProfile(testing).list("overrides"), name)
	}
	return c.inProfile(testing)
}

// rebarTestDirs returns the folders whose modules are compiled, and are no part of the application.
func (f *finder) rebarTestDirs(c rebarConfig, appDir string, configured bool) []folder {
	dirs := c.folders("extra_src_dirs", appDir)
	for i := range dirs {
		dirs[i].recursive = dirs[i].recursive && isRecursive(c.list("erlc_compiler")) // here its own option cannot turn it on
	}
	test := filepath.Join(appDir, "test")
	dirs = append(dirs, folder{dir: test, recursive: !configured})
	// A folder further down is compiled when a command names it, as one does if it has tests.
	f.files.walk(test, func(dir string, entries []entry) bool {
		if dir != test && !isSuiteData(dir) && slices.ContainsFunc(moduleFiles(entries), hasTestName) {
			dirs = append(dirs, folder{dir: dir})
		}
		return configured && !isSuiteData(dir)
	})
	for _, named := range properties(slices.Concat(c.list("eunit_tests"), c.list("ct_opts")), "dir") {
		for _, dir := range append(texts(named), text(named)) {
			if dir != "" {
				dirs = append(dirs, folder{dir: below(appDir, dir), recursive: true})
			}
		}
	}
	return dirs
}

// textsOr returns the atoms and strings under a key, or the defaults if there is no such key.
func (c rebarConfig) textsOr(key string, defaults ...string) []string {
	if value, ok := c[key]; ok {
		return texts(value)
	}
	return defaults
}

func (c rebarConfig) appPatterns() (patterns []string) {
	for _, pattern := range c.textsOr("project_app_dirs", "apps/*", "lib/*", ".") {
		patterns = append(patterns, withoutBraces(pattern)...)
	}
	return patterns
}

// libraryPatterns returns the patterns for the folders of dependencies. The last ones are rebar 2's.
func (c rebarConfig) libraryPatterns() []string {
	base := cmp.Or(text(c["base_dir"]), "_build")
	deps := text(c["deps_dir"])
	return append([]string{
		cmp.Or(text(c["checkouts_dir"]), "_checkouts"),
		filepath.Join(base, "default", cmp.Or(deps, "lib")),
		filepath.Join(base, "*", cmp.Or(deps, "lib")),
		cmp.Or(deps, "deps"),
	}, texts(c["lib_dirs"])...)
}

func (c rebarConfig) sourceDirs(appDir string) []folder {
	if dirs := c.folders("src_dirs", appDir); len(dirs) > 0 {
		return dirs
	}
	return []folder{{dir: filepath.Join(appDir, "src"), recursive: c.descendsInto("src")}}
}

// folders returns those of src_dirs or extra_src_dirs, sorted.
func (c rebarConfig) folders(key, appDir string) (dirs []folder) {
	var names []string
	for _, entry := range c.folderEntries(key) {
		name, _ := tagged(entry)
		name = cmp.Or(name, text(entry))
		if name != "" {
			names = append(names, filepath.Clean(name))
		}
	}
	for _, name := range distinct.Sorted(names) {
		dirs = append(dirs, folder{dir: below(appDir, name), recursive: c.descendsInto(name)})
	}
	return dirs
}

// folderEntries returns each Dir or {Dir, Options} under a key, which may also stand among erl_opts.
func (c rebarConfig) folderEntries(key string) []ast.Expr {
	entries := slices.Clone(c.list(key))
	for _, more := range properties(c.list("erl_opts"), key) {
		entries = append(entries, elements(more)...)
	}
	return entries
}

func (c rebarConfig) descendsInto(dir string) bool {
	var options []ast.Expr
	for _, own := range properties(append(c.folderEntries("src_dirs"), c.folderEntries("extra_src_dirs")...), dir) {
		options = append(options, elements(own)...)
	}
	return isRecursive(append(options, c.list("erlc_compiler")...))
}

func isRecursive(options []ast.Expr) bool {
	said := properties(options, "recursive")
	return len(said) == 0 || text(said[0]) != "false"
}

// options returns the compiler's options, with those under some keys. The compiler runs in the root.
func (c rebarConfig) options(root, appDir string, keys ...string) []option {
	options := including(root)
	var fallbacks []string // rebar 2 ran the compiler in the application's folder
	for _, key := range keys {
		for _, o := range compilerOptions(c.list(key)) {
			if o.include != "" {
				fallbacks = append(fallbacks, below(appDir, o.include))
				o.include = below(root, o.include)
			}
			options = append(options, o)
		}
	}
	var dirs []string
	for _, f := range slices.Concat(c.sourceDirs(appDir), c.folders("extra_src_dirs", appDir)) {
		dirs = append(dirs, f.dir)
	}
	slices.Sort(dirs)
	return slices.Concat(options, including(dirs...), including(filepath.Join(appDir, "include"), appDir), including(fallbacks...))
}
