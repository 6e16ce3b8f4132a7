package project

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// dependencies returns the folders of the applications that the project can see, apart from its own and OTP's.
func (p *Project) dependencies() (dirs []string) {
	for _, name := range slices.Sorted(maps.Keys(p.libraries.dirs)) {
		if !slices.ContainsFunc(p.Apps, func(app *App) bool { return app.Name == name }) {
			dirs = append(dirs, p.libraries.dirs[name])
		}
	}
	return dirs
}

// IsCheckedOut reports whether a file lies in rebar3's _checkouts, whose applications take the place of fetched ones.
func (p *Project) IsCheckedOut(path string) bool {
	return strings.HasPrefix(p.Rel(path), "_checkouts/")
}

// AppDirs returns the folders of the project's applications and of its dependencies, by name.
func (p *Project) AppDirs() map[string]string { return maps.Clone(p.libraries.dirs) }

// CodePaths returns the folders of the compiled code that the project's sources
// may call: its dependencies, and its modules that have no source.
func (p *Project) CodePaths() (dirs []string) {
	for _, m := range p.Modules {
		if dir := filepath.Dir(m.Path); m.IsBeam() && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range p.dependencies() {
		dirs = append(dirs, p.files.subdirs(dir, "ebin")...)
	}
	return dirs
}

// Dependency returns the source of a module of one of the project's dependencies, or nil.
func (p *Project) Dependency(name string) *Module {
	if strings.ContainsAny(name, `/\*?[`) {
		return nil
	}
	for _, dir := range p.dependencies() {
		for _, pattern := range []string{"src/", "src/*/"} {
			for _, path := range p.files.glob(dir, pattern+name+".erl") {
				app := &App{Name: filepath.Base(dir), Dir: dir, project: p, build: settings{includes: standardIncludes(dir)}}
				return &Module{Name: name, Path: path, App: app}
			}
		}
	}
	return nil
}

// Local returns the project's own path to a file that a build knew by another,
// as through the links in rebar3's _build folder. It returns any other path as it is.
func (p *Project) Local(path string) string {
	root, target := p.files.identity(p.Root), p.files.identity(path)
	if rel, err := filepath.Rel(root, target); err == nil && filepath.IsLocal(rel) {
		return filepath.Join(p.Root, rel)
	}
	return path
}
