package snapshot

import (
	"context"
	"slices"

	"erlflow/analysis/project"
)

// WithFound returns the snapshot with the sources that runs have found; see project.Config. That is s if it lacks none.
func (s *Snapshot) WithFound(ctx context.Context, found map[string]string) (*Snapshot, error) {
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
		path := p.Path(rel)
		if p.Covers(path) && !slices.ContainsFunc(p.Modules, func(m *project.Module) bool { return m.Path == path }) {
			return true
		}
	}
	return false
}
