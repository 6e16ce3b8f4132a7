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
	top      string // the folder that relative paths start at
	contents map[string]string
	children map[string]map[string]bool // of each folder in memory: whether a name is a folder
}

// An entry is a name in a folder. A link counts as what it leads to.
type entry struct {
	name string
	dir  bool
	link bool
}

func newTree(disk bool) *tree {
	t := &tree{disk: disk, top: "/", contents: map[string]string{}, children: map[string]map[string]bool{}}
	if dir, err := os.Getwd(); disk && err == nil {
		t.top = dir
	}
	return t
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

// list returns a folder's entries by name, without hidden ones, devices and
// broken links. What is no folder has none. An error means that some may be missing.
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
		if found, err = os.ReadDir(dir); isAbsent(err) {
			err = nil
		}
		for _, e := range found {
			if _, shadowed := inMemory[e.Name()]; shadowed {
				continue
			}
			mode := e.Type()
			link := e.Type()&fs.ModeSymlink != 0
			if link {
				info, fault := os.Stat(filepath.Join(dir, e.Name()))
				if fault == nil {
					mode = info.Mode()
				} else if errors.Is(fault, fs.ErrPermission) {
					err = fault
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

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// walk visits dir and the folders below it, each with its entries. It goes
// below a folder only if visit returns true, and follows a link only once.
// It returns the errors of the folders that it could not list.
func (t *tree) walk(dir string, visit func(dir string, entries []entry) bool) (faults []error) {
	followed := map[string]bool{t.identity(dir): true}
	var enter func(dir string)
	enter = func(dir string) {
		entries, err := t.list(dir)
		if !visit(dir, entries) {
			return
		}
		if err != nil {
			faults = append(faults, err)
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
	return faults
}

// absolute returns the path from the top of the tree.
func (t *tree) absolute(path string) string { return below(t.top, path) }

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

// holds reports whether path is dir or lies below it.
func (t *tree) holds(dir, path string) bool { return within(t.absolute(dir), t.absolute(path)) }

// rel returns the path from a folder, with slashes.
func (t *tree) rel(dir, path string) string {
	rel, _ := filepath.Rel(t.absolute(dir), t.absolute(path)) // both are absolute
	return filepath.ToSlash(rel)
}

// below returns the path, taken from dir if it is relative.
func below(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// within reports whether path is dir or lies below it. Both are absolute, or relative to the same folder.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
