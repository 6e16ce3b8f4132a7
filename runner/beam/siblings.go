package beam

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/internal/parallel"
)

// skippedFolders are large, and hold nothing that a build has compiled.
var skippedFolders = []string{".git", "node_modules", "logs"}

// prepare instruments the measured modules on a code path, ahead of their loading.
func (l *loader) prepare(folders []string) {
	versions := l.scan(folders)
	inParallel(versions, func(v *version) {
		if code, _ := v.code(); code != nil { // a fault matters only if the module is loaded
			l.mutex.Lock()
			defer l.mutex.Unlock()
			l.latest[v.name] = cmp.Or(l.latest[v.name], v)
		}
	})
}

// findSiblings finds the siblings of a version that is being loaded.
//
// The code server may be the one that asks, so the VM cannot tell where the beam
// came from. If it is not on the code path as we last knew it, we look for it.
func (l *loader) findSiblings(v *version, codePath []string) {
	if !slices.Contains(l.scan(codePath), v) {
		l.prepare(append(l.foldersAround(v.name, v.beam), codePath...))
	}
}

// scan returns the measured modules in some folders, the first of each name, and makes them each other's siblings.
func (l *loader) scan(folders []string) (versions []*version) {
	l.session.discovery.examine(folders)
	seen := map[string]bool{}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // a code path may name anything
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), ".beam"); ok && l.session.discovery.measures(name) && !seen[name] {
				if beam, err := os.ReadFile(filepath.Join(folder, entry.Name())); err == nil {
					seen[name] = true
					versions = append(versions, l.version(name, beam))
				}
			}
		}
	}
	for _, v := range versions {
		v.siblings.Store(&versions)
	}
	return versions
}

// foldersAround returns the folder in the project that has a module's beam, and those of the applications beside it.
func (l *loader) foldersAround(name string, beam []byte) (folders []string) {
	_ = filepath.WalkDir(absolute(l.session.Dir), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && slices.Contains(skippedFolders, entry.Name()):
			return fs.SkipDir
		case entry.Name() != name+".beam":
			return nil
		}
		if other, _ := os.ReadFile(path); !bytes.Equal(other, beam) {
			return nil
		}
		folders = []string{filepath.Dir(path)}
		if lib := filepath.Dir(filepath.Dir(folders[0])); filepath.Base(lib) == "lib" || filepath.Base(lib) == "apps" {
			apps, _ := os.ReadDir(lib)
			for _, app := range apps {
				folders = append(folders, filepath.Join(lib, app.Name(), "ebin"))
			}
		}
		return fs.SkipAll
	})
	return folders
}

// inParallel works on the largest versions first, so that no core is left alone with one at the end.
func inParallel(versions []*version, work func(*version)) {
	largestFirst := slices.SortedFunc(slices.Values(versions), func(a, b *version) int { return len(b.beam) - len(a.beam) })
	_ = parallel.For(context.Background(), len(versions), func(_ context.Context, i int) error {
		work(largestFirst[i]) // it keeps its own errors
		return nil
	})
}
