package measure

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/runner/beam"
)

// asBuilt returns the module with the forms that a build compiled. It returns
// nil for other code of the same name, such as a mock.
func asBuilt(m *snapshot.Module, b beam.Built) (*snapshot.Module, error) {
	files := builtFiles{m: m, dir: filepath.Dir(b.Source)}
	tree, faults := abstract.From(b.Forms, abstract.Options{Release: b.Release, Source: files.find})
	if !m.IsBeam() {
		switch mark := firstMark(tree); {
		case mark == nil || filepath.Base(mark.Path) != filepath.Base(m.Path):
			return nil, nil
		case files.find(mark.Path) != m.File():
			return nil, fmt.Errorf("it was compiled from %s, which is not the same as %s", mark.Path, m.Path)
		}
		if f := outdated(m.Tree, tree); f != nil && !isRewritten(m) {
			return nil, fmt.Errorf("its beam is older than its source, at %s: compile it again", store.FunctionName(f.Name, f.Arity))
		}
		tree = abstract.Reconcile(asWritten(m, tree), tree, isTransformed(m))
	}
	if source.HasErrors(faults) {
		return nil, errors.New(faults[0].String())
	}
	omissions, warnings := m.OmissionsIn(tree)
	omissions.Module = m.Omissions.Module
	return snapshot.Lower(m.Module, tree, omissions, warnings), nil
}

// asWritten returns a reading of the source that has all the functions that were built. Ours may lack some: the
// build may know other macros, and headers that it has fetched or generated only since.
func asWritten(m *snapshot.Module, built *ast.Module) *ast.Module {
	isUnread := func(form ast.Form) bool {
		f, ok := form.(*ast.Function)
		return ok && f.At != 0 && built.Files.Position(f.At).Line != m.Graph.Files.Position(m.Graph.Funcs[m.Graph.Lookup(f.Name, f.Arity)].At).Line
	}
	if !m.HasErrors() && !slices.ContainsFunc(built.Forms, isUnread) {
		return m.Tree
	}
	options := m.ReadWith
	options.Lenient = true
	options.Headers = built.Files.Files()
	tree, _ := m.ParseWith(options) // the compiler has had its say
	return cmp.Or(tree, m.Tree)
}

// isRewritten reports whether a tool that we know of may move or reword the module's functions.
func isRewritten(m *snapshot.Module) bool { return m.IsGenerated(m.Tree) || isTransformed(m) }

// isTransformed reports whether the source or the build names a parse transform. EUnit's do not count, as they change no function.
func isTransformed(m *snapshot.Module) bool {
	return slices.ContainsFunc(m.ParseTransforms(true), func(name string) bool { return !strings.HasPrefix(name, "eunit_") })
}

func firstMark(tree *ast.Module) *ast.FileMark {
	for _, form := range tree.Forms {
		if mark, ok := form.(*ast.FileMark); ok {
			return mark
		}
	}
	return nil
}

// builtFiles finds the texts of the files that a module's compiled forms name.
type builtFiles struct {
	m   *snapshot.Module
	dir string // of the file that the compiler was given
}

// find prefers the files that we parsed ourselves. The compiler's path may
// lead to a copy, be relative to some other folder, or be just a name.
func (b builtFiles) find(path string) *source.File {
	p := b.m.Project()
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.dir, filepath.Base(path))
	}
	digest := p.Digest(path)
	for _, f := range b.m.Tree.Files.Files() {
		if filepath.Base(f.Path) == filepath.Base(path) && (digest == "" || digest == p.Digest(f.Path)) {
			return f
		}
	}
	text, err := p.ReadFile(path)
	if err != nil {
		return nil
	}
	return &source.File{Path: p.Local(path), Text: strings.ToValidUTF8(text, "?")}
}

// outdated returns a function that shows the built forms to come from an earlier
// text, or nil. A build's macros may change a function in any way, so
// the signs are those that they do not give: the function's name is not at its
// place, or the function has the same shape with other words.
func outdated(parsed, built *ast.Module) *ast.Function {
	namesakes := map[ast.FuncName]*ast.Function{}
	for _, form := range parsed.Forms {
		if f, ok := form.(*ast.Function); ok {
			namesakes[f.FuncName] = f
		}
	}
	for _, form := range built.Forms {
		f, ok := form.(*ast.Function)
		if !ok || namesakes[f.FuncName] == nil || f.At == 0 {
			continue
		}
		at := built.Files.Position(f.At)
		if written := namesakes[f.FuncName]; at.Line == parsed.Files.Position(written.At).Line {
			if reworded(parsed.Files, written, f) {
				return f
			}
		} else if line := parsed.Files.Files()[0].Line(at.Line); at.File == parsed.Files.Files()[0].Path && !strings.Contains(line, f.Name) && !strings.Contains(line, "?") {
			return f
		}
	}
	return nil
}

// reworded reports whether two functions have the same shape, and differ in a number, a variable or an operator that no macro gave.
func reworded(files *source.FileSet, parsed, built *ast.Function) (differs bool) {
	a, b := flatten(parsed), flatten(built)
	if len(a) != len(b) {
		return false
	}
	for i, n := range a {
		if reflect.TypeOf(n) != reflect.TypeOf(b[i]) {
			return false
		}
		differs = differs || word(n) != word(b[i]) && !strings.Contains(files.Text(n.Where().Span), "?")
	}
	return differs
}

func flatten(root ast.Node) (nodes []ast.Node) {
	ast.Walk(root, func(n ast.Node) bool {
		nodes = append(nodes, n)
		return true
	})
	return nodes
}

// word leaves out atoms and strings, which transforms do swap one for one, as to redirect calls or to translate.
func word(n ast.Node) any {
	switch n := n.(type) {
	case *ast.Integer:
		return n.Value
	case *ast.Var:
		return n.Name
	case *ast.Infix:
		return n.Op
	}
	return nil
}
