package preprocess

import (
	"errors"
	"iter"
	"path/filepath"
	"strings"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
	"erlflow/erlparse/source"
	"erlflow/erlparse/syntax"
)

const (
	maxIncludeDepth = 8 // as in epp

	// maxIncluded bounds the bytes that a module includes. Headers that include
	// each other several times over would multiply, even within the depth.
	maxIncluded = 32 << 20
	// leastIncluded is what the smallest header counts for.
	leastIncluded = 4 << 10
)

// include obeys -include and -include_lib.
func (r *reader) include(tokens []scan.Token) *syntax.Error {
	tokens = joinStrings(tokens)
	if err := expect(tokens, scan.LParen, scan.String, scan.RParen, scan.Dot); err != nil {
		return err
	}
	keyword, written := tokens[1], tokens[3]
	name := r.expandVariable(written.Text)
	isLib := keyword.Text == "include_lib"
	what := "file"
	tooDeep := written
	if isLib {
		what = "lib"
		tooDeep = keyword
	}
	if r.in.depth >= maxIncludeDepth {
		return syntax.ErrorAt(tooDeep, "%s too deep", keyword.Text)
	}
	header, path, err := r.search(name, isLib)
	switch {
	case err != nil:
		return syntax.ErrorAt(written, "can't read include %s \"%s\": %v", what, name, err)
	case header == nil:
		return syntax.ErrorAt(written, "can't find include %s \"%s\"", what, name)
	case !r.admit(header):
		return syntax.ErrorAt(written, "too much is included: the limit is %d MB for a module", maxIncluded>>20)
	}
	r.enter(header, path)
	r.readInput()
	r.leave()
	return nil
}

func (r *reader) admit(f *file) bool {
	size := max(len(f.Text), leastIncluded)
	if r.included+size > maxIncluded {
		return false
	}
	r.included += size
	return true
}

// expandVariable replaces a first component $VAR by the variable's value, if it has one.
func (r *reader) expandVariable(name string) string {
	first, rest, _ := strings.Cut(name, "/")
	if variable, ok := strings.CutPrefix(first, "$"); ok {
		if value, ok := r.Files.getenv(variable); ok {
			return join(value, rest)
		}
	}
	return name
}

// search returns the header of a name and its path, or nil.
func (r *reader) search(name string, isLib bool) (*file, string, error) {
	for path := range r.candidates(name, isLib) {
		if header, err := r.Files.header(path); err == nil || errors.Is(err, source.ErrTooLarge) {
			return header, path, err
		}
	}
	for _, header := range r.Headers {
		if filepath.Base(header.Path) == filepath.Base(name) {
			return &file{File: source.File{Path: header.Path, Text: header.Text}, invalid: -1}, header.Path, nil
		}
	}
	if header, ok := r.Files.fallbacks.Load(name); ok {
		return header.(*file), name, nil
	}
	return nil, "", nil
}

// candidates yields the paths at which a header may be, in erlc's order.
func (r *reader) candidates(name string, isLib bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		own := []string{folder(r.in.path), folder(r.module.Files.Files()[0].Path)}
		for _, dir := range append(own, r.Includes...) {
			if !yield(join(dir, name)) {
				return
			}
		}
		if app, rest, ok := strings.Cut(name, "/"); ok && isLib && r.LibDir != nil {
			if dir, ok := r.LibDir(app); ok {
				yield(join(dir, rest))
			}
		}
	}
}

// folder and join leave ".." in a path, as Erlang's do: it shows in ?FILE, and it may follow a link.
func folder(path string) string {
	dir, _ := filepath.Split(path)
	return dir
}

func join(dir, name string) string {
	if filepath.IsAbs(name) || dir == "" || dir == "." {
		return name
	}
	path := strings.TrimSuffix(dir, "/") + "/" + name
	return strings.ReplaceAll(path, "/./", "/")
}

// docFile returns the path in -doc {file, Path}, if the tokens are that.
func docFile(tokens []scan.Token) (path string, ok bool) {
	value := tokens[2:]
	if matches(value, scan.LParen) {
		value = value[1:]
	}
	if !matches(value, scan.LBrace, scan.Atom, scan.Comma, scan.String) || value[1].Text != "file" {
		return "", false
	}
	value = joinStrings(value[3:])
	return value[0].Text, matches(value[1:], scan.RBrace, scan.Dot) || matches(value[1:], scan.RBrace, scan.RParen, scan.Dot)
}

// includeDoc adds the attribute that -doc {file, name} stands for.
func (r *reader) includeDoc(name string, tokens []scan.Token) {
	keyword, dot := tokens[1], tokens[len(tokens)-1]
	doc := func(p source.Pos, text string) {
		r.add(&ast.Attribute{Loc: at(p), Name: keyword.Text, Value: &ast.String{Loc: at(p), Value: text}})
	}
	path := join(folder(r.in.path), name)
	f, err := r.Files.header(path)
	if err != nil || !r.admit(f) {
		r.report(source.Warning, syntax.ErrorAt(keyword, "can't find %s file \"%s\"", keyword.Text, name))
		doc(keyword.At, "")
		return
	}
	r.enter(f, path)
	doc(r.in.base, f.Text)
	r.in = r.in.parent
	r.add(&ast.FileMark{Loc: at(dot.At), Path: r.in.path, Line: r.in.line(dot.At)})
}
