package editors_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestNeovim runs testdata/plugin_test.lua, in which the plugin starts the real program.
func TestNeovim(t *testing.T) {
	home := t.TempDir()
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", home, "erlflow/cmd/erlflow").CombinedOutput()
	require.NoError(t, err, "%s", out)
	here, err := os.Getwd()
	require.NoError(t, err)

	nvim := exec.CommandContext(t.Context(), "nvim", "--clean", "--headless", "-n",
		"--cmd", "lua vim.opt.runtimepath:append(vim.env.EDITORS .. '/nvim')", "-c", "lua dofile(vim.env.EDITORS .. '/testdata/plugin_test.lua')", "-c", "cquit")
	nvim.Dir = coveredMail(t)
	nvim.Env = append(os.Environ(), "EDITORS="+here, "PATH="+home+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"HOME="+home, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=", "ERLFLOW_CACHE=", "ERLFLOW_TOKEN=")
	out, err = nvim.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "all passed")
}
