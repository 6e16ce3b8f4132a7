// Package servertest starts real servers on loopback, for tests.
package servertest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/server"
)

// Token is that of every test server.
const Token = "test-token"

// CacheDir is shared by all tests, as it takes a second to fill.
var CacheDir = filepath.Join(os.TempDir(), fmt.Sprint("erlflow-test-cache-", os.Getuid()))

// A Server is a running server with its client.
type Server struct {
	*server.Server
	URL  string
	Stop func() // is called when the test ends, at the latest

	t testing.TB
}

// Start starts a server. What config leaves out is made for the test.
func Start(t testing.TB, config server.Config) *Server {
	t.Helper()
	config.Token = Token
	config.Log = t.Output()
	config.Database = cmp.Or(config.Database, filepath.Join(t.TempDir(), "server.db"))
	config.CacheDir = cmp.Or(config.CacheDir, CacheDir)
	s, err := server.New(t.Context(), config)
	require.NoError(t, err)
	listener := httptest.NewServer(s)
	stop := sync.OnceFunc(func() {
		listener.CloseClientConnections()
		listener.Close()
		require.NoError(t, s.Close())
	})
	t.Cleanup(stop)
	return &Server{s, listener.URL, stop, t}
}

// Path returns a path of the API about a project, with parameters given as names and values.
func Path(project, topic string, params ...string) string {
	query := url.Values{}
	for ; len(params) > 0; params = params[2:] {
		query.Add(params[0], params[1])
	}
	path, _ := url.JoinPath("/projects", project, topic)
	return path + "?" + query.Encode()
}

// Request returns a request for a path below /api/v1, with the token and any body as JSON.
func (s *Server) Request(method, path string, body any) *http.Request {
	var encoded bytes.Buffer
	if body != nil {
		require.NoError(s.t, json.NewEncoder(&encoded).Encode(body))
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+"/api/v1"+path, &encoded)
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+Token)
	request.Header.Set("Content-Type", "application/json")
	return request
}

// Send returns the status and the body of the answer to a request.
func (s *Server) Send(request *http.Request) (status int, body string) {
	s.t.Helper()
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(text)
}

// Refuses requires that a request fails with a status, and that the answer names the cause.
func (s *Server) Refuses(status int, cause, method, path string, body any) {
	s.t.Helper()
	got, text := s.Send(s.Request(method, path, body))
	require.Equal(s.t, status, got, "%s %s: %s", method, path, text)
	require.Contains(s.t, text, cause)
}

// Ask returns the answer to a request, which must succeed.
func Ask[Answer any](s *Server, method, path string, body any) (answer Answer) {
	s.t.Helper()
	status, text := s.Send(s.Request(method, path, body))
	require.Less(s.t, status, 300, "%s %s: %s", method, path, text)
	if status != http.StatusNoContent {
		require.NoError(s.t, json.Unmarshal([]byte(text), &answer))
	}
	return answer
}

// Get asks about a project.
func Get[Answer any](s *Server, project, topic string, params ...string) Answer {
	s.t.Helper()
	return Ask[Answer](s, http.MethodGet, Path(project, topic, params...), nil)
}

// Upload makes a project of some files.
func (s *Server) Upload(files map[string]string) wire.Project {
	s.t.Helper()
	return Ask[wire.Project](s, http.MethodPost, "/projects", wire.Upload{Files: files})
}

// Run runs tests to their end.
func (s *Server) Run(project string, request wire.RunRequest) wire.Run {
	s.t.Helper()
	run := Ask[wire.Run](s, http.MethodPost, Path(project, "runs"), request)
	return Get[wire.Run](s, project, "runs/"+run.ID, "wait", "120")
}
