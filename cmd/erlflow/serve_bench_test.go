package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/internal/erltest"
)

// BenchmarkAnalyzeLists posts OTP's lists.erl to erlflow serve, and has erlc compile it.
func BenchmarkAnalyzeLists(b *testing.B) {
	const posts = 20 // for each compilation, so that the server's start is little of its time
	path := filepath.Join(erltest.Text(b, erltest.Eval(b, "code:lib_dir(stdlib)", 0)), "src", "lists.erl")
	text, err := os.ReadFile(path)
	require.NoError(b, err)
	s := startServer(b, b.TempDir())
	request := wire.AnalyzeRequest{Upload: wire.Upload{Files: map[string]string{"lists.erl": string(text)}}, OTP: erltest.Release(b)}
	spent := func(cmd *exec.Cmd) time.Duration { return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime() }
	var ours, theirs, theirCPU time.Duration
	for b.Loop() {
		began := time.Now()
		for range posts {
			var answer wire.Analysis
			require.NoError(b, s.ask(b.Context(), "POST /analyze", request, &answer))
			require.Positive(b, answer.Levels["asrfm"].Flows)
		}
		ours += time.Since(began) / posts

		began = time.Now()
		erlc := exec.CommandContext(b.Context(), "erlc", "-o", b.TempDir(), path)
		out, err := erlc.CombinedOutput()
		theirs += time.Since(began)
		require.NoError(b, err, "%s", out)
		theirCPU += spent(erlc)
	}
	s.interrupt(b)
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms/analyze")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-erlc")
	b.ReportMetric(spent(s.Cmd).Seconds()/posts/theirCPU.Seconds(), "x-erlc-cpu")
}
