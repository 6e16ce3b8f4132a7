package abstract

import (
	"path/filepath"
	"slices"

	"erlflow/erlparse/align"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/source"
)

// Reconcile returns the module that was built, with as much as possible of
// what only the parsed source knows. It changes neither. Transformed says
// that the build is known to run a parse transform.
//
// A function or a declaration that the two share up to columns is the parsed
// one, with its exact spans. Its strings are still the build's, since ?FILE
// depends on where the compiler ran. Any other form is the built one, and
// package align finds the user's code in such a function. Since the
// compiler accepted them, no function is Broken.
func Reconcile(parsed, built *ast.Module, transformed bool) *ast.Module {
	files, relocate := mergeFiles(parsed.Files, built.Files)
	namesakes := map[string][]ast.Form{}
	testOnly := map[ast.FuncName]bool{}
	for _, form := range parsed.Forms {
		if key := outline(form, parsed.Files); key != "" {
			namesakes[key] = append(namesakes[key], form)
		}
		if f, ok := form.(*ast.Function); ok {
			testOnly[f.FuncName] = f.TestOnly
		}
	}
	m := &ast.Module{Name: built.Name, Release: built.Release, Files: files, Features: parsed.Features}
	shared := map[ast.Form]bool{}
	var before, after []*ast.Function // those that the build has changed
	for _, form := range built.Forms {
		key := outline(form, built.Files)
		if queue := namesakes[key]; len(queue) > 0 {
			shared[queue[0]] = true
			namesakes[key] = queue[1:]
			m.Forms = append(m.Forms, unbroken(withStrings(queue[0], form)))
			continue
		}
		form = clone(form, relocate)
		if f, ok := form.(*ast.Function); ok {
			f.TestOnly = testOnly[f.FuncName]
			after = append(after, f)
		}
		m.Forms = append(m.Forms, form)
	}
	var unchanged []*ast.Function
	for _, form := range parsed.Forms {
		if f, ok := form.(*ast.Function); ok && shared[form] {
			unchanged = append(unchanged, f)
		} else if ok {
			before = append(before, f)
		}
	}
	align.Functions(files, before, after, unchanged, transformed)
	return m
}

func unbroken(form ast.Form) ast.Form {
	f, ok := form.(*ast.Function)
	if !ok || !f.Broken {
		return form
	}
	sound := *f
	sound.Broken = false
	return &sound
}

// outline returns what a form has besides its columns and strings, or "" for
// a form that must stay as it was built.
func outline(form ast.Form, files *source.FileSet) string {
	switch form.(type) {
	case *ast.FileMark, *ast.Attribute:
		return ""
	}
	w := writer{outline: true, annotator: annotator{files: files, linesOnly: true}}
	return string(etf.Encode(w.form(form)))
}

// withStrings returns form with the strings of another that has the same outline.
func withStrings(form, other ast.Form) ast.Form {
	wanted := stringsOf(other)
	if slices.EqualFunc(stringsOf(form), wanted, func(a, b *ast.String) bool { return a.Value == b.Value }) {
		return form
	}
	form = clone(form, nil)
	for i, s := range stringsOf(form) {
		s.Value = wanted[i].Value
	}
	return form
}

func stringsOf(form ast.Form) (found []*ast.String) {
	ast.Walk(form, func(n ast.Node) bool {
		if s, ok := n.(*ast.String); ok {
			found = append(found, s)
		}
		return true
	})
	return found
}

// mergeFiles returns a set in which the positions of parsed hold as they are,
// and the function that moves those of built into it.
func mergeFiles(parsed, built *source.FileSet) (*source.FileSet, func(source.Pos) source.Pos) {
	type identity struct{ name, text string }
	files := new(source.FileSet)
	known := map[identity]source.Pos{}
	for _, f := range parsed.Files() {
		known[identity{filepath.Base(f.Path), f.Text}] = files.Add(f)
	}
	bases := map[*source.File]source.Pos{}
	for _, f := range built.Files() {
		bases[f] = known[identity{filepath.Base(f.Path), f.Text}]
		if bases[f] == 0 {
			bases[f] = files.Add(f)
		}
	}
	return files, func(p source.Pos) source.Pos {
		f, offset := built.Locate(p)
		return bases[f] + source.Pos(offset)
	}
}
