package beam_test

import (
	"context"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/runner/beam"
	"erlflow/runner/trace"
)

func TestInputOutputAndStatusPassThrough(t *testing.T) {
	t.Parallel()
	p := unpack(t, "commands").compiled()
	const listing = "find . -type f | sort | xargs cksum"
	before := p.plain(listing)
	var stdout, stderr strings.Builder
	r := p.measure(t.Context(), func(ctx context.Context, c beam.Config) (beam.Result, error) {
		c.Stdin, c.Stdout, c.Stderr = strings.NewReader("typed\n"), &stdout, &stderr
		return beam.Command(ctx, c, []string{"escript", "echo.escript", "an argument"})
	}).endedWith(7)
	assert.Equal(t, "typed\n", stdout.String())
	assert.Equal(t, "an argument", stderr.String())
	assert.Equal(t, []string{"FromCaller"}, r.sources("Arrived"), "both modules are one program, though the path was added late")
	assert.Equal(t, before, p.plain(listing), "no file has changed")
}

func TestEveryWayToEndKeepsTheLastEvents(t *testing.T) {
	t.Parallel()
	p := unpack(t, "commands").compiled()
	for ending, status := range map[string]int{
		"halt()": 0, "halt(3)": 3, "init:stop(4), timer:sleep(infinity)": 4, "catch halt(bad), halt(5)": 5, "caller:stop(6)": 6,
	} {
		assert.Equal(t, 1, p.eval("caller:run(), "+ending).endedWith(status).entries("callee:id/1"), ending)
	}
}

func TestKilledProcessesKeepTheirEvents(t *testing.T) {
	t.Parallel()
	r := unpack(t, "commands").compiled().eval("caller:kill_after(5000)").clean()
	assert.Equal(t, 5000, r.entries("callee:id/1"))
}

func TestACopiedDictionaryIsNotASharedLog(t *testing.T) {
	t.Parallel()
	const copying = `caller:run(), D = get(), {_, M} = spawn_monitor(fun() -> [put(K, V) || {K, V} <- D], caller:run() end),
		receive {_, M, _, _, _} -> ok end, erase(), caller:run(), [put(K, V) || {K, V} <- D], caller:run()`
	assert.Equal(t, 4, unpack(t, "commands").compiled().eval(copying).clean().entries("callee:id/1"))
}

