package beam_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/runner/trace"
)

func TestEUnitTestsGetWhatTheyRan(t *testing.T) {
	t.Parallel()
	r := unpack(t, "eunit").eunit().endedWith(1)
	for function, tests := range map[string][]string{
		"own":        {"own_test"},
		"child":      {"child_test"},
		"straggler":  {"straggler_test"},
		"setup":      {""},
		"served":     {"server_test_ first", "server_test_ second"},
		"plain":      {"server_test_ second"},
		"left":       {"parallel_test_ left"},
		"right":      {"parallel_test_ right"},
		"helped":     {"helped_test_ 5", "helped_test_ 5 #2"},
		"shared":     {"shared_test_ first", "shared_test_ second"},
		"beside":     {""},
		"started":    {""},
		"woken":      {"overlap_test_ sleeper"},
		"before_end": {"killed_test_"},
	} {
		assert.Equal(t, tests, r.testsOf("work:"+function+"/0"), function)
	}
	outcomes := r.outcomes()
	assert.Equal(t, trace.Passed, outcomes["own_test"])
	assert.Equal(t, trace.Failed, outcomes["failing_test"])
	assert.Equal(t, trace.Failed, outcomes["killed_test_"])
}

func TestEUnitReportsFailuresAsItDoesWithoutUs(t *testing.T) {
	t.Parallel()
	p := unpack(t, "failing").compiled()
	plain := p.plain(evaluating("eunit:test(fragile)"))
	require.Contains(t, plain, "in call from eunit_proc")
	assert.Equal(t, plain, p.eval("eunit:test(fragile)").clean().output.String())
}

func TestCommonTestCasesGetWhatTheyRan(t *testing.T) {
	t.Parallel()
	p := unpack(t, "ct")
	p.plain("mkdir ebin logs && erlc +debug_info -o ebin src/work.erl")
	r := p.command("ct_run -noshell -pa ebin -dir test -logdir logs").endedWith(1)
	for function, tests := range map[string][]string{
		"suite":     {""},
		"own":       {"own"},
		"straggler": {"straggler"},
		"left":      {"left outer/together"},
		"right":     {"right outer/together"},
	} {
		assert.Equal(t, tests, r.testsOf("work:"+function+"/0"), function)
	}
	assert.Equal(t, map[string]trace.Outcome{
		"own": trace.Passed, "straggler": trace.Passed, "later": trace.Passed, "failing": trace.Failed, "dying": trace.Failed,
		"skipping": trace.Skipped, "left outer/together": trace.Passed, "right outer/together": trace.Passed,
	}, r.outcomes())
}

func TestEachCallIsATestInAFreshProcess(t *testing.T) {
	t.Parallel()
	r := unpack(t, "eunit").calls("put(k, 1), work:own().", "undefined = get(k)", "work:left(), 1 / 0", "exit(self(), kill)", "oops(").endedWith(1)
	assert.Equal(t, map[string]trace.Outcome{
		"put(k, 1), work:own().": trace.Passed, "undefined = get(k)": trace.Passed,
		"work:left(), 1 / 0": trace.Failed, "exit(self(), kill)": trace.Failed, "oops(": trace.Failed,
	}, r.outcomes())
	assert.Equal(t, []string{"work:left(), 1 / 0"}, r.testsOf("work:left/0"))
	for _, explanation := range []string{"arithmetic", "an exit signal ended its process", "oops( failed: syntax error"} {
		assert.Contains(t, r.output.String(), explanation)
	}
}

func TestSourcesAreCompiledAgainWhenAHeaderChanges(t *testing.T) {
	t.Parallel()
	p := unpack(t, "header")
	const call = `io:format("~w", [m:value()])`
	assert.Equal(t, "1", p.calls(call).clean().output.String())
	require.NoError(t, os.WriteFile(filepath.Join(p.dir, "src", "m.hrl"), []byte("-define(VALUE, 2).\n"), 0o600))
	assert.Equal(t, "2", p.calls(call).clean().output.String())

	require.NoError(t, os.WriteFile(filepath.Join(p.dir, "src", "m.hrl"), nil, 0o600))
	r := p.calls("other:f()")
	assert.Equal(t, 1, r.Status)
	require.Len(t, r.warnings, 1)
	assert.Contains(t, r.warnings[0], "m.erl:4:13: undefined macro 'VALUE'")
	assert.Equal(t, 1, r.entries("other:f/0"), "the rest still runs")
}

func TestAnApplicationThatIsNotBuilt(t *testing.T) {
	t.Parallel()
	p := unpack(t, "application")
	p.build.Apps = map[string]string{"shop": p.dir}
	p.build.Sources[0].Transforms = []string{"eunit_autoexport"}
	assert.Equal(t, map[string]trace.Outcome{"starts_test": trace.Passed}, p.eunit().clean().outcomes())
}
