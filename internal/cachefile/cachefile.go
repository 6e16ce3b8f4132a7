// Package cachefile reads and writes the entries of a cache.
//
// An entry starts with the checksum of its name and its contents, so a damaged
// one reads as missing. It appears whole or not at all, so runs may share a cache.
package cachefile

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Read returns the contents of an entry, or nil if it is missing or damaged.
func Read(path string) []byte {
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < sha256.Size {
		return nil
	}
	stored, data := entry[:sha256.Size], entry[sha256.Size:]
	if !bytes.Equal(stored, checksum(path, data)) {
		return nil
	}
	return data
}

// Write stores an entry.
func Write(path string, data []byte) error {
	return Replace(path, append(checksum(path, data), data...))
}

func checksum(path string, data []byte) []byte {
	h := sha256.New()
	h.Write([]byte(filepath.Base(path)))
	h.Write(data)
	return h.Sum(nil)
}

// Replace writes a file with no checksum, for other programs to read. It clears
// whatever has taken the place of the file or of its folder.
func Replace(path string, data []byte) error {
	if err := MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = os.RemoveAll(path) // if it stays, the renaming says so
	}
	return os.Rename(draft.Name(), path)
}

// MakeFolder makes a folder of the cache, also where a file has taken its place.
func MakeFolder(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	_ = syscall.Unlink(path) // unlike os.Remove, it spares a folder that another run has just made
	return os.MkdirAll(path, 0o700)
}
