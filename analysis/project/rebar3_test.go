//go:build rebar3

package project_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/project"
	"erlflow/erlparse/beamfile"
)

// TestBuildsAreReadAsRebar3ReadsThem compares the modules and their macros with those that rebar3 compiles.
func TestBuildsAreReadAsRebar3ReadsThem(t *testing.T) {
	paths, err := filepath.Glob("testdata/rebar3/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dir := writeCompleted(t, path)
			p := open(t, project.Config{}, dir)
			plain := map[string]map[string]string{}
			inTests := map[string]map[string]string{}
			for _, m := range p.Modules {
				_, diagnostics := m.Parse()
				assert.Empty(t, diagnostics)
				inTests[m.Name] = m.TestOptions().Defines
				if _, needsTestBuild := m.Options().Defines["TEST"]; !needsTestBuild {
					plain[m.Name] = m.Options().Defines
				}
			}
			assert.Equal(t, compiled(t, dir, "compile", "_build/default/lib/*/ebin"), plain)
			assert.Equal(t, compiled(t, dir, "eunit --module=lists", "_build/test"), inTests)
		})
	}
}

// writeCompleted writes an archive to a new folder, with what each module and resource file must have.
func writeCompleted(t *testing.T, path string) string {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	for i, file := range archive.Files {
		switch name, kind, _ := strings.Cut(filepath.Base(file.Name), "."); kind {
		case "erl":
			archive.Files[i].Data = fmt.Appendf(nil, "-module(%s).\n%s", name, file.Data)
		case "app.src":
			archive.Files[i].Data = fmt.Appendf(nil, `{application, %s, [{vsn, "1"}]}.`, name)
		}
	}
	dir := t.TempDir()
	require.NoError(t, txtar.Write(archive, dir))
	return dir
}

// compiled runs rebar3, and returns the macros of each module that is then below the folders of a pattern.
func compiled(t *testing.T, dir, args, pattern string) map[string]map[string]string {
	t.Helper()
	command := exec.Command("rebar3", strings.Fields(args)...)
	command.Dir = dir
	command.Env = append(os.Environ(), "HOME="+dir)
	out, err := command.CombinedOutput()
	require.NoError(t, err, "%s", out)

	macros := map[string]map[string]string{}
	note := func(path string, _ fs.DirEntry, err error) error {
		if name, isBeam := strings.CutSuffix(filepath.Base(path), ".beam"); isBeam {
			macros[name] = macrosOf(t, filepath.Join(dir, path))
		}
		return err
	}
	tops, err := fs.Glob(os.DirFS(dir), pattern)
	require.NoError(t, err)
	for _, top := range tops {
		require.NoError(t, fs.WalkDir(os.DirFS(dir), top, note))
	}
	return macros
}

func macrosOf(t *testing.T, path string) map[string]string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	beam, err := beamfile.Parse(data)
	require.NoError(t, err)
	info, err := beam.CompileInfo()
	require.NoError(t, err)
	return info.Defines
}
