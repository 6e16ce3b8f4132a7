package beam

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"erlflow/erlparse/beamfile"
)

// A cache is a folder of files that are named by the hash of all that they depend on.
// Runs may share it, since a file appears whole or not at all.
type cache string

const (
	day = 24 * time.Hour
	// An entry that no run has used for this long is removed.
	cacheLifetime = 14 * day
)

func (c cache) path(name string) string { return filepath.Join(string(c), name) }

// get returns an entry, or nil.
func (c cache) get(name string) []byte {
	data, err := os.ReadFile(c.path(name))
	if err != nil || len(data) == 0 {
		return nil
	}
	_ = os.Chtimes(c.path(name), time.Time{}, time.Now()) // at worst it is made again
	return data
}

// beam returns an entry that is a whole beam, or nil.
func (c cache) beam(name string) []byte {
	data := c.get(name)
	if _, err := beamfile.Parse(data); err != nil {
		return nil
	}
	return data
}

func (c cache) put(name string, data []byte) error {
	path := c.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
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
	return os.Rename(draft.Name(), path)
}

// trim removes old entries, at most once a day.
func (c cache) trim() {
	const marker = "trimmed"
	if info, err := os.Stat(c.path(marker)); err == nil && time.Since(info.ModTime()) < day {
		return
	}
	_ = c.put(marker, nil)
	_ = filepath.WalkDir(string(c), func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > cacheLifetime {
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
