package analysis

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"erlflow/analysis/project"
	"erlflow/analysis/store"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// version returns what is stored of the module to tell, later, whether its coverage still holds.
// Only of one that ran is it known what its build makes of it, so only that has a tree.
func (m *Module) version(ran bool) store.Module {
	if !m.Measured() {
		return store.Module{Name: m.Name, Omitted: string(m.Choice.Module)}
	}
	v := store.Module{Name: m.Name, Excluded: m.excluded()}
	if ran {
		v.Hash, v.Tree = m.hash(), abstract.Encode(m.Tree)
	}
	p, own := m.Project(), -1
	for i, f := range m.Tree.Files.Files() {
		if f.Path == m.Path {
			own = i
		} else if p.Owns(f.Path) && m.digests[i] != "" {
			path, _ := filepath.Rel(filepath.Dir(p.Rel(m.Path)), p.Rel(f.Path))
			v.Sources = append(v.Sources, store.Source{Path: filepath.ToSlash(path), Hash: m.digests[i], File: i})
		}
	}
	v.Sources = slices.Insert(v.Sources, 0, store.Source{Path: filepath.Base(m.Path), Hash: p.Digest(m.Path), File: own})
	return v
}

// excluded returns the functions that the user left out, as they are stored.
func (c *Code) excluded() (names []string) {
	for name, reason := range c.Choice.Functions {
		if reason == project.Excluded {
			names = append(names, storedName(name))
		}
	}
	slices.Sort(names)
	return names
}

func storedName(f ast.FuncName) string { return f.Name + "/" + strconv.Itoa(f.Arity) }

// isVersion reports whether the module is exactly what was measured.
func (m *Module) isVersion(v *store.Module) bool {
	return m.Measured() && m.hash() == v.Hash && slices.Equal(m.excluded(), v.Excluded)
}

// HasSourceOf reports whether the module's file and headers are as they were when a version was measured.
func (m *Module) HasSourceOf(v *store.Module) bool {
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

// asMeasured returns the snapshot in which each module whose source has not
// changed is the code that ran: that has the build's macros and parse transforms.
func (s *Snapshot) asMeasured(ctx context.Context, layers []*store.Layer, in *inputs) (*Snapshot, error) {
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
	return s.derive(ctx, s.Project, func(file *project.Module) (*Module, []source.Diagnostic) {
		m, diagnostics := s.keep(file)
		if m == nil {
			return nil, diagnostics
		}
		m = m.asMeasured(versions[m.Name], in)
		return m, m.diagnostics
	})
}

// asMeasured returns the first of the stored versions that is current, or else m.
func (m *Module) asMeasured(versions []*store.Module, in *inputs) *Module {
	if len(versions) == 0 || !m.Measured() && m.Choice.Module != project.GeneratedCode {
		return m
	}
	measured := slices.DeleteFunc(slices.Clone(versions), func(v *store.Module) bool { return v.Omitted != "" })
	if len(measured) == 0 {
		return m.omit(project.Reason(versions[0].Omitted))
	}
	current := slices.DeleteFunc(measured, func(v *store.Module) bool { return v.Hash == "" || in.changedSince(m, v) != "" })
	if len(current) == 0 || slices.ContainsFunc(current, func(v *store.Module) bool { return v.Hash == current[0].Hash && m.isVersion(v) }) {
		return m
	}
	restored, err := restore(m.Module, current[0])
	if errors.Is(err, abstract.ErrVersion) { // sites are named by place, so our own reading serves
		return m
	} else if err != nil {
		warning := project.FileDiagnostic(m.Path, source.Warning, fmt.Sprintf("%v, so the coverage is laid over the source instead", err))
		return lower(m.Module, m.Tree, m.Choice, append(slices.Clone(m.diagnostics), warning))
	}
	return restored
}

// omit returns the module as one that is not measured.
func (m *Module) omit(reason project.Reason) *Module {
	if m.Choice.Module == reason {
		return m
	}
	choice := m.Choice
	choice.Module = reason
	return lower(m.Module, m.Tree, choice, m.diagnostics)
}

// restore returns a stored version, with the paths that its files have here.
func restore(file *project.Module, v *store.Module) (*Module, error) {
	tree, err := abstract.Decode(v.Tree)
	if err != nil {
		return nil, err
	}
	for _, s := range v.Sources {
		if files := tree.Files.Files(); 0 <= s.File && s.File < len(files) {
			files[s.File].Path = sourcePath(file, s)
		}
	}
	choice, warnings := file.Choose(tree)
	if choice.Module == project.GeneratedCode { // the run was asked to measure it
		choice.Module = ""
	}
	excluded := map[ast.FuncName]project.Reason{}
	for _, form := range tree.Forms {
		if f, ok := form.(*ast.Function); ok && slices.Contains(v.Excluded, storedName(f.FuncName)) {
			excluded[f.FuncName] = project.Excluded
		}
	}
	maps.Copy(choice.Functions, excluded)
	m := lower(file, tree, choice, warnings)
	m.hash = func() string { return v.Hash } // a ?FILE in the tree still has the old path, which Hash would no longer know
	return m, nil
}
