package batch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"erlflow/analysis/project"
	"erlflow/analysis/wire"
	"erlflow/erlparse"
	"erlflow/erlparse/source"
	"erlflow/internal/cachefile"
)

// A cache keeps the last report on one set of paths. An edit anywhere can
// change edges anywhere, so the report is kept whole or not at all.
//
// It only ever saves time: whatever goes wrong with it is a miss.
type cache struct {
	project *project.Project
	path    string // "" if there is no cache
	build   string // identifies this program
	key     string // "" until prepare
	start   time.Time

	loader    *erlparse.Loader
	libraries sync.Map // the answers to -include_lib, from an application to its folder
}

// An entry is the contents of a cache's file. What the modules include is known
// only once they are read, so it is listed here and not in the key.
type entry struct {
	Key       string
	Headers   map[string]string // digests, "" for a header that was looked for in vain
	Libraries map[string]string
	Variables map[string]string // of the environment
	Report    json.RawMessage
}

func openCache(p *project.Project, opts Options) *cache {
	c := &cache{project: p, start: time.Now(), loader: p.Modules[0].Options().Files}
	program, err := os.Executable()
	if err != nil || opts.CacheDir == "" || !p.OnDisk() {
		return c
	}
	build, err := os.Stat(program)
	if err != nil {
		return c // without knowing which build this is, there is no cache
	}
	first, _ := filepath.Abs(p.Modules[0].Path) // if that fails, so has reading the project
	c.path = filepath.Join(opts.CacheDir, "batch", digest(fmt.Appendf(nil, "%q %q %s", first, nameOf(p.Apps), opts.Level)))
	c.build = fmt.Sprintf("%d %q %d %d", wire.ReleaseVersion, program, build.Size(), build.ModTime().UnixNano())
	return c
}

// prepare works out the key, which reads every module. A first run can put that off until a core is free.
func (c *cache) prepare(ctx context.Context) {
	if c.path == "" || c.key != "" {
		return
	}
	p := c.project
	inputs := make([]string, len(p.Modules))
	if _, err := project.Each(ctx, p.Modules, func(i int, m *project.Module) []source.Diagnostic {
		o := m.Options()
		inputs[i] = fmt.Sprintf("%q %q %t %d %q %q %v %s", m.Path, m.App.Name, m.Test, o.Release, o.Includes, o.Defines, o.Features, p.Digest(m.Path))
		return nil
	}); err != nil {
		c.path = ""
	}
	c.key = digest(fmt.Appendf(nil, "%s %q %q", c.build, nameOf(p.Apps), inputs))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// observe returns a module's options, set up to tell the cache which libraries it includes from.
func (c *cache) observe(m *project.Module) erlparse.Options {
	options := m.Options()
	options.LibDir = func(app string) (string, bool) {
		dir, ok := c.project.LibDir(app)
		c.libraries.Store(app, dir)
		return dir, ok
	}
	return options
}

// get returns the report, or nil unless all that it was made from is as it was.
func (c *cache) get(ctx context.Context) *wire.Release {
	var e entry
	if json.Unmarshal(cachefile.Read(c.path), &e) != nil {
		return nil
	}
	c.prepare(ctx)
	if e.Key != c.key {
		return nil
	}
	libDir := func(app string) string {
		dir, _ := c.project.LibDir(app)
		return dir
	}
	report := new(wire.Release)
	if !holds(e.Variables, getenv) || !holds(e.Libraries, libDir) || !holds(e.Headers, c.project.Digest) || json.Unmarshal(e.Report, report) != nil {
		return nil
	}
	return report
}

func holds(facts map[string]string, current func(string) string) bool {
	for name, was := range facts {
		if current(name) != was {
			return false
		}
	}
	return true
}

// getenv tells a variable that is empty from one that is not set.
func getenv(name string) string { return fmt.Sprint(os.LookupEnv(name)) }

func (c *cache) put(report *wire.Release) {
	if c.path == "" {
		return
	}
	e := entry{Key: c.key, Headers: map[string]string{}, Libraries: map[string]string{}, Variables: map[string]string{}}
	headers, variables := c.loader.Consulted()
	for _, path := range headers {
		e.Headers[path] = c.project.Digest(path)
		if c.touched(path) {
			return
		}
	}
	if slices.ContainsFunc(c.project.Modules, func(m *project.Module) bool { return c.touched(m.Path) }) {
		return
	}
	for _, name := range variables {
		e.Variables[name] = getenv(name)
	}
	for app, dir := range c.libraries.Range {
		e.Libraries[app.(string)] = dir.(string)
	}
	e.Report, _ = json.Marshal(report) // plain data always has a JSON form
	data, _ := json.Marshal(e)
	_ = cachefile.Write(c.path, data)
}

// touched reports whether a file was written during the run, so that its digest may not be of what was read.
func (c *cache) touched(path string) bool { return source.WrittenSince(c.start, path) }
