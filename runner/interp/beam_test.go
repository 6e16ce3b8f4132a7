package interp_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/internal/erltest"
	"erlflow/runner/interp"
)

// onBEAM compiles a module with erlc, and returns what an expression then prints in erl.
func onBEAM(t testing.TB, path, expr string) string {
	t.Helper()
	dir := t.TempDir()
	log, err := exec.CommandContext(t.Context(), "erlc", "-W0", "-o", dir, path).CombinedOutput()
	require.NoError(t, err, "%s", log)
	output, err := exec.CommandContext(t.Context(), "erl", "-noshell", "-pa", dir, "-kernel", "logger_level", "none",
		"-eval", "io:setopts([{encoding, unicode}]), "+expr+", halt().").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

var crashReport = regexp.MustCompile(`(?m)^(Crash of process| ).*\n`)

// requireAgreement runs an expression on a module in both Erlangs, and compares what they print line by line.
func requireAgreement(t *testing.T, module, expr string, withOTP bool) {
	t.Helper()
	path, opts := "testdata/"+module+".erl", erltest.Options(t)
	config := interp.Config{Release: opts.Release, Calls: []string{expr}}
	if withOTP {
		config.LibDir = opts.LibDir
	}
	run := execute(t, config, parse(t, path, opts))
	run.value(t)
	want, got := strings.Split(onBEAM(t, path, expr), "\n"), strings.Split(crashReport.ReplaceAllString(run.output, ""), "\n")
	require.Greater(t, len(want), 5)
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Errorf("\nwant %s\n got %s", want[i], got[i])
		}
	}
	assert.Len(t, got, len(want))
}

func TestLibraryFunctionsAgreeWithOTPs(t *testing.T) {
	requireAgreement(t, "agreement", "agreement:run(200)", false)
}

func TestProcessesAndServersBehaveAsOTPs(t *testing.T) {
	requireAgreement(t, "behaviour", "behaviour:run()", true)
}
