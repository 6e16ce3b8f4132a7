// Package erlparse reads Erlang source, in the language of OTP 25 to 29.
package erlparse

import (
	"cmp"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
	"erlflow/erlparse/preprocess"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

// The releases of OTP whose language is known.
const (
	OldestRelease = 25
	NewestRelease = ast.NewestRelease
)

// A Loader is the only way to files and to the environment.
type Loader = preprocess.Loader

// Options say how to read a module. The zero value reads from the disk, as
// the newest release does.
type Options = preprocess.Options

// DiskLoader returns a loader that reads the disk and the environment. The
// buffers, by path, take the place of the files on disk.
func DiskLoader(buffers map[string]string) *Loader { return preprocess.DiskLoader(buffers) }

// MemoryLoader returns a loader that knows the given files, by path, and nothing else.
func MemoryLoader(files map[string]string) *Loader { return preprocess.MemoryLoader(files) }

// Parse reads and checks the module at path. A broken form costs that form
// only. The module is nil only if the file cannot be read; a diagnostic says why.
func Parse(path string, opts Options) (*ast.Module, []source.Diagnostic) {
	opts.Release = cmp.Or(opts.Release, NewestRelease)
	if opts.Files == nil {
		opts.Files = DiskLoader(nil)
	}
	m, diagnostics := preprocess.Read(path, opts)
	if m == nil {
		return nil, diagnostics
	}
	complete := !source.HasErrors(diagnostics)
	diagnostics = append(diagnostics, lint.Check(m)...)
	if complete { // or else each use of a lost type would be one more error
		diagnostics = append(diagnostics, lint.CheckTypes(m)...)
	}
	return m, diagnostics
}

// ParseExprs parses expressions that commas separate, with or without a final
// dot. Their positions lie in the returned set, in a file of the given name.
func ParseExprs(name, text string) ([]ast.Expr, *source.FileSet, error) {
	files, scanner := newScanner(name, text, scan.Dialect{Release: NewestRelease, Maybe: true})
	tokens := scanner.Form(nil)
	tokens = scanner.Form(tokens) // whatever follows a dot is an error
	if len(tokens) == 0 {
		return nil, files, files.Diagnose(source.Span{Start: scanner.Base, End: scanner.Base}, source.Error, "no expression")
	}
	parser := syntax.Parser{Dialect: scanner.Dialect}
	exprs, err := parser.Exprs(tokens)
	if err != nil {
		return nil, files, files.Diagnose(err.Span, source.Error, err.Message)
	}
	return exprs, files, nil
}

// ParseTerms parses literal terms that each end in a dot, as file:consult
// does. It returns the well-formed ones, and an error for the first that is not.
func ParseTerms(name, text string) (terms []ast.Expr, first error) {
	files, scanner := newScanner(name, text, scan.Dialect{Release: NewestRelease})
	if offset, cause := source.Garbled(scanner.Text); cause != "" {
		at := scanner.Base + source.Pos(offset)
		first = files.Diagnose(source.Span{Start: at, End: at}, source.Error, cause)
	}
	parser := syntax.Parser{Dialect: scanner.Dialect}
	for tokens := scanner.Form(nil); len(tokens) > 0; tokens = scanner.Form(tokens[:0]) {
		if term, err := parser.Term(tokens); err == nil {
			terms = append(terms, term)
		} else if first == nil {
			first = files.Diagnose(err.Span, source.Error, err.Message)
		}
	}
	return terms, first
}

func newScanner(name, text string, dialect scan.Dialect) (*source.FileSet, *scan.Scanner) {
	text, _ = source.Decode(text)
	files := new(source.FileSet)
	return files, &scan.Scanner{Dialect: dialect, Text: text, Base: files.Add(&source.File{Path: name, Text: text})}
}
