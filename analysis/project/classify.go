package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
	"erlflow/erlparse/source"
)

// isTestCode reports whether a file in or below an application is a test or serves them.
func (f *finder) isTestCode(l *layout, path string) bool {
	rel := f.files.rel(l.Dir, filepath.Dir(path))
	top, _, _ := strings.Cut(rel, "/")
	switch {
	case l.installed:
		return false
	case isTestDir(top):
		return true
	case f.holder(l.tests, path) != nil && (f.holder(l.sources, path) == nil || namesTests(rel)):
		return true
	}
	return f.isTestModule(path)
}

func isTestDir(name string) bool { return name == "test" || name == "tests" }

// namesTests reports whether "test" is one of the words in a path, as in test_support.
func namesTests(path string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(path, func(r rune) bool { return !unicode.IsLetter(r) }), isTestDir)
}

// hasTestName reports whether a file is named as EUnit or Common Test name their modules.
func hasTestName(path string) bool {
	name := moduleName(path)
	return strings.HasSuffix(name, "_tests") || strings.HasSuffix(name, "_SUITE")
}

// testSign matches the header of a test framework, or the start of a function that one would call.
var testSign = regexp.MustCompile(`(?m)^\s*-\s*include(_lib)?\s*\(\s*"([^"]*/)?(eunit|ct|proper|eqc|triq)\.hrl"|` +
	`^\s*(\w+_test_?|prop_\w+|test)\s*\(\s*\)\s*->`)

// isTestModule reports whether a file outside the folders of tests is one. A name like ab_tests alone does not make it so.
func (f *finder) isTestModule(path string) bool {
	if !hasTestName(path) {
		return false
	}
	if filepath.Ext(path) == ".beam" || strings.HasSuffix(moduleName(path), "_SUITE") {
		return true
	}
	text, err := f.files.read(path)
	isBlank := err == nil && strings.TrimSpace(text) == "" // so its name is all that there is to go by
	return isBlank || testSign.MatchString(text)
}

// IsTestFunction reports whether a function is there only for tests: it needs
// the macro TEST, EUnit would take it for a test, or it is the test/0 that EUnit's parse transform adds.
func IsTestFunction(f *ast.Function) bool {
	return f.TestOnly || f.Arity == 0 && (strings.HasSuffix(f.Name, "_test") || strings.HasSuffix(f.Name, "_test_") || f.Name == "test" && f.At == 0)
}

// testFunctions returns a test for the module's functions that are there only for tests.
// One that is private, in a module that has nothing to do with EUnit, is none whatever its name.
func (m *Module) testFunctions(tree *ast.Module) func(*ast.Function) bool {
	names := sync.OnceValue(func() *lint.Names { return lint.NewNames(tree) })
	usesEUnit := sync.OnceValue(func() bool {
		inText := slices.ContainsFunc(tree.Files.Files(), func(file *source.File) bool { return strings.Contains(file.Text, "eunit") })
		return inText || slices.Contains(m.Transforms(true), "eunit_autoexport")
	})
	return func(f *ast.Function) bool {
		return !m.App.installed && IsTestFunction(f) && (f.TestOnly || m.Test || names().Exported(f.FuncName) || usesEUnit())
	}
}
