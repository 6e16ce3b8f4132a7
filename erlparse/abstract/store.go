package abstract

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/source"
)

// storeVersion counts the changes to the encoding itself. A change to the
// syntax trees, even to a name in package ast, alters the header by itself, through
// treeLayout. The trees in released coverage files then need a migration.
const storeVersion = 1

const magic = "erlflow tree "

var header = fmt.Sprintf("%s%d %.4x\n", magic, storeVersion, sha256.Sum256([]byte(treeLayout())))

// ErrVersion says that a module was encoded by a version of erlflow with other syntax trees.
var ErrVersion = errors.New("the module was stored by another version of erlflow")

// A stored is a module as plain data.
type stored struct {
	Name    string
	Release int
	Files   []storedFile
	Forms   []ast.Form

	Enabled, Disabled, Lost []string
}

type storedFile struct{ Path, Text string }

// pack returns the uncompressed encoding of m, with every string passed through rename.
func pack(m *ast.Module, rename func(string) string) []byte {
	s := stored{Name: m.Name, Release: m.Release, Forms: m.Forms, Lost: m.Lost}
	for _, feature := range slices.Sorted(maps.Keys(m.Features)) {
		if m.Features[feature] {
			s.Enabled = append(s.Enabled, feature)
		} else {
			s.Disabled = append(s.Disabled, feature)
		}
	}
	for _, f := range m.Files.Files() {
		s.Files = append(s.Files, storedFile{f.Path, f.Text})
	}
	p := packer{rename: rename}
	p.value(reflect.ValueOf(s))
	return p.data
}

// Encode returns all of m as bytes: its trees with their exact spans and flags,
// and the paths and texts of its files. Equal modules give equal bytes.
func Encode(m *ast.Module) []byte {
	out := bytes.NewBufferString(header)
	w, _ := zlib.NewWriterLevel(out, zlib.BestSpeed) // the level is valid, and a buffer never fails
	_, _ = w.Write(pack(m, nil))
	_ = w.Close()
	return out.Bytes()
}

// Decode returns the module that Encode was given. A checksum finds damage; the
// bytes are not checked to be a program that the parser could have produced.
func Decode(data []byte) (*ast.Module, error) {
	body, ok := bytes.CutPrefix(data, []byte(header))
	if !ok && bytes.HasPrefix(data, []byte(magic)) {
		return nil, ErrVersion
	}
	r, err := zlib.NewReader(bytes.NewReader(body))
	if !ok || err != nil {
		return nil, errors.New("not a stored module")
	}
	plain, err := io.ReadAll(io.LimitReader(r, etf.MaxSize))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return unpack(plain)
}

func unpack(data []byte) (*ast.Module, error) {
	var s stored
	u := unpacker{data: data, slots: len(data)}
	u.value(reflect.ValueOf(&s).Elem())
	if u.failed || len(u.data) > 0 {
		return nil, errDamaged
	}
	m := &ast.Module{Name: s.Name, Release: s.Release, Forms: s.Forms, Files: new(source.FileSet), Lost: s.Lost}
	for i, feature := range slices.Concat(s.Enabled, s.Disabled) {
		if i == 0 {
			m.Features = map[string]bool{}
		}
		m.Features[feature] = i < len(s.Enabled)
	}
	for _, f := range s.Files {
		m.Files.Add(&source.File{Path: f.Path, Text: f.Text})
	}
	return m, nil
}

var errDamaged = errors.New("the stored module is damaged")

// Hash identifies a version of a module by its trees and texts. Of a file's
// path only the last part counts, also where ?FILE put it into a string, so a
// project has the same hashes in every folder.
func Hash(m *ast.Module) [sha256.Size]byte {
	var paths []string
	for _, f := range m.Files.Files() {
		paths = append(paths, f.Path)
	}
	for _, form := range m.Forms {
		if mark, ok := form.(*ast.FileMark); ok {
			paths = append(paths, mark.Path)
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) }) // the longest match must win
	var pairs []string
	for _, path := range paths {
		if path != "" {
			pairs = append(pairs, path, filepath.Base(path))
		}
	}
	return sha256.Sum256(pack(m, strings.NewReplacer(pairs...).Replace))
}
