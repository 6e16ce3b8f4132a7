package beam

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"erlflow/cfa/model"
	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/etf"
)

// meck keeps the code that it mocks under this suffix, for the calls that it passes through.
const meckSuffix = "_meck_original"

// A loader decides what the VMs of one installation load in the place of a module.
type loader struct {
	*compiler
	session *session

	mutex    sync.Mutex
	versions map[string]*version // by the hash of the beam
	latest   map[string]*version // by name: that which was last loaded, or else seen
}

func newLoader(s *session, c *compiler) *loader {
	return &loader{compiler: c, session: s, versions: map[string]*version{}, latest: map[string]*version{}}
}

// wanted returns the modules about which a VM must ask.
func (l *loader) wanted() []string {
	names := slices.AppendSeq(model.Mockable(), maps.Keys(wrappers))
	for _, f := range lateFunctions {
		names = append(names, f.Module)
	}
	return append(names, withCopies(slices.Concat(l.session.Modules, l.session.discovery.found()))...)
}

// withCopies returns the names of some modules, and of meck's copies of them.
func withCopies(modules []string) (names []string) {
	for _, name := range modules {
		names = append(names, name)
		if len(name+meckSuffix) <= maxAtom {
			names = append(names, name+meckSuffix)
		}
	}
	return names
}

const maxAtom = 255

// What a VM is told of a beam that it may load as it is.
const (
	replaced = etf.Atom("replaced") // it stands in for a module that the replay knows
	original = etf.Atom("original")
)

// load answers a VM that is about to load a beam. See erlflow_agent:replacement/2.
func (l *loader) load(v *vm, name string, beam []byte) etf.Term {
	l.checkFunctions(name, beam)
	var code []byte
	var err error
	switch mocked, isCopy := strings.CutSuffix(name, meckSuffix); {
	case wrappers[name] != nil:
		if code, err = l.wrapped(name, beam); err != nil {
			l.unwrapped(name, err)
			return original
		}
		return etf.Tuple{etf.Atom("wrapped"), etf.Binary(code)}
	case isCopy:
		name = mocked
		if ver := l.latestOf(mocked); ver != nil {
			code, err = ver.copy()
		}
	case l.session.discovery.measures(name):
		code, err = l.instrumented(v, l.version(name, beam))
	case !isMock(beam):
		return original
	}
	if err != nil {
		l.session.unmeasured(name, err)
	}
	if code == nil {
		return replaced
	}
	v.measures.Store(true)
	return etf.Tuple{etf.Atom("measured"), etf.Binary(code), probedFunctions(code)}
}

// loadedEarly takes note of a wanted module that a VM runs as it is.
func (l *loader) loadedEarly(name string) {
	why := errors.New("the VM loaded it before erlflow could step in")
	switch {
	case l.session.discovery.measures(name):
		l.session.unmeasured(name, why)
	case wrappers[name] != nil && name != "peer": // the shim loads that again when it is needed
		l.unwrapped(name, why)
	}
}

func (l *loader) unwrapped(name string, why error) {
	l.session.incomplete(fmt.Sprintf("OTP's %s cannot be wrapped, so coverage may be lost or go to the wrong test: %v", name, why))
}

func (l *loader) instrumented(v *vm, ver *version) ([]byte, error) {
	if plan, err := ver.plan(); plan == nil {
		return nil, err
	}
	l.mutex.Lock()
	l.latest[ver.name] = ver
	l.mutex.Unlock()
	if !ver.announced.Load() {
		l.findSiblings(ver, *v.codePath.Load())
	}
	return ver.code()
}

func (l *loader) latestOf(name string) *version {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.latest[name]
}

func read(beam []byte) (*beamfile.File, etf.List, error) {
	file, err := beamfile.Parse(beam)
	if err != nil {
		return nil, nil, err
	}
	forms, err := file.Forms()
	return file, forms, err
}
