package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/server/servertest"
)

// A served is an erlflow serve in a process of its own.
type served struct {
	*exec.Cmd
	base, token string
	client      *http.Client
}

// startServer serves the demo on a free port, with the database of a folder.
func startServer(t testing.TB, dir string, args ...string) *served {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "erlflow", append([]string{"serve", "--listen", "127.0.0.1:0", "--database", filepath.Join(dir, "server.db")}, args...)...)
	cmd.Env = append(os.Environ(), "ERLFLOW_TOKEN=", "ERLFLOW_CACHE="+servertest.CacheDir)
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it, if the test has not ended it
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	printed := regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/\?token=(\w{20,})\n`).FindStringSubmatch(line)
	require.NotNil(t, printed, line)
	return &served{cmd, printed[1], printed[2], &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}}
}

// A refusal is an answer with a status of 400 or more.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return fmt.Sprint(r.status, " ", r.text) }

// ask makes a request of a route such as "GET /projects", and reads the answer into a value unless that is nil.
func (s *served) ask(ctx context.Context, route string, body, answer any) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, s.base+"/api/v1"+path, &encoded)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err == nil && response.StatusCode >= 400:
		return refusal{response.StatusCode, route + ": " + string(text)}
	case err == nil && answer != nil:
		return json.Unmarshal(text, answer)
	}
	return err
}

// interrupt ends the server in the usual way, and returns the most memory that it had, in MiB.
func (s *served) interrupt(t testing.TB) int64 {
	t.Helper()
	require.NoError(t, s.Process.Signal(os.Interrupt))
	require.NoError(t, s.Wait())
	peak := s.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" { // it counts bytes, and Linux KiB
		return peak >> 20
	}
	return peak >> 10
}

func TestServeMakesANewTokenEachTime(t *testing.T) {
	dir := t.TempDir()
	first, second := startServer(t, dir), startServer(t, dir)
	require.NoError(t, second.ask(t.Context(), "GET /projects", nil, nil))
	second.token = first.token
	require.ErrorContains(t, second.ask(t.Context(), "GET /projects", nil, nil), "401")
	first.interrupt(t)
	second.interrupt(t)
}

func TestServeStopsWorkThatFillsItsMemory(t *testing.T) {
	// Each module is a line, and is large only once its macros are expanded.
	header := "-define(M0, X).\n"
	for i := range 12 {
		header += fmt.Sprintf("-define(M%d, {?M%d, ?M%[2]d}).\n", i+1, i)
	}
	upload := wire.Upload{Files: map[string]string{"m.hrl": header}}
	for i := range 4000 {
		upload.Files[fmt.Sprintf("m%d.erl", i)] = fmt.Sprintf(`-module(m%d). -include("m.hrl"). f(X) -> ?M12.`, i)
	}
	s := startServer(t, t.TempDir(), "--max-memory", "128MiB")
	for _, route := range []string{"POST /analyze", "POST /projects"} {
		assert.Regexp(t, "^413 .*--max-memory", s.ask(t.Context(), route, upload, nil))
	}
	// The reading of one module must stop in the middle.
	one := wire.Upload{Files: map[string]string{"m.erl": "-module(m).\n" + strings.Repeat("f(X) -> {X,X,X,X,X,X,X,X,X,X}.\n", 250_000)}}
	assert.Regexp(t, "^413 .*--max-memory", s.ask(t.Context(), "POST /analyze", one, nil))
	var projects wire.Page[wire.ProjectEntry]
	require.NoError(t, s.ask(t.Context(), "GET /projects", nil, &projects))
	assert.Equal(t, 1, projects.Total, "what is refused is not kept")
	require.NoError(t, s.ask(t.Context(), "GET /projects/demo/gaps", nil, nil))
	s.endWithin(t, 128)
}

// endWithin interrupts the server, which must have kept to a --max-memory in MiB. It returns the peak.
func (s *served) endWithin(t testing.TB, limit int64) int64 {
	t.Helper()
	const outsideTheHeap = 256 // the program, SQLite, a layout's process, and what the system has not yet taken back
	peak := s.interrupt(t)
	if build, _ := debug.ReadBuildInfo(); !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) { // that takes several times the heap
		assert.Less(t, peak, limit+outsideTheHeap, "MiB of memory")
	}
	return peak
}
