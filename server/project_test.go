package server_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/analysis/wire"
	"erlflow/server"
	"erlflow/server/servertest"
	"erlflow/server/workspace"
)

const sign = `-module(sign).
-export([of_number/1, spin/0]).
of_number(N) when N < 0 ->
    minus;
of_number(_) ->
    io:format("<b>~s</b>", [printed]),
    plus.
spin() -> spin().
`

func coveredLines(s *servertest.Server, project string) int {
	return figure(servertest.Get[wire.Summary](s, project, "summary"), "lines").Covered
}

func call(expression string) wire.RunRequest { return wire.RunRequest{Calls: []string{expression}} }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), what)
	}
}

func TestRunsAddUpAndOutliveTheServer(t *testing.T) {
	config := server.Config{Database: filepath.Join(t.TempDir(), "odd ?name%", "server.db")}
	s := servertest.Start(t, config)
	p := s.Upload(map[string]string{"sign.erl": sign})
	assert.Equal(t, "sign", p.Name)
	assert.False(t, p.HasCoverage)
	s.Refuses(422, "syntax error", "POST", servertest.Path(p.ID, "runs"), call("sign:of_number("))
	s.Refuses(422, "nothing to run", "POST", servertest.Path(p.ID, "runs"), wire.RunRequest{})

	first := s.Run(p.ID, call("sign:of_number(1)"))
	assert.Equal(t, []wire.TestResult{{Name: "sign:of_number(1)", Outcome: "passed", Value: "plus"}}, first.Results)
	assert.Equal(t, "<b>printed</b>", first.Output)
	assert.Equal(t, 2, coveredLines(s, p.ID))
	assert.Equal(t, wire.Failed, s.Run(p.ID, call("plus = sign:of_number(-1)")).State)
	assert.Equal(t, 3, coveredLines(s, p.ID))

	// The first server is never closed, as after a kill.
	second := servertest.Start(t, config)
	assert.Equal(t, 3, coveredLines(second, p.ID))
	assert.Equal(t, 1, servertest.Get[wire.Page[wire.Run]](second, "demo", "runs").Total, "the demo's tests run once")
	servertest.Ask[object](second, http.MethodDelete, servertest.Path(p.ID, "runs/"+first.ID), nil)
	assert.Equal(t, 1, coveredLines(s, p.ID))

	servertest.Ask[object](second, http.MethodDelete, "/projects/"+p.ID, nil)
	s.Refuses(404, p.ID, "GET", servertest.Path(p.ID, "runs"), nil)
}

func TestEditDropsCoverageUntilItIsUndone(t *testing.T) {
	s := start(t)
	p := s.Upload(map[string]string{"sign.erl": sign})
	s.Run(p.ID, call("sign:of_number(1)"))
	edit := func(text string) wire.Project {
		return servertest.Ask[wire.Project](s, http.MethodPatch, "/projects/"+p.ID, wire.Upload{Files: map[string]string{"sign.erl": text}})
	}
	edited := edit(sign + "broken( -> ok.\n")
	assert.Equal(t, 1, edited.Errors)
	assert.Greater(t, edited.Revision, p.Revision)
	assert.Equal(t, []wire.Stale{{Module: "sign", File: "sign.erl"}}, edited.Stale)
	assert.Zero(t, coveredLines(s, p.ID))

	s.Refuses(422, "no Erlang modules", "PATCH", "/projects/"+p.ID, wire.Edit{Remove: []string{"sign.erl"}})
	assert.Empty(t, edit(sign).Stale)
	assert.Equal(t, 2, coveredLines(s, p.ID))
}

func TestRunsQueueAndAreCancelled(t *testing.T) {
	s := start(t)
	p := s.Upload(map[string]string{"sign.erl": sign})
	var ids []string
	for range server.AdmittedRuns {
		ids = append(ids, servertest.Ask[wire.Run](s, http.MethodPost, servertest.Path(p.ID, "runs"), call("sign:of_number(1), sign:spin()")).ID)
	}
	s.Refuses(429, "busy", "POST", servertest.Path(p.ID, "runs"), call("ok"))
	eventually(t, "a run shows its output", func() bool {
		return slices.ContainsFunc(ids, func(id string) bool { return servertest.Get[wire.Run](s, p.ID, "runs/"+id).Output != "" })
	})
	assert.NotEmpty(t, servertest.Get[wire.Graph](s, p.ID, "graph", "module", "sign").SVG, "other work goes on")
	for _, id := range slices.Backward(ids) {
		assert.Equal(t, wire.Cancelled, servertest.Ask[wire.Run](s, http.MethodPost, servertest.Path(p.ID, "runs/"+id+"/cancel"), nil).State)
	}
	assert.Equal(t, 3, coveredLines(s, p.ID), "a cancelled run keeps what it covered")
	assert.Equal(t, wire.Passed, s.Run(p.ID, call("ok")).State)
}

