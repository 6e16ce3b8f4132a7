package batch_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/batch"
	"erlflow/analysis/project"
	"erlflow/analysis/wire"
	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
	"erlflow/internal/golden"
)

// enter unpacks the umbrella of testdata into a new working folder, and returns the path of testdata.
func enter(t *testing.T) string {
	t.Helper()
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	archive, err := txtar.ParseFile("testdata/umbrella.txtar")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "umbrella")
	require.NoError(t, txtar.Write(archive, dir))
	t.Chdir(dir)
	return testdata
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

func open(t testing.TB, config project.Config, paths ...string) *project.Project {
	t.Helper()
	config.Selection.Everything = true
	p, err := project.Open(paths, config)
	require.NoError(t, err)
	return p
}

func analyze(t *testing.T) *wire.Release {
	t.Helper()
	report, err := batch.Analyze(t.Context(), open(t, project.Config{Release: 27}, "."), batch.Options{Level: batch.DefaultLevel})
	require.NoError(t, err)
	return report
}

func asJSON(t testing.TB, report *wire.Release) string {
	t.Helper()
	text, err := json.MarshalIndent(report, "", " ")
	require.NoError(t, err)
	return string(text) + "\n"
}

func TestReport(t *testing.T) {
	testdata := enter(t)
	report := analyze(t)
	var text strings.Builder
	batch.WriteText(&text, report, false)
	golden.Equal(t, filepath.Join(testdata, "summary.txt"), text.String())
	golden.Equal(t, filepath.Join(testdata, "report.json"), asJSON(t, report))
}

func TestQueries(t *testing.T) {
	testdata := enter(t)
	release, err := batch.Load(t.Context(), open(t, project.Config{Release: 27}, "."), nil)
	require.NoError(t, err)
	var text strings.Builder
	for _, query := range []string{"to shop:price/1", "to store:handle_call/3", "from store", "from shop:try_buy"} {
		direction, name, _ := strings.Cut(query, " ")
		pattern, err := project.ParsePattern(name)
		require.NoError(t, err)
		ask := release.Sources
		if direction == "from" {
			ask = release.Targets
		}
		answers, err := ask([]project.Pattern{pattern}, true)
		require.NoError(t, err)
		text.WriteString("# " + query + "\n")
		for answer := range answers {
			text.WriteString(batch.Describe(answer) + "\n")
		}
	}
	golden.Equal(t, filepath.Join(testdata, "queries.txt"), text.String())

	missing, err := project.ParsePattern("shop:nothing/0")
	require.NoError(t, err)
	_, err = release.Sources([]project.Pattern{missing}, false)
	assert.ErrorContains(t, err, "matches no function")
}

func TestModulesWithoutSource(t *testing.T) {
	enter(t)
	want := analyze(t).Modules
	dir, err := filepath.Abs("apps/store")
	require.NoError(t, err)
	write(t, "apps/store/ebin/junk.beam", "not a beam")
	erltest.Eval(t, `{ok, _} = compile:file(In ++ "/src/store.erl", [debug_info, {outdir, In ++ "/ebin"}])`, etf.String(dir))
	require.NoError(t, os.RemoveAll("apps/store/src"))

	report, err := batch.Analyze(t.Context(), open(t, project.Config{}, "apps/shop", "apps/store/ebin"), batch.Options{Level: batch.DefaultLevel})
	require.NoError(t, err)
	store := func(m wire.ModuleSize) bool { return m.Name == "store" }
	fromSource, fromBeam := want[slices.IndexFunc(want, store)], report.Modules[slices.IndexFunc(report.Modules, store)]
	assert.Equal(t, []int{fromSource.Functions, fromSource.Pairs, fromSource.Flows}, []int{fromBeam.Functions, fromBeam.Pairs, fromBeam.Flows})
	last := report.Problems[len(report.Problems)-1]
	assert.Equal(t, "apps/store/ebin/junk.beam", filepath.ToSlash(last.File))
	assert.Equal(t, wire.LeftOut, last.Effect)
}

func TestReleaseWithoutSourceOrDebugInfo(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "ebin/junk.beam", "not a beam")
	_, err := batch.Analyze(t.Context(), open(t, project.Config{}, "ebin"), batch.Options{Level: batch.DefaultLevel})
	require.ErrorContains(t, err, "needs its sources or its debug_info")

	write(t, "m.erl", "-module(m).")
	write(t, "ebin/m.beam", "the source takes its place")
	for _, name := range []string{"a", "b", "c"} {
		write(t, "ebin/"+name+".beam", "not a beam")
	}
	report, err := batch.Analyze(t.Context(), open(t, project.Config{}, "m.erl", "ebin"), batch.Options{Level: batch.DefaultLevel})
	require.NoError(t, err)
	var text strings.Builder
	batch.WriteText(&text, report, false)
	assert.Len(t, report.Problems, 5)
	assert.Contains(t, text.String(), "left out: 4 modules in ebin, each: ")
}

