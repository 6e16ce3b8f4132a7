package erlparse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
	"erlflow/internal/erltest"
)

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	require.NotEmpty(t, paths, pattern)
	return paths
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// since returns the first release that a case is meant for, which its first line states.
func since(t testing.TB, path string) (release int) {
	t.Helper()
	_, line, _ := strings.Cut(readFile(t, path), "%% OTP ")
	_, err := fmt.Sscanf(line, "%d+", &release)
	require.NoError(t, err, path)
	return release
}

func firstError(diagnostics []source.Diagnostic) source.Diagnostic {
	if i := slices.IndexFunc(diagnostics, func(d source.Diagnostic) bool { return d.Severity == source.Error }); i >= 0 {
		return diagnostics[i]
	}
	return source.Diagnostic{}
}

func parse(text string) (*ast.Module, []source.Diagnostic) {
	return erlparse.Parse("m.erl", erlparse.Options{Files: erlparse.MemoryLoader(map[string]string{"m.erl": text})})
}

func TestLanguageIsAccepted(t *testing.T) {
	opts := erltest.Options(t)
	for _, path := range glob(t, "../testdata/language/*.erl") {
		for opts.Release = since(t, path); opts.Release <= erlparse.NewestRelease; opts.Release++ {
			_, diagnostics := erlparse.Parse(path, opts)
			assert.Zero(t, firstError(diagnostics), "OTP %d", opts.Release)
		}
	}
}

func TestInvalidIsRejectedOnTheRightLine(t *testing.T) {
	for _, path := range glob(t, "../testdata/invalid/*.erl") {
		want := strings.TrimSpace(readFile(t, strings.TrimSuffix(path, ".erl")+".expected"))
		_, diagnostics := erlparse.Parse(path, erlparse.Options{})
		assert.Equal(t, want, strconv.Itoa(firstError(diagnostics).Line), "%s: %v", path, diagnostics)
	}
}

func TestABrokenFormCostsThatFormOnly(t *testing.T) {
	const deep = 200_000
	for name, c := range map[string]struct{ body, message string }{
		"syntax":      {"1 +", "syntax error before: '.'"},
		"scanning":    {"16#", "illegal integer"},
		"macro":       {"?ABSENT", "undefined macro 'ABSENT'"},
		"parentheses": {strings.Repeat("(", deep) + "1" + strings.Repeat(")", deep), "nested too deeply"},
		"operators":   {strings.Repeat("1+", deep) + "1", "nested too deeply"},
		"prefixes":    {strings.Repeat("not ", deep) + "1", "nested too deeply"},
		"binaries":    {strings.Repeat("<< ", deep), "nested too deeply"},
		"calls":       {"f" + strings.Repeat("()", deep), "nested too deeply"},
		"funs":        {strings.Repeat("fun() -> ", deep), "nested too deeply"},
		"tails":       {strings.Repeat("[1|", deep), "nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			m, diagnostics := parse("-module(m).\nbefore() -> f().\nf() -> " + c.body + ".\nbehind() -> f().\n")
			require.Len(t, diagnostics, 1)
			assert.Equal(t, 3, diagnostics[0].Line)
			assert.Contains(t, diagnostics[0].Message, c.message)
			assert.Equal(t, []string{"f"}, m.Lost)
			assert.Len(t, m.Forms, 4)
		})
	}
}

func TestAMissingDotGivesOneError(t *testing.T) {
	m, diagnostics := parse("-module(m).\n-export([f/0, g/0]).\nf() -> ok\ng() -> ok.\n")
	require.Len(t, diagnostics, 1)
	assert.Equal(t, "m.erl:4:1: syntax error before: g", diagnostics[0].String())
	assert.Equal(t, []string{"f", "g"}, m.Lost)
}

func TestUnreadableFiles(t *testing.T) {
	dir := t.TempDir()
	for path, message := range map[string]string{dir: "not a regular file", filepath.Join(dir, "m.erl"): "no such file or directory"} {
		m, diagnostics := erlparse.Parse(path, erlparse.Options{})
		assert.Nil(t, m)
		assert.EqualError(t, firstError(diagnostics), path+":1:1: "+message)
	}
}

func TestParseExprs(t *testing.T) {
	for _, text := range []string{"m:f(1), X", "m:f(1), X.\n"} {
		exprs, files, err := erlparse.ParseExprs("call", text)
		require.NoError(t, err)
		require.Len(t, exprs, 2)
		assert.Equal(t, "m:f(1)", files.Text(exprs[0].Where().Span))
	}
	for text, message := range map[string]string{
		" ": "call:1:1: no expression", "a. b": "call:1:4: syntax error before: b", "f(": "call:1:2: syntax error before: ",
	} {
		_, _, err := erlparse.ParseExprs("call", text)
		assert.EqualError(t, err, message)
	}
}

func TestParseTerms(t *testing.T) {
	terms, err := erlparse.ParseTerms("rebar.config", "\uFEFF{a, -1}.\r\n{b, X}.\r\n[maybe]. {c")
	require.EqualError(t, err, "rebar.config:2:1: bad term")
	require.Len(t, terms, 2)
	assert.Equal(t, []string{"{a, -1}", "[maybe]"}, []string{format.Expr(terms[0]), strings.ReplaceAll(format.Expr(terms[1]), "'", "")})
}

// FuzzParse holds that any text gives a tree whose nodes lie in the source, nested as the tree is, and that the tree can be stored.
func FuzzParse(f *testing.F) {
	for _, path := range glob(f, "../testdata/*/*.erl") {
		f.Add(readFile(f, path))
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, diagnostics := parse(text)
		for _, d := range diagnostics {
			require.Positive(t, d.Line, d.Message)
		}
		for _, form := range m.Forms {
			requireNested(t, m.Files, form)
		}
		erltest.Forms(m)
		_, err := abstract.Decode(abstract.Encode(m))
		require.NoError(t, err)
	})
}

func requireNested(t *testing.T, files *source.FileSet, n ast.Node) {
	outer := n.Where().Span
	ast.Children(n, func(child ast.Node) {
		if inner := child.Where().Span; inner.Start < outer.Start || inner.End < inner.Start || outer.End < inner.End {
			t.Fatalf("%v: %q is not within %q", files.Position(inner.Start), files.Text(inner), files.Text(outer))
		}
		requireNested(t, files, child)
	})
}
