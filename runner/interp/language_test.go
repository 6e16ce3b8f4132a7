package interp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/internal/erltest"
	"erlflow/runner/interp"
)

// refused gives, for each language case that is beyond the interpreter, the function at which it must stop.
var refused = map[string]string{"otp_ets": "ets:", "otp_gen_statem": "gen_statem:start", "otp_supervisor": "supervisor:start_link"}

func languageCases(t testing.TB) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../testdata/language/*.erl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	cases := map[string]string{}
	for _, path := range paths {
		cases[strings.TrimSuffix(filepath.Base(path), ".erl")] = path
	}
	return cases
}

func TestLanguageCasesGiveTheCompilersResults(t *testing.T) {
	libDir := erltest.Options(t).LibDir
	for name, path := range languageCases(t) {
		t.Run(name, func(t *testing.T) {
			t.Chdir(filepath.Dir(path))
			tree := parse(t, name+".erl", erlparse.Options{LibDir: libDir})
			run := execute(t, interp.Config{Calls: []string{fmt.Sprintf(`io:format("~w~n", [%s:run()])`, name)}}, tree)
			if function, ok := refused[name]; ok {
				assert.Contains(t, run.Stopped, "does not implement "+function)
				return
			}
			expected, err := os.ReadFile(name + ".expected")
			require.NoError(t, err)
			assert.Equal(t, "ok", run.value(t))
			assert.Contains(t, strings.Split(run.output, "\n"), strings.TrimSpace(string(expected)))
		})
	}
}

func TestNativeRecordsAcrossModules(t *testing.T) {
	const owner = `-module(owner). -export([secret/0]). -export_record([open]).
		-record #open{a = 1 + 1, b}. -record #secret{a = 1}. secret() -> #secret{}.`
	for expr, want := range map[string]string{
		"#owner:open{b = 3}":                              "#owner:open{a = 2,b = 3}",
		"#owner:open{}":                                   "{novalue,{{owner,open},b}}",
		"#owner:secret{}":                                 "{badrecord,{owner,secret}}",
		"(owner:secret())#owner:secret.a":                 "{badrecord,#owner:secret{a = 1}}",
		"[x || #owner:secret{} <- [owner:secret()]]":      "[x]",
		"[A || #owner:secret{a = A} <- [owner:secret()]]": "[]",
	} {
		assert.Equal(t, want, call(t, "try "+expr+" catch error:Reason -> Reason end", owner).value(t))
	}
}

func TestZippedGeneratorsEnd(t *testing.T) {
	assert.Equal(t, "[{1,a}]", call(t, "[{X, Y} || <<X>> <= <<1, 2>> && Y <- [a]]").value(t))
	assert.Contains(t, call(t, "[K || K := _ <- #{1 => 2, 3 => 4} && _ <- [a]]").Tests[0].Message, "{bad_generators,{{3,4,none},[]}}")
}
