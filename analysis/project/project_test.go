package project_test

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/project"
	"erlflow/erlparse"
	"erlflow/erlparse/source"
)

func files(archive string) map[string]string {
	contents := map[string]string{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		contents[f.Name] = string(f.Data)
	}
	return contents
}

// inFolder writes the archive's files to a new folder, and makes that the working one.
func inFolder(t *testing.T, archive string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "wörk [1]")
	require.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), dir))
	t.Chdir(dir)
}

func open(t *testing.T, config project.Config, paths ...string) *project.Project {
	t.Helper()
	p, err := project.Open(paths, config)
	require.NoError(t, err)
	return p
}

// listing describes each module as "app path", with a mark on tests.
func listing(p *project.Project) []string {
	var rows []string
	for _, m := range p.Modules {
		rows = append(rows, m.App.Name+" "+m.Path+map[bool]string{true: " (test)"}[m.Test])
	}
	return rows
}

func faults(t *testing.T, p *project.Project) []string {
	t.Helper()
	diagnostics, err := project.Each(t.Context(), p.Modules, func(_ int, m *project.Module) []source.Diagnostic {
		_, diagnostics := m.Parse()
		return diagnostics
	})
	require.NoError(t, err)
	var messages []string
	for _, d := range append(diagnostics, p.Warnings...) {
		messages = append(messages, d.String())
	}
	return messages
}

// Each module of the umbrella compiles only if it is read as rebar3 would read it.
const umbrella = `
-- rebar.config --
{erl_opts, [{d, 'ROOT', {a, "b"}}, {i, "extra"},
            {platform_define, "^(?!R|1)", 'MODERN'}, {platform_define, "^R", 'ANCIENT'}]}.
{profiles, [{test, [{erl_opts, [{d, 'PROFILE'}]}, {extra_src_dirs, ["support"]}]}]}.
-- extra/extra.hrl --
-define(EXTRA, 1).
-- include/root.hrl --
-define(SHARED, 1).
-- apps/web/src/web.app.src --
{application, web, []}.
-- apps/web/include/own.hrl --
-define(WEB, 1).
-- apps/web/src/deep/er/private.hrl --
-define(PRIVATE, 1).
-- apps/web/src/sub/web.erl --
-module(web).
-export([f/0]).
-include("own.hrl").
-include("private.hrl").
-include("extra.hrl").
-include("root.hrl").
-include_lib("web_db/include/own.hrl").
-include_lib("dep/include/dep.hrl").
-include_lib("kernel/include/file.hrl").
-ifdef(ANCIENT). -error(ancient). -endif.
-ifdef(TEST). -error(test). -endif.
f() -> {a, "b"} = ?ROOT, [?WEB, ?DB, ?PRIVATE, ?EXTRA, ?SHARED, ?DEP, ?MODERN, #file_info{}].
-- apps/web/test/web_props.erl --
-module(web_props).
-export([f/0]).
f() -> [?TEST, ?PROFILE].
-- apps/web/test/web_SUITE_data/broken.erl --
broken
-- apps/web/support/fixture.erl --
-module(fixture).
-- apps/db/rebar.config --
{erl_opts, [{d, 'ROOT', 2}]}.
{src_dirs, ["lib"]}.
-- apps/db/src/web_db.app.src --
{application, web_db, []}.
-- apps/db/include/own.hrl --
-define(DB, 1).
-- apps/db/lib/db.erl --
-module(db).
-export([f/0]).
-include("own.hrl").
-if(?ROOT =/= 2). -error(root). -endif.
f() -> ?DB.
-- _build/default/lib/dep/include/dep.hrl --
-define(DEP, 1).
-- _build/default/lib/dep/src/dep.erl --
broken
-- _checkouts/other/src/other.erl --
broken
`

func TestUmbrella(t *testing.T) {
	inFolder(t, umbrella)
	p := open(t, project.Config{}, ".")
	assert.Equal(t, []string{
		"web_db apps/db/lib/db.erl",
		"web apps/web/src/sub/web.erl",
		"web apps/web/support/fixture.erl (test)",
		"web apps/web/test/web_props.erl (test)",
	}, listing(p))
	assert.Empty(t, faults(t, p))
}

func TestPartOfABuildIsReadAsTheBuildReadsIt(t *testing.T) {
	inFolder(t, umbrella)
	for path, count := range map[string]int{
		"apps": 4, "apps/web": 3, "apps/web/src": 1, "apps/web/test": 1, "apps/web/src/sub/web.erl": 1, "apps/db/lib": 1,
	} {
		p := open(t, project.Config{}, path, path)
		assert.Len(t, p.Modules, count, path)
		assert.Equal(t, ".", p.Root, path)
		assert.Empty(t, faults(t, p), path)
	}
	t.Chdir("apps/web/src/sub")
	p := open(t, project.Config{}, "web.erl")
	assert.Equal(t, "../../../..", p.Root)
	assert.Empty(t, faults(t, p))
}