func TestUnmatchedSends(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "library.erl", `-module(library). -export([ask/0]). ask() -> receive {_, Reply} -> Reply end.`)
	for i := range 17 {
		write(t, fmt.Sprintf("client%d.erl", i), fmt.Sprintf(`-module(client%d). -export([f/0]). f() -> library:ask().`, i))
	}
	write(t, "typo.erl", `-module(typo). -export([f/0]).
		f() -> spawn(fun() -> library:ask(), receive {buy, X} -> X end end) ! {by, tea}.`)
	write(t, "partial.erl", `-module(partial). -export([f/0]).
		f() -> spawn(fun loop/0) ! stop.
		loop() -> receive go -> ok end, rest().
		rest() -> receive ?STOP -> ok end.`)
	unmatched := analyze(t).Unmatched
	require.Len(t, unmatched, 1)
	assert.Equal(t, []string{"typo:f/0 (fun, line 2)"}, unmatched[0].To)
}

func TestWhoSendsToWhom(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "m.erl", `-module(m). -export([f/0]).
		f() -> spawn(fun a/0), spawn(fun b/0).
		a() -> remind().
		b() -> remind().
		remind() -> self() ! tick, receive tick -> ok end.`)
	processes := analyze(t).Processes
	require.Len(t, processes, 2)
	for i, p := range processes {
		assert.Equal(t, []int{i}, p.SendsTo, "a send to self() reaches no other process that runs the same code")
	}
}

func TestCache(t *testing.T) {
	enter(t)
	cacheDir := t.TempDir()
	config := project.Config{Release: 27}
	// run reports whether the cache had the report, which must be what a fresh run gives.
	run := func() bool {
		var worked atomic.Bool
		options := batch.Options{Level: batch.DefaultLevel, CacheDir: cacheDir, Progress: func(string, int, int) { worked.Store(true) }}
		cached, err := batch.Analyze(t.Context(), open(t, config, "."), options)
		require.NoError(t, err)
		fresh, err := batch.Analyze(t.Context(), open(t, config, "."), batch.Options{Level: batch.DefaultLevel})
		require.NoError(t, err)
		require.Equal(t, asJSON(t, fresh), asJSON(t, cached))
		return !worked.Load()
	}
	for _, change := range []struct {
		name string
		make func()
	}{
		{"the first run", func() {}},
		{"a module changes", func() { write(t, "apps/shop/src/extra.erl", `-module(extra). -include("$BATCH_HEADERS/x.hrl").`) }},
		{"a header changes", func() { write(t, "apps/store/include/store.hrl", "-define(TAX, 3).\n") }},
		{"a missing header appears", func() { write(t, "apps/shop/src/missing.hrl", "-define(LIMIT, 1).\n") }},
		{"a variable is set", func() { write(t, "headers/x.hrl", ""); t.Setenv("BATCH_HEADERS", "headers") }},
		{"a macro is defined", func() { config.Defines = map[string]string{"DEBUG": ""} }},
		{"a module goes", func() { require.NoError(t, os.Remove("apps/shop/src/extra.erl")) }},
		{"the entry is damaged", func() {
			entries, err := filepath.Glob(filepath.Join(cacheDir, "batch", "*"))
			require.NoError(t, err)
			for _, entry := range entries {
				data, err := os.ReadFile(entry)
				require.NoError(t, err)
				write(t, entry, strings.Replace(string(data), `"flows":`, `"flows":1`, 1))
			}
		}},
	} {
		change.make()
		assert.False(t, run(), change.name)
		assert.True(t, run(), "again after %s", change.name)
	}
	write(t, "apps/store/include/store.hrl", "-define(TAX, 3).\n")
	assert.True(t, run(), "only contents count")
}

func TestPages(t *testing.T) {
	enter(t)
	write(t, "apps/shop/src/odd.erl", `-module(odd). -export([f/0]).
		f() -> register('<b>', spawn(fun '<script>'/0)), '<b>' ! "<i>".
		'<script>'() -> ok.`)
	index, err := batch.WritePages("pages", analyze(t))
	require.NoError(t, err)
	require.FileExists(t, index)
	pages := map[string]string{}
	paths, err := filepath.Glob("pages/*")
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[filepath.Base(path)] = string(text)
	}
	assert.ElementsMatch(t, []string{"index.html", "processes.html", "findings.html", "app-shop.html", "app-store.html", "site.css"}, slices.Collect(maps.Keys(pages)))
	for name, text := range pages {
		assert.NotRegexp(t, "<(script|b|i)>", text, name)
		for _, link := range regexp.MustCompile(`href="([^"#]*)#?([^"]*)"`).FindAllStringSubmatch(text, -1) {
			target := pages[cmp.Or(link[1], name)]
			assert.True(t, target != "" && (link[2] == "" || strings.Contains(target, `id="`+link[2]+`"`)), "%s in %s", link[0], name)
		}
	}
	assert.Contains(t, pages["processes.html"], "&lt;script&gt;")
	assert.Contains(t, pages["findings.html"], "missing.hrl")
	assert.Contains(t, pages["index.html"], "shop to store: 2 direct calls")
}

func otpDir(t testing.TB, expr string) string {
	t.Helper()
	return erltest.Text(t, erltest.Eval(t, expr, 0))
}

// stdlib is large enough for sets to be widened, and what widening keeps depends on the order of the work.
func TestSameBytesAtAnyCoreCount(t *testing.T) {
	stdlib := otpDir(t, "code:lib_dir(stdlib)")
	at := func(cores int) *wire.Release {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		report, err := batch.Analyze(t.Context(), open(t, project.Config{}, stdlib), batch.Options{Level: batch.DefaultLevel})
		require.NoError(t, err)
		return report
	}
	one := at(1)
	require.NotEmpty(t, one.Widened)
	assert.Equal(t, asJSON(t, one), asJSON(t, at(8)))
}
