package testset

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"erlflow/analysis/project"
	"erlflow/analysis/revision"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// A Selected is a test that a change can affect. One without a name stands for all the tests of its module.
type Selected struct {
	store.Test
	Why string
}

// A Selection is the tests that a change can affect.
type Selection struct {
	Tests []Selected
	// Unsure says why every test is selected, if coverage could not tell.
	Unsure string
}

// Select returns the tests that can be affected by what has changed since a git
// revision. The data should be of that revision or of the work tree: a module
// that was measured in some third version selects every test that ran it.
func Select(ctx context.Context, in Inputs, data *store.Data, since string) (*Selection, error) {
	p, err := project.Open(in.Paths, in.Config)
	if err != nil {
		return nil, err
	}
	files, err := revision.ChangedFiles(ctx, p, since)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f revision.ChangedFile) bool { return !matters(f) })
	return selectFor(ctx, in, data, files)
}

func selectFor(ctx context.Context, in Inputs, data *store.Data, files []revision.ChangedFile) (*Selection, error) {
	in.Config.Found = data.Found()
	s := &testChooser{data: data, why: map[store.TestID]string{}, unresolved: map[string]string{}}
	builds := []bool{true}
	if slices.ContainsFunc(data.Tests, func(t store.Test) bool { return t.Framework != eunit && t.Framework != commonTest }) {
		builds = []bool{false, true} // calls run without the macro TEST
	}
	for _, in.Config.Testing = range builds {
		var err error
		if s.versions, err = in.load(ctx, files); err != nil {
			return nil, err
		}
		s.compare(files)
	}
	if s.changed {
		s.addDoubtful()
	}
	return s.selection(), nil
}

// A testChooser gathers tests, each with the first reason found for it.
type testChooser struct {
	*versions
	data       *store.Data
	why        map[store.TestID]string
	unresolved map[string]string // why each module may now find something that it looked for in vain
	changed    bool
	unsure     string
}

func (s *testChooser) add(test store.TestID, why string) { s.why[test] = cmp.Or(s.why[test], why) }

// giveUp selects every test.
func (s *testChooser) giveUp(format string, args ...any) {
	s.changed = true
	s.unsure = cmp.Or(s.unsure, fmt.Sprintf(format, args...))
}

func (s *testChooser) compare(files []revision.ChangedFile) {
	for _, f := range files {
		if !f.IsErlang() || path.Ext(f.Path) == ".erl" && !s.reads(f) {
			s.giveUp("%s has changed, and coverage does not say which tests depend on it", f.Path)
		}
	}
	var differing []string
	for _, name := range s.names() {
		if s.compareSource(name) {
			s.changed = true
			differing = append(differing, name)
		}
	}
	if !s.changed {
		return
	}
	for _, layer := range s.data.Layers {
		if len(layer.Incomplete) > 0 {
			s.giveUp("the coverage is incomplete: %s", layer.Incomplete[0])
		}
		s.search(layer, differing)
	}
}

// compareSource reports whether a module has changed, and selects for the changes that no coverage can speak for.
func (s *testChooser) compareSource(name string) bool {
	before, now := s.of(name)
	switch {
	case before == nil && now == nil, before != nil && now != nil && !textDiffers(before, now):
		return false
	case before == nil:
		s.addUnresolved(name)
		s.addModule(now, name+" is new")
		if now.Graph.Lookup("parse_transform", 2) != 0 {
			s.giveUp("%s is a new parse transform", name)
		}
		return true
	case now == nil:
		s.checkHelpers(outlineOf(before))
		return true
	}
	a, b := outlineOf(before), outlineOf(now)
	c := compare(a, b)
	for _, function := range c.newExports {
		s.addUnresolved(function)
	}
	switch {
	case now.HasErrors() || before.HasErrors():
		s.giveUp("%s has errors, so its versions cannot be compared", now.Path)
	case c.isNone():
		return false
	case b.functions[ast.FuncName{Name: "parse_transform", Arity: 2}] != nil:
		s.giveUp("the parse transform %s has changed", name)
	case c.attributes && !now.Test:
		s.giveUp("the attributes of %s have changed", name)
	case c.testCode || c.attributes:
		s.addModule(now, "the test code of "+name+" has changed")
		s.checkHelpers(a)
	}
	return true
}

