package replay_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
)

var programs = flag.Int("programs", 6, "how many random programs each runner gets")

// A hop is a function of testdata/random/hops.erl.
type hop struct {
	name     string
	followed bool // if plain code hands on the very term
	needsVM  bool
}

var hops = []hop{
	{name: "call"}, {name: "argument"}, {name: "result"}, {name: "applied"}, {name: "after_tail_call"},
	{name: "given_fun", followed: true}, {name: "given_module", followed: true},
	{name: "wrapped_loop"}, {name: "stopped_loop"}, {name: "reentered_loop", followed: true}, {name: "filter", followed: true},
	{name: "exception"},
	{name: "resent"}, {name: "timer"}, {name: "relayed"}, {name: "spawned"},
	{name: "request"}, {name: "info"}, {name: "state", followed: true}, {name: "reply", followed: true}, {name: "raw_cast", followed: true},
	{name: "wrapped_state", followed: true, needsVM: true},
}

// randomProgram returns a module in which each source S1, S2, ... goes by some hops to its sink
// K1, K2, ..., unless plain code swaps it for the next. The flows that must be credited come with it.
func randomProgram(random *rand.Rand, hops []hop) (text string, followed []string) {
	var body []string
	for i := range len(hops) + 1 {
		body = append(body, fmt.Sprintf("S%d = {token, %[1]d}", i))
	}
	for i, first := range hops {
		value, isFollowed := fmt.Sprint("S", i), true
		route := []hop{first, hops[random.IntN(len(hops))]}[:1+random.IntN(2)]
		for _, h := range route {
			mode := []string{"keep", "keep", "swap", "swap", "copy", "drop"}[random.IntN(6)]
			value = fmt.Sprintf("hops:%s(%s, %s, S%d)", h.name, mode, value, i+1)
			isFollowed = isFollowed && h.followed && mode == "keep"
		}
		body = append(body, fmt.Sprintf("K%d = %s, plain:saw(%[1]d, K%[1]d)", i, value))
		if isFollowed {
			followed = append(followed, fmt.Sprintf("S%d K%[1]d", i))
		}
	}
	return "-module(m).\n-export([run/0]).\nrun() ->\n    " + strings.Join(body, ",\n    ") + ".\n", followed
}

func TestPlainCodeMakesUsInventNothing(t *testing.T) {
	checkRandom(t, measure.Embedded, slices.DeleteFunc(slices.Clone(hops), func(h hop) bool { return h.needsVM }))
	checkRandom(t, measure.Beam, hops)
}

// Each program prints the values that get to its sinks, so the run itself says what has happened.
func checkRandom(t *testing.T, runner measure.Runner, hops []hop) {
	t.Helper()
	t.Setenv("ERLFLOW_CACHE", t.TempDir())
	for seed := range uint64(*programs) {
		t.Run(fmt.Sprint(runner, seed), func(t *testing.T) {
			text, followed := randomProgram(rand.New(rand.NewPCG(seed, 12)), hops)
			happened, credited := runRandom(t, runner, text)
			assert.Subset(t, happened, credited, "invented, in\n%s", text)
			assert.Subset(t, credited, followed, "lost, in\n%s", text)
		})
	}
}

func runRandom(t *testing.T, runner measure.Runner, text string) (happened, credited []string) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/random")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "m.erl"), []byte(text), 0o600))
	p, err := project.Open([]string{dir}, project.Config{})
	require.NoError(t, err)
	s, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)

	var output bytes.Buffer
	run, err := measure.Run(t.Context(), s, measure.Tests{Runner: runner, Calls: []string{"m:run()"}, Stdout: &output, Stderr: &output})
	require.NoError(t, err)
	require.Zero(t, run.Status, "%s %+v", &output, run.Results)
	c, err := coverage.Join(t.Context(), run.Snapshot, run.Data, "")
	require.NoError(t, err)
	assert.Empty(t, c.Incomplete)
	unpredicted, err := c.Unpredicted(t.Context(), flow.Full)
	require.NoError(t, err)
	for _, f := range unpredicted {
		t.Errorf("unpredicted: %v to %v", f.From, f.To)
	}

	flows, err := c.Flows(t.Context(), flow.Full, snapshot.Filter{})
	require.NoError(t, err)
	for f := range flows {
		if f.Covered && f.From.Function == "m:run/0" && f.From.Var[0] == 'S' && f.To.Var[0] == 'K' {
			credited = append(credited, f.From.Var+" "+f.To.Var)
		}
	}
	return strings.Split(output.String(), "\n"), credited
}
