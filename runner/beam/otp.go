package beam

import (
	"fmt"
	"slices"

	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/etf"
	"erlflow/runner/beam/instrument"
)

// This file lists all that the shim needs of OTP beyond its manual. A run that
// finds something lacking says so, and is incomplete.
//
// One thing cannot be checked in advance: that Common Test registers the name
// ct_util_server while it runs. The test of halting holds each release to that.

// startFunctions are checked as a VM starts. A VM that lacks one runs plain.
var startFunctions = []beamfile.Name{
	{Module: "application", Function: "start_boot", Arity: 2},
	{Module: "erlang", Function: "finish_loading", Arity: 1},
	{Module: "erlang", Function: "fun_info_mfa", Arity: 1},
	{Module: "erlang", Function: "prepare_loading", Arity: 2},
	{Module: "error_handler", Function: "breakpoint", Arity: 3},
	{Module: "erts_debug", Function: "breakpoint", Arity: 2},
	{Module: "erts_debug", Function: "same", Arity: 2},
	{Module: "erts_internal", Function: "prepare_loading", Arity: 2},
	{Module: "init", Function: "fetch_loaded", Arity: 0},
	{Module: "prim_file", Function: "get_cwd", Arity: 0},
}

// startBehaviours are checked with them, each by a function of erlflow_otp.
var startBehaviours = []struct{ description, check string }{
	{"breakpoints that call int:eval/3", "breakpoints"},
	{"seq_trace tokens of the form {Flags, Label, Serial, Sender, Previous}", "token_layout"},
	{"a module supervisor that imports erlang:apply/3", "supervisor_apply"},
}

// lateFunctions are checked when a VM loads their module, which most never do.
var lateFunctions = []beamfile.Name{
	{Module: "compile", Function: "do_compile", Arity: 2},
	{Module: "eunit_lib", Function: "is_not_test", Arity: 1},
	{Module: "test_server_io", Function: "get_gl", Arity: 1},
}

// wrappers lists the functions that the shim wraps, by module. They too are checked as it is loaded.
var wrappers = map[string][]instrument.Wrapper{
	"eunit":      {{Function: "test", Arity: 3, Shim: "erlflow_eunit", Around: "run"}},
	"eunit_data": {{Function: "parse", Shim: "erlflow_eunit", Around: "parse"}},
	"eunit_proc": {
		{Function: "start", Shim: "erlflow_eunit", Around: "start"},
		{Function: "child_process", Shim: "erlflow_eunit", Before: "new_runner"},
		{Function: "run_test", Arity: 1, Shim: "erlflow_eunit", Before: "before_test", After: "after_test"},
	},
	"cover": {
		{Function: "compile_beams", Arity: 1, Shim: "erlflow_cover", Around: "compile_beams"},
		{Function: "compile_modules", Arity: 2, Shim: "erlflow_cover", Around: "compile_modules"},
	},
	"peer": {{Function: "start_it", Shim: "erlflow_peer", Around: "start"}},
	"test_server": {
		{Function: "run_test_case_apply", Arity: 1, Shim: "erlflow_ct", Around: "run_case"},
		{Function: "run_test_case_eval_fun", Shim: "erlflow_ct", Around: "case_process"},
	},
	"test_server_io": {{Function: "set_job_name", Arity: 1, Shim: "erlflow_ct", Around: "name_job"}},
}

// requirements returns what a VM checks as it starts. See erlflow_otp:check/1.
func requirements() (list etf.List) {
	for _, f := range startFunctions {
		mfa := etf.Tuple{etf.Atom(f.Module), etf.Atom(f.Function), int64(f.Arity)}
		list = append(list, etf.Tuple{etf.String(describe(f)), mfa})
	}
	for _, b := range startBehaviours {
		list = append(list, etf.Tuple{etf.String(b.description), etf.Atom(b.check)})
	}
	return list
}

func describe(f beamfile.Name) string { return fmt.Sprintf("%s:%s/%d", f.Module, f.Function, f.Arity) }

// checkFunctions checks the late functions of a module that is being loaded.
func (l *loader) checkFunctions(module string, beam []byte) {
	for _, needed := range lateFunctions {
		if needed.Module != module {
			continue
		}
		functions, err := functionsOf(beam)
		if err == nil && !slices.ContainsFunc(functions, func(f beamfile.Function) bool { return f.Name == needed }) {
			l.lacks(describe(needed), "coverage may be wrong")
		}
	}
}

func (l *loader) lacks(what, consequence string) {
	l.session.incomplete(fmt.Sprintf("this OTP %d lacks %s, which erlflow needs, so %s", l.release, what, consequence))
}

func (l *loader) wrapped(name string, beam []byte) ([]byte, error) {
	key := l.key([]byte(fmt.Sprint(wrappers[name])), beam)
	if code := l.cache.get(key); code != nil {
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