func textDiffers(before, now *snapshot.Module) bool {
	return slices.ContainsFunc(slices.Concat(before.Tree.Files.Files(), now.Tree.Files.Files()), func(f *source.File) bool {
		return now.Project().Digest(f.Path) != before.Project().Digest(f.Path)
	})
}

// addUnresolved selects for the code that named a module or a function before that was there. It
// met undef, or did without, so no coverage ties it to the newcomer.
func (s *testChooser) addUnresolved(name string) {
	for _, module := range s.names() {
		before, now := s.of(module)
		if before == nil || now == nil || !mentions(before, name) {
			continue
		}
		why := module + " names " + name + ", which is new"
		s.addModule(now, why)
		s.checkHelpers(outlineOf(before))
		if !before.Test {
			s.unresolved[module] = why
		}
	}
}

// checkHelpers gives up if the test code of a module may serve the tests of others.
func (s *testChooser) checkHelpers(o *outline) {
	hasTests := slices.ContainsFunc(s.data.Tests, func(t store.Test) bool { return t.Module == o.Name })
	isNamed := slices.ContainsFunc(s.now.Modules, func(m *snapshot.Module) bool { return m.Name != o.Name && mentions(m, o.Name) })
	if o.exportsHelpers() && (isNamed || !hasTests) {
		s.giveUp("the test code of %s has changed, and other tests may use it", o.Name)
	}
}

// addModule selects all the tests that a module has now.
func (s *testChooser) addModule(m *snapshot.Module, why string) {
	if tests := testsIn(m); len(tests) > 0 {
		s.add(store.TestID{Framework: tests[0].Framework, Module: m.Name}, why)
	}
	for _, test := range s.data.Tests {
		if test.Module == m.Name {
			s.add(test.TestID, why)
		}
	}
}

// testsIn returns a module's EUnit tests and generators, or the whole of a suite.
func testsIn(m *snapshot.Module) (tests []store.TestID) {
	if strings.HasSuffix(m.Name, "_SUITE") {
		return []store.TestID{{Framework: commonTest, Module: m.Name}}
	}
	for _, form := range m.Tree.Forms {
		if f, ok := form.(*ast.Function); ok && f.Arity == 0 && isEUnitTest(f.Name) {
			tests = append(tests, store.TestID{Framework: eunit, Module: m.Name, Name: f.Name})
		}
	}
	return tests
}

// addDoubtful selects the tests whose coverage does not show all that they do.
func (s *testChooser) addDoubtful() {
	measured := map[store.TestID]bool{}
	for _, test := range s.data.Tests {
		if s.unsure != "" {
			s.add(test.TestID, s.unsure)
		} else if test.Outcome != store.Passed {
			s.add(test.TestID, "its last outcome was "+string(test.Outcome))
		}
		id := test.TestID
		id.Name, _ = split(id)
		if id.Framework == commonTest {
			id.Name = ""
		}
		measured[id] = true
	}
	for _, m := range s.now.Modules {
		for _, test := range testsIn(m) {
			if !measured[test] {
				s.add(test, "it has no coverage")
			} else if s.unsure != "" && test.Name == "" {
				s.add(test, s.unsure)
			}
		}
	}
}

// selection leaves out the EUnit tests and the suites that are gone, which a build would refuse to run.
func (s *testChooser) selection() *Selection {
	known := map[store.TestID]store.Test{}
	for _, test := range s.data.Tests {
		known[test.TestID] = test
	}
	selection := &Selection{Unsure: s.unsure}
	for id, why := range s.why {
		test := known[id]
		test.TestID = id
		if !s.isGone(id) {
			selection.Tests = append(selection.Tests, Selected{test, why})
		}
	}
	slices.SortFunc(selection.Tests, func(a, b Selected) int { return store.CompareTests(a.TestID, b.TestID) })
	return selection
}

func (s *testChooser) isGone(id store.TestID) bool {
	before, now := s.of(id.Module)
	if before == nil || now == nil {
		return before != nil
	}
	function, _ := split(id)
	has := func(m *snapshot.Module) bool {
		return m.Graph.Lookup(function, 0) != 0 || m.Graph.Lookup(function, 1) != 0
	}
	return has(before) && !has(now) && !now.HasErrors()
}
