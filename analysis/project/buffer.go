package project

import (
	"maps"
	"slices"

	"erlflow/runner/interp/library"
)

// WithBuffers returns the project with unsaved texts, by clean path, in the place
// of files. They must be sources, and not build files. Unless one is a new
// file it looks at no folder again, and takes the other files to be as they were.
func (p *Project) WithBuffers(buffers map[string]string) (*Project, error) {
	files := newTree(p.files.disk)
	files.contents = maps.Clone(p.files.contents)
	files.children = p.files.children
	maps.Copy(files.contents, buffers)
	for path := range buffers {
		if !p.files.exists(path) {
			files.children = map[string]map[string]bool{}
			files.addAll(maps.Clone(files.contents))
			return open(files, p.paths, p.config)
		}
	}
	next := &Project{
		Root: p.Root, Release: p.Release, Warnings: p.Warnings, paths: p.paths, config: p.config, selection: p.selection,
		files: files, loader: library.WithHeaders(files.loader()), libraries: p.libraries, buildFiles: p.buildFiles,
	}
	apps := map[*App]*App{}
	for _, app := range p.Apps {
		copied := *app
		copied.project = next
		copied.Modules = nil
		apps[app] = &copied
		next.Apps = append(next.Apps, &copied)
	}
	next.Modules = slices.Clone(p.Modules)
	for i, m := range p.Modules {
		copied := *m
		copied.App = apps[m.App]
		next.Modules[i] = &copied
		copied.App.Modules = append(copied.App.Modules, &copied)
	}
	return next, nil
}
