package server_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/server"
	"erlflow/server/servertest"
	"erlflow/server/upload"
)

func TestGuard(t *testing.T) {
	s := servertest.Start(t, server.Config{Hosts: []string{"Proxy.test"}})
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Authorization", "", 401},
		{"Authorization", "Bearer ", 401},
		{"Authorization", "Bearer " + servertest.Token + "x", 401},
		{"Authorization", "Basic " + servertest.Token, 401},
		{"Authorization", "bearer " + servertest.Token, 200},
		{"Host", "elsewhere.test", 403},
		{"Host", "localhost.elsewhere.test:80", 403},
		{"Host", "192.0.2.1", 403},
		{"Host", "localhost:1234", 200},
		{"Host", "[::1]:1234", 200},
		{"Host", "proxy.test", 200},
		{"Origin", "http://elsewhere.test", 403},
		{"Origin", "http://127.0.0.1:1", 403},
		{"Origin", "null", 403},
		{"Origin", s.URL, 200},
	} {
		request := s.Request(http.MethodGet, "/projects", nil)
		request.Header.Set(c.header, c.value)
		if c.header == "Host" {
			request.Host = c.value // the header alone; the connection is still to our own server
		}
		status, _ := s.Send(request)
		assert.Equal(t, c.status, status, "%s: %s", c.header, c.value)
	}
}

func TestUploadsSeeNothingOfTheServer(t *testing.T) {
	const secret = "only_the_server_knows"
	dir := t.TempDir()
	header := filepath.Join(dir, "private.hrl")
	require.NoError(t, os.WriteFile(header, []byte("-error("+secret+").\n"), 0o600))
	t.Setenv("PRIVATE", dir)
	t.Setenv("SECRET", secret)
	s := start(t)
	p := s.Upload(map[string]string{"m.erl": `-module(m).
-include("` + header + `").
-include("../../../../../../..` + header + `").
-include("$PRIVATE/private.hrl").
-include("$SECRET/none.hrl").
-include_lib("stdlib/../../../../../../..` + header + `").
-file("` + header + `", 1).
f() -> ok.
`})
	diagnostics := servertest.Get[wire.Page[wire.Diagnostic]](s, p.ID, "diagnostics")
	assert.Len(t, diagnostics.Items, 5)
	for _, d := range diagnostics.Items {
		assert.Contains(t, d.Message, "can't find include")
		assert.NotContains(t, d.Message, secret)
	}
	s.Refuses(404, "no source file", "GET", servertest.Path(p.ID, "source", "file", header), nil)

	for _, call := range []string{`file:read_file("` + header + `")`, `os:getenv("SECRET")`} {
		run := s.Run(p.ID, wire.RunRequest{Calls: []string{call}})
		_, report := s.Send(s.Request(http.MethodGet, servertest.Path(p.ID, "runs/"+run.ID), nil))
		assert.NotContains(t, report, secret)
	}
	for _, path := range []string{"../m.erl", "/m.erl", `..\m.erl`} {
		s.Refuses(422, "within the project", "POST", "/projects", wire.Upload{Files: map[string]string{path: "-module(m)."}})
	}
}

func TestSizeLimits(t *testing.T) {
	s := start(t)
	for _, length := range []int64{server.MaxRequestBytes + 1, -1} { // announced, and in chunks
		request := s.Request(http.MethodPost, "/analyze", nil)
		request.Body = io.NopCloser(strings.NewReader(strings.Repeat(" ", server.MaxRequestBytes+1)))
		request.ContentLength = length
		request.Header.Set("Expect", "100-continue")
		status, _ := s.Send(request)
		assert.Equal(t, http.StatusRequestEntityTooLarge, status)
	}

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, err := archive.Create("m.erl")
	require.NoError(t, err)
	_, err = entry.Write(make([]byte, upload.MaxBytes+1))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	s.Refuses(413, "64 MiB", "POST", "/projects", wire.Upload{Encoded: map[string][]byte{"m.zip": packed.Bytes()}})
}

func TestBadBodiesGetShortAnswers(t *testing.T) {
	s := start(t)
	unknown := object{}
	for i := range 2000 {
		unknown[fmt.Sprint("field", i)] = i
	}
	status, text := s.Send(s.Request(http.MethodPost, "/analyze", unknown))
	assert.Equal(t, http.StatusUnprocessableEntity, status)
	assert.Less(t, len(text), 2000)
	assert.Contains(t, text, "body.field")

	s.Refuses(400, "100000 values", "POST", "/projects/demo/runs", object{"calls": make([]int, 100_000)})
	s.Upload(map[string]string{"m.erl": `-module(m). %"` + strings.Repeat(",", 200_000)})
	s.Refuses(413, "256 KiB", "POST", "/projects/demo/runs", call(strings.Repeat(" ", server.MaxCallBytes)+"ok"))
	s.Refuses(413, "m.erl has more than 8 MiB", "POST", "/analyze", wire.Upload{Files: map[string]string{"m.erl": strings.Repeat(" ", upload.MaxFileBytes+1)}})
}

func TestLargeBodiesTakeTurns(t *testing.T) {
	s := start(t)
	large := wire.Upload{Files: map[string]string{"m.erl": "-module(m)." + strings.Repeat(" ", 2<<20)}}
	status := func() int {
		status, _ := s.Send(s.Request(http.MethodPost, "/analyze", large))
		return status
	}
	var stalled sync.WaitGroup
	var bodies []io.Closer
	for range 4 {
		request := s.Request(http.MethodPost, "/analyze", nil)
		request.Header.Set("Expect", "100-continue")
		read, write := io.Pipe()
		request.Body = read
		request.ContentLength = -1
		bodies = append(bodies, write)
		stalled.Go(func() { s.Send(request) })
		_, err := io.WriteString(write, " ") // it is taken once the server reads
		require.NoError(t, err)
	}
	eventually(t, "a fifth is refused", func() bool { return status() == http.StatusTooManyRequests })
	s.Upload(map[string]string{"sign.erl": sign})
	for _, body := range bodies {
		require.NoError(t, body.Close())
	}
	stalled.Wait()
	eventually(t, "their room is free again", func() bool { return status() == http.StatusOK })
}
