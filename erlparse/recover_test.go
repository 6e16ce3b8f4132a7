package erlparse_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
)

// recovered returns the sound functions of a module that is read as an editor's is.
func recovered(forms string) (functions []string, diagnostics []source.Diagnostic) {
	files := erlparse.MemoryLoader(map[string]string{"m.erl": "-module(m).\n" + forms})
	m, diagnostics := erlparse.Parse("m.erl", erlparse.Options{Files: files, Recover: true})
	for _, form := range m.Forms {
		if f, ok := form.(*ast.Function); ok && !f.Broken {
			functions = append(functions, f.Name)
		}
	}
	return functions, diagnostics
}

func TestRecover(t *testing.T) {
	for forms, want := range map[string]string{
		"f() -> ok\ng() -> f().\n":                           "g",
		"f() -> \"open\ng() -> \"a. b\".\nh() -> ok.\n":      "g h",
		"f(1) -> {;\nf(2) -> ok.\ng() -> ok.\n":              "g",
		"f(X) -> [\nf(X, {Y, Z}) when Y -> {X, Z}.\n":        "f",
		"f() ->\ng(1) +,\ng(2).\ng(X) -> X.\n":               "g",
		"-record(a, {\n-define(B, 1).\n'g'() -> ?B.\n":       "g",
		"-spec f(\nf() -> ok.\n":                             "f",
		"-doc \"\"\"\nf() -> no.\n\"\"\".\ng() -> \"ok\".\n": "g",
	} {
		functions, diagnostics := recovered(forms)
		assert.Equal(t, want, strings.Join(functions, " "), forms)
		assert.LessOrEqual(t, len(diagnostics), 1, forms)
	}
}

func FuzzRecover(f *testing.F) {
	f.Add("f(X) -> case X of\n-spec g() -> a.\ng() -> 'b\n-ifdef(A).\nh() -> \"c\".\n")
	f.Fuzz(func(t *testing.T, forms string) {
		_, diagnostics := recovered(forms)
		for _, d := range diagnostics {
			require.Positive(t, d.Line, d.Message)
		}
	})
}