func TestAKilledVMIsIncomplete(t *testing.T) {
	t.Parallel()
	// The end of a test is a moment at which all before it has been sent.
	r := unpack(t, "commands").compiled().eval(`eunit:test(fun caller:run/0), os:cmd("kill -9 " ++ os:getpid())`)
	assert.Equal(t, 128+9, r.Status)
	assert.Equal(t, []string{"sh was ended by a signal: killed"}, r.warnings)
	require.Len(t, r.finished.Incomplete, 1)
	assert.Contains(t, r.finished.Incomplete[0], "was killed")
	assert.Equal(t, 1, r.entries("callee:id/1"))
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func TestAnInterruptedRunKeepsItsCoverage(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	r := unpack(t, "commands").compiled().measure(ctx, func(ctx context.Context, c beam.Config) (beam.Result, error) {
		c.Stdout, c.Stderr = writerFunc(func([]byte) { interrupt() }), io.Discard
		return beam.Command(ctx, c, []string{"sh", "-c", evaluating(`caller:run(), io:format("waiting"), timer:sleep(infinity)`)})
	})
	assert.NotZero(t, r.Status)
	assert.Equal(t, []string{"the run was interrupted"}, r.finished.Incomplete)
	assert.Equal(t, 1, r.entries("callee:id/1"))
}

func TestAVMThatOutlivesTheCommandGoesOnPlain(t *testing.T) {
	t.Parallel()
	p := unpack(t, "commands").compiled()
	r := p.command(`mkfifo ready go done; erl -noinput -pa ebin -eval 'caller:run(), os:cmd("echo > ready; cat go"),
		caller:kill_after(1000000), os:cmd("echo alive > done"), halt().' >/dev/null 2>&1 & cat ready`).clean()
	assert.Equal(t, 1, r.entries("callee:id/1"))
	assert.Equal(t, "alive\n", p.plain("echo > go; cat done"))
}

func TestAProgramThatKillsTheShimDoesNotHang(t *testing.T) {
	t.Parallel()
	r := unpack(t, "commands").compiled().eval(`caller:run(), {links, Links} = process_info(element(2, persistent_term:get(list_to_atom("$erlflow"))), links),
		[exit(Wire, kill) || Wire <- Links -- [whereis(kernel_safe_sup)]], caller:kill_after(1000000), halt(4)`)
	assert.Equal(t, 4, r.Status, r.output.String())
	assert.Len(t, r.finished.Incomplete, 1)
}

func TestAVMThatInheritsTheFlagsTwice(t *testing.T) {
	t.Parallel()
	r := unpack(t, "commands").compiled().command(`ERL_AFLAGS="$ERL_AFLAGS $ERL_AFLAGS" ` + evaluating("caller:run()")).clean()
	assert.Equal(t, 1, r.entries("callee:id/1"))
}

func TestNothingToRun(t *testing.T) {
	p := unpack(t, "commands")
	assert.Equal(t, []string{"sh loaded none of the measured modules"}, p.command("true").warnings)
	_, err := beam.Command(t.Context(), p.config(nil, nil), []string{"no-such-command"})
	require.ErrorContains(t, err, "cannot run no-such-command")
	t.Setenv("PATH", t.TempDir())
	_, err = beam.EUnit(t.Context(), p.config(nil, nil), p.build)
	assert.ErrorContains(t, err, "erl is not on PATH")
}

func TestMakeWithSeveralVMs(t *testing.T) {
	t.Parallel()
	r := unpack(t, "make").command("make -s eunit").clean()
	assert.Equal(t, []string{"twice_test"}, r.testsOf("client:twice/1"))
	assert.Equal(t, 1, r.entries("transform:tested/0"))
	assert.Equal(t, 0, r.entries("transform:parse_transform/2"), "to compile is not to test")
	assert.Len(t, r.units, 1)
}

func TestPeerNodes(t *testing.T) {
	t.Parallel()
	r := unpack(t, "commands").compiled().eval(`{ok, Peer, _} = peer:start(#{connection => standard_io, args => ["-pa", "ebin"]}),
		1 = peer:call(Peer, erlang, apply, [caller:closure(), []]), peer:stop(Peer), caller:run()`).clean()
	assert.Equal(t, 2, r.entries("callee:id/1"))
}

// The nodes find each other on the loopback interface, and need no epmd.
func TestDistributedPeers(t *testing.T) {
	t.Parallel()
	p := unpack(t, "distributed").compiled()
	const flags = "-pa ebin -setcookie test -start_epmd false -epmd_module ports -kernel inet_dist_use_interface {127,0,0,1}"
	r := p.command(`ERL_FLAGS='` + flags + `' erl -noshell -name main@127.0.0.1 -eval 'eunit:test(far_tests), halt().'`).clean()
	assert.Equal(t, map[string]trace.Outcome{"fun_test_": trace.Passed, "halt_test_": trace.Passed}, r.outcomes(), r.output.String())
	assert.Equal(t, []string{"fun_test_"}, r.testsOf("far:applied/1"))
	assert.Equal(t, []string{"FromHome"}, r.sources("Echoed"), "there and back again")
	assert.Equal(t, []string{"halt_test_"}, r.testsOf("far:last_words/0"))
}

func TestALoadedNIF(t *testing.T) {
	t.Parallel()
	p := unpack(t, "nif").compiled()
	root := p.plain(evaluating(`io:put_chars(code:root_dir())`))
	flags := map[string]string{"darwin": "-undefined dynamic_lookup"}[runtime.GOOS]
	p.plain("cc -shared -fPIC " + flags + " -I '" + root + "/usr/include' -o native.so native.c")
	const call = `io:format("~w", [[native:run(), code:load_file(native), native:run()]])`
	r := p.eval(call).clean()
	assert.Equal(t, p.plain(evaluating(call)), r.output.String())
	assert.Equal(t, 2, r.entries("native:init/0"))
	assert.Equal(t, 0, r.entries("native:next/1"), "the stub has not run")
	assert.Equal(t, 2, r.entries("native:refused/0"))
	assert.Equal(t, []string{"FromNative"}, r.sources("Kept"))
}

func TestLoading(t *testing.T) {
	t.Parallel()
	p := unpack(t, "loading").compiled()
	p.plain("erlc -o ebin src/stripped.erl")
	r := p.eval("loading:run()")
	assert.Equal(t, 0, r.Status, r.output.String())
	assert.Equal(t, r.warnings, r.finished.Incomplete)
	assert.ElementsMatch(t, []string{
		"stripped is not measured: compiled without debug_info",
		"foreign is not measured: not compiled from Erlang (its debug_info is for elixir_erl)",
	}, r.warnings)
	assert.Equal(t, 1, r.entries("hooked:init/0"))
	assert.Equal(t, 1, r.entries("hooked:native/0"))
	assert.Equal(t, 2, r.entries("reloaded:old/0"))
	assert.Equal(t, 1, r.entries("reloaded:new/0"))
}

func TestABuildThatEnablesCover(t *testing.T) {
	t.Parallel()
	p := unpack(t, "commands").compiled()
	p.modules = []string{"caller"}
	r := p.eval(`[{ok, _}, {ok, _}] = cover:compile_beam_directory("ebin"), {ok, caller} = cover:compile_beam(caller),
		caller:run(), {ok, {callee, {1, 0}}} = cover:analyse(callee, module), ok = cover:export("data")`)
	assert.Equal(t, 0, r.Status, r.output.String())
	assert.Equal(t, []string{"cover is enabled, but gets no data for the modules that erlflow measures"}, r.warnings)
	assert.Equal(t, 1, r.entries("caller:run/0"))
}

func TestCoverOnSourcesAndAfterEUnit(t *testing.T) {
	t.Parallel()
	r := unpack(t, "commands").compiled().eval(`eunit:test(fun caller:run/0), {ok, caller} = cover:compile_beam(caller), caller:run(),
		{ok, caller} = cover:compile_module("src/caller"), caller:run()`)
	assert.Equal(t, 0, r.Status, r.output.String())
	assert.Empty(t, r.finished.Incomplete)
	assert.Equal(t, 3, r.entries("caller:run/0"))
}

func TestLoadingTheDebuggerEndsTheMeasuring(t *testing.T) {
	t.Parallel()
	r := unpack(t, "commands").compiled().eval("caller:run(), {module, int} = code:load_file(int), sofs:empty_set(), caller:run()")
	assert.Equal(t, 0, r.Status, r.output.String())
	require.Len(t, r.finished.Incomplete, 1)
	assert.Contains(t, r.finished.Incomplete[0], "the module int")
}

func TestADamagedCacheIsMadeAgain(t *testing.T) {
	t.Parallel()
	p := unpack(t, "application")
	p.build.Apps = map[string]string{"shop": p.dir}
	p.build.Sources[0].Transforms = []string{"eunit_autoexport"}
	for _, damage := range []string{
		"true",
		`for f in $(find cache -type f); do dd if=/dev/zero of=$f bs=1 count=32 seek=$(($(wc -c < $f) / 2)) conv=notrunc; done`,
		`for f in $(find cache -type f -o -type l); do rm $f; mkdir -p $f/inner; done`,
	} {
		p.plain(damage)
		r := p.measure(t.Context(), func(ctx context.Context, c beam.Config) (beam.Result, error) {
			c.Cache = filepath.Join(p.dir, "cache")
			return beam.EUnit(ctx, c, p.build)
		}).clean()
		assert.Equal(t, map[string]trace.Outcome{"starts_test": trace.Passed}, r.outcomes(), damage)
	}
}

// Loading it takes long enough to decide races in programs that do so later.
func TestTheShimLeavesTheUnicodeTablesUnloaded(t *testing.T) {
	t.Parallel()
	p := unpack(t, "commands").compiled()
	const check = "caller:run(), erlang:display(erlang:module_loaded(unicode_util))"
	p.eval(check) // the first run may compile the shim
	assert.Equal(t, p.plain(evaluating(check)), p.eval(check).clean().output.String())
}
