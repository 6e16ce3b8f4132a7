package beam

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/etf"
	"erlflow/runner/beam/instrument"
)

// meck keeps the code that it mocks under this suffix, for the calls that it passes through.
const meckSuffix = "_meck_original"

// wrappers lists the functions of OTP that the shim wraps, by module.
var wrappers = map[string][]instrument.Wrapper{
	"eunit_data": {{Function: "parse", Shim: "erlflow_eunit", Around: "parse"}},
	"eunit_proc": {
		{Function: "start", Shim: "erlflow_eunit", Around: "start"},
		{Function: "child_process", Shim: "erlflow_eunit", Before: "new_runner"},
		{Function: "run_test", Shim: "erlflow_eunit", Before: "before_test", After: "after_test"},
	},
	"cover": {
		{Function: "compile_beams", Shim: "erlflow_cover", Around: "compile_beams"},
		{Function: "compile_modules", Shim: "erlflow_cover", Around: "compile_modules"},
	},
	"peer": {{Function: "start_it", Shim: "erlflow_peer", Around: "start"}},
	"test_server": {
		{Function: "run_test_case_apply", Arity: 1, Shim: "erlflow_ct", Around: "run_case"},
		{Function: "run_test_case_eval_fun", Shim: "erlflow_ct", Around: "case_process"},
	},
}

// A loader decides what the VMs of one installation load in the place of a module.
type loader struct {
	*compiler
	session  *session
	measured map[string]bool

	mutex    sync.Mutex
	versions map[string]*version // by the hash of the beam
	latest   map[string]*version // by name: that which was last loaded, or else seen
}

func newLoader(s *session, c *compiler) *loader {
	l := &loader{compiler: c, session: s, measured: map[string]bool{}, versions: map[string]*version{}, latest: map[string]*version{}}
	for _, name := range s.Modules {
		l.measured[name] = true
	}
	return l
}

// wanted returns the modules about which a VM must ask.
func (l *loader) wanted() []string {
	names := slices.Collect(maps.Keys(wrappers))
	for name := range l.measured {
		if names = append(names, name); len(name+meckSuffix) <= maxAtom {
			names = append(names, name+meckSuffix)
		}
	}
	return names
}

const maxAtom = 255

// load returns the code to load in the place of a beam, or nil to load that.
func (l *loader) load(v *vm, name string, beam []byte) []byte {
	var code []byte
	var err error
	switch original, isCopy := strings.CutSuffix(name, meckSuffix); {
	case wrappers[name] != nil:
		if code, err = l.wrapped(name, beam); err != nil {
			l.session.warn(fmt.Sprintf("OTP's %s cannot be wrapped, so coverage may be lost or go to the wrong test: %v", name, err))
		}
		return code
	case isCopy:
		name = original
		code, err = l.copyOf(original)
	default:
		code, err = l.instrumented(v, name, beam)
	}
	if err != nil {
		l.session.unmeasured(name, err)
	}
	if code != nil {
		v.measures.Store(true)
	}
	return code
}

func (l *loader) wrapped(name string, beam []byte) ([]byte, error) {
	key := l.key([]byte(fmt.Sprint(wrappers[name])), beam)
	if code := l.cache.beam(key); code != nil {
		return code, nil
	}
	_, forms, err := read(beam)
	if err != nil {
		return nil, err
	}
	if forms, err = instrument.Wrap(forms, wrappers[name]); err != nil {
		return nil, err
	}
	code, err := l.forms(forms, beam)
	if err == nil {
		_ = l.cache.put(key, code) // a full disk costs only time
	}
	return code, err
}

func (l *loader) instrumented(v *vm, name string, beam []byte) ([]byte, error) {
	ver := l.version(name, beam)
	if plan, err := ver.plan(); plan == nil {
		return nil, err
	}
	l.mutex.Lock()
	l.latest[name] = ver
	l.mutex.Unlock()
	if !ver.announced.Load() {
		l.survey(ver, *v.codePath.Load())
	}
	return ver.code()
}

func (l *loader) latestOf(name string) *version {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.latest[name]
}

// copyOf returns the code of meck's copy of a module, whose probes report for the module.
func (l *loader) copyOf(name string) ([]byte, error) {
	ver := l.latestOf(name)
	if ver == nil {
		return nil, nil
	}
	return ver.copy()
}

func read(beam []byte) (*beamfile.File, etf.List, error) {
	file, err := beamfile.Parse(beam)
	if err != nil {
		return nil, nil, err
	}
	forms, err := file.Forms()
	return file, forms, err
}
