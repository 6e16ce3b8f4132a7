package beam_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Unlike ct_run, this takes no node name, which tests that run at once would fight over.
const commonTest = `erl -noshell -pa "$PWD/ebin" -eval 'ct:run_test([{dir, "test"}, {logdir, "."}]), halt().'`

func TestNoProcessIsTiedToTheShim(t *testing.T) {
	t.Parallel()
	p := unpack(t, "watched").compiled()
	ties := func(output string) []string { return regexp.MustCompile(`ties \[.*`).FindAllString(output, -1) }
	for _, command := range []string{evaluating("eunit:test(watched)"), commonTest} {
		plain := ties(p.plain(command))
		require.Len(t, plain, 2)
		assert.Equal(t, plain, ties(p.command(command).clean().output.String()), command)
	}
	assert.Equal(t, []string{"ties [0,0,0,0]"}, ties(p.calls("watched:ties()").clean().output.String()))
}

// cutShort asserts that a run has failed for a VM that ended too soon.
func (r *run) cutShort(when string) {
	r.t.Helper()
	message := "an Erlang VM was halted or stopped " + when
	assert.Equal(r.t, 1, r.Status, when)
	assert.Equal(r.t, []string{message}, r.warnings)
	assert.Contains(r.t, r.finished.Incomplete, message)
}

func TestATestThatEndsItsVMFailsTheRun(t *testing.T) {
	t.Parallel()
	p := unpack(t, "halting").compiled()
	for _, test := range []string{"halt_test", "stop_test", "restart_test"} {
		r := p.eval("eunit:test({test, halting, " + test + "})")
		r.cutShort("during the test halting:" + test)
		assert.Equal(t, 1, r.entries("work:run/0"))
	}
	const anywhere = "in the middle of its tests"
	p.eval("eunit:test({test, halting, hidden_test})").cutShort(anywhere)
	p.eval("eunit:test({generator, halting, fixture_test_})").cutShort(anywhere)
	p.command("HALT_IN=all " + commonTest).cutShort(anywhere)
	p.command("HALT_IN=suite " + commonTest).cutShort(anywhere)
	p.command("HALT_IN=case " + commonTest).cutShort("during the test halting_SUITE:stops")
	p.calls("work:run(), halt(0)", "error(never_run)").cutShort("during the test work:run(), halt(0)")
	p.calls("init:restart(), timer:sleep(infinity)").cutShort("during the test init:restart(), timer:sleep(infinity)")
	assert.Equal(t, 3, p.calls("halt(3)").Status)
}

func TestAVMMayEndOutsideItsTests(t *testing.T) {
	t.Parallel()
	p := unpack(t, "halting").compiled()
	p.eval("ok = eunit:test({test, halting, refused_test})").clean()
	p.command(commonTest).clean()
	p.calls(`work:run(), os:cmd("erl -noshell -pa " ++ filename:dirname(code:which(halting)) ++ " -eval 'eunit:test(halting)'")`).clean()
}

func TestWhatABuildRunsIsNotTested(t *testing.T) {
	t.Parallel()
	p := unpack(t, "building").compiled()
	p.plain("mv late/square.txt late/square.erl")
	entries := func(r *run) (hits []int) {
		for _, function := range []string{"transform", "child", "served", "on_load"} {
			hits = append(hits, r.entries("ran:"+function+"/0"))
		}
		return append(hits, min(r.entries("ran:behaviour/0"), 1))
	}
	const build = `file:delete("square.beam"), up_to_date = make:files(["late/square"])`
	for command, expected := range map[string][]int{
		"erlc -pa ebin -o late late/square.erl":                                      {0, 0, 0, 0, 0},
		evaluating(`{ok, _} = compile:file("late/square")`):                          {0, 0, 0, 0, 0},
		evaluating(`eunit:test(fun() -> ok end), ` + build):                          {0, 0, 0, 0, 0},
		evaluating(build + `, eunit:test(fun server:ask/0)`):                         {0, 0, 1, 0, 0},
		evaluating(`eunit:test(fun() -> ` + build + ` end)`):                         {1, 1, 1, 1, 1},
		evaluating(`eunit:test({setup, fun() -> ` + build + ` end, []})`):            {1, 1, 1, 1, 1},
		evaluating(`compiling:here()`):                                               {1, 1, 1, 1, 1},
		evaluating(`eunit:test({timeout, 120, fun() -> compiling:elsewhere() end})`): {1, 1, 1, 1, 1},
	} {
		assert.Equal(t, expected, entries(p.command(command).clean()), command)
	}
}