func TestUsersMacrosOverrideTheBuilds(t *testing.T) {
	inFolder(t, umbrella)
	p := open(t, project.Config{Defines: map[string]string{"ROOT": "3"}}, "apps/db")
	assert.Contains(t, strings.Join(faults(t, p), ""), "-error(root)")
}

func TestErlangMk(t *testing.T) {
	inFolder(t, `
-- Makefile --
PROJECT = shop # the name
ERLC_OPTS += -DPLAIN -D'TEXT="a b"' \
	-I $(CURDIR)/gen +'{d, tagged, 1}' +debug_info
ifdef FAST
ERLC_OPTS += -DFAST
endif
TEST_ERLC_OPTS += -DSLOW=1
include erlang.mk
-- erlang.mk --
-- src/shop.erl --
-module(shop).
-- deps/dep/src/dep.erl --
broken
`)
	p := open(t, project.Config{}, ".")
	require.Equal(t, []string{"shop src/shop.erl"}, listing(p))
	m := p.Modules[0]
	assert.Equal(t, map[string]string{"PLAIN": "", "TEXT": `"a b"`, "tagged": "1"}, m.Options().Defines)
	assert.Equal(t, "1", m.TestOptions().Defines["SLOW"])
	assert.Contains(t, m.Options().Includes, "gen")
	dir, _ := p.LibDir("dep")
	assert.Equal(t, "deps/dep", dir)
}

func TestPlainFolder(t *testing.T) {
	inFolder(t, `
-- code/a.erl --
-- code/a_tests.erl --
-- code/a.beam --
-- code/test/helper.erl --
-- code/.hidden/b.erl --
-- code/app/src/c.erl --
-- code/app/examples/d.erl --
`)
	require.NoError(t, os.Symlink("..", "code/test/loop"))
	p := open(t, project.Config{}, "code")
	assert.Equal(t, []string{
		"code code/a.erl", "code code/a_tests.erl (test)", "app code/app/src/c.erl", "code code/test/helper.erl (test)",
	}, listing(p))
	assert.Equal(t, ".", p.Root)
}

func TestBrokenBuildFileCostsOneEntry(t *testing.T) {
	inFolder(t, "-- rebar.config --\n{erl_opts, [{d, 'A'}]}.\n{deps, [}.\n-- src/m.erl --\n")
	p := open(t, project.Config{}, ".")
	assert.Contains(t, p.Modules[0].Options().Defines, "A")
	require.Len(t, p.Warnings, 1)
	assert.Regexp(t, `^rebar.config:2:\d+: Warning: `, p.Warnings[0].String())
}

func TestUnusableInput(t *testing.T) {
	inFolder(t, "-- empty/notes.txt --\n-- bad.tar.gz --\nnot an archive\n")
	for path, message := range map[string]string{
		"missing.erl":     "missing.erl: no such file or directory",
		"empty":           "no Erlang modules in empty",
		"empty/notes.txt": "not an Erlang module",
		"bad.tar.gz":      "bad.tar.gz: gzip: invalid header",
	} {
		_, err := project.Open([]string{path}, project.Config{})
		require.ErrorContains(t, err, message)
	}
	_, err := project.Open([]string{"."}, project.Config{Release: 19})
	assert.ErrorContains(t, err, "OTP 19 is not supported")
}

func TestFilesInMemoryReachNothingElse(t *testing.T) {
	inFolder(t, "-- secret.hrl --\n-define(SECRET, 1).\n")
	secret, err := filepath.Abs("secret.hrl")
	require.NoError(t, err)
	p, err := project.FromFiles(files(`
-- up/inc/a.hrl --
-- up/m.erl --
-module(m).
-include("a.hrl").
-include("secret.hrl").
-include("`+secret+`").
-include_lib("kernel/include/file.hrl").
`), project.Config{})
	require.NoError(t, err)
	assert.Equal(t, erlparse.NewestRelease, p.Release)
	found := faults(t, p)
	require.Len(t, found, 3)
	for _, fault := range found {
		assert.Contains(t, fault, "can't find include")
	}
}

func TestBuffersTakeThePlaceOfFiles(t *testing.T) {
	inFolder(t, "-- src/a.erl --\nbroken\n")
	p := open(t, project.Config{Buffers: map[string]string{"src/a.erl": "-module(a).", "src/b.erl": "-module(b)."}}, ".")
	assert.Len(t, p.Modules, 2)
	assert.Empty(t, faults(t, p))
}

