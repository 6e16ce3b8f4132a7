package preprocess_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/preprocess"
	"erlflow/erlparse/source"
)

type files = map[string]string

// read reads m.erl among the files.
func read(files files, opts preprocess.Options) (*ast.Module, []source.Diagnostic) {
	opts.Release = 29
	opts.Files = preprocess.MemoryLoader(files)
	return preprocess.Read("m.erl", opts)
}

func functions(m *ast.Module) (found []*ast.Function) {
	for _, form := range m.Forms {
		if f, ok := form.(*ast.Function); ok {
			found = append(found, f)
		}
	}
	return found
}

// result returns the first expression of the last function.
func result(t *testing.T, m *ast.Module) string {
	t.Helper()
	fs := functions(m)
	require.NotEmpty(t, fs)
	return format.Expr(fs[len(fs)-1].Clauses[0].Body[0])
}

func TestSpansThroughMacros(t *testing.T) {
	m, diagnostics := read(files{
		"h.hrl": "-define(ONE, 1). -define(SWAP(A, B), {B, A, ?ONE}).",
		"m.erl": `-include("h.hrl"). f(X) -> ?SWAP(X + ?ONE, g(?LINE)).`,
	}, preprocess.Options{})
	require.Empty(t, diagnostics)
	var texts []string
	ast.Walk(functions(m)[0].Clauses[0].Body[0], func(n ast.Node) bool {
		texts = append(texts, m.Files.Text(n.Where().Span))
		return true
	})
	const call = "?SWAP(X + ?ONE, g(?LINE))"
	assert.Equal(t, []string{call, "g(?LINE)", "g", "?LINE", "X + ?ONE", "X", "?ONE", call}, texts)
}

func TestTestOnly(t *testing.T) {
	m, diagnostics := read(files{"h.hrl": "test_header() -> ok.", "m.erl": `
		always() -> ok.
		-ifdef(TEST). test_ifdef() -> ok. -include("h.hrl"). -ifndef(OTHER). test_nested() -> ok. -endif. -endif.
		-ifndef(EUNIT). -else. test_else() -> ok. -endif.
		-if(defined(TEST) andalso ?OTP_RELEASE > 20). test_if() -> ok. -endif.
		-if(false). -elif(?TEST). test_elif() -> ok. -endif.
		-if(defined(TEST) orelse ?OTP_RELEASE > 20). either() -> ok. -endif.
		-ifdef(MODULE_ONLY). -else. other() -> ok. -endif.`,
	}, preprocess.Options{Defines: map[string]string{"TEST": "", "EUNIT": ""}})
	require.Empty(t, diagnostics)
	require.Len(t, functions(m), 9)
	for _, f := range functions(m) {
		assert.Equal(t, strings.HasPrefix(f.Name, "test_"), f.TestOnly, f.Name)
	}
}

func TestOptions(t *testing.T) {
	m, diagnostics := read(files{"inc/h.hrl": "-define(H, h).", "m.erl": `-include("h.hrl"). f() -> [?A, ?B, ?H, else].`}, preprocess.Options{
		Defines:  map[string]string{"A": "", "B": `{1, "b"}`, "C": "f(", "LINE": "1"},
		Includes: []string{"absent", "inc"},
		Features: map[string]bool{"maybe_expr": false},
	})
	assert.Equal(t, `[true, {1, "b"}, h, 'else']`, result(t, m))
	assert.Equal(t, "[m.erl:1:1: the value of macro 'C' is no term: f( m.erl:1:1: redefining predefined macro 'LINE']", fmt.Sprint(diagnostics))
}

func TestEncodings(t *testing.T) {
	for text, message := range map[string]string{
		"\uFEFFf() ->\r\n \"é\".\r\n":                       "",
		"%% -*- coding: Latin-1 -*-\nf() -> \"\xe9\".":      "",
		"\n%% coding = latin-1-unix\nf() -> \"\xe9\".":      "",
		"%% coding: utf-8\n%% coding: latin-1\nf()->\"é\".": "",
		"f() ->\r\"é\".\r":                                  "m.erl:1:7: Warning: lines end in a carriage return alone",
		"\n\n%% coding: latin-1\nf() -> \"\xe9\".":          "m.erl:4:9: cannot translate from UTF-8",
	} {
		m, diagnostics := read(files{"m.erl": text}, preprocess.Options{})
		assert.Equal(t, `"é"`, result(t, m), text)
		assert.Equal(t, message == "", diagnostics == nil, text)
		assert.Contains(t, fmt.Sprint(diagnostics), message)
	}
}

func TestMemoryLoaderKnowsNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "h.hrl")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	t.Setenv("DIR", "known")
	_, diagnostics := read(files{"known/h.hrl": "", "m.erl": fmt.Sprintf(`-include(%q). -include("$DIR/h.hrl").`, path)}, preprocess.Options{})
	require.Len(t, diagnostics, 2)
	for _, d := range diagnostics {
		assert.Contains(t, d.Message, "can't find include file")
	}
}

func TestDiskLoader(t *testing.T) {
	t.Chdir(t.TempDir())
	newLoader := func() *preprocess.Loader {
		return preprocess.DiskLoader(files{"m.erl": `-include("h.hrl"). f() -> ?H.`}).WithFallback("h.hrl", "-define(H, fallback).")
	}
	loader := newLoader()
	value := func() string {
		m, _ := preprocess.Read("m.erl", preprocess.Options{Release: 29, Files: loader})
		return format.Expr(functions(m)[0].Clauses[0].Body[0])
	}
	require.NoError(t, os.WriteFile("m.erl", []byte("f() -> hidden_by_the_buffer."), 0o600))
	assert.Equal(t, "fallback", value())
	require.NoError(t, os.WriteFile("h.hrl", []byte("-define(H, disk)."), 0o600))
	assert.Equal(t, "fallback", value(), "the search is cached")
	loader = newLoader()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { assert.Equal(t, "disk", value()) })
	}
	group.Wait()
}

func TestConsulted(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("DIR", "set")
	loader := preprocess.DiskLoader(files{"m.erl": `-include("$DIR/h.hrl").`, "a/set/h.hrl": ""})
	preprocess.Read("m.erl", preprocess.Options{Release: 29, Files: loader, Includes: []string{"a", "b"}})
	headers, variables := loader.Consulted()
	assert.Equal(t, []string{"a/set/h.hrl", "set/h.hrl"}, headers)
	assert.Equal(t, []string{"DIR"}, variables)
}

// chain returns the definitions that a format gives for each number up to n and the one before it.
func chain(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i+1, i)
	}
	return b.String()
}

func TestRunawaysAreCutShort(t *testing.T) {
	const tooLarge = "is too large or does not end"
	doubling := "-define(M0, 1).\n" + chain("-define(M%d, {?M%d, ?M%[2]d}).", 60)
	for name, c := range map[string]struct{ text, message string }{
		"doubling":         {doubling + "f() -> ?M60.", tooLarge},
		"many forms":       {doubling + strings.Repeat("f() -> ?M60.\n", 2000), tooLarge},
		"self-application": {"-define(A(M), ?M(M)). f() -> ?A(A).", tooLarge},
		"stringifying":     {"-define(M0(X), X).\n" + chain("-define(M%d(X), ?M%d(??X)).", 60) + "f() -> ?M60(a).", tooLarge},
		"nested calls":     {"-define(A(X), X). f() -> " + strings.Repeat("?A(", 50_000) + "1" + strings.Repeat(")", 50_000) + ".", tooLarge},
		"a nested body":    {"-define(A, " + strings.Repeat("?B(", 50_000) + "1" + strings.Repeat(")", 50_001) + ".", tooLarge},
		"a long chain":     {chain("-define(M%d, ?M%d).", 20_000) + "f() -> ?M20000.", tooLarge},
		"inclusion":        {`-include("h.hrl").`, "too much is included"},
	} {
		t.Run(name, func(t *testing.T) {
			m, diagnostics := read(files{
				"m.erl": c.text + "\n-define(OK, ok). last() -> ?OK.", "h.hrl": strings.Repeat("-include(\"h.hrl\").\n", 20),
			}, preprocess.Options{})
			require.NotEmpty(t, diagnostics)
			assert.Contains(t, diagnostics[len(diagnostics)-1].Message, c.message)
			assert.Equal(t, "ok", result(t, m))
		})
	}
}

// FuzzRead holds that a text gives the same forms and as many faults in a header, where it is cached, as in the module.
func FuzzRead(f *testing.F) {
	f.Add("-define(A(X, Y), {??X, Y, ?B}). -define(B, ?FUNCTION_ARITY). f([]) -> ?A(fun() -> a, b end, ?LINE).")
	f.Add("-feature(maybe_expr, disable). -if(1 bsl 2 > hd([0.5]) andalso defined(A)). f() -> else. -elif({a} < #{}). -else. -endif.")
	f.Add(`-file("x", 7). -doc {file, "d"}. -warning(w). -undef(A). -ifdef(A).`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") {
			text = "" // the depth differs
		}
		direct, want := read(files{"m.erl": text}, preprocess.Options{})
		included, got := read(files{"m.erl": `-include("h.hrl").`, "h.hrl": text}, preprocess.Options{})
		assert.Len(t, got, len(want))
		assert.Len(t, functions(included), len(functions(direct)))
	})
}
