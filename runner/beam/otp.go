package beam

import (
	"fmt"

	"erlflow/runner/beam/instrument"
)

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
