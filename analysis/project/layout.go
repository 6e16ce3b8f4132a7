package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// A layout is an application as it lies in its folders.
type layout struct {
	*App
	recipe
	root string // of the build or the installation
}

// isDeclared reports whether a build file or an application's resource file marks dir.
func (f *finder) isDeclared(dir string) bool {
	return f.resourceFile(dir, nil) != "" || f.hasBuildFile(dir)
}

// isApp reports whether dir is an application or the root of a build.
func (f *finder) isApp(dir string) bool {
	return len(f.files.glob(dir, "src/*.erl")) > 0 || f.isDeclared(dir)
}

// resourceFile returns that of the application in dir, which may also lie in one of its sources' folders.
func (f *finder) resourceFile(dir string, sources []folder) string {
	found := f.files.glob(dir, "src/*.app.src")
	found = append(found, f.files.glob(dir, "src/*.app.src.script")...)
	for _, source := range sources {
		found = append(found, f.files.glob(source.dir, "*.app.src*")...)
	}
	return cmp.Or(append(found, f.files.glob(dir, "ebin/*.app")...)...)
}

// enclosing returns the nearest application that holds dir, or nil.
func (f *finder) enclosing(dir string) *layout {
	inAppDir := slices.Contains([]string{"src", "test", "ebin"}, f.files.name(dir))
	for i, above := range f.files.ancestors(dir) {
		// Many people keep all their work below a folder named src, so from
		// further down that name alone is not enough.
		near := i == 0 || i == 1 && inAppDir
		if near && f.isApp(above) || f.isDeclared(above) {
			return f.memberHolding(f.layoutAt(above), dir)
		}
	}
	return nil
}

// memberHolding returns the application of an umbrella that holds dir, or else the umbrella.
func (f *finder) memberHolding(l *layout, dir string) *layout {
	if !l.installed {
		members, _ := f.members(f.buildAt(l.Dir))
		for _, m := range members {
			if f.files.holds(m.dir, dir) && f.files.holds(l.Dir, m.dir) {
				return f.layoutIn(l, m)
			}
		}
	}
	return l
}

// layoutAt returns the application in dir, and makes its neighbours known to -include_lib.
func (f *finder) layoutAt(dir string) *layout {
	if l := f.layouts[f.files.identity(dir)]; l != nil {
		return l
	}
	if root := filepath.Join(dir, "..", ".."); f.files.name(filepath.Join(dir, "..")) == "lib" && f.files.isInstallation(root) {
		return f.installedLayout(root, dir)
	}
	if umbrella, m := f.umbrellaOf(dir); umbrella != nil {
		return f.layoutIn(umbrella, m)
	}
	b := f.buildAt(dir)
	l := f.builtLayout(b, dir)
	members, _ := f.members(b)
	for _, m := range members {
		f.libraries.name(f.appName(b, m.dir), m.dir)
	}
	for _, lib := range f.libraryDirs(b) {
		f.libraries.search(lib)
	}
	return l
}

// layoutIn returns an application of an umbrella.
func (f *finder) layoutIn(umbrella *layout, m member) *layout {
	if l := f.layouts[f.files.identity(m.dir)]; l != nil {
		return l
	}
	l := f.builtLayout(f.buildAt(umbrella.Dir), m.dir)
	l.root = umbrella.Dir
	if m.onlyInTestBuild {
		sources := l.sources
		l.sources = nil
		for _, source := range sources {
			l.addForTestBuild(source, f.files.rel(l.root, m.dir))
		}
	}
	return l
}

func (f *finder) newLayout(root, dir, name string) *layout {
	l := &layout{App: &App{Name: name, Dir: dir, project: f.Project}, root: root}
	f.layouts[f.files.identity(dir)] = l
	f.order = append(f.order, l)
	return l
}

