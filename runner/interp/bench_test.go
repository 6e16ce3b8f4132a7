package interp_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
	"erlflow/runner/interp"
)

const workload = "testdata/workload.erl"

// BenchmarkBesideInt runs with coverage on, and reports how many times as long OTP's interpreter takes at its best of three.
func BenchmarkBesideInt(b *testing.B) {
	path, err := filepath.Abs(workload)
	require.NoError(b, err)
	tree := parse(b, workload, erlparse.Options{})
	for _, name := range []string{"recursion", "lists", "maps", "messages"} {
		b.Run(name, func(b *testing.B) {
			peer := erltest.Eval(b, `{Path, Name} = In,
				{ok, _} = file:copy(Path, "workload.erl"), {ok, _} = compile:file(workload, [debug_info]), {module, _} = int:i(workload),
				lists:min([element(1, timer:tc(workload, Name, [])) || _ <- [1, 2, 3]])`, etf.Tuple{etf.String(path), etf.Atom(name)})
			for b.Loop() {
				execute(b, interp.Config{Calls: []string{"workload:" + name + "()"}}, tree).value(b)
			}
			b.ReportMetric(float64(peer.(int64))*float64(time.Microsecond)*float64(b.N)/float64(b.Elapsed()), "int/ours")
		})
	}
}

// BenchmarkCommandBesideErl times the whole command on a small module, with an empty cache, beside erlc and erl.
func BenchmarkCommandBesideErl(b *testing.B) {
	erlflow := filepath.Join(b.TempDir(), "erlflow")
	log, err := exec.CommandContext(b.Context(), "go", "build", "-o", erlflow, "erlflow/cmd/erlflow").CombinedOutput()
	require.NoError(b, err, "%s", log)
	var ours, theirs time.Duration
	for b.Loop() {
		dir := b.TempDir()
		b.Setenv("ERLFLOW_CACHE", dir)
		start := time.Now()
		log, err := exec.CommandContext(b.Context(), erlflow, "cover", workload, "--runner", "embedded",
			"--data", filepath.Join(dir, "data"), "--call", "workload:small()").CombinedOutput()
		require.NoError(b, err, "%s", log)
		ours += time.Since(start)
		start = time.Now()
		onBEAM(b, workload, "workload:small()")
		theirs += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(theirs), "ours/erlc+erl")
}
