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

type times struct{ wall, processor time.Duration }

// command builds erlflow. It returns a function that covers a call of the workload
// with an empty cache, and gives the times from start to summary.
func command(b *testing.B) func(call string) times {
	erlflow := filepath.Join(b.TempDir(), "erlflow")
	log, err := exec.CommandContext(b.Context(), "go", "build", "-o", erlflow, "erlflow/cmd/erlflow").CombinedOutput()
	require.NoError(b, err, "%s", log)
	return func(call string) times {
		dir := b.TempDir()
		cmd := exec.CommandContext(b.Context(), erlflow, "cover", workload, "--runner", "embedded", "--data", filepath.Join(dir, "data"), "--call", call)
		cmd.Env = append(cmd.Environ(), "ERLFLOW_CACHE="+dir)
		start := time.Now()
		log, err := cmd.CombinedOutput()
		require.NoError(b, err, "%s", log)
		return times{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	}
}

// BenchmarkBesideInt reports how many times as long OTP's interpreter takes as we do with coverage
// on, by the clock and in processor time: the replay has a core of its own. Neither side's start-up counts.
func BenchmarkBesideInt(b *testing.B) {
	path, err := filepath.Abs(workload)
	require.NoError(b, err)
	cover := command(b)
	for _, name := range []string{"recursion", "lists", "maps", "messages", "all"} {
		b.Run(name, func(b *testing.B) {
			var ours, theirs times
			for b.Loop() {
				whole, startUp := cover("workload:"+name+"()"), cover("ok")
				ours.wall += whole.wall - startUp.wall
				ours.processor += whole.processor - startUp.processor
				ms := erltest.Eval(b, `{Path, Name} = In,
					{ok, _} = file:copy(Path, "workload.erl"), {ok, _} = compile:file(workload, [debug_info]), {module, _} = int:i(workload),
					Lap = fun() -> {element(2, statistics(wall_clock)), element(2, statistics(runtime))} end,
					Lap(), workload:Name(), Lap()`, etf.Tuple{etf.String(path), etf.Atom(name)}).(etf.Tuple)
				wall, processor := ms[0].(int64), ms[1].(int64)
				theirs.wall += time.Duration(wall) * time.Millisecond
				theirs.processor += time.Duration(processor) * time.Millisecond
			}
			b.ReportMetric(float64(theirs.wall)/float64(ours.wall), "int/ours")
			b.ReportMetric(float64(theirs.processor)/float64(ours.processor), "int/ours-cpu")
		})
	}
}

// BenchmarkCommandBesideErl times the whole command on a small module, beside erlc and erl.
func BenchmarkCommandBesideErl(b *testing.B) {
	cover := command(b)
	var ours, theirs time.Duration
	for b.Loop() {
		ours += cover("workload:small()").wall
		start := time.Now()
		onBEAM(b, workload, "workload:small()")
		theirs += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(theirs), "ours/erlc+erl")
}
