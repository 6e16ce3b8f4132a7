package project

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"erlflow/erlparse/source"
)

// maxUnpacked is the most that a tarball may unpack to, in bytes. All of OTP is a fifth of it.
const maxUnpacked = 2 << 30

func isArchive(path string) bool {
	return strings.HasSuffix(path, ".tar.gz") || strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar")
}

// mount reads a tarball's Erlang files into memory, and returns the folder in which they appear.
func (t *tree) mount(path string) (dir string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	var stream io.Reader = file
	if !strings.HasSuffix(path, ".tar") {
		if stream, err = gzip.NewReader(file); err != nil {
			return "", err
		}
	}
	var unpacked int64
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return path, nil
		} else if err != nil {
			return "", err
		}
		if header.Size > maxUnpacked-unpacked {
			return "", fmt.Errorf("it unpacks to more than %d MiB", maxUnpacked>>20)
		}
		unpacked += header.Size
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name) || !isErlangFile(header.Name) {
			continue
		}
		if header.Size > source.MaxFileSize {
			return "", fmt.Errorf("%s: %w", header.Name, source.ErrTooLarge)
		}
		var text strings.Builder
		if _, err := io.Copy(&text, archive); err != nil {
			return "", err
		}
		t.add(filepath.Join(path, header.Name), text.String())
	}
}

// isErlangFile reports whether a file can matter to finding or reading modules.
func isErlangFile(path string) bool {
	return slices.Contains([]string{".erl", ".hrl", ".inc", ".beam", ".app", ".src", ".rel", ".config", ".mk", ".yrl", ".xrl"}, filepath.Ext(path)) ||
		slices.Contains([]string{"OTP_VERSION", "start_erl.data", "Makefile"}, filepath.Base(path))
}
