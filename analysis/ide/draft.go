package ide

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/source"
)

// A Draft is a saved snapshot with an editor's buffers laid over it.
//
// A draft reads half-typed code more kindly than the compiler does: a form that
// lacks its dot, or has an open quote, does not take the next ones with it.
type Draft struct {
	*snapshot.Snapshot
	Saved *snapshot.Snapshot

	buffers map[string]string // those that differ from their files
}

// NewDraft lays buffers, by path, over the snapshot. It parses only the modules that
// read other text than in both s and an earlier draft, which may be nil.
func NewDraft(ctx context.Context, s *snapshot.Snapshot, buffers map[string]string, earlier *Draft) (*Draft, error) {
	d := &Draft{Saved: s, buffers: maps.Clone(buffers)}
	maps.DeleteFunc(d.buffers, func(path, text string) bool {
		_, saved := s.Reader(path)
		text, _ = source.Decode(text)
		return saved != nil && sameText(saved.Text, text)
	})
	p, err := s.Project.WithBuffers(d.buffers)
	if err != nil {
		return nil, err
	}
	reusable := []*Draft{{Snapshot: s}}
	if earlier != nil && earlier.Saved == s {
		reusable = append(reusable, earlier)
	}
	edited := make([][]string, len(reusable))
	for i, candidate := range reusable {
		edited[i] = editedNames(candidate.buffers, d.buffers)
	}
	d.Snapshot, err = reusable[len(reusable)-1].Derive(ctx, p, func(file *project.Module) (*snapshot.Module, []source.Diagnostic) {
		options := file.Options()
		options.Recover = true
		for i, candidate := range reusable {
			old := candidate.Module(file.Name)
			if old != nil && old.Path == file.Path && old.Test == file.Test && old.WasReadWith(options) && survives(old, edited[i]) {
				return &snapshot.Module{Module: file, Code: old.Code}, old.Diagnostics
			}
		}
		return snapshot.Parse(ctx, file, options)
	})
	return d, err
}

func sameText(a, b string) bool {
	return strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}

// editedNames returns the names of the files in which two sets of buffers differ.
// They have no folders, since a new header may hide another of its name.
func editedNames(a, b map[string]string) (names []string) {
	for _, buffers := range []map[string]string{a, b} {
		for path := range buffers {
			x, inA := a[path]
			if y, inB := b[path]; inA != inB || x != y {
				names = append(names, filepath.Base(path))
			}
		}
	}
	return names
}

// survives reports whether a draft would read the module as it is, after edits to the files of some names.
func survives(m *snapshot.Module, edited []string) bool {
	isHeader := func(name string) bool { return filepath.Ext(name) != ".erl" }
	if m.HasErrors() && (!m.ReadWith.Recover || slices.ContainsFunc(edited, isHeader)) { // it may be one that the module lacked
		return false
	}
	return !slices.ContainsFunc(m.Tree.Files.Files(), func(f *source.File) bool { return slices.Contains(edited, filepath.Base(f.Path)) })
}
