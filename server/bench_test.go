package server_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/internal/erltest"
	"erlflow/server"
	"erlflow/server/servertest"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkAnalyzeLists posts OTP's lists.erl, and has erlc compile it.
func BenchmarkAnalyzeLists(b *testing.B) {
	path := filepath.Join(erltest.Text(b, erltest.Eval(b, "code:lib_dir(stdlib)", 0)), "src", "lists.erl")
	text, err := os.ReadFile(path)
	require.NoError(b, err)
	s := start(b)
	request := server.AnalyzeRequest{Upload: server.Upload{Files: map[string]string{"lists.erl": string(text)}}, OTP: erltest.Release(b)}
	var ours, theirs, ourCPU, theirCPU time.Duration
	for b.Loop() {
		began, spent := time.Now(), cpuTime(b)
		answer := servertest.Ask[server.Analysis](s, http.MethodPost, "/analyze", request)
		ours, ourCPU = ours+time.Since(began), ourCPU+cpuTime(b)-spent
		require.Positive(b, answer.Levels["asrfm"].Flows)

		began = time.Now()
		erlc := exec.CommandContext(b.Context(), "erlc", "-o", b.TempDir(), path)
		out, err := erlc.CombinedOutput()
		theirs += time.Since(began)
		require.NoError(b, err, "%s", out)
		theirCPU += erlc.ProcessState.UserTime() + erlc.ProcessState.SystemTime()
	}
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms/analyze")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-erlc")
	b.ReportMetric(ourCPU.Seconds()/theirCPU.Seconds(), "x-erlc-cpu")
}
