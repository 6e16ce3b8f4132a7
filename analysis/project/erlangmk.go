package project

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/analysis/project/makefile"
)

// An erlangMk is what a Makefile that includes erlang.mk says.
type erlangMk struct {
	recipe
	name        string
	appsDir     string
	libraryDirs []string
	exported    map[string]string // the environment of the Makefiles in appsDir
	broken      bool
}

// readErlangMk reads the Makefile in dir. It returns nil if there is none that includes erlang.mk.
func (f *finder) readErlangMk(dir string, environment map[string]string) *erlangMk {
	name := f.makefileIn(dir)
	if name == "" {
		return nil
	}
	plain := f.runMake(dir, name, environment, false)
	if !plain.usesErlangMk && (plain.err() == nil || !f.files.exists(dir, "erlang.mk")) {
		return nil
	}
	test := f.runMake(dir, name, with(environment, map[string]string{"MAKECMDGOALS": "tests", "COVER": "1"}), false)
	plain.Enter("ebin/" + plain.Value("PROJECT") + ".app")
	for _, target := range []string{"tests", "ct", "eunit", "test-build"} {
		test.Enter(target)
	}
	mk := &erlangMk{
		name:        plain.project,
		appsDir:     plain.folder("APPS_DIR", "apps"),
		libraryDirs: plain.libraryDirs(),
		recipe: recipe{
			sources:     []folder{{dir: filepath.Join(dir, "src"), recursive: true}},
			tests:       []folder{{dir: test.folder("TEST_DIR", "test"), recursive: true}},
			options:     plain.options("ERLC_OPTS"),
			testOptions: test.options("TEST_ERLC_OPTS"),
			uncovered:   modulePatterns(test.sureWords("COVER_EXCLUDE_MODS")),
		},
	}
	for _, module := range plain.sureWords("ERLC_EXCLUDE") {
		mk.skipped = append(mk.skipped, "src/"+module+".erl")
	}
	mk.exported = plain.Environment()
	for _, run := range []*makeRun{plain, test} {
		if err := run.err(); err != nil {
			f.warn(filepath.Join(dir, name), err)
			mk.broken = true
		}
	}
	return mk
}

// makefileOf returns what the Makefile of an application says, as the root of its build starts it. It may be nil.
func (f *finder) makefileOf(root, own *buildConfig) *erlangMk {
	switch {
	case root == own, root.make == nil && !root.rebar.exists:
		return own.make
	case root.make == nil: // rebar3 starts no Make
		return nil
	}
	mk, known := root.memberMakefiles[own]
	if !known {
		mk = f.readErlangMk(own.dir, with(root.make.exported, map[string]string{"IS_APP": "1"}))
		root.memberMakefiles[own] = mk
	}
	return mk
}

// makefileIn returns the name of the file that Make would read in dir, or "".
func (f *finder) makefileIn(dir string) string {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if f.files.exists(dir, name) {
			return name
		}
	}
	return ""
}

// environment returns the variables that Make would be started with.
func (t *tree) environment() map[string]string {
	variables := map[string]string{}
	if t.disk {
		for _, entry := range os.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			variables[name] = value
		}
	}
	return variables
}

func with(environment, more map[string]string) map[string]string {
	all := maps.Clone(environment)
	maps.Copy(all, more)
	return all
}

// includeErlangMk does to the variables what including erlang.mk does. Its text
// is not read: it is large, and in a fresh checkout it only fetches the real one.
func (r *makeRun) includeErlangMk(path string) {
	r.usesErlangMk = true
	r.project = r.word("PROJECT")
	for name, value := range map[string]string{
		"PROJECT":        filepath.Base(r.curdir),
		"PLATFORM":       strings.ToLower(systemName()),
		"APPS_DIR":       r.curdir + "/apps",
		"DEPS_DIR":       r.curdir + "/deps",
		"TEST_DIR":       r.curdir + "/test",
		"ERLC_OPTS":      "+debug_info",
		"TEST_ERLC_OPTS": "+debug_info",
		"ERLC_EXCLUDE":   "",
	} {
		r.Assign(name, "?=", value)
	}
	for name, value := range map[string]string{"ERLANG_MK_FILENAME": below(r.curdir, path), "comma": ",", "space": " "} {
		r.Assign(name, ":=", value)
	}
	r.Export("ERLANG_MK_FILENAME", "APPS_DIR", "DEPS_DIR", "ERL_LIBS")
	r.includePlugins("DEP_EARLY_PLUGINS", "early-plugins.mk")
	r.Assign("TEST_ERLC_OPTS", "+=", "-DTEST=1")
	r.includePlugins("DEP_PLUGINS", "plugins.mk")
}

// includePlugins reads those that a variable names, as dependency/file or as a dependency that has the usual file.
func (r *makeRun) includePlugins(variable, usual string) {
	for plugin := range strings.FieldsSeq(r.Value(variable)) {
		owner, file, named := strings.Cut(plugin, "/")
		if !named {
			file = usual
		}
		if owner != r.word("PROJECT") {
			file = filepath.Join(r.word("DEPS_DIR"), owner, file)
		}
		r.Makefile.Include(file)
	}
}

// options returns those of erlc, with the flags in a variable.
func (r *makeRun) options(variable string) []option {
	options := slices.Concat(including("."), erlcOptions(r.Value(variable)), including("include"))
	options = slices.DeleteFunc(options, func(o option) bool { return !makefile.IsKnown(o.include + o.codePath + o.feature) })
	for i, o := range options {
		if o.include != "" {
			options[i].include = r.local(o.include)
		}
		if o.codePath != "" {
			options[i].codePath = r.local(o.codePath)
		}
	}
	return options
}

func (r *makeRun) libraryDirs() []string {
	dirs := []string{r.folder("APPS_DIR", "apps"), r.folder("DEPS_DIR", "deps")}
	// Those of the user's own ERL_LIBS are installed, and no dependencies.
	inherited := filepath.SplitList(r.environment["ERL_LIBS"])
	for _, dir := range filepath.SplitList(r.word("ERL_LIBS")) {
		if dir != "" && !slices.Contains(inherited, dir) {
			dirs = append(dirs, r.local(dir))
		}
	}
	return dirs
}
