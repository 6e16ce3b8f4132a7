package testset

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"erlflow/analysis/infeasible"
	"erlflow/analysis/project"
	"erlflow/analysis/revision"
	"erlflow/analysis/snapshot"
)

// Inputs say how to open a project.
type Inputs struct {
	Paths  []string
	Config project.Config
}

// versions are a project as it is and as it was.
type versions struct {
	now, before *snapshot.Snapshot
	added       map[string]bool // by path from the root
}

// load reads the project, and then again with the earlier text in place of each changed file.
func (in Inputs) load(ctx context.Context, files []revision.ChangedFile) (*versions, error) {
	p, err := project.Open(in.Paths, in.Config)
	if err != nil {
		return nil, err
	}
	v := &versions{added: map[string]bool{}}
	if v.now, err = snapshot.Load(ctx, p); err != nil {
		return nil, err
	}
	earlier := map[string]string{}
	buffers := map[string]string{}
	for _, f := range files {
		if f.IsErlang() {
			earlier[f.Path] = f.Before
			v.added[f.Path] = f.Added
			buffers[p.Path(f.Path)] = f.Before
		}
	}
	for _, m := range v.now.Modules { // an include folder may spell a header's path another way
		for _, f := range m.Tree.Files.Files() {
			if text, changed := earlier[p.Rel(f.Path)]; changed {
				buffers[f.Path] = text
			}
		}
	}
	in.Config.Buffers = buffers
	if p, err = project.Open(in.Paths, in.Config); err != nil {
		return nil, err
	}
	v.before, err = v.now.Reload(ctx, p)
	return v, err
}

// names returns the names of the modules of either version, in order.
func (v *versions) names() []string {
	names := map[string]bool{}
	for _, m := range slices.Concat(v.now.Modules, v.before.Modules) {
		names[m.Name] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// of returns both versions of a module. Either is nil if there is none.
func (v *versions) of(name string) (before, now *snapshot.Module) {
	before, now = v.before.Module(name), v.now.Module(name)
	if before != nil && v.added[v.now.Project.Rel(before.Path)] {
		before = nil
	}
	return before, now
}

// reads reports whether a file is a module of either version.
func (v *versions) reads(f revision.ChangedFile) bool {
	before, now := v.of(strings.TrimSuffix(path.Base(f.Path), ".erl"))
	is := func(m *snapshot.Module) bool { return m != nil && v.now.Project.Rel(m.Path) == f.Path }
	return is(before) || is(now)
}

// Folders from which a build or a test may read any file.
var inputFolders = []string{"src", "include", "test", "priv", "config", "c_src", "asn1", "mibs"}

// matters reports whether a changed file may bear on some test. Of those that git does not track, most are a build's output.
func matters(f revision.ChangedFile) bool {
	folders := strings.Split(path.Dir(f.Path), "/")
	in := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}
	name := path.Base(f.Path)
	switch {
	case in(project.StateDir) || f.Untracked && (in("_build", "deps", "_rel") || path.Ext(name) == ".beam"):
		return false
	case f.IsErlang() || in(inputFolders...) && folders[0] != "..":
		return true
	case f.Untracked:
		return strings.HasPrefix(name, "rebar.config")
	}
	isProse := slices.Contains([]string{".md", ".rst", ".adoc", ".asciidoc", ".edoc"}, path.Ext(name)) || in("doc", "docs") ||
		slices.Contains([]string{"LICENSE", "COPYING", "NOTICE", "README", "CHANGELOG", "AUTHORS"}, strings.TrimSuffix(name, path.Ext(name)))
	return !isProse && name != ".gitignore" && name != infeasible.FileName && folders[0] != ".."
}
