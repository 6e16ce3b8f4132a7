package web_test

import (
	"archive/zip"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/server"
	"erlflow/server/servertest"
	"erlflow/server/workspace"
)

const sign = `-module(sign).
-export([name/1, spin/0]).
name(N) when N < 0 ->
    "<img src=x>";
name(_) ->
    plus.
spin() -> spin().
`

func write(t testing.TB, dir, name, text string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

// drop drags files or folders from the disk onto the page.
func (p *page) drop(paths ...string) {
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(p.tab, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 300, Y: 300, Data: data})
		require.NoError(p.t, err)
	}
}

func (p *page) call(expression string) {
	p.click(".tabs a", "Runs")
	p.click("input[name=call]", "")
	eval[bool](p, `!find("input[name=call]").select()`)
	p.press(expression + kb.Enter)
}

func TestPasteEditRunAndDelete(t *testing.T) {
	p := open(t, server.Config{}, "/projects")
	p.click("textarea", "")
	p.insert(sign + "broken() -> Missing.\n")
	p.click("button", "Draw its graph")
	p.see(line(8)+" .badge", "variable 'Missing' is unbound")
	p.see(cell("sign:name/1"), "")
	p.click(".outline a", "broken/0")
	p.see(line(8)+".current", "")
	p.click(".tabs a", "Problems")
	p.click(".rows a", "sign.erl:8:13")

	p.click("button", "Edit")
	p.see(".cm-lintRange-error", "Missing")
	p.press(kb.End + strings.Repeat(kb.Backspace, len("Missing.")) + "ok.")
	p.miss(".cm-lintRange-error", "")
	p.click("button.primary", "Save")
	p.see(line(8), "broken() -> ok.")
	p.miss(".tabs .badge", "")

	p.call("sign:name(-1)")
	p.see(".result pre", `"<img src=x>"`)
	p.see(".stat", "1 of 4")
	p.call("sign:name(1)")
	p.see(".stat", "2 of 4")
	p.call("sign:spin()")
	p.see(".report .badge", "running")
	p.click(".report button", "Cancel")
	p.see(".report .badge", "cancelled")
	p.see(".stat", "3 of 4")
	p.click(`[aria-label="Delete this run and its coverage"]`, "")
	p.see(".stat", "2 of 4")
	p.click(".tabs a", "Code")
	p.see(line(4)+".covered", "")
	p.see(line(7)+".missed", "")

	p.click(".switcher", "")
	eval[bool](p, `!(window.confirm = () => true)`)
	p.click(`[aria-label="Delete sign"]`, "")
	p.miss("td", "sign")
}

func TestDropAFolderAndPickAnArchive(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "app/src/sign.erl", sign)
	write(t, dir, "app/include/sign.hrl", "-define(PLUS, plus).\n")
	write(t, dir, "app/_build/default/lib/dep/src/dep.erl", "-module(dep).\n")
	write(t, dir, "app/test/sign_tests.erl", `-module(sign_tests).
-include_lib("eunit/include/eunit.hrl").
-include("sign.hrl").
good_test() -> ?assertEqual(?PLUS, sign:name(1)).
bad_test() -> ?assertEqual(?PLUS, sign:name(-1)).
`)
	p := open(t, server.Config{}, "/projects")
	p.see(".dropzone", "")
	p.drop(filepath.Join(dir, "app"))
	p.see(".empty", "No tests have run yet")
	p.click("button", "Run EUnit")
	p.see(".report", "2 tests done, 1 failed")
	p.see(".result", "assertEqual")

	p.drop(write(t, dir, "extra.erl", "-module(extra).\n"))
	p.click("dialog button", "Add to app")
	p.miss("dialog", "")
	p.click(".tabs a", "Code")
	p.see(".outline", "extra.erl")
	p.miss(".outline", "dep.erl")

	file, err := os.Create(filepath.Join(dir, "app.zip"))
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	require.NoError(t, archive.AddFS(os.DirFS(filepath.Join(dir, "app", "src"))))
	require.NoError(t, archive.Close())
	require.NoError(t, file.Close())
	p.click(".switcher", "")
	p.see(".dropzone", "")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{file.Name()}))
	p.see(cell("sign:name/1"), "")

	p.drop(write(t, dir, "notes.txt", ""))
	p.see("dialog .notice", "There is no Erlang here")
}

func TestPageFollowsTheDisk(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "sign.erl", sign)
	p := open(t, server.Config{Disk: &workspace.Disk{Paths: []string{dir}}}, "")
	p.click(".tabs a", "Code")
	p.click(".outline a", "name/1")
	p.see(".cell", "plus")
	p.miss("button", "Edit")
	write(t, dir, "sign.erl", strings.Replace(sign, "plus", "positive", 1))
	p.see(line(6), "positive")
	p.see(".cell", "positive")
	p.Run(p.Home.ID, wire.RunRequest{Calls: []string{"sign:name(1)"}})
	p.see(".cell.covered", "positive")
}

func TestTokenIsAskedFor(t *testing.T) {
	p := open(t, server.Config{}, "/demo/overview")
	p.see(".stat", "")
	eval[bool](p, `!localStorage.clear()`)
	p.click("input[name=token]", "")
	p.press(servertest.Token + kb.Enter)
	p.see(".stat", "")
	for _, complaint := range p.takeErrors() {
		assert.Contains(t, complaint, "401")
	}
}

// BenchmarkUploadToGraph times, in the browser, from the choice of stdlib's shortest module of 1,000
// lines or more to the picture of its functions. Each round has a new server, and so a new layout.
func BenchmarkUploadToGraph(b *testing.B) {
	all, err := filepath.Glob(stdlib(b, "*"))
	require.NoError(b, err)
	path := ""
	lines := math.MaxInt
	for _, other := range all {
		text, err := os.ReadFile(other)
		require.NoError(b, err)
		if n := strings.Count(string(text), "\n"); 1000 <= n && n < lines && !strings.Contains(string(text), "-include") {
			path = other
			lines = n
		}
	}
	var took time.Duration
	for b.Loop() {
		p := open(b, server.Config{}, "/projects")
		p.see(".dropzone", "")
		began := time.Now()
		p.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
		p.see(".cell", "")
		took += time.Since(began)
	}
	b.ReportMetric(took.Seconds()*1000/float64(b.N), "ms/upload")
	b.ReportMetric(float64(lines), "lines")
}