func (f *finder) installedLayout(root, dir string) *layout {
	name, _ := splitVersion(f.files.name(dir))
	l := f.newLayout(root, dir, name)
	l.installed = true
	l.sources = []folder{{dir: filepath.Join(dir, "src"), recursive: true}}
	if f.libraries.search(filepath.Join(root, "lib")) && f.version == "" {
		f.version = f.files.otpVersion(root)
	}
	return l
}

func (f *finder) builtLayout(root *buildConfig, dir string) *layout {
	l := f.newLayout(dir, dir, f.appName(root, dir))
	l.recipe = f.recipeOf(root, f.buildAt(dir), l.Name)
	l.excluded = l.uncovered
	f.libraries.name(l.Name, dir)
	return l
}

func (f *finder) appName(root *buildConfig, dir string) string {
	if file := f.resourceFile(dir, root.rebar.sourceDirs(dir)); file != "" {
		name, _, _ := strings.Cut(filepath.Base(file), ".app")
		return name
	}
	if mk := f.makefileOf(root, f.buildAt(dir)); mk != nil && mk.name != "" {
		return mk.name
	}
	name, _ := splitVersion(strings.TrimPrefix(f.files.name(dir), "/"))
	return cmp.Or(name, "app")
}

// umbrellaOf returns the nearest build above dir, if that has dir among its applications.
func (f *finder) umbrellaOf(dir string) (*layout, member) {
	ancestors := f.files.ancestors(dir)[1:]
	nearest := slices.IndexFunc(ancestors, f.hasBuildFile)
	if nearest < 0 {
		return nil, member{}
	}
	members, _ := f.members(f.buildAt(ancestors[nearest]))
	for _, m := range members {
		if f.files.rel(m.dir, dir) == "." {
			m.dir = dir
			return f.layoutAt(ancestors[nearest]), m
		}
	}
	return nil, member{}
}

// holder returns the first of some folders that a build takes the file from, or nil.
func (f *finder) holder(folders []folder, path string) *folder {
	for i, candidate := range folders {
		rel := f.files.rel(candidate.dir, filepath.Dir(path))
		if rel == "." || candidate.recursive && filepath.IsLocal(rel) {
			return &folders[i]
		}
	}
	return nil
}

func standardIncludes(appDir string) []string {
	return []string{filepath.Join(appDir, "include"), filepath.Join(appDir, "src")}
}

// configureInstalled gives an application of a release the folders that OTP's own makefiles pass.
func (f *finder) configureInstalled(l *layout) {
	l.build.includes = append(standardIncludes(l.Dir), f.files.subdirs(l.Dir, "src/*")...)
	for _, app := range []string{"kernel", "stdlib"} {
		if dir, ok := f.libraries.dir(app); ok {
			l.build.includes = append(l.build.includes, filepath.Join(dir, "include"))
		}
	}
}

// configureBuilt gives an application the folders and macros that rebar3 or erlang.mk would pass.
func (f *finder) configureBuilt(l *layout, version string) {
	// After those come the folders that a script, a plugin or another tool may add.
	var likely, likelyInTests []string
	for _, source := range l.sources {
		f.files.walk(source.dir, func(dir string, _ []entry) bool {
			likely = append(likely, dir)
			return source.recursive && !isForeign(dir)
		})
	}
	likely = append(likely, filepath.Join(l.root, "include"))
	for _, test := range l.tests {
		likelyInTests = append(likelyInTests, test.dir)
	}
	platform := platformName(version)
	l.build = *newSettings(f.onPlatform(l, slices.Concat(l.options, including(likely...)), platform))
	l.test = newSettings(f.onPlatform(l, slices.Concat(l.testOptions, including(likely...), including(likelyInTests...)), platform))

	for _, o := range slices.Concat(l.options, l.testOptions) {
		if filepath.Base(o.codePath) == "ebin" {
			name, _ := splitVersion(f.files.name(filepath.Dir(o.codePath)))
			f.libraries.name(name, filepath.Dir(o.codePath))
		}
	}
}
