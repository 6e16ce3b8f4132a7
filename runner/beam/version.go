package beam

import (
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/bits-and-blooms/bitset"

	"erlflow/runner/beam/instrument"
	"erlflow/runner/beam/stream"
	"erlflow/runner/trace"
)

// A version is one beam of a measured module. Each of its functions does its work once.
type version struct {
	name string
	beam []byte

	plan func() (*trace.Plan, error) // nil for code that is to stay plain
	code func() ([]byte, error)      // with probes
	copy func() ([]byte, error)      // the same under meck's name for it

	siblings  atomic.Pointer[[]*version] // what was last seen beside it
	announced atomic.Bool

	placing sync.Once
	first   uint32 // the code of its first path
}

// version returns the version that has the given beam.
func (l *loader) version(name string, beam []byte) *version {
	hash := digest(beam)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if v := l.versions[hash]; v != nil {
		return v
	}
	v := &version{name: name, beam: beam}
	l.versions[hash] = v
	v.siblings.Store(&[]*version{v})
	v.plan = sync.OnceValues(func() (*trace.Plan, error) { return l.plan(v) })
	v.code = sync.OnceValues(func() ([]byte, error) { return l.compile(v, name) })
	v.copy = sync.OnceValues(func() ([]byte, error) { return l.compile(v, name+meckSuffix) })
	return v
}

// compile returns the code of a version with probes, under a name. The forms are large, and are not kept.
func (l *loader) compile(v *version, name string) (_ []byte, err error) {
	defer contain(&err)
	plan, err := v.plan()
	if plan == nil {
		return nil, err
	}
	_, built, _ := read(v.beam)        // the plan was made from them
	compiled, _ := functionsOf(v.beam) // without them a stack trace may show a frame more
	forms := instrument.Module(built, compiled, plan, func(paths []instrument.Path) uint32 {
		v.placing.Do(func() { v.first = l.session.place(v, plan, paths) })
		return v.first
	})
	if v.first == 0 {
		return nil, errors.New("the run has too much code")
	}
	if name != v.name {
		forms = instrument.Copy(forms, plan.Module, name)
	}
	return l.forms(forms, v.beam)
}

// contain makes a panic cost one module only.
func contain(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("erlflow failed on it: %v", fault)
	}
}

func (l *loader) plan(v *version) (_ *trace.Plan, err error) {
	defer contain(&err)
	file, forms, err := read(v.beam)
	if file == nil {
		return nil, err
	}
	info, _ := file.CompileInfo() // without it the source is unknown
	if err != nil && l.latestOf(v.name) != nil && filepath.Ext(info.Source) != ".erl" {
		return nil, nil // a mock
	}
	if err != nil || instrument.Generated(forms) {
		return nil, err
	}
	graph, err := l.session.Graph(Built{Name: v.name, Forms: forms, Source: info.Source, Release: l.release})
	if graph == nil || err != nil {
		return nil, err
	}
	return trace.NewPlan(graph, 0), nil
}

// place gives codes to the paths of a version, and returns the first, or 0 if there are too few.
func (s *session) place(v *version, plan *trace.Plan, paths []instrument.Path) uint32 {
	first := s.codes.reserve(v.beam, len(paths))
	if first != 0 {
		s.merge.Add(&stream.Code{Plan: plan, First: first, Paths: paths, Siblings: v.announce})
	}
	return first
}

// announce returns the plans of the version and its siblings.
func (v *version) announce() (plans []*trace.Plan) {
	siblings := *v.siblings.Load()
	inParallel(siblings, func(other *version) { _, _ = other.plan() })
	for _, other := range siblings {
		if plan, _ := other.plan(); plan != nil {
			other.announced.Store(true)
			plans = append(plans, plan)
		}
	}
	return plans
}

// A codeSpace hands out the codes of paths.
//
// Codes are compiled into a module, so it must get the same ones in each run to
// be found in the cache. They start at its hash, unless another module is there.
type codeSpace struct {
	mutex sync.Mutex
	taken bitset.BitSet // by page
}

func (c *codeSpace) reserve(beam []byte, count int) (first uint32) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	pages, home := uint(count/stream.PageSize+1), uint(crc32.ChecksumIEEE(beam))
	for offset := range uint(stream.Pages) {
		start := (home + offset) % stream.Pages
		if next, found := c.taken.NextSet(start); start > 0 && start+pages <= stream.Pages && (!found || next >= start+pages) {
			c.taken.FlipRange(start, start+pages)
			return uint32(start * stream.PageSize)
		}
	}
	return 0
}
