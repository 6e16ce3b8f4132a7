package server_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/server/servertest"
)

// TestManualsExamples runs each line of the manual that calls api, and looks for the comment below it in the answer.
func TestManualsExamples(t *testing.T) {
	manual, err := os.ReadFile("../docs/api.md")
	require.NoError(t, err)
	s := start(t)
	helper := regexp.MustCompile(`(?m)^api\(\) .*$`).Find(manual)
	examples := regexp.MustCompile(`(?m)^(api .*)\n# (.*)$`).FindAllStringSubmatch(string(manual), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		shell := exec.CommandContext(t.Context(), "sh", "-c", string(helper)+"\n"+example[1])
		shell.Env = append(os.Environ(), "ERLFLOW_URL="+s.URL, "ERLFLOW_TOKEN="+servertest.Token, "no_proxy=*")
		out, err := shell.CombinedOutput()
		require.NoError(t, err, "%s: %s", example[1], out)
		assert.Contains(t, string(out), example[2], example[1])
	}
}
