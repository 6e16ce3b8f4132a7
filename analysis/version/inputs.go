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

// Inputs are what a project's modules are built from, beside their own files: the headers of dependencies,
// the project's parse transforms, and the build's macros and include folders. They are safe for concurrent use.
//
// They may differ between machines without any change to the project. So a
// header that is absent has not changed, OTP's own never do, and a macro
// has only if a build file has too.
type Inputs struct {
	// project has digests of its own, since a build may have fetched a dependency after the first look.
	project *project.Project
	otp     string // the folder of its applications, or ""

	buildFiles []string // the project's own
	buildText  string
	digest     string // of that text, and of their scripts
	unread     []unreadText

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
			in.unread = append(in.unread, in.unreadTexts(path, text)...)
			sum.Write([]byte(fresh.Digest(path) + fresh.Digest(path+scriptSuffix)))
		}
	}
	in.digest = hex.EncodeToString(sum.Sum(nil))
	return in, nil
}

// Describe adds the inputs of a module to its stored version. Only the parsed module still names its transforms.
func (in *Inputs) Describe(m, parsed *snapshot.Module, v *store.Module, testing bool) {
	options := optionsOf(m, testing)
	v.Build = store.Inputs{Digest: in.digest, Testing: testing, Macros: in.macros(options), Includes: in.includes(options)}
	if testing {
		v.Build.Unread = digestOf(in.unreadBy(parsed))
	}
	for _, path := range slices.Concat(in.headers(m), in.transforms(parsed, testing)) {
		v.Build.Files = append(v.Build.Files, store.Input{Path: in.project.Rel(path), Hash: in.project.Digest(path)})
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

// includes returns the project's own folders among those of some options.
func (in *Inputs) includes(options erlparse.Options) (dirs []string) {
	for _, dir := range options.Includes {
		if in.project.Owns(dir) {
			dirs = append(dirs, in.project.Rel(dir))
		}
	}
	return dirs
}

// transforms returns the paths of the module's parse transforms that are the project's own.
func (in *Inputs) transforms(m *snapshot.Module, testing bool) (paths []string) {
	for _, name := range m.ParseTransforms(testing) {
		if i := slices.IndexFunc(in.project.Modules, func(file *project.Module) bool { return file.Name == name }); i >= 0 {
			paths = append(paths, in.project.Modules[i].Path)
		}
	}
	return paths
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
		path = cmp.Or(changedSource(m.Module, v), in.changedInput(m, v))
		if path == "" && in.optionsDiffer(m, v) {
			path = in.firstBuildFile(m)
		}
		if path == "" && v.Build.Testing && v.Build.Digest != in.digest {
			path = in.changedUnread(m, v.Build.Unread)
		}
		in.changes.Store(v, path)
	}
	return path.(string)
}

// firstBuildFile returns the file to blame for a change of the build. If none is left, that is the module's own.
func (in *Inputs) firstBuildFile(m *snapshot.Module) string {
	if len(in.buildFiles) == 0 {
		return m.Path
	}
	return in.buildFiles[0]
}

// changedInput looks for a file where it was. If it is gone, or a checkout
// has taken its place, it looks where the module finds one of its name now.
func (in *Inputs) changedInput(m *snapshot.Module, v *store.Module) string {
	headers := in.headers(m)
	for _, input := range v.Build.Files {
		paths := slices.DeleteFunc(slices.Clone(headers), func(path string) bool { return filepath.Base(path) != filepath.Base(input.Path) })
		if old := in.project.Path(input.Path); in.project.Digest(old) != "" && !slices.ContainsFunc(paths, in.project.IsCheckedOut) {
			paths = []string{old}
		}
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return in.project.Digest(path) == input.Hash }) {
			return paths[0]
		}
	}
	return ""
}

// optionsDiffer reports whether the module reads otherwise with the macros and the folders that the build files gave then.
func (in *Inputs) optionsDiffer(m *snapshot.Module, v *store.Module) bool {
	if v.Build.Digest == "" || v.Build.Digest == in.digest || m.IsBeam() {
		return false
	}
	now := optionsOf(m, v.Build.Testing)
	if maps.Equal(in.macros(now), v.Build.Macros) && slices.Equal(in.includes(now), v.Build.Includes) {
		return false
	}
	then := now
	then.Defines = maps.Clone(now.Defines)
	maps.DeleteFunc(then.Defines, func(name, _ string) bool { return in.defines(name) })
	maps.Copy(then.Defines, v.Build.Macros)
	then.Includes = nil
	for _, dir := range v.Build.Includes {
		then.Includes = append(then.Includes, in.project.Path(dir))
	}
	then.Includes = append(then.Includes, slices.DeleteFunc(slices.Clone(now.Includes), in.project.Owns)...)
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
