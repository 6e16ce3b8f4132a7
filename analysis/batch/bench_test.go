//go:build linux

package batch_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakMiB   float64
}

func measure(b *testing.B, cacheDir string, command ...string) cost {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
	cmd.Env = append(cmd.Environ(), "ERLFLOW_CACHE="+cacheDir)
	start := time.Now()
	log, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", log)
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

func buildCommand(b *testing.B) string {
	b.Helper()
	erlflow := filepath.Join(b.TempDir(), "erlflow")
	measure(b, "", "go", "build", "-o", erlflow, "erlflow/cmd/erlflow")
	return erlflow
}

// BenchmarkReleaseBesideXref analyzes the OTP on PATH, cold and then from the cache, and has xref read the same.
func BenchmarkReleaseBesideXref(b *testing.B) {
	erlflow := buildCommand(b)
	root := otpDir(b, "code:root_dir()")
	for b.Loop() {
		cache := b.TempDir()
		cold, warm := measure(b, cache, erlflow, "analyze", root), measure(b, cache, erlflow, "analyze", root)
		xref := measure(b, "", "erl", "-noshell", "-eval", `{ok, _} = xref:start(s, [{xref_mode, functions}]),
			xref:set_default(s, [{warnings, false}, {verbose, false}]),
			{ok, _} = xref:add_release(s, code:root_dir(), [{name, otp}]), {ok, _} = xref:q(s, "UC"), halt().`)
		b.ReportMetric(cold.wall.Seconds()/xref.wall.Seconds(), "wall/xref")
		b.ReportMetric(cold.cpu.Seconds()/xref.cpu.Seconds(), "cpu/xref")
		b.ReportMetric(cold.cpu.Seconds(), "cpu-s")
		b.ReportMetric(cold.peakMiB, "MiB")
		b.ReportMetric(warm.cpu.Seconds()/cold.cpu.Seconds(), "warm/cold")
	}
}

// BenchmarkTenTimesTheInput analyzes 4 and then 40 copies of mnesia, each under a name of its own.
func BenchmarkTenTimesTheInput(b *testing.B) {
	erlflow := buildCommand(b)
	sources, err := filepath.Glob(filepath.Join(otpDir(b, "code:lib_dir(mnesia)"), "src", "*.?rl"))
	require.NoError(b, err)
	copies := func(n int) string {
		root := b.TempDir()
		for i := range n {
			rename := strings.NewReplacer("mnesia", fmt.Sprint("mnesia", i))
			dir := filepath.Join(root, "apps", rename.Replace("mnesia"), "src")
			require.NoError(b, os.MkdirAll(dir, 0o777))
			for _, path := range sources {
				text, err := os.ReadFile(path)
				require.NoError(b, err)
				require.NoError(b, os.WriteFile(filepath.Join(dir, rename.Replace(filepath.Base(path))), []byte(rename.Replace(string(text))), 0o666))
			}
		}
		return root
	}
	few, many := copies(4), copies(40)
	for b.Loop() {
		small, large := measure(b, b.TempDir(), erlflow, "analyze", few), measure(b, b.TempDir(), erlflow, "analyze", many)
		b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "x-cpu")
		b.ReportMetric(large.peakMiB/small.peakMiB, "x-memory")
	}
}
