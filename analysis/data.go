package analysis

import (
	"context"
	"path/filepath"
	"sync"

	"erlflow/analysis/project"
	"erlflow/analysis/store"
)

// DataFile returns the file in which a project's coverage is kept, unless the user names another.
func DataFile(root string) string { return filepath.Join(root, project.StateDir, "coverage") }

// ReadData returns the sum of some coverage files, which it reads on every core.
func ReadData(ctx context.Context, paths ...string) (*store.Data, error) {
	if len(paths) == 1 {
		return store.Read(paths[0])
	}
	var mu sync.Mutex
	sum := new(store.Data)
	_, err := mapParallel(ctx, paths, func(_ context.Context, path string) (none struct{}, err error) {
		data, err := store.Read(path)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			sum.Add(data)
		}
		return none, err
	})
	return sum, err
}
