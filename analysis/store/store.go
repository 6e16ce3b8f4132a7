// Package store keeps coverage in files.
//
// # Model
//
// [Data] is a list of tests and a list of layers. A [Layer] is what was
// measured on one exact version of a program: the syntax trees that ran, and
// for each criterion a [Tally] of every requirement that was met. Runs of the
// same version add up in one layer. Runs of different versions stay in
// different layers, so they are never mixed, and [Data.Add] gives the same
// result in any order.
//
// A requirement is named by a [Key]: one or more places in the source, not the
// numbers of a flow graph. So a later release, whose graphs differ, still reads all of a file.
//
// # Format
//
// A file is the line "erlflow coverage 1", then one Zstandard frame with a
// checksum. The frame holds a line of JSON, which is all of Data but its trees
// and tallies, and then those in binary; see [Data.Encode]. New fields and new
// criteria need no new version.
//
// # Safety
//
// A file changes only by the renaming of a complete copy, under a lock. A
// kill or a full disk leaves the old file, and runs that overlap all count.
package store

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"erlflow/internal/distinct"
)

// Data is the contents of a coverage file. The zero value is empty.
type Data struct {
	Tests  []Test   `json:"tests"`
	Layers []*Layer `json:"layers"`

	testIndex map[TestID]uint32
}

// A TestID says which test, in the terms of its framework.
type TestID struct {
	Framework string `json:"framework"` // such as eunit, ct or call
	Module    string `json:"module,omitempty"`
	Name      string `json:"name"`
}

// String names the test as its framework's users do.
func (id TestID) String() string {
	if id.Module == "" {
		return id.Name
	}
	return id.Module + ":" + id.Name
}

// An Outcome is how a test ended.
type Outcome string

// The outcomes.
const (
	Skipped    Outcome = "skipped"
	Passed     Outcome = "passed"
	Unfinished Outcome = "unfinished" // the run ended first
	Failed     Outcome = "failed"
)

func (o Outcome) severity() int {
	return slices.Index([]Outcome{Skipped, Passed, Unfinished, Failed}, o)
}

// A Test is one test. Of several runs it has the worst outcome and the longest duration.
type Test struct {
	TestID
	Outcome  Outcome       `json:"outcome"`
	Duration time.Duration `json:"nanoseconds"`
}

// ID returns the test's ID, also for a type that embeds a Test.
func (t Test) ID() TestID { return t.TestID }

// A Layer is the coverage of one version of a program.
type Layer struct {
	Scope      string   `json:"scope"`
	Modules    []Module `json:"modules"` // sorted by name
	Runners    []string `json:"runners"`
	Incomplete []string `json:"incomplete,omitempty"` // why some of what happened may be missing
	// Always has those of the criteria that a run must be asked for which all the layer's runs recorded.
	Always []string `json:"always,omitempty"`
	// Found has the sources that only a run could tell of, as project.Config does.
	Found map[string]string `json:"found,omitempty"`

	// Criteria holds, by name, the criteria that were collected.
	Criteria map[string]*Tallies `json:"-"`
}

// A Module is a module as it was when it was measured.
type Module struct {
	Name string `json:"name"`
	// Omitted says why the module was not measured. It then has no other fields.
	Omitted  string   `json:"omitted,omitempty"`
	Excluded []string `json:"excluded,omitempty"` // the functions that the user left out, as name/arity
	Sources  []Source `json:"sources,omitempty"`  // the module's own file, then the project's headers that it read
	Hash     string   `json:"hash,omitempty"`     // of the tree; the same in every folder
	Tree     []byte   `json:"-"`                  // as abstract.Encode wrote it

	// The first release stored neither of these.
	Unit  int    `json:"unit,omitempty"` // from 1; the modules that were analyzed together share it
	Build Inputs `json:"build,omitzero"`
}

// Inputs are what a module was built from, beside the project's sources.
type Inputs struct {
	Digest  string            `json:"digest"`            // of the project's build files
	Testing bool              `json:"testing,omitempty"` // they were read for a test build
	Macros  map[string]string `json:"macros,omitempty"`  // that they gave the module
	// Includes are the folders of the project's in which it looked for headers, from the root and with slashes.
	Includes []string `json:"includes,omitempty"`
	Files    []Input  `json:"files,omitempty"`
	// Unread is a digest of the scripts and other profiles that name its macros.
	Unread string `json:"unread,omitempty"`
}

// An Input is a header that a module read from a dependency, or the source of one of the project's parse transforms.
type Input struct {
	Path string `json:"path"` // from the project's root, with slashes
	Hash string `json:"hash"`
}

// A Source is a file that a module was read from.
type Source struct {
	Path string `json:"path"` // from the folder of the module's own file, with slashes
	Hash string `json:"hash"`
	File int    `json:"file"` // its index among the tree's files, or -1
}

// Criterion returns the tallies of a criterion, and notes that it was collected.
func (l *Layer) Criterion(name string) *Tallies {
	if l.Criteria == nil {
		l.Criteria = map[string]*Tallies{}
	}
	if l.Criteria[name] == nil {
		l.Criteria[name] = new(Tallies)
	}
	return l.Criteria[name]
}

