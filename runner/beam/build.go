package beam

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"erlflow/erlparse/etf"
	"erlflow/erlparse/format"
	"erlflow/internal/cachefile"
	"erlflow/runner/beam/internal/message"
)

// build compiles sources, without probes, into a folder. It returns the modules that it made.
func (c *compiler) build(b Compilation, folder string) (modules []string, faults []error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, []error{err}
	}
	paths := append([]string{folder}, b.Paths...)
	// A source that fails may need a parse transform that is among the others.
	for waiting := b.Sources; len(waiting) > 0; {
		errs := make([]error, len(waiting))
		var group sync.WaitGroup
		for i, source := range waiting {
			group.Go(func() {
				var beam []byte
				beam, errs[i] = c.source(source, b, paths)
				if errs[i] == nil {
					errs[i] = cachefile.Replace(filepath.Join(folder, source.module()+".beam"), beam)
				}
			})
		}
		group.Wait()
		var again []Source
		var blocked []error
		for i, err := range errs {
			switch {
			case err == nil:
				modules = append(modules, waiting[i].module())
			case strings.Contains(err.Error(), "parse transform"):
				again, blocked = append(again, waiting[i]), append(blocked, err)
			default:
				faults = append(faults, err)
			}
		}
		if len(again) == len(waiting) {
			return modules, append(faults, blocked...)
		}
		waiting = again
	}
	return modules, faults
}

func (s Source) module() string { return strings.TrimSuffix(filepath.Base(s.Path), ".erl") }

// options returns the compiler's options, with the value of each macro as text.
func (s Source) options() (options etf.List) {
	for _, dir := range s.Includes {
		options = append(options, etf.Tuple{etf.Atom("i"), etf.String(dir)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Defines)) {
		define := etf.Tuple{etf.Atom("d"), etf.Atom(name)}
		if text := s.Defines[name]; text != "" {
			define = append(define, etf.String(text))
		}
		options = append(options, define)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Features)) {
		state := map[bool]etf.Atom{true: "enable", false: "disable"}[s.Features[name]]
		options = append(options, etf.Tuple{etf.Atom("feature"), etf.Atom(name), state})
	}
	for _, module := range s.Transforms {
		options = append(options, etf.Tuple{etf.Atom("parse_transform"), etf.Atom(module)})
	}
	return options
}

// source compiles one file. The cache keeps its beam behind the hash of the files that went into it.
func (c *compiler) source(s Source, b Compilation, paths []string) ([]byte, error) {
	request := etf.Tuple{etf.Atom("file"), etf.String(s.Path), s.options()}
	key := c.key(etf.Encode(request), []byte(absolute(".")), etf.Encode(texts(b.Paths)))
	if sum, beam, ok := bytes.Cut(c.cache.get(key), []byte{'\n'}); ok && string(sum) == inputsOf(beam, s, b) {
		return beam, nil
	}
	beam, err := c.do(etf.Encode(append(request, texts(paths))))
	if err != nil {
		return nil, err
	}
	if sum := inputsOf(beam, s, b); sum != "" {
		_ = c.cache.put(key, append([]byte(sum+"\n"), beam...)) // a full disk costs only time
	}
	return beam, nil
}

var transformOption = regexp.MustCompile(`parse_transform\s*,\s*'?(\w+)`)

// inputsOf returns the hash of the files that a beam was made from, as they are
// now. It is "" if they name a parse transform of the build's, which may read anything.
func inputsOf(beam []byte, s Source, b Compilation) string {
	_, forms, err := read(beam)
	if err != nil || slices.ContainsFunc(s.Transforms, b.has) {
		return ""
	}
	paths := []string{s.Path}
	for _, form := range forms {
		if f := message.Of(form); f.Atom(0) == "attribute" && f.Atom(2) == "file" {
			paths = append(paths, f.Tuple(3).Text(0))
		}
	}
	slices.Sort(paths)
	var contents [][]byte
	for _, path := range slices.Compact(paths) {
		text, _ := os.ReadFile(path) // a -file attribute may name anything
		for _, transform := range transformOption.FindAllSubmatch(text, -1) {
			if b.has(string(transform[1])) {
				return ""
			}
		}
		contents = append(contents, text)
	}
	return digest(contents...)
}

// has reports whether a module is one of the sources, or lies in one of the folders.
func (b Compilation) has(module string) bool {
	return slices.ContainsFunc(b.Sources, func(s Source) bool { return s.module() == module }) ||
		slices.ContainsFunc(b.Paths, func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, module+".beam"))
			return err == nil
		})
}

// appFolders returns an ebin folder for each application, as the code server
// expects one: under the application's name, and beside links to its other folders.
// They lie in the cache, since the paths of headers end up in the cached beams.
func (c cache) appFolders(apps map[string]string) (folders []string) {
	for _, name := range slices.Sorted(maps.Keys(apps)) {
		dir := absolute(apps[name])
		root := c.path(filepath.Join("app-"+digest([]byte(dir)), name))
		resource, _ := os.ReadFile(filepath.Join(dir, "src", name+".app.src"))
		if len(resource) == 0 {
			resource = fmt.Appendf(nil, "{application, %s, []}.", format.Atom(name))
		}
		ebin := filepath.Join(root, "ebin")
		if errors.Join(
			cachefile.MakeFolder(filepath.Dir(root)),
			cachefile.MakeFolder(root),
			cachefile.Replace(filepath.Join(ebin, name+".app"), resource),
		) != nil {
			continue
		}
		for _, part := range []string{"include", "src", "priv", "test"} {
			link(filepath.Join(dir, part), filepath.Join(root, part))
		}
		folders = append(folders, ebin)
	}
	return folders
}

// link makes a symbolic link, unless an earlier run has. Without it the folder is just not found.
func link(target, path string) {
	if present, _ := os.Readlink(path); present != target {
		_ = os.RemoveAll(path)
		_ = os.Symlink(target, path)
	}
}

// absolute returns a path that holds in any folder. Without a working folder it stays as it is.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
