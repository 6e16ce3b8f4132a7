package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// isDeclared reports whether a build file or an application's resource file marks dir.
func (f *finder) isDeclared(dir string) bool {
	return f.files.exists(dir, "rebar.config") || f.files.exists(dir, "erlang.mk") || f.resourceFile(dir) != ""
}

// isApp reports whether dir is an application or the root of a build.
func (f *finder) isApp(dir string) bool {
	return f.isDeclared(dir) || len(f.files.glob(dir, "src/*.erl")) > 0
}

func (f *finder) resourceFile(dir string) string {
	for _, pattern := range []string{"src/*.app.src", "src/*.app.src.script", "ebin/*.app"} {
		if found := f.files.glob(dir, pattern); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

// enclosing returns the nearest application that holds dir, or nil.
func (f *finder) enclosing(dir string) *layout {
	inAppDir := slices.Contains([]string{"src", "test", "ebin"}, f.files.name(dir))
	for i, above := range f.files.ancestors(dir) {
		// Many people keep all their work below a folder named src, so from
		// further down that name alone is not enough.
		near := i == 0 || i == 1 && inAppDir
		if near && f.isApp(above) || f.isDeclared(above) {
			return f.layoutAt(above)
		}
	}
	return nil
}

// layoutAt returns the application in dir, and makes its neighbours known to -include_lib.
func (f *finder) layoutAt(dir string) *layout {
	id := f.files.identity(dir)
	if l := f.layouts[id]; l != nil {
		return l
	}
	l := &layout{App: &App{Dir: dir, project: f.Project}, root: dir}
	f.layouts[id], f.order = l, append(f.order, l)

	if root := filepath.Join(dir, "..", ".."); f.files.name(filepath.Join(dir, "..")) == "lib" && f.files.isInstallation(root) {
		l.root, l.installed = root, true
		l.Name, _ = splitVersion(f.files.name(dir))
		if f.libraries.search(filepath.Join(root, "lib")) && f.version == "" {
			f.version = f.files.otpVersion(root)
		}
		return l
	}

	own := f.readBuildFile(dir)
	l.files = []*buildFile{own}
	l.Name = f.appName(dir, own)
	f.libraries.name(l.Name, dir)
	if umbrella := f.umbrellaOf(dir); umbrella != nil {
		l.root, l.files = umbrella.Dir, []*buildFile{umbrella.own(), own}
		return l
	}
	for _, member := range f.memberDirs(dir, own) {
		f.libraries.name(f.appName(member, nil), member)
	}
	for _, pattern := range []string{"_checkouts", "_build/default/lib", "_build/*/lib", "deps"} {
		for _, deps := range f.files.subdirs(dir, pattern) {
			f.libraries.search(deps)
		}
	}
	if above := filepath.Join(dir, ".."); slices.Contains([]string{"lib", "deps", "apps"}, f.files.name(above)) {
		f.libraries.search(above)
	}
	return l
}

func (f *finder) appName(dir string, own *buildFile) string {
	if file := f.resourceFile(dir); file != "" {
		name, _, _ := strings.Cut(filepath.Base(file), ".app")
		return name
	}
	if own != nil && own.name != "" {
		return own.name
	}
	name, _ := splitVersion(strings.TrimPrefix(f.files.name(dir), "/"))
	return cmp.Or(name, "app")
}

// umbrellaOf returns the build that has dir among its applications, or nil.
func (f *finder) umbrellaOf(dir string) *layout {
	abs := f.files.absolute(dir)
	for _, above := range f.files.ancestors(dir)[1:] {
		if !f.files.exists(above, "rebar.config") && !f.files.exists(above, "erlang.mk") {
			continue
		}
		rel, _ := filepath.Rel(f.files.absolute(above), abs)
		for _, pattern := range f.readBuildFile(above).memberPatterns() {
			if ok, _ := filepath.Match(filepath.Clean(pattern), rel); ok {
				return f.layoutAt(above)
			}
		}
		break
	}
	return nil
}

// memberDirs returns the folders of the applications under an umbrella.
func (f *finder) memberDirs(root string, file *buildFile) []string {
	var dirs []string
	for _, pattern := range file.memberPatterns() {
		for _, dir := range f.files.subdirs(root, pattern) {
			if dir != root && f.isApp(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// own returns the build file in the application's own folder.
func (l *layout) own() *buildFile {
	if l.installed {
		return new(buildFile)
	}
	return l.files[len(l.files)-1]
}

func (l *layout) sourceDirs() []string {
	dirs := []string{"src"}
	for _, file := range l.files {
		if file.sourceDirs != nil {
			dirs = file.sourceDirs
		}
	}
	return below(l.Dir, dirs)
}

func (l *layout) testDirs() []string {
	dirs := []string{"test"}
	for _, file := range l.files {
		dirs = append(dirs, file.testDirs...)
	}
	return below(l.Dir, dirs)
}

func (f *finder) inTests(l *layout, path string) bool {
	holds := func(dir string) bool { return within(f.files.absolute(dir), f.files.absolute(path)) }
	return !l.installed && (hasTestName(path) || slices.ContainsFunc(l.testDirs(), holds))
}

// configureInstalled gives an application of a release the folders that OTP's own makefiles pass.
func (f *finder) configureInstalled(l *layout) {
	l.build.includes = append(below(l.Dir, []string{"include", "src"}), f.files.subdirs(l.Dir, "src/*")...)
	for _, app := range []string{"kernel", "stdlib"} {
		if dir, ok := f.libraries.dir(app); ok {
			l.build.includes = append(l.build.includes, filepath.Join(dir, "include"))
		}
	}
}

// configureBuilt gives an application the folders and macros that rebar3 or erlang.mk would pass.
func (f *finder) configureBuilt(l *layout, version string) {
	platform := platformName(version)
	for _, file := range l.files {
		l.build.apply(f.onPlatform(file, file.options, platform), l.Dir, l.root)
		l.test.apply(f.onPlatform(file, file.testOptions, platform), l.Dir, l.root)
	}
	l.build.includes = append(l.build.includes, filepath.Join(l.Dir, "include"))
	for _, top := range l.sourceDirs() {
		f.files.walk(top, func(dir string, _ []entry) bool {
			l.build.includes = append(l.build.includes, dir)
			return true
		})
	}
	l.build.includes = append(l.build.includes, l.Dir)
	if l.root != l.Dir {
		l.build.includes = append(l.build.includes, l.root, filepath.Join(l.root, "include"))
	}
	l.test.includes = append(l.test.includes, l.testDirs()...)
}

// below returns the paths, with the relative ones taken from dir.
func below(dir string, paths []string) []string {
	joined := make([]string, len(paths))
	for i, path := range paths {
		if joined[i] = path; !filepath.IsAbs(path) {
			joined[i] = filepath.Join(dir, path)
		}
	}
	return joined
}
