package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/internal/erltest"
)

// finish runs a program in a folder, where it must succeed. It drops the output,
// since on Linux a child's peak memory is at least that of its parent.
func finish(b *testing.B, dir string, argv ...string) *os.ProcessState {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Dir = dir
	cmd.Stderr = &stderr
	require.NoError(b, cmd.Run(), "%s", &stderr)
	return cmd.ProcessState
}

func cpuTime(p *os.ProcessState) time.Duration { return p.UserTime() + p.SystemTime() }

// spend runs a program in a folder, and returns the CPU time that it took.
func spend(b *testing.B, dir string, argv ...string) time.Duration {
	b.Helper()
	return cpuTime(finish(b, dir, argv...))
}

func erl(expressions string) []string {
	return []string{"erl", "+sbwt", "none", "-noshell", "-eval", expressions + ", halt()."}
}

// race reports our CPU time, and its ratio to a peer's.
func race(b *testing.B, peer string, ours, theirs func() time.Duration) {
	var us, them time.Duration
	for b.Loop() {
		us, them = us+ours(), them+theirs()
	}
	b.ReportMetric(us.Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(us.Seconds()/them.Seconds(), "x-"+peer)
}

func BenchmarkStartUp(b *testing.B) {
	race(b, "erl",
		func() time.Duration { return spend(b, "", "erlflow", "--version") },
		func() time.Duration { return spend(b, "", erl("ok")...) })
}

// BenchmarkShardsToHTML merges 100 shards and writes an HTML report, as cover
// does for lines alone. In each shard OTP's pretty-printer has printed its own source.
func BenchmarkShardsToHTML(b *testing.B) {
	const call = `{ok, Forms} = epp_dodger:parse_file("erl_prettypr.erl"), [erl_prettypr:format(Form) || Form <- Forms]`
	dir := b.TempDir()
	lib := erltest.Text(b, erltest.Eval(b, "code:lib_dir(syntax_tools)", 0))
	copyFile := func(from, to string) {
		contents, err := os.ReadFile(from)
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(filepath.Join(dir, to), contents, 0o666))
	}
	for _, name := range []string{"erl_prettypr.erl", "erl_syntax.erl", "prettypr.erl", "epp_dodger.erl"} {
		copyFile(filepath.Join(lib, "src", name), name)
	}
	b.Setenv("ERLFLOW_CACHE", b.TempDir())
	spend(b, dir, "erlflow", "cover", "--quiet", "--data", "ours", "--call", call)
	spend(b, dir, erl(`cover:compile_directory(), `+call+`, ok = cover:export("theirs")`)...)
	merge := []string{"erlflow", "merge"}
	for i := range 100 {
		merge = append(merge, fmt.Sprint(i, ".flow"))
		copyFile(filepath.Join(dir, "ours"), fmt.Sprint(i, ".flow"))
		copyFile(filepath.Join(dir, "theirs"), fmt.Sprint(i, ".coverdata"))
	}
	race(b, "cover",
		func() time.Duration {
			return spend(b, dir, merge...) + spend(b, dir, "erlflow", "report", "--format", "html", "--out", "coverage.html")
		},
		func() time.Duration {
			return spend(b, dir, erl(`[ok = cover:import(F) || F <- filelib:wildcard("*.coverdata")], {result, [_ | _], []} = cover:analyse_to_file([html])`)...)
		})
}
