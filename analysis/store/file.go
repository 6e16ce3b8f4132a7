package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"

	"erlflow/internal/parallel"
)

// Read reads a coverage file. If there is none, the error is fs.ErrNotExist.
func Read(path string) (*Data, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents, err := readOurs(file)
	if err != nil {
		return nil, err
	}
	if len(contents) == 0 { // a first run has locked the file, and not written it
		return nil, &fs.PathError{Op: "open", Path: path, Err: emptyError{}}
	}
	return decodeFile(path, contents)
}

// ReadAll returns the sum of some coverage files, which it reads on every core.
func ReadAll(ctx context.Context, paths ...string) (*Data, error) {
	if len(paths) == 1 {
		return Read(paths[0])
	}
	var mu sync.Mutex
	sum := new(Data)
	err := parallel.For(ctx, len(paths), func(_ context.Context, i int) error {
		data, err := Read(paths[i])
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			sum.Add(data)
		}
		return err
	})
	return sum, err
}

// readOurs reads a coverage file whole, and of any other just enough to tell.
func readOurs(file io.Reader) ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	if err != nil || string(head) != magic {
		return head, err
	}
	return io.ReadAll(io.MultiReader(bytes.NewReader(head), file))
}

// An emptyError is fs.ErrNotExist, in words that fit a file which is there.
type emptyError struct{}

func (emptyError) Error() string { return "the file is empty" }
func (emptyError) Unwrap() error { return fs.ErrNotExist }

func decodeFile(path string, contents []byte) (*Data, error) {
	data, err := Decode(contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// A Mode says what becomes of the coverage that a file already holds.
type Mode bool

// The modes.
const (
	Replace Mode = false
	Append  Mode = true
)

// An Update is a change to a coverage file that has begun. It holds no lock, and needs no ending.
type Update struct {
	path   string
	mode   Mode
	before fileStamp
}

// A fileStamp tells one writing of a file from another.
type fileStamp struct {
	hash     [sha256.Size]byte
	modified int64
	size     int
}

// Begin starts an update. It fails now, before the tests have taken their
// time, if the file cannot be written or holds something that must not be lost.
func Begin(path string, mode Mode) (*Update, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	u := &Update{path: path, mode: mode}
	return u, u.locked(func(contents []byte, now fileStamp) (err error) {
		u.before = now
		switch {
		case len(contents) == 0:
		case mode == Append:
			_, err = decodeFile(path, contents)
		case !bytes.HasPrefix(contents, []byte(magic)):
			err = fmt.Errorf("%s: %w, so it is left as it is", path, ErrNotCoverage)
		}
		return err
	})
}

// WouldReplace reports whether Commit would drop coverage that the file held.
func (u *Update) WouldReplace() bool { return u.mode == Replace && u.before.size > 0 }

// Commit stores the data, and returns all that the file then holds. Even
// Replace keeps what another run has written since the update began.
func (u *Update) Commit(data *Data) (*Data, error) {
	err := u.locked(func(contents []byte, now fileStamp) error {
		if len(contents) > 0 && (u.mode == Append || now != u.before) {
			sum, err := decodeFile(u.path, contents)
			if err != nil {
				return err
			}
			sum.Add(data)
			data = sum
		}
		return replaceFile(u.path, data.Encode)
	})
	return data, err
}

// locked calls do with the file's contents, while no other update can change them.
func (u *Update) locked(do func(contents []byte, now fileStamp) error) error {
	if info, err := os.Stat(u.path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file", u.path)
	}
	file, info, err := lock(u.path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer func() {
		if now, err := os.Stat(u.path); err == nil && os.SameFile(info, now) && now.Size() == 0 {
			os.Remove(u.path) // it was made only to be locked
		}
	}()
	contents, err := readOurs(file)
	if err != nil {
		return err
	}
	return do(contents, fileStamp{sha256.Sum256(contents), info.ModTime().UnixNano(), len(contents)})
}

// lock locks the file that has the path once the wait is over: the holder before may have renamed another into its place.
func lock(path string) (*lockedfile.File, fs.FileInfo, error) {
	for {
		file, err := lockedfile.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, nil, err
		}
		held, err := file.Stat()
		if err != nil {
			return nil, nil, errors.Join(err, file.Close())
		}
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return file, held, nil
		}
		file.Close()
	}
}

// replaceFile writes a file whole or not at all. The caller holds its lock, so
// the copy can have a fixed name, and what a killed run left is reused.
func replaceFile(path string, write func(io.Writer) error) error {
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new")
	os.Remove(draft)
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		os.Remove(draft)
	}
	return err
}
