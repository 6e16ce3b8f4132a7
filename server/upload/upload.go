// Package upload gathers the files that a client sends, unpacking archives.
//
// It works in memory alone. A path that leads out of the project is refused,
// and an archive's links and devices are passed over.
package upload

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/charmap"

	"erlflow/erlparse/source"
)

// The limits of one project.
const (
	MaxBytes     = 64 << 20 // of its files, and of all that its archives unpack to
	maxFiles     = 5000
	MaxFileBytes = 8 << 20 // one form may be a whole file, and its parsing cannot be stopped
)

// ErrTooLarge marks the errors for passing a limit.
var ErrTooLarge = errors.New("too large")

var errBytes = fmt.Errorf("%w: a project may hold %d MiB, unpacked", ErrTooLarge, MaxBytes>>20)

// A Tree is the files of a project.
type Tree struct {
	Files    map[string]string
	size     int
	unpacked int64
}

// NewTree returns a tree that adds to the given files.
func NewTree(files map[string]string) *Tree {
	t := &Tree{Files: files}
	for _, content := range files {
		t.size += len(content)
	}
	return t
}

// Add adds or replaces a file.
func (t *Tree) Add(name, content string) error {
	clean, err := local(name)
	if err != nil {
		return err
	}
	t.remove(clean)
	t.Files[clean] = content
	t.size += len(content)
	switch {
	case t.size > MaxBytes:
		return errBytes
	case len(content) > MaxFileBytes:
		return fmt.Errorf("%w: %s has more than %d MiB", ErrTooLarge, clean, MaxFileBytes>>20)
	case len(t.Files) > maxFiles:
		return fmt.Errorf("%w: a project may hold %d files", ErrTooLarge, maxFiles)
	}
	return nil
}

// remove removes a file, if it is there.
func (t *Tree) remove(name string) {
	t.size -= len(t.Files[name])
	delete(t.Files, name)
}

func local(name string) (string, error) {
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(clean) || clean == "." || len(clean) > 1024 || strings.ContainsRune(clean, 0) {
		return "", fmt.Errorf("%.200q is not a relative path within the project", name)
	}
	return clean, nil
}

// Unpack adds the Erlang files of a zip or tar archive. Any other file it adds as it is.
func (t *Tree) Unpack(name string, data []byte) (err error) {
	switch lower := strings.ToLower(name); {
	case strings.HasSuffix(lower, ".zip"):
		err = t.unzip(data)
	case strings.HasSuffix(lower, ".tar"):
		err = t.untar(bytes.NewReader(data))
	case strings.HasSuffix(lower, ".tar.gz"), strings.HasSuffix(lower, ".tgz"):
		var stream io.Reader
		if stream, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			err = t.untar(stream)
		}
	default:
		return t.Add(name, string(data))
	}
	if err != nil {
		return fmt.Errorf("cannot unpack %s: %w", name, err)
	}
	return nil
}

func (t *Tree) unzip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		if !f.Mode().IsRegular() || !wanted(f.Name) {
			continue
		}
		entry, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(t.read(f.Name, metered{entry, t}), entry.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) untar(stream io.Reader) error {
	// What is passed over must be inflated too, so the whole stream counts.
	for archive := tar.NewReader(metered{stream, t}); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case header.Typeflag != tar.TypeReg || !wanted(header.Name):
		case header.Size > MaxBytes: // a sparse file is larger than its part of the stream
			return errBytes
		default:
			if err := t.read(header.Name, archive); err != nil {
				return err
			}
		}
	}
}

func (t *Tree) read(name string, r io.Reader) error {
	var content strings.Builder
	if _, err := io.Copy(&content, r); err != nil {
		return err
	}
	return t.Add(name, content.String())
}

// metered is a reader that counts against a tree's limit.
type metered struct {
	io.Reader
	tree *Tree
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.tree.unpacked += int64(n)
	if m.tree.unpacked > MaxBytes {
		return 0, errBytes
	}
	return n, err
}

var buildFiles = []string{"Makefile", "makefile", "GNUmakefile", "rebar.lock", "rebar.config.script"}

// wanted reports whether a file of an archive is source or describes a build.
func wanted(name string) bool {
	base := path.Base(name)
	return !strings.HasPrefix(base, ".") &&
		(slices.Contains(buildFiles, base) || slices.Contains([]string{".erl", ".hrl", ".inc", ".app", ".src", ".config", ".mk", ".infeasible"}, path.Ext(base)))
}

// Encode returns the bytes of a file that has the given text: Latin-1 if its coding comment says so and it can be.
func Encode(text string) string {
	if read, _ := source.Decode(text); read == text {
		return text
	}
	if latin1, err := charmap.ISO8859_1.NewEncoder().String(text); err == nil {
		return latin1
	}
	return text
}
