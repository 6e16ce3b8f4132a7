package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/project"
)

func inMemory(t *testing.T, archive string) *project.Project {
	t.Helper()
	p, err := project.FromFiles(files(archive), project.Config{})
	require.NoError(t, err)
	return p
}

// counted returns the names of the modules that nothing leaves out before they are read.
func counted(p *project.Project) (names []string) {
	for _, m := range p.Modules {
		if m.Omitted() == "" {
			names = append(names, m.Name)
		}
	}
	return names
}

func TestMakeVariables(t *testing.T) {
	inFolder(t, `
-- Makefile --
PROJECT = shop
DEPS_DIR = $(CURDIR)/vendor
TEST_DIR = checks
DEP_PLUGINS = tool shop/mk/own.mk
include mk/common.mk
ERLC_OPTS ?= -DTOO_LATE
ERLC_OPTS := $(filter-out -DDROPPED,$(ERLC_OPTS))
eunit: TEST_ERLC_OPTS += -DUNIT
-- mk/common.mk --
ERLC_OPTS = $(addprefix -I ,$(wildcard inc/*)) -D DROPPED=1 -DDROPPED -DVSN=\"$(shell git describe)\" $(LATER)
ifeq ($(SHOP_MODE),fast)
LATER = -DFAST -enable-feature maybe_expr +'{parse_transform, pt}' -pa other/lib-1.0/ebin
endif
include $(if $(ERLANG_MK_FILENAME),$(ERLANG_MK_FILENAME),erlang.mk)
-- mk/own.mk --
TEST_ERLC_OPTS += '-DOWN={a, b}'
-- vendor/tool/plugins.mk --
ERLC_OPTS += -DPLUGIN
-- inc/a/a.hrl --
-- src/shop.erl --
-- checks/sub/helper.erl --
`)
	t.Setenv("SHOP_MODE", "fast")
	p := open(t, project.Config{}, ".")
	require.Equal(t, []string{"shop checks/sub/helper.erl (test)", "shop src/shop.erl"}, listing(p))
	m := p.Modules[1]
	assert.Equal(t, map[string]string{"DROPPED": "1", "VSN": `"unknown"`, "FAST": "", "PLUGIN": ""}, m.Options().Defines)
	assert.Equal(t, map[string]string{"TEST": "1", "UNIT": "", "OWN": "{a, b}"}, m.TestOptions().Defines)
	assert.Equal(t, []string{".", "inc/a", "include", "src"}, m.Options().Includes)
	assert.Equal(t, map[string]bool{"maybe_expr": true}, m.Options().Features)
	assert.Equal(t, []string{"pt"}, m.Transforms(false))
	assert.Equal(t, map[string]string{"shop": ".", "tool": "vendor/tool", "lib": "other/lib-1.0"}, p.AppDirs())
	assert.Equal(t, []string{"Makefile", "mk/common.mk", "mk/own.mk", "vendor/tool/plugins.mk"}, p.BuildFiles())
}

func TestMakeUmbrella(t *testing.T) {
	inFolder(t, `
-- GNUmakefile --
APPS_DIR = $(CURDIR)/parts
export SHARED = -I $(CURDIR)/headers
ERLC_OPTS = -DROOT_ONLY
COVER_EXCLUDE_MODS = debug
include erlang.mk
-- headers/shared.hrl --
-- parts/one/Makefile --
PROJECT = first
ERLC_OPTS = $(SHARED) -DOWN
include $(ERLANG_MK_FILENAME)
-- parts/one/src/sub/a.erl --
-module(a).
-include("shared.hrl").
-- parts/one/src/debug.erl --
-module(debug).
-- lib/stray/src/stray.erl --
`)
	for _, path := range []string{".", "parts", "parts/one", "parts/one/src/sub"} {
		p := open(t, project.Config{}, path)
		assert.Equal(t, []string{"a"}, counted(p), path)
		assert.Equal(t, "first", p.Name(), path)
		assert.Equal(t, map[string]string{"OWN": ""}, p.Modules[0].Options().Defines, path)
		assert.Empty(t, faults(t, p), path)
	}
}

func TestOnlyWhatIsSureLeavesModulesOut(t *testing.T) {
	const sources = "include erlang.mk\n-- src/a.erl --\n-- src/old_b.erl --\n-- src/sub/c.erl --\n"
	for makefile, want := range map[string][]string{
		"ERLC_EXCLUDE = old_% sub/c":                 {"a"},
		"ERLC_EXCLUDE = c":                           {"a", "old_b", "c"},
		"ifdef COVER\nCOVER_EXCLUDE_MODS = c\nendif": {"a", "old_b"},
		"COVER_EXCLUDE_MODS = * $(shell ls) a":       {"old_b", "c"},
		"ERLC_EXCLUDE = a\nifneq ($(shell which x),)\nERLC_EXCLUDE += old_b\nelse\nERLC_EXCLUDE += sub/c\nendif": {"old_b", "c"},
		"COVER_EXCLUDE_MODS = a\nifeq ($(shell date),1)\nCOVER_EXCLUDE_MODS =\nendif":                            {"a", "old_b", "c"},
		"ERLC_EXCLUDE = a\nifdef UNFINISHED\n-- erlang.mk --":                                                    {"a", "old_b", "c"},
	} {
		assert.Equal(t, want, counted(inMemory(t, "-- Makefile --\n"+makefile+"\n"+sources)), makefile)
	}
}

