package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/server/servertest"
)

func TestServeKeepsUploadsThroughAKill(t *testing.T) {
	dir := t.TempDir()
	var base, token string
	start := func() *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "erlflow", "serve", "--listen", "127.0.0.1:0", "--database", filepath.Join(dir, "server.db"))
		cmd.Env = append(os.Environ(), "ERLFLOW_TOKEN=", "ERLFLOW_CACHE="+servertest.CacheDir)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		line, err := bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err)
		printed := regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/\?token=(\w{20,})\n`).FindStringSubmatch(line)
		require.NotNil(t, printed, line)
		require.NotEqual(t, token, printed[2])
		base, token = printed[1], printed[2]
		return cmd
	}
	projects := func(method, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, base+"/api/v1/projects", strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(text)
	}

	first := start()
	projects(http.MethodPost, `{"name": "kept", "files": {"m.erl": "-module(m)."}}`)
	require.NoError(t, first.Process.Kill())
	require.Error(t, first.Wait())

	second := start()
	assert.Contains(t, projects(http.MethodGet, ""), `"name":"kept"`)
	require.NoError(t, second.Process.Signal(os.Interrupt))
	require.NoError(t, second.Wait(), "an interrupt is the usual way to end")
}