// Tallies yields those of a criterion, and none if it was not collected.
func (l *Layer) Tallies(name string) iter.Seq2[Key, Tally] {
	return cmp.Or(l.Criteria[name], new(Tallies)).All()
}

// Found returns the sources that the runs have found, for project.Config. The data may be nil.
func (d *Data) Found() map[string]string {
	found := map[string]string{}
	for _, layer := range cmp.Or(d, new(Data)).Layers {
		for path, text := range layer.Found {
			found[path] = max(found[path], text)
		}
	}
	return found
}

// SetLayers makes some layers, whose tallies index d.Tests, those of d. Layers of the same version become one.
func (d *Data) SetLayers(layers []*Layer) {
	same := make([]uint32, len(d.Tests))
	for i := range same {
		same[i] = uint32(i)
	}
	d.Layers = nil
	for _, layer := range layers {
		for _, tallies := range layer.Criteria {
			tallies.sort()
		}
		if i, found := slices.BinarySearchFunc(d.Layers, layer, compareVersions); found {
			d.Layers[i].add(layer, same)
		} else {
			d.Layers = slices.Insert(d.Layers, i, layer)
		}
	}
}

// AddTest notes a run of a test, and returns the test's index.
func (d *Data) AddTest(test Test) uint32 {
	if d.testIndex == nil {
		d.testIndex = map[TestID]uint32{}
		for i, t := range d.Tests {
			d.testIndex[t.TestID] = uint32(i)
		}
	}
	i, known := d.testIndex[test.TestID]
	if !known {
		i = uint32(len(d.Tests))
		d.testIndex[test.TestID] = i
		d.Tests = append(d.Tests, test)
	}
	t := &d.Tests[i]
	t.Duration = max(t.Duration, test.Duration)
	if test.Outcome.severity() > t.Outcome.severity() {
		t.Outcome = test.Outcome
	}
	return i
}

// Add merges other into d, and leaves other as it was.
func (d *Data) Add(other *Data) {
	tests := make([]uint32, len(other.Tests))
	for i, test := range other.Tests {
		tests[i] = d.AddTest(test)
	}
	for _, layer := range other.Layers {
		i, found := slices.BinarySearchFunc(d.Layers, layer, compareVersions)
		if !found {
			d.Layers = slices.Insert(d.Layers, i, &Layer{Scope: layer.Scope, Modules: slices.Clone(layer.Modules), Always: layer.Always})
		}
		d.Layers[i].add(layer, tests)
	}
}

// add merges a layer of the same version, whose tests have the given indexes here.
func (l *Layer) add(other *Layer, tests []uint32) {
	l.Runners = distinct.Sorted(slices.Concat(l.Runners, other.Runners))
	l.Incomplete = distinct.Sorted(slices.Concat(l.Incomplete, other.Incomplete))
	l.Always = intersection(l.Always, other.Always)
	for path, text := range other.Found {
		if l.Found == nil {
			l.Found = map[string]string{}
		}
		l.Found[path] = max(l.Found[path], text)
	}
	for i, m := range other.Modules {
		// Equal trees differ in the folders of their files. Any will do, if it is always the same.
		if bytes.Compare(m.Tree, l.Modules[i].Tree) < 0 {
			l.Modules[i].Tree = m.Tree
		}
	}
	for name, tallies := range other.Criteria {
		l.Criterion(name).merge(tallies, tests)
	}
}

func intersection(a, b []string) (both []string) {
	for _, item := range a {
		if slices.Contains(b, item) {
			both = append(both, item)
		}
	}
	return both
}

// compareVersions orders layers by what they measured.
func compareVersions(a, b *Layer) int {
	return cmp.Or(cmp.Compare(a.Scope, b.Scope), slices.CompareFunc(a.Modules, b.Modules, func(a, b Module) int {
		return cmp.Or(
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Omitted, b.Omitted), cmp.Compare(a.Hash, b.Hash),
			slices.Compare(a.Excluded, b.Excluded), slices.CompareFunc(a.Sources, b.Sources, compareSources),
			cmp.Compare(a.Unit, b.Unit), compareBuilds(a.Build, b.Build))
	}))
}

func compareBuilds(a, b Inputs) int {
	sameOptions := a.Testing == b.Testing && maps.Equal(a.Macros, b.Macros) && slices.Equal(a.Includes, b.Includes)
	if a.Digest == b.Digest && a.Unread == b.Unread && sameOptions && slices.Equal(a.Files, b.Files) {
		return 0
	}
	return cmp.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b)) // any order will do, and fmt sorts maps
}

func compareSources(a, b Source) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Hash, b.Hash), cmp.Compare(a.File, b.File))
}

// CompareTests orders tests by framework, module and name.
func CompareTests(a, b TestID) int {
	return cmp.Or(cmp.Compare(a.Framework, b.Framework), cmp.Compare(a.Module, b.Module), cmp.Compare(a.Name, b.Name))
}
