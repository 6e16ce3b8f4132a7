package analysis

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"erlflow/analysis/project"
	"erlflow/analysis/store"
)

// Found returns the sources that the runs in some data have found, for project.Config. The data may be nil.
func Found(data *store.Data) map[string]string {
	found := map[string]string{}
	for _, layer := range cmp.Or(data, new(store.Data)).Layers {
		for path, text := range layer.Found {
			found[path] = max(found[path], text)
		}
	}
	return found
}

// WithFound returns the snapshot with the sources that the runs in some data have found. That is s if it lacks none.
func (s *Snapshot) WithFound(ctx context.Context, data *store.Data) (*Snapshot, error) {
	found := Found(data)
	if !s.lacksAny(found) {
		return s, nil
	}
	p, err := s.Project.WithFound(found)
	if err != nil {
		return nil, err
	}
	return s.Reload(ctx, p)
}

func (s *Snapshot) lacksAny(found map[string]string) bool {
	p := s.Project
	for rel := range found {
		path := filepath.Join(p.Root, filepath.FromSlash(rel))
		if p.Covers(path) && !slices.ContainsFunc(p.Modules, func(m *project.Module) bool { return m.Path == path }) {
			return true
		}
	}
	return false
}
