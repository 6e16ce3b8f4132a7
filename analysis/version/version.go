package version

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// Of returns what is stored of the module to tell, later, whether its coverage still holds.
// Only of one that ran is it known what its build makes of it, so only that has a tree.
func Of(m *snapshot.Module, ran bool) store.Module {
	if !m.Measured() {
		return store.Module{Name: m.Name, Omitted: string(m.Omissions.Module)}
	}
	v := store.Module{Name: m.Name, Excluded: excludedFunctions(m.Code)}
	if ran {
		v.Hash = m.Hash()
		v.Tree = abstract.Encode(m.Tree)
	}
	p := m.Project()
	own := -1
	for i, f := range m.Tree.Files.Files() {
		if f.Path == m.Path {
			own = i
		} else if p.Owns(f.Path) && m.Digests[i] != "" {
			path, _ := filepath.Rel(filepath.Dir(p.Rel(m.Path)), p.Rel(f.Path))
			v.Sources = append(v.Sources, store.Source{Path: filepath.ToSlash(path), Hash: m.Digests[i], File: i})
		}
	}
	v.Sources = slices.Insert(v.Sources, 0, store.Source{Path: filepath.Base(m.Path), Hash: p.Digest(m.Path), File: own})
	return v
}

// excludedFunctions returns the functions that the user left out, as they are stored.
func excludedFunctions(c *snapshot.Code) (names []string) {
	for name, reason := range c.Omissions.Functions {
		if reason == project.Excluded {
			names = append(names, store.FunctionName(name.Name, name.Arity))
		}
	}
	slices.Sort(names)
	return names
}

// Matches reports whether the module is exactly what was measured.
func Matches(m *snapshot.Module, v *store.Module) bool {
	return m.Measured() && m.Hash() == v.Hash && slices.Equal(excludedFunctions(m.Code), v.Excluded)
}

// HasSourceOf reports whether the module's file and headers are as they were when a version was measured.
func HasSourceOf(m *snapshot.Module, v *store.Module) bool {
	return v.Omitted == "" && changedSource(m.Module, v) == ""
}

// changedSource returns a file of the module that is not as it was when it was measured, or "".
func changedSource(file *project.Module, v *store.Module) string {
	for _, s := range v.Sources {
		if path := sourcePath(file, s); file.Project().Digest(path) != s.Hash {
			return path
		}
	}
	return ""
}

func sourcePath(file *project.Module, s store.Source) string {
	return filepath.Join(filepath.Dir(file.Path), filepath.FromSlash(s.Path))
}

// AsMeasured returns the snapshot in which each module whose source has not
// changed is the code that ran: that has the build's macros and parse transforms.
func AsMeasured(ctx context.Context, s *snapshot.Snapshot, layers []*store.Layer, in *Inputs) (*snapshot.Snapshot, error) {
	versions := map[string][]*store.Module{}
	for _, layer := range layers {
		for i, v := range layer.Modules {
			versions[v.Name] = append(versions[v.Name], &layer.Modules[i])
		}
	}
	if len(versions) == 0 {
		return s, nil
	}
	rankBuilds(versions, layers)
	return s.Replace(ctx, func(name string) *snapshot.Module {
		if m := s.Module(name); m != nil {
			return currentVersion(m, versions[name], in)
		}
		return nil
	})
}

// currentVersion returns the first of the stored versions that is current, or else m.
func currentVersion(m *snapshot.Module, versions []*store.Module, in *Inputs) *snapshot.Module {
	if len(versions) == 0 || !m.Measured() && m.Omissions.Module != project.GeneratedCode {
		return m
	}
	measured := slices.DeleteFunc(slices.Clone(versions), func(v *store.Module) bool { return v.Omitted != "" })
	if len(measured) == 0 {
		return omit(m, project.Reason(versions[0].Omitted))
	}
	current := slices.DeleteFunc(measured, func(v *store.Module) bool { return v.Hash == "" || in.ChangedSince(m, v) != "" })
	if len(current) == 0 || slices.ContainsFunc(current, func(v *store.Module) bool { return v.Hash == current[0].Hash && Matches(m, v) }) {
		return m
	}
	restored, err := restore(m.Module, current[0])
	if errors.Is(err, abstract.ErrVersion) { // entities are named by place, so our own reading serves
		return m
	} else if err != nil {
		warning := project.FileDiagnostic(m.Path, source.Warning, fmt.Sprintf("%v, so the coverage is laid over the source instead", err))
		return snapshot.Lower(m.Module, m.Tree, m.Omissions, append(slices.Clone(m.Diagnostics), warning))
	}
	return restored
}

// omit returns the module as one that is not measured.
func omit(m *snapshot.Module, reason project.Reason) *snapshot.Module {
	if m.Omissions.Module == reason {
		return m
	}
	omissions := m.Omissions
	omissions.Module = reason
	return snapshot.Lower(m.Module, m.Tree, omissions, m.Diagnostics)
}

// restore returns a stored version, with the paths that its files have here.
func restore(file *project.Module, v *store.Module) (*snapshot.Module, error) {
	tree, err := abstract.Decode(v.Tree)
	if err != nil {
		return nil, err
	}
	for _, s := range v.Sources {
		if files := tree.Files.Files(); 0 <= s.File && s.File < len(files) {
			files[s.File].Path = sourcePath(file, s)
		}
	}
	omissions, warnings := file.OmissionsIn(tree)
	if omissions.Module == project.GeneratedCode { // the run was asked to measure it
		omissions.Module = ""
	}
	excluded := map[ast.FuncName]project.Reason{}
	for _, form := range tree.Forms {
		if f, ok := form.(*ast.Function); ok && slices.Contains(v.Excluded, store.FunctionName(f.Name, f.Arity)) {
			excluded[f.FuncName] = project.Excluded
		}
	}
	maps.Copy(omissions.Functions, excluded)
	return snapshot.LowerStored(file, tree, v.Hash, omissions, warnings), nil
}
