package editors_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/analysis/wire"
	"erlflow/server"
	"erlflow/server/servertest"
	"erlflow/server/workspace"
)

// copyMail returns a copy of the sample project, in a folder whose name needs escapes.
func copyMail(t testing.TB) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "mail & é")
	require.NoError(t, os.CopyFS(root, os.DirFS("testdata/mail")))
	return root
}

// coveredMail is copyMail with the coverage of the tests.
func coveredMail(t testing.TB) string {
	t.Helper()
	root := copyMail(t)
	p, err := project.Open([]string{root}, project.Config{})
	require.NoError(t, err)
	snapshot, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)
	run, err := measure.Run(t.Context(), snapshot, measure.Tests{Runner: measure.Embedded, EUnit: true, Stdout: io.Discard})
	require.NoError(t, err)
	update, err := store.Begin(project.CoverageFile(root), store.Replace)
	require.NoError(t, err)
	_, err = update.Commit(run.Data)
	require.NoError(t, err)
	return root
}

// An editor is a session of a served project.
type editor struct {
	testing.TB
	server  *servertest.Server
	root    string
	session string
}

func serve(t testing.TB, root string) *editor {
	t.Helper()
	disk := &workspace.Disk{Paths: []string{root}, Config: project.Config{Selection: project.Selection{Generated: true}}}
	return (&editor{TB: t, server: servertest.Start(t, server.Config{Disk: disk}), root: root}).another()
}

// another returns a new session of the same server.
func (e *editor) another() *editor {
	other := *e
	other.session = servertest.Ask[wire.Session](e.server, http.MethodPost, servertest.Path(e.server.Home.ID, "sessions"), nil).ID
	return &other
}

func (e *editor) request(method, path, text string) (status int, answer string) {
	request := e.server.Request(method, "/projects/"+e.server.Home.ID+path, nil)
	request.Body = io.NopCloser(strings.NewReader(text))
	request.ContentLength = int64(len(text))
	request.Header.Set("Content-Type", "text/plain")
	return e.server.Send(request)
}

func (e *editor) escape(file string) string { return url.QueryEscape(filepath.Join(e.root, file)) }

func (e *editor) saved(file string) string {
	text, err := os.ReadFile(filepath.Join(e.root, file))
	require.NoError(e, err)
	return string(text)
}

func (e *editor) buffer(method, file, text string) (status int, answer string) {
	return e.request(method, "/sessions/"+e.session+"/buffer?file="+e.escape(file), text)
}

func (e *editor) put(file, text string) {
	status, body := e.buffer(http.MethodPut, file, text)
	require.Equal(e, http.StatusNoContent, status, body)
}

// edit puts the saved text of a file, with some replacements.
func (e *editor) edit(file string, oldNew ...string) {
	e.put(file, strings.NewReplacer(oldNew...).Replace(e.saved(file)))
}

// get asks a question, such as "origins?line=3", about a file.
func (e *editor) get(file, question string) (status int, answer string) {
	route, query, _ := strings.Cut(question, "?")
	return e.request(http.MethodGet, fmt.Sprintf("/editor/%s?session=%s&file=%s&%s", route, e.session, e.escape(file), query), "")
}

func ask[Answer any](e *editor, file, question string) (answer Answer) {
	e.Helper()
	status, body := e.get(file, question)
	require.Equal(e, http.StatusOK, status, body)
	require.NoError(e, json.Unmarshal([]byte(body), &answer))
	return answer
}
