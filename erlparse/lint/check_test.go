package lint_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/lint"
	"erlflow/erlparse/source"
	"erlflow/internal/erltest"
)

// verdicts returns the errors in a file, by the compiler and by us, as line:column: message.
func verdicts(t *testing.T, path string, opts erlparse.Options) (theirs, ours []string) {
	t.Helper()
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	for _, e := range erltest.Eval(t, `{error, Files, _} = compile:file(In, [basic_validation, return]),
		[lists:flatten(io_lib:format("~w:~w: ~ts", [L, C, M:format_error(E)])) || {_, Es} <- Files, {{L, C}, M, E} <- Es]`,
		etf.String(path)).(etf.List) {
		theirs = append(theirs, gist(erltest.Text(t, e)))
	}
	_, diagnostics := erlparse.Parse(path, opts)
	for _, d := range diagnostics {
		ours = append(ours, gist(fmt.Sprintf("%d:%d: %s", d.Line, d.Column, d.Message)))
	}
	slices.Sort(theirs)
	slices.Sort(ours)
	return slices.Compact(theirs), ours
}

// gist drops the advice that some releases add to a message.
func gist(message string) string {
	for _, advice := range []string{", did you mean", "\nunless", " unless the experimental"} {
		message, _, _ = strings.Cut(message, advice)
	}
	return strings.ReplaceAll(message, "\n", " ")
}

func TestErrorsAreTheCompilers(t *testing.T) {
	opts := erltest.Options(t)
	paths, _ := filepath.Glob("testdata/*.erl")
	require.NotEmpty(t, paths)
	specific, _ := filepath.Glob(fmt.Sprintf("testdata/%d/*.erl", opts.Release))
	for _, path := range append(paths, specific...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			theirs, ours := verdicts(t, path, opts)
			assert.Equal(t, strings.Join(theirs, "\n"), strings.Join(ours, "\n"))
		})
	}
}

// In the shapes of random code, E stands for an expression, P for a pattern and V for a variable.
var (
	exprShapes = []string{
		"V", "(P = E)", "(V = E)", "(V = E)", "{E, E}", "[E | E]", "#{E => E}", "<<(E):(E)>>", "(E)(E)", "begin E, E end",
		"(E andalso E)", "(catch E)", "case E of P -> E; P when V -> E end", "if V -> E; true -> E end",
		"receive P -> E after E -> E end", "try E of P -> E catch P -> E after E end",
		"fun(P) -> E; (P) -> E end", "fun V(P) -> E end", "[E || P <- E, begin E end]",
	}
	patternShapes = []string{"V", "V", "_", "{P, P}", "#{V := P}", "<<V, V:V>>"}
)

func expand(random *rand.Rand, shape string, depth int) string {
	var b strings.Builder
	for _, c := range shape {
		switch {
		case c == 'V' || c == 'P' && depth <= 0:
			b.WriteByte("ABXY"[random.IntN(4)])
		case c == 'E' && depth <= 0:
			b.WriteString("ok")
		case c == 'E':
			b.WriteString(expand(random, exprShapes[random.IntN(len(exprShapes))], depth-1-random.IntN(2)))
		case c == 'P':
			b.WriteString(expand(random, patternShapes[random.IntN(len(patternShapes))], depth-2))
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}

// After its first error in a function the compiler's recovery is arbitrary, so only verdicts are compared.
func TestRandomScopes(t *testing.T) {
	const functions = 4000
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("-module(random_scopes).\n")
	for i := range functions {
		text = fmt.Appendf(text, "f%d(A, B) -> %s.\n", i, expand(random, "E, E, V", 1+i%3))
	}
	path := filepath.Join(t.TempDir(), "random_scopes.erl")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	theirs, ours := verdicts(t, path, erltest.Options(t))
	rejected := func(errors []string) map[string]bool {
		lines := map[string]bool{}
		for _, e := range errors {
			line, _, _ := strings.Cut(e, ":")
			lines[line] = true
		}
		return lines
	}
	want, got := rejected(theirs), rejected(ours)
	assert.InDelta(t, functions/2, len(want), functions/3, "both verdicts are common")
	for i, line := range strings.Split(string(text), "\n") {
		assert.Equal(t, want[fmt.Sprint(i+1)], got[fmt.Sprint(i+1)], line)
	}
}

func parse(text string, release int) (*ast.Module, []source.Diagnostic) {
	return erlparse.Parse("m.erl", erlparse.Options{Release: release, Files: erlparse.MemoryLoader(map[string]string{"m.erl": text})})
}

func TestWhatAnErrorCosts(t *testing.T) {
	for name, c := range map[string]struct {
		text     string
		messages []string
		broken   []string
	}{
		"an unbound variable breaks its function": {
			"-module(m). f() -> X. g() -> f().", []string{"m.erl:1:20: variable 'X' is unbound"}, []string{"f"}},
		"an undefined function does not": {
			"-module(m). f() -> g().", []string{"m.erl:1:20: function g/0 undefined"}, nil},
		"a bad default breaks those who build the record": {
			"-module(m). -record(r, {a = #r{}}). f() -> #r{}. g(#r{}) -> ok.", []string{"m.erl:1:29: record r undefined"}, []string{"f"}},
		"a lost function is not missed": {
			"-module(m). -export([f/0]). -spec f() -> ok. f() -> ). g() -> f().", []string{"m.erl:1:53: syntax error before: ')'"}, nil},
		"no module":     {"f() -> ok.", []string{"m.erl:1:1: no module definition"}, nil},
		"an empty file": {"", []string{"m.erl:1:1: no module definition"}, nil},
		"a foreign transform may supply anything": {
			"-module(m). -compile({parse_transform, cut}). -export([h/0]). f() -> h(_, _). g() -> h().",
			[]string{"m.erl:1:72: Warning: variable '_' is unbound before the parse transform cut; this form is analyzed only once it is compiled"},
			[]string{"f"}},
	} {
		t.Run(name, func(t *testing.T) {
			m, diagnostics := parse(c.text, 0)
			var messages, broken []string
			for _, d := range diagnostics {
				messages = append(messages, d.String())
			}
			for _, form := range m.Forms {
				if f, ok := form.(*ast.Function); ok && f.Broken {
					broken = append(broken, f.Name)
				}
			}
			assert.Equal(t, c.messages, messages)
			assert.Equal(t, c.broken, broken)
		})
	}
}

// library returns the modules of the installed stdlib, with their diagnostics.
func library(t testing.TB) (modules []*ast.Module, diagnostics []source.Diagnostic) {
	t.Helper()
	opts := erltest.Options(t)
	stdlib, _ := opts.LibDir("stdlib")
	kernel, _ := opts.LibDir("kernel")
	opts.Includes = []string{filepath.Join(stdlib, "include"), filepath.Join(kernel, "include")}
	paths, _ := filepath.Glob(filepath.Join(stdlib, "src", "*.erl"))
	require.NotEmpty(t, paths, "OTP's sources are installed")
	for _, path := range paths {
		m, found := erlparse.Parse(path, opts)
		modules = append(modules, m)
		diagnostics = append(diagnostics, found...)
	}
	return modules, diagnostics
}

func TestNoErrorInStdlib(t *testing.T) {
	_, diagnostics := library(t)
	assert.Empty(t, slices.DeleteFunc(diagnostics, func(d source.Diagnostic) bool { return d.Severity != source.Error }))
}

func BenchmarkCheck(b *testing.B) {
	modules, _ := library(b)
	for b.Loop() {
		for _, m := range modules {
			lint.Check(m)
		}
	}
}