func TestWhatABootScriptRunsIsMeasured(t *testing.T) {
	t.Parallel()
	p := unpack(t, "release").compiled()
	p.plain("escript make_boot.escript")
	const boot = `erl -noshell -boot ./shop -mode %s -eval '1 = persistent_term:get(loads), %s.'`
	for _, mode := range []string{"interactive", "embedded"} {
		r := p.command(fmt.Sprintf(boot, mode, "init:stop()")).clean()
		for _, function := range []string{"loaded/0", "start/2", "open/1", "stop/1"} {
			assert.Equal(t, 1, r.entries("shop:"+function), "%s when %s", function, mode)
		}
		assert.Equal(t, []string{"FromBoot"}, r.sources("Arrived"))
	}
	kernel := p.plain(evaluating("io:put_chars(code:lib_dir(kernel))"))
	p.command(fmt.Sprintf(boot, "embedded -pa "+kernel+"/ebin", "ending:now()")).clean()
}

func TestTheBootLeavesTheCodePathAsItIs(t *testing.T) {
	t.Parallel()
	p := unpack(t, "commands").compiled()
	const show = `caller:run(), io:format("~p", [{code:get_path(), code:is_loaded(heart), code:is_loaded(lists)}])`
	assert.Equal(t, p.plain(evaluating(show)), p.eval(show).clean().output.String())
}

func TestAVMThatTakesNoFoldersFromPaJoinsOnceItHasBooted(t *testing.T) {
	t.Parallel()
	p := unpack(t, "commands").compiled()
	path := p.plain(evaluating(`io:format("~s/ebin ~s/ebin", [code:lib_dir(kernel), code:lib_dir(stdlib)])`))
	r := p.command("erl -noshell -path " + path + ` -eval 'code:add_patha("ebin"), caller:run(), halt().'`).clean()
	assert.Equal(t, 1, r.entries("callee:id/1"))
}

// without puts one of OTP's modules among the project's beams, with a function under another name.
func (p *project) without(module, function string) {
	p.Helper()
	source := p.plain(evaluating(fmt.Sprintf(`{ok, {_, [{_, {_, Forms}}]}} = beam_lib:chunks(code:which(%s), [abstract_code]),
		io:setopts([{encoding, unicode}]), io:put_chars([erl_pp:form(Form) || Form <- Forms])`, module)))
	path := filepath.Join(p.TempDir(), module+".erl")
	renamed := regexp.MustCompile(`\b`+function+`\b`).ReplaceAllString(source, "renamed")
	require.NoError(p, os.WriteFile(path, []byte(renamed), 0o600))
	p.plain("erlc +debug_info -o ebin " + path)
}

func TestAnOTPThatLacksAPrivateFunction(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ module, function, message string }{
		{"error_handler", "breakpoint", "lacks error_handler:breakpoint/3, which erlflow needs, so its VMs are not measured"},
		{"eunit_lib", "is_not_test", "lacks eunit_lib:is_not_test/1, which erlflow needs"},
		{"eunit_proc", "run_test", "OTP's eunit_proc cannot be wrapped"},
	} {
		p := unpack(t, "commands").compiled()
		p.without(c.module, c.function)
		r := p.eval("caller:run(), code:ensure_loaded(" + c.module + ")")
		assert.Zero(t, r.Status, r.output.String())
		require.Len(t, r.finished.Incomplete, 1, c.module)
		assert.Contains(t, r.finished.Incomplete[0], c.message)
		assert.Contains(t, r.warnings, r.finished.Incomplete[0])
	}
}
