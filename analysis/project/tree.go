package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"erlflow/erlparse"
	"erlflow/erlparse/source"
)

// A tree is the files that a project can see: some in memory, laid over the
// disk if it may use that. All discovery goes through it.
type tree struct {
	disk     bool
	contents map[string]string
	children map[string]map[string]bool // of each folder in memory: whether a name is a folder
	faults   []source.Diagnostic        // the folders that walk could not read
}

// An entry is a name in a folder. A link counts as what it leads to.
type entry struct {
	name string
	dir  bool
	link bool
}

func newTree(disk bool) *tree {
	return &tree{disk: disk, contents: map[string]string{}, children: map[string]map[string]bool{}}
}

func (t *tree) addAll(files map[string]string) {
	for path, text := range files {
		t.add(path, text)
	}
}

func (t *tree) add(path, text string) {
	path = filepath.Clean(path)
	t.contents[path] = text
	for isDir := false; ; isDir = true {
		dir := filepath.Dir(path)
		if dir == path {
			return
		}
		if t.children[dir] == nil {
			t.children[dir] = map[string]bool{}
		}
		t.children[dir][filepath.Base(path)] = isDir
		path = dir
	}
}

func (t *tree) loader() *erlparse.Loader {
	if t.disk {
		return erlparse.DiskLoader(t.contents)
	}
	return erlparse.MemoryLoader(t.contents)
}

func (t *tree) read(path string) (string, error) {
	if text, ok := t.contents[filepath.Clean(path)]; ok {
		return text, nil
	}
	if !t.disk {
		return "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	text, err := source.ReadFile(path)
	if err != nil {
		return "", &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return text, nil
}

// stat returns the size of a file, or that the path is a folder.
func (t *tree) stat(path string) (size int64, dir bool, err error) {
	if text, ok := t.contents[path]; ok {
		return int64(len(text)), false, nil
	}
	if t.children[path] != nil {
		return 0, true, nil
	}
	if !t.disk {
		return 0, false, fs.ErrNotExist
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, false, errors.Unwrap(err)
	}
	return info.Size(), info.IsDir(), nil
}

func (t *tree) exists(elem ...string) bool {
	_, _, err := t.stat(filepath.Join(elem...))
	return err == nil
}

func (t *tree) isDir(elem ...string) bool {
	_, dir, _ := t.stat(filepath.Join(elem...))
	return dir
}

// list returns a folder's entries by name, without hidden ones, devices and broken links.
func (t *tree) list(dir string) ([]entry, error) {
	var entries []entry
	var err error
	inMemory := t.children[dir]
	for name, isDir := range inMemory {
		entries = append(entries, entry{name: name, dir: isDir})
	}
	if t.disk {
		var found []os.DirEntry
		// Below a tarball, the disk has a file where the tree has a folder.
		if found, err = os.ReadDir(dir); inMemory != nil || errors.Is(err, syscall.ENOTDIR) {
			err = nil
		}
		for _, e := range found {
			if _, shadowed := inMemory[e.Name()]; shadowed {
				continue
			}
			mode, link := e.Type(), e.Type()&fs.ModeSymlink != 0
			if link {
				if info, err := os.Stat(filepath.Join(dir, e.Name())); err == nil {
					mode = info.Mode()
				}
			}
			if mode.IsDir() || mode.IsRegular() {
				entries = append(entries, entry{e.Name(), mode.IsDir(), link})
			}
		}
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return strings.HasPrefix(e.name, ".") })
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	return entries, err
}

// glob returns the paths below dir that match a pattern. The name of dir itself is not a pattern.
func (t *tree) glob(dir, pattern string) []string {
	paths := []string{dir}
	for part := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, path := range paths {
			if !strings.ContainsAny(part, "*?[") {
				if t.exists(path, part) {
					next = append(next, filepath.Join(path, part))
				}
				continue
			}
			entries, _ := t.list(path) // what cannot be listed matches nothing
			for _, e := range entries {
				if ok, _ := filepath.Match(part, e.name); ok {
					next = append(next, filepath.Join(path, e.name))
				}
			}
		}
		paths = next
	}
	return paths
}

// subdirs returns the folders below dir that match a pattern.
func (t *tree) subdirs(dir, pattern string) []string {
	return slices.DeleteFunc(t.glob(dir, pattern), func(path string) bool { return !t.isDir(path) })
}

// walk visits dir and the folders below it, each with its entries. It goes
// below a folder only if visit returns true, and follows a link only once.
func (t *tree) walk(dir string, visit func(dir string, entries []entry) bool) {
	followed := map[string]bool{t.identity(dir): true}
	var enter func(dir string)
	enter = func(dir string) {
		entries, err := t.list(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.faults = append(t.faults, FileDiagnostic(dir, source.Warning, "cannot list this folder: "+errors.Unwrap(err).Error()))
		}
		if !visit(dir, entries) {
			return
		}
		for _, e := range entries {
			if !e.dir {
				continue
			}
			path := filepath.Join(dir, e.name)
			if e.link {
				target := t.identity(path)
				if followed[target] || within(target, t.identity(dir)) {
					continue
				}
				followed[target] = true
			}
			enter(path)
		}
	}
	enter(dir)
}

// absolute returns the path from the top of the tree.
func (t *tree) absolute(path string) string {
	if abs, err := filepath.Abs(path); t.disk && err == nil {
		return abs
	}
	return filepath.Join("/", path)
}

// identity returns a name that is the same for all paths to one file.
func (t *tree) identity(path string) string {
	path = t.absolute(path)
	if t.disk {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	return path
}

// name returns the last element of a path, even of "." or "..".
func (t *tree) name(path string) string { return filepath.Base(t.absolute(path)) }

// ancestors returns dir and the folders above it, nearest first.
func (t *tree) ancestors(dir string) []string {
	dirs := []string{dir}
	for abs := t.absolute(dir); abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		dir = filepath.Join(dir, "..")
		dirs = append(dirs, dir)
	}
	return dirs
}

// within reports whether path is dir or lies below it. Both are absolute, or relative to the same folder.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
