package interp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/erlparse"
	"erlflow/internal/erltest"
	"erlflow/internal/golden"
	"erlflow/runner/interp"
	"erlflow/runner/interp/library"
	"erlflow/runner/trace"
)

func withOurHeaders() erlparse.Options {
	return erlparse.Options{Files: library.WithHeaders(erlparse.DiskLoader(nil))}
}

func TestEUnitRunsWhatOTPsDoesInTheSameOrder(t *testing.T) {
	const path = "testdata/test_sets.erl"
	want := onBEAM(t, path, "ok = eunit:test(test_sets, [no_tty])")
	assert.Greater(t, strings.Count(want, "\n"), 30)
	for _, opts := range []erlparse.Options{withOurHeaders(), erltest.Options(t)} {
		run := execute(t, interp.Config{Release: opts.Release, EUnit: []string{"test_sets"}}, parse(t, path, opts))
		assert.False(t, run.Failed(), "%+v", run.Result)
		assert.Equal(t, want, run.output)
	}
}

func TestEUnitReportsEachFailureAndGoesOn(t *testing.T) {
	run := execute(t, interp.Config{EUnit: []string{"failures", "absent"}}, parse(t, "testdata/failures.erl", withOurHeaders()))
	var report strings.Builder
	for _, test := range run.Tests {
		fmt.Fprintf(&report, "== %s:%s [%s] %s\n%s\n", test.Module, test.Function, test.Detail, test.Outcome, test.Message)
	}
	golden.Equal(t, "testdata/failures.golden", report.String())
}

func TestCoverageIsAttributedToItsTest(t *testing.T) {
	run := execute(t, interp.Config{EUnit: []string{"m"}}, modules(t, `-module(m).
		-include_lib("eunit/include/eunit.hrl").
		sign(N) when N < 0 -> minus;
		sign(_) -> plus.
		first_test() -> sign(-1).
		second_test() -> {_, Ref} = spawn_monitor(fun() -> sign(1) end), receive {_, Ref, _, _, _} -> ok end.`)...)
	tests := map[int][]trace.TestID{}
	for row, tally := range run.coverage.Rows {
		tests[int(row.ID)] = tally.Tests
	}
	assert.Equal(t, map[int][]trace.TestID{1: {1}, 2: {2}, 3: {2}}, tests)
}

func TestACallCanRunEUnit(t *testing.T) {
	run := call(t, "m:test()", `-module(m). -include_lib("eunit/include/eunit.hrl"). no_test() -> ?assert(false).`)
	assert.Equal(t, "error", run.Tests[0].Value)
	assert.Equal(t, trace.Failed, run.Tests[1].Outcome)
}