func TestProjectOnDiskIsFollowed(t *testing.T) {
	root := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o666))
	}
	write("rebar.config", "")
	write("private.txt", "")
	write("src/sign.erl", sign)
	s := servertest.Start(t, server.Config{Disk: &workspace.Disk{Paths: []string{root}}})
	now := func() wire.Project { return servertest.Get[wire.Project](s, s.Home.ID, "") }
	require.False(t, now().HasCoverage)
	s.Refuses(409, "on disk", "DELETE", "/projects/"+s.Home.ID, nil)
	s.Refuses(409, "on disk", "PATCH", "/projects/"+s.Home.ID, wire.Edit{})
	s.Refuses(404, "no source file", "GET", servertest.Path(s.Home.ID, "source", "file", filepath.Join(root, "private.txt")), nil)

	opened, err := project.Open([]string{root}, project.Config{})
	require.NoError(t, err)
	loaded, err := snapshot.Load(t.Context(), opened)
	require.NoError(t, err)
	run, err := measure.Run(t.Context(), loaded, measure.Tests{Calls: []string{"sign:of_number(1)"}})
	require.NoError(t, err)
	update, err := store.Begin(project.CoverageFile(root), store.Replace)
	require.NoError(t, err)
	_, err = update.Commit(run.Data)
	require.NoError(t, err)
	eventually(t, "new coverage shows", func() bool { return coveredLines(s, s.Home.ID) == 2 })
	s.Run(s.Home.ID, call("sign:of_number(-1)"))
	assert.Equal(t, 3, coveredLines(s, s.Home.ID), "runs add to the stored coverage")

	servertest.Ask[object](s, http.MethodPost, servertest.Path(s.Home.ID, "marks"), wire.NewMark{Criterion: "all-nodes", Entities: []string{"sign:spin/0#1"}, Reason: "it never ends"})
	marks, err := os.ReadFile(coverage.MarksFile(opened))
	require.NoError(t, err)
	assert.Contains(t, string(marks), "all-nodes: it never ends")

	write("src/other.erl", "-module(other).\n-include(\"later.hrl\").\n")
	eventually(t, "a new module shows", func() bool { return now().Modules == 2 && now().Errors == 1 })
	write("include/later.hrl", "")
	eventually(t, "a missing header is found", func() bool { return now().Errors == 0 })
	write("src/sign.erl", strings.Replace(sign, "plus", "more", 1))
	eventually(t, "an edit shows", func() bool { return len(now().Stale) == 1 })
	write(".erlflow/coverage", "damaged")
	eventually(t, "damaged coverage is named", func() bool { return strings.Contains(strings.Join(now().Notices, ""), "cannot be read") })
}

func TestAnnouncement(t *testing.T) {
	root, cache := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, "sign.erl"), []byte(sign), 0o666))
	s := servertest.Start(t, server.Config{Disk: &workspace.Disk{Paths: []string{root}}, CacheDir: cache})
	withdraw, err := s.Announce(s.URL)
	require.NoError(t, err)

	path := server.AnnouncementFile(cache, s.Home.Root)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var found wire.Announcement
	require.NoError(t, json.Unmarshal(text, &found))
	assert.Equal(t, []string{s.URL, servertest.Token, s.Home.ID}, []string{found.URL, found.Token, found.Project})
	withdraw()
	assert.NoFileExists(t, path)
}

func TestGeneratedCodeIsExploredAndNotCounted(t *testing.T) {
	s := start(t)
	const generated = "-module(gen).\n-file(\"gen.yrl\", 1).\n-export([f/1]).\nf(X) -> g(X).\ng(Y) -> Y.\n"
	alone, both := s.Upload(map[string]string{"sign.erl": sign}), s.Upload(map[string]string{"sign.erl": sign, "gen.erl": generated})
	assert.Equal(t, servertest.Get[wire.Summary](s, alone.ID, "summary"), servertest.Get[wire.Summary](s, both.ID, "summary"))
	assert.Equal(t, []string{"gen"}, both.Omitted)

	s.Run(both.ID, call("gen:f(sign:of_number(-1))"))
	assert.False(t, servertest.Get[wire.Entity](s, both.ID, "site", "id", "gen:f/1").Measured)
	assert.Equal(t, "gen:f/1", servertest.Get[wire.Links](s, both.ID, "edges", "site", "gen:g/1").Items[0].From.Function)
	assert.Contains(t, servertest.Get[wire.Graph](s, both.ID, "graph", "function", "gen:f/1").SVG, "g/1")
	flows := servertest.Get[wire.Flows](s, both.ID, "flows", "out_of", "gen:f/1~d1", "written", "true").Items
	last := flows[len(flows)-1]
	require.Equal(t, "gen:g/1", last.To.Function)
	detail := servertest.Get[wire.FlowDetail](s, both.ID, "flow", "from", last.From.ID, "to", last.To.ID)
	assert.Len(t, detail.Steps, 4)
	assert.False(t, detail.Measured)
	s.Refuses(422, "measured code", "POST", servertest.Path(both.ID, "marks"), wire.NewMark{Criterion: "flow", Entities: []string{last.From.ID, last.To.ID}, Reason: "no"})
}

func TestUploadsMayLog(t *testing.T) {
	s := start(t)
	p := s.Upload(map[string]string{"m.erl": `-module(m).
-export([f/1]).
-include_lib("kernel/include/logger.hrl").
f(X) -> ?LOG_DEBUG("~p", [error(never)]), ?LOG_ERROR("got ~p", [X]).
`})
	run := s.Run(p.ID, call("m:f(7)"))
	assert.Equal(t, wire.Passed, run.State)
	assert.Equal(t, "error: got 7\n", run.Output)
}
