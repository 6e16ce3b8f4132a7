package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
)

// ConfigFile is the name of the file, in a project's root, that chooses what is measured.
const ConfigFile = "erlflow.config"

// A Selection chooses what is measured. Test code never is.
type Selection struct {
	Only      []Pattern // if there are any, code must match one
	Exclude   []Pattern
	Generated bool // measure generated code too

	// Everything overrides all of that, and the project's own settings and comments:
	// what is left out of coverage is still part of the program.
	Everything bool
}

// A Reason says why some code is not measured. It is "" for code that is.
type Reason string

// The reasons.
const (
	TestCode      Reason = "test"
	GeneratedCode Reason = "generated"
	Excluded      Reason = "excluded"
)

// Omissions are what is left out of one module.
type Omissions struct {
	Module    Reason
	Functions map[ast.FuncName]Reason
	Spans     []source.Span // the lines that comments exclude
}

// Omitted returns why the module is left out, as far as that is known without reading it.
func (m *Module) Omitted() Reason {
	s := &m.App.project.selection
	names := func(p Pattern) bool { return p.MatchesModule(m) }
	namesAll := func(p Pattern) bool { return p.function == "" && p.MatchesModule(m) }
	switch {
	case m.Test:
		return TestCode
	case len(s.Only) > 0 && !slices.ContainsFunc(s.Only, names), m.isExcluded(namesAll):
		return Excluded
	}
	return ""
}

// isExcluded reports whether the user or the build gives an exclusion that passes the test.
func (m *Module) isExcluded(test func(Pattern) bool) bool {
	s := &m.App.project.selection
	return slices.ContainsFunc(s.Exclude, test) || !s.Everything && slices.ContainsFunc(m.App.excluded, test)
}

// OmissionsIn returns what is left out of the module, given its tree, and warns of comments that it cannot follow.
func (m *Module) OmissionsIn(tree *ast.Module) (Omissions, []source.Diagnostic) {
	p := m.App.project
	omissions := Omissions{Module: m.Omitted(), Functions: map[ast.FuncName]Reason{}}
	// Whoever asks about one module alone wants it, whatever wrote it.
	if omissions.Module == "" && !p.selection.Generated && len(p.Modules) > 1 && m.IsGenerated(tree) {
		omissions.Module = GeneratedCode
	}
	var warnings []source.Diagnostic
	if !p.selection.Everything {
		warnings = omissions.readComments(tree)
	}
	isTest := m.testFunctions(tree)
	for _, form := range tree.Forms {
		f, ok := form.(*ast.Function)
		if !ok {
			continue
		}
		names := func(p Pattern) bool { return p.MatchesFunction(m, f.FuncName) }
		holds := func(s source.Span) bool { return s.Start <= f.Start && f.End <= s.End }
		switch s := &p.selection; {
		case isTest(f):
			omissions.Functions[f.FuncName] = TestCode
		case len(s.Only) > 0 && !slices.ContainsFunc(s.Only, names), m.isExcluded(names), slices.ContainsFunc(omissions.Spans, holds):
			omissions.Functions[f.FuncName] = Excluded
		}
	}
	return omissions, warnings
}

// Excludes reports whether a comment excludes the position.
func (c *Omissions) Excludes(pos source.Pos) bool {
	return slices.ContainsFunc(c.Spans, func(s source.Span) bool { return s.Contains(pos) })
}

// selectCode joins the user's selection with those of the project's files. Its
// Only takes the place of theirs, and the exclusions add up.
func (f *finder) selectCode() error {
	if f.config.Selection.Everything {
		f.selection = Selection{Generated: true, Everything: true}
		return nil
	}
	path := filepath.Join(f.Root, ConfigFile)
	text, err := f.files.read(path)
	if err == nil {
		f.selection, err = parseConfig(path, text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	given := f.config.Selection
	for _, p := range slices.Concat(given.Only, given.Exclude) {
		if !slices.ContainsFunc(f.Modules, p.MatchesModule) && !f.mayBeFound(p) {
			return fmt.Errorf("the pattern %s matches no module", p)
		}
	}
	if len(given.Only) > 0 {
		f.selection.Only = given.Only
	}
	f.selection.Exclude = append(f.selection.Exclude, given.Exclude...)
	f.selection.Generated = f.selection.Generated || given.Generated
	return nil
}

// parseConfig reads a ConfigFile. Any fault is an error, since ignoring it would give wrong figures.
func parseConfig(path, contents string) (s Selection, err error) {
	terms, err := erlparse.ParseTerms(path, contents)
	if err != nil {
		return s, err
	}
	for _, term := range terms {
		key, args := tagged(term)
		if len(args) != 1 {
			key = ""
		}
		switch {
		case key == "only" && isList(args[0]):
			s.Only, err = appendPatterns(s.Only, args[0])
		case key == "exclude" && isList(args[0]):
			s.Exclude, err = appendPatterns(s.Exclude, args[0])
		case key == "generated" && (text(args[0]) == "true" || text(args[0]) == "false"):
			s.Generated = text(args[0]) == "true"
		default:
			err = fmt.Errorf("%s is not {only, [Pattern]}, {exclude, [Pattern]} or {generated, true}", format.Expr(term))
		}
		if err != nil {
			line := (&source.File{Text: contents}).Position(min(int(term.Where().Start)-1, len(contents))).Line
			return s, fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
	return s, nil
}

func appendPatterns(patterns []Pattern, list ast.Expr) ([]Pattern, error) {
	for _, term := range elements(list) {
		p, err := ParsePattern(text(term))
		if err != nil {
			return patterns, err
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}
