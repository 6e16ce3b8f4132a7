package beam

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"erlflow/erlparse/beamfile"
)

// A Finder decides about the sources of further modules that a build has compiled. It is called concurrently.
type Finder interface {
	// Root returns the folder that holds any source which it may adopt.
	Root() string
	// MayAdopt is a quick test of whether a source is worth offering.
	MayAdopt(source string) bool
	// Adopt is offered each source once, and returns the names of all the modules to measure from then on.
	Adopt(sources []string) []string
}

// A discovery knows which modules a run measures. It learns of more from the beams that the run
// meets, since only the build knows all that it compiles. It is safe for concurrent use.
type discovery struct {
	finder Finder

	mutex    sync.Mutex
	measured map[string]bool // false for the project's other modules
	added    []string        // those that the run has found
	settled  map[string]bool // the sources that are not to be offered again
	examined map[string]bool // by the path of a beam
	folders  map[string]bool // all that it has looked at
	testRuns []*testRun
}

// A testRun is a time in which a VM ran tests. What is compiled then is the tests' own, and no part of the build.
type testRun struct{ began, ended time.Time }

func newDiscovery(config Config) *discovery {
	d := &discovery{finder: config.Finder, measured: map[string]bool{}, settled: map[string]bool{}, examined: map[string]bool{}, folders: map[string]bool{}}
	for _, name := range config.Others {
		d.measured[name] = false
	}
	for _, name := range config.Modules {
		d.measured[name] = true
	}
	return d
}

func (d *discovery) measures(module string) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.measured[module]
}

// found returns the measured modules that the Config did not name.
func (d *discovery) found() []string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return slices.Clone(d.added)
}

// beginTests notes that a VM runs tests, until the function that it returns is called.
func (d *discovery) beginTests(at time.Time) (end func(time.Time)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	run := &testRun{began: at}
	d.testRuns = append(d.testRuns, run)
	return func(at time.Time) {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		run.ended = at
	}
}

func (d *discovery) wasTesting(at time.Time) bool {
	return slices.ContainsFunc(d.testRuns, func(run *testRun) bool {
		return at.After(run.began) && (run.ended.IsZero() || at.Before(run.ended))
	})
}

// examineLoaded looks at a beam that a VM is loading. Its file, if locate finds the folder, says best who made it.
func (d *discovery) examineLoaded(module string, beam []byte, locate func() []string) {
	source := sourceOf(beam)
	if d.finder == nil || filepath.Base(source) != module+".erl" || d.isSettled(source) || !d.finder.MayAdopt(source) {
		return
	}
	d.examine(locate())
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !d.wasTesting(time.Now()) {
		d.offer([]string{source})
	}
}

func (d *discovery) isSettled(source string) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.settled[source]
}

// examine looks at the beams in some folders, each once.
func (d *discovery) examine(folders []string) {
	if d.finder == nil {
		return
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	var sources []string
	for _, folder := range folders {
		d.folders[folder] = true
		for _, source := range d.newSources(folder) {
			if isExtra(folder, source) {
				d.settled[source] = true
			}
			sources = append(sources, source)
		}
	}
	d.offer(sources)
}

// newSources returns those of the beams in a folder that a build has made, and that are not known.
func (d *discovery) newSources(folder string) (sources []string) {
	nearby := sync.OnceValue(func() map[string][]string { return sourcesNear(folder) })
	entries, _ := os.ReadDir(folder) // a code path may name anything
	for _, entry := range entries {
		module, isBeam := strings.CutSuffix(entry.Name(), ".beam")
		path := filepath.Join(folder, entry.Name())
		if _, known := d.measured[module]; known || !isBeam || d.examined[path] {
			continue
		}
		d.examined[path] = true
		if info, err := entry.Info(); err != nil || d.wasTesting(info.ModTime()) {
			continue
		}
		beam, _ := os.ReadFile(path) // then it has no source
		if source := sourceOf(beam); filepath.IsAbs(source) {
			sources = append(sources, source)
		} else {
			sources = append(sources, nearby()[module+".erl"]...)
		}
	}
	return slices.DeleteFunc(sources, func(source string) bool { return !d.finder.MayAdopt(source) })
}

// isExtra reports whether rebar3 has built a folder from extra_src_dirs, which serve the tests.
// Such a folder lies in extras, or beside the ebin of its copy of an application.
func isExtra(folder, source string) bool {
	for dir := folder; filepath.Base(dir) != "ebin" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		above := filepath.Dir(dir)
		_, err := os.Stat(filepath.Join(above, "ebin", filepath.Base(above)+".app"))
		if err == nil || filepath.Base(above) == "extras" {
			return !strings.HasPrefix(source, above+"/")
		}
	}
	return false
}

// examineAgain looks at what has been built since it last looked.
func (d *discovery) examineAgain() {
	d.mutex.Lock()
	folders := slices.Sorted(maps.Keys(d.folders))
	d.mutex.Unlock()
	d.examine(folders)
}

func (d *discovery) offer(sources []string) {
	sources = slices.DeleteFunc(sources, func(source string) bool { return d.settled[source] })
	if len(sources) == 0 {
		return
	}
	for _, source := range sources {
		d.settled[source] = true
	}
	for _, module := range d.finder.Adopt(sources) {
		if !d.measured[module] {
			d.measured[module] = true
			d.added = append(d.added, module)
		}
	}
}

// sourceOf returns the path that a beam was compiled from. The option deterministic leaves none.
func sourceOf(beam []byte) string {
	file, err := beamfile.Parse(beam)
	if err != nil {
		return ""
	}
	info, _ := file.CompileInfo()
	return info.Source
}

// sourcesNear returns the paths, by name, of the files in the application that a folder of beams belongs to.
func sourcesNear(folder string) map[string][]string {
	if filepath.Base(folder) == "ebin" {
		folder = filepath.Dir(folder)
	}
	paths := map[string][]string{}
	var walk func(top string, followLinks bool)
	walk = func(top string, followLinks bool) {
		_ = filepath.WalkDir(top+"/", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, entry.IsDir() && slices.Contains(skippedFolders, entry.Name()):
				return fs.SkipDir
			case filepath.Ext(path) == ".erl":
				paths[entry.Name()] = append(paths[entry.Name()], path)
			case followLinks && entry.Type() == fs.ModeSymlink: // as rebar3 makes to each folder of sources
				walk(path, false)
			}
			return nil
		})
	}
	walk(folder, true)
	return paths
}
