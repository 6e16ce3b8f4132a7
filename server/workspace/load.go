package workspace

import (
	"context"

	"golang.org/x/sync/semaphore"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
)

// A parsed module takes up to a hundred times the size of its source. So large
// uploads go one at a time, and small ones do not wait for them.
const (
	largeUpload = 1 << 20
	smallAtOnce = 4
)

// A loader bounds how many uploads are parsed at once.
type loader struct{ small, large *semaphore.Weighted }

func newLoader() loader { return loader{semaphore.NewWeighted(smallAtOnce), semaphore.NewWeighted(1)} }

// Load parses a project once there is room, reusing what it can of an earlier snapshot.
func (l loader) Load(ctx context.Context, p *project.Project, earlier *snapshot.Snapshot) (*snapshot.Snapshot, error) {
	var size int64
	for _, m := range p.Modules {
		size += m.Size
	}
	if !p.OnDisk() {
		slots := l.small
		if size > largeUpload {
			slots = l.large
		}
		if err := slots.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer slots.Release(1)
	}
	if earlier == nil {
		return snapshot.Load(ctx, p)
	}
	return earlier.Reload(ctx, p)
}
