package editors_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestManualsSettingsAreTheDefaults(t *testing.T) {
	manual, err := os.ReadFile("../docs/editors.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```lua\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	require.Len(t, blocks, 2)
	install := strings.Replace(blocks[0][1], "/path/to/erlflow", "..", 1)
	setup := blocks[1][1]

	script := filepath.Join(t.TempDir(), "init.lua")
	require.NoError(t, os.WriteFile(script, []byte(install+`
		local defaults = vim.deepcopy(require("erlflow.config"))
		`+setup+`
		assert(vim.deep_equal(defaults, require("erlflow.config")), "the settings have changed")
		vim.cmd("quit")`), 0o666))
	out, err := exec.CommandContext(t.Context(), "nvim", "--clean", "--headless", "-n", "-S", script, "-c", "cquit").CombinedOutput()
	require.NoError(t, err, "%s", out)
}
