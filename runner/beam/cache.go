package beam

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"erlflow/internal/cachefile"
)

// A cache is a folder of files that are named by the hash of all that they depend on.
type cache string

const (
	day = 24 * time.Hour
	// An entry that no run has used for this long is removed.
	cacheLifetime = 14 * day
)

func (c cache) path(name string) string { return filepath.Join(string(c), name) }

// openCache makes the folder, if need be, and trims it.
func openCache(dir string) (cache, error) {
	err := cachefile.MakeFolder(dir)
	if err == nil {
		err = unix.Access(dir, unix.W_OK)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to the cache (set ERLFLOW_CACHE to another folder): %w", err)
	}
	cache(dir).trim()
	return cache(dir), nil
}

// get returns an entry, or nil if it is missing or damaged.
func (c cache) get(name string) []byte {
	_ = os.Chtimes(c.path(name), time.Time{}, time.Now()) // at worst it is made again
	return cachefile.Read(c.path(name))
}

func (c cache) put(name string, data []byte) error { return cachefile.Write(c.path(name), data) }

// trim removes old entries, at most once a day.
func (c cache) trim() {
	const marker = "trimmed"
	if info, err := os.Stat(c.path(marker)); err == nil && time.Since(info.ModTime()) < day {
		return
	}
	_ = c.put(marker, nil)
	_ = filepath.WalkDir(string(c), func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && path != string(c) && time.Since(info.ModTime()) > cacheLifetime {
			_ = os.Remove(path) // of a folder, only if it is empty
		}
		return nil
	})
}

func digest(parts ...[]byte) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(binary.AppendUvarint(nil, uint64(len(part))))
		h.Write(part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