func TestMakefileBesideRebarConfig(t *testing.T) {
	const both = `
-- Makefile --
ERLC_OPTS += -DMAKE -DBOTH=1
ERLC_EXCLUDE = old
include erlang.mk
-- rebar.config --
{erl_opts, [{d, 'REBAR'}, {d, 'BOTH', 2}]}.
{src_dirs, ["src", "more"]}.
-- more/a.erl --
-- src/old.erl --
`
	p := inMemory(t, both)
	assert.Equal(t, []string{"a"}, counted(p))
	assert.Equal(t, map[string]string{"MAKE": "", "REBAR": "", "BOTH": "1"}, p.Modules[0].Options().Defines)
	assert.Equal(t, []string{"a", "old"}, counted(inMemory(t, both+"-- rebar.lock --\n")))
	assert.Equal(t, []string{"a", "old"}, counted(inMemory(t, both+"-- Makefile --\n# Once built by erlang.mk.\nERLC_EXCLUDE = old\n")))
}

func TestExclusionsFromCoverStayInTheirBuild(t *testing.T) {
	p := inMemory(t, `
-- one/rebar.config --
{profiles, [{test, [{cover_excl_mods, [a, c, 'b*']}]}]}.
-- one/apps/x/rebar.config --
{cover_excl_mods, [b]}.
-- one/apps/x/src/a.erl --
-- one/apps/x/src/b.erl --
-- two/src/c.erl --
`)
	assert.Equal(t, []string{"b", "c"}, counted(p))
}

func TestWhichModulesAreTests(t *testing.T) {
	p := inMemory(t, `
-- rebar.config --
{extra_src_dirs, ["src/debug", "src/test_support", "scripts"]}.
{profiles, [{test, [{src_dirs, ["src", "late", "test_lib"]}]}]}.
-- late/late.erl --
-- scripts/script.erl --
-- src/ab_tests.erl --
-module(ab_tests).
run_test(Name) -> Name.
-- src/debug/debug.erl --
-- src/m_SUITE.erl --
-- src/m_tests.erl --
-module(m_tests).
f_test() -> ok.
-- src/test_support/support.erl --
-- test/fixtures/broken.erl --
-- test/unit/n_tests.erl --
-- test_lib/lib.erl --
`)
	assert.Equal(t, []string{"late", "ab_tests", "debug"}, counted(p))
	assert.Contains(t, listing(p), "app test/unit/n_tests.erl (test)")
	assert.NotContains(t, listing(p), "app test/fixtures/broken.erl (test)")
}

func TestPartOfAnApplicationHasWhatIsCompiled(t *testing.T) {
	inFolder(t, `
-- rebar.config --
{src_dirs, [{"code", [{recursive, false}]}]}.
-- apps/dir/code/named.app.src --
-- apps/dir/code/a.erl --
-- apps/dir/code/old/old.erl --
-- apps/undeclared/src/b.erl --
`)
	for path, want := range map[string]string{
		".": "a", "apps": "a", "apps/dir": "a", "apps/dir/code": "a", "apps/dir/code/old": "old/old",
	} {
		assert.Equal(t, []string{"named apps/dir/code/" + want + ".erl"}, listing(open(t, project.Config{}, path, path)), path)
	}
	warnings := open(t, project.Config{}, ".").Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].String(), "apps/undeclared:1:1: Warning: left out")
}

func TestBrokenBuildFileLosesNoModule(t *testing.T) {
	const sources = "-- src/a.erl --\n-- x/more/b.erl --\n-- y/c/src/c.erl --\n-- test/t.erl --\n-- _build/default/lib/d/src/d.erl --\n"
	p := inMemory(t, "-- rebar.config --\n{src_dirs, [\"src\" \"x/more\"}.\n"+sources)
	assert.Equal(t, []string{"a", "b", "c"}, counted(p))
	assert.Len(t, p.Warnings, 1)

	p = inMemory(t, "-- Makefile --\ninclude erlang.mk\nendif\nAPPS_DIR = y\n"+sources)
	assert.Equal(t, []string{"a", "c"}, counted(p))
	assert.Len(t, p.Warnings, 1)
}

func TestFolderThatCannotBeListed(t *testing.T) {
	// A link to itself cannot be listed, not even by root.
	withLoop := func(path string) (*project.Project, error) {
		inFolder(t, "-- rebar.config --\n{src_dirs, [\"src\", \"more\"]}.\n-- src/top.app.src --\n-- src/a.erl --\n")
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.Symlink(filepath.Base(path), path))
		return project.Open([]string{"."}, project.Config{})
	}
	for _, path := range []string{"more", "apps", "apps/one/src"} {
		_, err := withLoop(path)
		require.ErrorContains(t, err, "cannot tell which modules there are: open "+path)
		assert.Len(t, open(t, project.Config{}, "src").Modules, 1)
	}
	p, err := withLoop("test")
	require.NoError(t, err)
	assert.Len(t, p.Warnings, 1)
}

func TestApplicationsBelowNoBuildFileKeepTheirOwn(t *testing.T) {
	p := inMemory(t, "-- src/top.app.src --\n-- src/top.erl --\n-- apps/a/Makefile --\nERLC_OPTS = -DOWN\ninclude erlang.mk\n-- apps/a/src/a.erl --\n")
	require.Equal(t, []string{"a", "top"}, counted(p))
	assert.Contains(t, p.Modules[0].Options().Defines, "OWN")
}

func TestUploadedMakefileSeesNoEnvironment(t *testing.T) {
	t.Setenv("SECRET", "1")
	p := inMemory(t, "-- Makefile --\nERLC_OPTS = -DA=x$(SECRET)\ninclude erlang.mk\n-- src/a.erl --\n")
	assert.Equal(t, "x", p.Modules[0].Options().Defines["A"])
}
