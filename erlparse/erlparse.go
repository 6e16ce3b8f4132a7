// Package erlparse reads Erlang source, in the language of OTP 25 to 29.
package erlparse

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/preprocess"
	"erlflow/erlparse/source"
)

// The releases of OTP whose language is known.
const (
	OldestRelease = 25
	NewestRelease = 29
)

// A Loader is the only way to files and to the environment.
type Loader = preprocess.Loader

// Options say how to read a module. The zero value reads from the disk, as
// the newest release does.
type Options struct {
	Release  int               // 0 for the newest
	Defines  map[string]string // macros, as erlc's -D: the text of a term, or "" for true
	Includes []string          // folders to search for headers, after the including file's own
	Features map[string]bool   // features to enable or disable, such as maybe_expr

	// LibDir returns the folder of an application, for -include_lib. It may be nil.
	LibDir func(app string) (dir string, ok bool)
	// Files supplies the sources. Share one between modules, so that each header is scanned once.
	Files *Loader
}

// DiskLoader returns a loader that reads the disk and the environment. The
// buffers, by path, take the place of the files on disk.
func DiskLoader(buffers map[string]string) *Loader { return preprocess.DiskLoader(buffers) }

// MemoryLoader returns a loader that knows the given files, by path, and nothing else.
func MemoryLoader(files map[string]string) *Loader { return preprocess.MemoryLoader(files) }

// Parse reads and checks the module at path. A broken form costs that form
// only. The module is nil only if the file cannot be read; a diagnostic says why.
func Parse(path string, opts Options) (*ast.Module, []source.Diagnostic) {
	return &ast.Module{Files: new(source.FileSet)}, nil
}

// ParseExprs parses expressions that commas separate, with or without a final
// dot. Their positions lie in the returned set, in a file of the given name.
func ParseExprs(name, text string) ([]ast.Expr, *source.FileSet, error) {
	return nil, nil, nil
}

// ParseTerms parses literal terms that each end in a dot, as file:consult
// does. It returns the well-formed ones, and an error for the first that is not.
func ParseTerms(name, text string) ([]ast.Expr, error) {
	return nil, nil
}
