package workspace

import (
	"context"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
)

// A parsed module takes up to a hundred times the size of its source. So large
// uploads go one at a time, and small ones do not wait for them.
const (
	largeUpload = 1 << 20
	smallAtOnce = 4
)

// A lanes holds the turns to parse.
type lanes struct{ small, large chan struct{} }

func newLanes() lanes { return lanes{make(chan struct{}, smallAtOnce), make(chan struct{}, 1)} }

// Load parses a project when its turn has come, reusing what it can of an earlier snapshot.
func (l lanes) Load(ctx context.Context, p *project.Project, earlier *snapshot.Snapshot) (*snapshot.Snapshot, error) {
	var size int64
	for _, m := range p.Modules {
		size += m.Size
	}
	if !p.OnDisk() {
		lane := l.small
		if size > largeUpload {
			lane = l.large
		}
		select {
		case lane <- struct{}{}:
			defer func() { <-lane }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if earlier == nil {
		return snapshot.Load(ctx, p)
	}
	return earlier.Reload(ctx, p)
}
