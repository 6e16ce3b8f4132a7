// Package erltest lets tests put questions to the Erlang that is on PATH.
package erltest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"erlflow/erlparse/etf"
)

// Eval returns the value of Erlang expressions, in which the variable In is bound to input.
func Eval(t testing.TB, exprs string, input etf.Term) etf.Term {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "in"), etf.Encode(input), 0o600))
	script := `{ok, InBytes} = file:read_file("in"), In = binary_to_term(InBytes),
		ok = file:write_file("out", term_to_binary(begin ` + exprs + ` end)), halt().`
	cmd := exec.CommandContext(t.Context(), "erl", "+fnu", "+sbwt", "none", "-noshell", "-eval", script)
	cmd.Dir = dir
	log, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", log)
	data, err := os.ReadFile(filepath.Join(dir, "out"))
	require.NoError(t, err)
	value, err := etf.Decode(data)
	require.NoError(t, err)
	return value
}

// Release returns the number of the OTP release.
func Release(t testing.TB) int {
	t.Helper()
	return int(Eval(t, "list_to_integer(erlang:system_info(otp_release))", 0).(int64))
}

// Text returns the string that term holds.
func Text(t testing.TB, term etf.Term) string {
	t.Helper()
	text, ok := etf.Text(term)
	require.True(t, ok, "%v is no string", term)
	return text
}
