package source

import (
	"errors"
	"fmt"
	"os"
	"time"
)

// MaxFileSize is the most bytes that a source file may have.
const MaxFileSize = 64 << 20

// ErrTooLarge reports a file of more than MaxFileSize.
var ErrTooLarge = fmt.Errorf("file too large: the limit is %d MiB", MaxFileSize>>20)

// ReadFile returns the bytes of a regular file within MaxFileSize. An error does not repeat the path.
func ReadFile(path string) (string, error) {
	info, err := os.Stat(path) // before opening, which would wait on a pipe
	switch {
	case err != nil:
		return "", errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file")
	case info.Size() > MaxFileSize:
		return "", ErrTooLarge
	}
	data, err := os.ReadFile(path)
	return string(data), errors.Unwrap(err)
}

// WrittenSince reports whether a file on disk was written after some time. It takes no time
// that lies ahead for a sign, since a clock may be wrong.
func WrittenSince(then time.Time, path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(then) && !info.ModTime().After(time.Now())
}
