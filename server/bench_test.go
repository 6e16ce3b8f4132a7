package server_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"erlflow/internal/erltest"
	"erlflow/server"
	"erlflow/server/servertest"
)

// BenchmarkAnalyzeLists posts OTP's lists.erl, and has erlc compile it.
func BenchmarkAnalyzeLists(b *testing.B) {
	path := filepath.Join(erltest.Text(b, erltest.Eval(b, "code:lib_dir(stdlib)", 0)), "src", "lists.erl")
	text, err := os.ReadFile(path)
	require.NoError(b, err)
	s := start(b)
	request := server.AnalyzeRequest{Upload: server.Upload{Files: map[string]string{"lists.erl": string(text)}}, OTP: erltest.Release(b)}
	var ours, theirs time.Duration
	for b.Loop() {
		began := time.Now()
		answer := servertest.Ask[server.Analysis](s, http.MethodPost, "/analyze", request)
		ours += time.Since(began)
		require.Positive(b, answer.Levels["asrfm"].Flows)

		began = time.Now()
		out, err := exec.CommandContext(b.Context(), "erlc", "-o", b.TempDir(), path).CombinedOutput()
		theirs += time.Since(began)
		require.NoError(b, err, "%s", out)
	}
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms/analyze")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-erlc")
}