func erl(t *testing.T, expr string) string {
	t.Helper()
	out, err := exec.Command("erl", "-noshell", "-eval", "io:put_chars("+expr+"), halt().").Output()
	require.NoError(t, err)
	return string(out)
}

func TestInstalledOTP(t *testing.T) {
	about := strings.Split(erl(t, `lists:join("\n", [erlang:system_info(otp_release), code:root_dir(), code:lib_dir(stdlib)])`), "\n")
	release, root, stdlib := about[0], about[1], about[2]
	program, err := exec.LookPath("erl")
	require.NoError(t, err)
	inFolder(t, "-- m.erl --\n-- shims/erl --\n#!/bin/sh\nexec '"+program+"' \"$@\"\n")
	require.NoError(t, os.Chmod("shims/erl", 0o755))
	shims, err := filepath.Abs("shims")
	require.NoError(t, err)

	for _, path := range []string{os.Getenv("PATH"), shims + ":" + os.Getenv("PATH")} {
		t.Setenv("PATH", path)
		p := open(t, project.Config{}, "m.erl")
		assert.Equal(t, release, strconv.Itoa(p.Release))
		dir, _ := p.LibDir("stdlib")
		assert.Equal(t, stdlib, dir)
	}

	t.Setenv("PATH", "")
	assert.Equal(t, erlparse.NewestRelease, open(t, project.Config{}, "m.erl").Release)
	lists := filepath.Join(stdlib, "src", "lists.erl")
	for _, path := range []string{root, lists} {
		p := open(t, project.Config{}, path)
		assert.Equal(t, release, strconv.Itoa(p.Release))
		assert.Contains(t, listing(p), "stdlib "+lists)
		assert.Equal(t, ".", p.Root)
	}
}

func TestReleaseOfBeams(t *testing.T) {
	inFolder(t, `
-- rel/releases/start_erl.data --
14.2 1.0
-- rel/lib/sourceless-1.0/ebin/sourceless.app --
-- rel/lib/shop-1.9/src/old.erl --
-- rel/lib/shop-1.10/src/with_source.erl --
-module(with_source).
-- rel/lib/shop-1.10/ebin/with_source.beam --
-- cart.erl --
-module(cart).
-export([total/1]).
total(Prices) -> lists:sum(Prices).
-- bare.erl --
-module(bare).
`)
	erl(t, `begin Out = {outdir, "rel/lib/shop-1.10/ebin"},
		{ok, _} = compile:file(cart, [debug_info, Out]), {ok, _} = compile:file(bare, [Out]), "" end`)
	require.NoError(t, os.Remove("cart.erl"))

	out, err := os.Create("rel.tar.gz")
	require.NoError(t, err)
	zipped := gzip.NewWriter(out)
	archive := tar.NewWriter(zipped)
	require.NoError(t, archive.AddFS(os.DirFS("rel")))
	require.NoError(t, archive.Close())
	require.NoError(t, zipped.Close())
	require.NoError(t, out.Close())

	for _, path := range []string{"rel", "rel.tar.gz"} {
		p := open(t, project.Config{}, path)
		lib := "shop " + path + "/lib/shop-1.10/"
		require.Equal(t, []string{lib + "ebin/bare.beam", lib + "ebin/cart.beam", lib + "src/with_source.erl"}, listing(p))
		assert.Equal(t, 26, p.Release)
		assert.Empty(t, p.Warnings)
		found := faults(t, p)
		require.Len(t, found, 1)
		assert.Contains(t, found[0], "bare.beam:1:1: Warning: compiled without debug_info")
		tree, _ := p.Modules[1].Parse()
		assert.Equal(t, "cart", tree.Name)
	}
}

func TestEach(t *testing.T) {
	p, err := project.FromFiles(map[string]string{"a.erl": "", "b.erl": "longest", "c.erl": ""}, project.Config{})
	require.NoError(t, err)
	shared := project.FileDiagnostic("shared.hrl", source.Warning, "once")
	work := func(_ int, m *project.Module) []source.Diagnostic {
		if m.Name == "b" {
			panic("a fault of ours")
		}
		return []source.Diagnostic{shared}
	}
	diagnostics, err := project.Each(t.Context(), p.Modules, work)
	require.NoError(t, err)
	require.Len(t, diagnostics, 2)
	assert.Equal(t, shared, diagnostics[0])
	assert.Regexp(t, "^b.erl:1:1: .*a fault of ours", diagnostics[1].String())

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = project.Each(cancelled, p.Modules, work)
	assert.ErrorIs(t, err, context.Canceled)
}
