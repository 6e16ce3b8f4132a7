package interp_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
)

const workload = "testdata/workload.erl"

// command builds erlflow. It returns a function that covers a call of the workload
// with an empty cache, and gives the processor time from start to summary.
func command(b *testing.B) func(call string) time.Duration {
	erlflow := filepath.Join(b.TempDir(), "erlflow")
	log, err := exec.CommandContext(b.Context(), "go", "build", "-o", erlflow, "erlflow/cmd/erlflow").CombinedOutput()
	require.NoError(b, err, "%s", log)
	return func(call string) time.Duration {
		dir := b.TempDir()
		cmd := exec.CommandContext(b.Context(), erlflow, "cover", workload, "--runner", "embedded", "--data", filepath.Join(dir, "data"), "--call", call)
		cmd.Env = append(cmd.Environ(), "ERLFLOW_CACHE="+dir)
		log, err := cmd.CombinedOutput()
		require.NoError(b, err, "%s", log)
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
}

// BenchmarkBesideInt reports how many times as much processor time OTP's interpreter
// takes as we do with coverage on. Neither side's start-up counts.
func BenchmarkBesideInt(b *testing.B) {
	path, err := filepath.Abs(workload)
	require.NoError(b, err)
	cover := command(b)
	for _, name := range []string{"recursion", "lists", "maps", "messages", "all"} {
		b.Run(name, func(b *testing.B) {
			var ours, theirs time.Duration
			for b.Loop() {
				ours += cover("workload:"+name+"()") - cover("ok")
				ms := erltest.Eval(b, `{Path, Name} = In,
					{ok, _} = file:copy(Path, "workload.erl"), {ok, _} = compile:file(workload, [debug_info]), {module, _} = int:i(workload),
					statistics(runtime), workload:Name(), element(2, statistics(runtime))`, etf.Tuple{etf.String(path), etf.Atom(name)}).(int64)
				theirs += time.Duration(ms) * time.Millisecond
			}
			b.ReportMetric(float64(ours.Milliseconds())/float64(b.N), "our-cpu-ms/op")
			b.ReportMetric(float64(theirs)/float64(ours), "int/ours")
		})
	}
}

// BenchmarkCommandBesideErl times the whole command on a small module, beside erlc and erl.
func BenchmarkCommandBesideErl(b *testing.B) {
	cover := command(b)
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		cover("workload:small()")
		ours += time.Since(start)
		start = time.Now()
		onBEAM(b, workload, "workload:small()")
		theirs += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(theirs), "ours/erlc+erl")
}
