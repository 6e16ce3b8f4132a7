package version

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/source"
	"erlflow/internal/distinct"
)

// Inputs are what a project's modules are built from, beside their own files: the
// headers of dependencies, and the macros of the build. They are safe for concurrent use.
//
// Both may differ between machines without any change to the project. So a
// header that is absent has not changed, OTP's own never do, and a macro
// has only if a build file has too.
type Inputs struct {
	// project has digests of its own, since a build may have fetched a dependency after the first look.
	project *project.Project
	otp     string // the folder of its applications, or ""

	buildFiles []string // the project's own
	buildText  string
	digest     string // of that text

	changes sync.Map // from a *store.Module to what changedSince has answered
}

// NewInputs reads the build files of a project.
func NewInputs(p *project.Project) (*Inputs, error) {
	fresh, err := p.WithBuffers(nil)
	if err != nil {
		return nil, err
	}
	in := &Inputs{project: fresh}
	if stdlib, ok := p.LibDir("stdlib"); ok {
		in.otp = filepath.Dir(stdlib) + string(filepath.Separator)
	}
	sum := sha256.New()
	for _, path := range p.BuildFiles() {
		if text, err := p.ReadFile(path); err == nil && p.Owns(path) {
			in.buildFiles = append(in.buildFiles, path)
			in.buildText += text + "\n"
			sum.Write([]byte(fresh.Digest(path)))
		}
	}
	in.digest = hex.EncodeToString(sum.Sum(nil))
	return in, nil
}

// Describe adds the inputs of a module to its stored version.
func (in *Inputs) Describe(m *snapshot.Module, v *store.Module, testing bool) {
	v.Build = store.Build{Digest: in.digest, Testing: testing, Macros: in.macros(optionsOf(m, testing))}
	for _, path := range in.headers(m) {
		v.Build.Headers = append(v.Build.Headers, store.Header{Path: in.project.Rel(path), Hash: in.project.Digest(path)})
	}
}

func optionsOf(m *snapshot.Module, testing bool) erlparse.Options {
	if testing {
		return m.TestOptions()
	}
	return m.Options()
}

// macros returns those of some options that come from the build files.
func (in *Inputs) macros(options erlparse.Options) map[string]string {
	macros := maps.Clone(options.Defines)
	maps.DeleteFunc(macros, func(name, _ string) bool { return !in.defines(name) })
	return macros
}

// defines tells the build's macros from those of our own flags, which the build files do not name.
func (in *Inputs) defines(macro string) bool {
	return macro != "TEST" && strings.Contains(in.buildText, macro)
}

// headers returns the paths of those that a module has from dependencies.
func (in *Inputs) headers(m *snapshot.Module) (paths []string) {
	for _, f := range m.Tree.Files.Files() {
		isOTP := in.otp != "" && strings.HasPrefix(f.Path, in.otp) && !filepath.IsLocal(in.project.Rel(f.Path))
		if f.Path != m.Path && !isOTP && !in.project.Owns(f.Path) && in.project.Digest(f.Path) != "" {
			paths = append(paths, f.Path)
		}
	}
	return distinct.Sorted(paths)
}

// ChangedSince returns a file that has changed the module since a version was measured, or "".
func (in *Inputs) ChangedSince(m *snapshot.Module, v *store.Module) string {
	path, known := in.changes.Load(v)
	if !known {
		path = cmp.Or(changedSource(m.Module, v), in.changedHeader(m, v))
		if path == "" && in.macrosDiffer(m, v) {
			path = append(slices.Clip(in.buildFiles), m.Path)[0]
		}
		in.changes.Store(v, path)
	}
	return path.(string)
}

// changedHeader looks for a header where it was, and else where the module finds one of its name now.
func (in *Inputs) changedHeader(m *snapshot.Module, v *store.Module) string {
	for _, h := range v.Build.Headers {
		paths := []string{filepath.Join(in.project.Root, filepath.FromSlash(h.Path))}
		if in.project.Digest(paths[0]) == "" {
			paths = slices.DeleteFunc(in.headers(m), func(path string) bool { return filepath.Base(path) != filepath.Base(h.Path) })
		}
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return in.project.Digest(path) == h.Hash }) {
			return paths[0]
		}
	}
	return ""
}

// macrosDiffer reports whether the module reads otherwise with the macros that the build files gave then.
func (in *Inputs) macrosDiffer(m *snapshot.Module, v *store.Module) bool {
	if v.Build.Digest == "" || v.Build.Digest == in.digest || m.IsBeam() {
		return false
	}
	now := optionsOf(m, v.Build.Testing)
	if maps.Equal(in.macros(now), v.Build.Macros) {
		return false
	}
	then := now
	then.Defines = maps.Clone(now.Defines)
	maps.DeleteFunc(then.Defines, func(name, _ string) bool { return in.defines(name) })
	maps.Copy(then.Defines, v.Build.Macros)
	return treeHashes(m, then) != treeHashes(m, now)
}

// treeHashes identifies what some options make of a module, also in the functions that a missing macro would cost.
func treeHashes(m *snapshot.Module, options erlparse.Options) (hashes [2][sha256.Size]byte) {
	tree, faults := m.ParseWith(options)
	if tree != nil {
		hashes[0] = abstract.Hash(tree)
	}
	if !source.HasErrors(faults) {
		return hashes
	}
	options.Lenient = true
	if tree, _ := m.ParseWith(options); tree != nil {
		hashes[1] = abstract.Hash(tree)
	}
	return hashes
}
