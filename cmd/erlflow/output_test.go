package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"

	"erlflow/erlparse/source"
)

func TestManyFaultsShrinkToEachFilesFirst(t *testing.T) {
	fault := func(file, message string) []source.Diagnostic {
		return []source.Diagnostic{{Position: source.Position{File: file, Line: 1, Column: 1}, Severity: source.Error, Message: message}}
	}
	printed := func(consequences int) string {
		var stderr strings.Builder
		cmd := new(cobra.Command)
		cmd.SetErr(&stderr)
		printFaults(cmd, slices.Concat(fault("a.erl", "cause"), slices.Repeat(fault("a.erl", "consequence"), consequences), fault("b.erl", "other")))
		return stderr.String()
	}
	assert.Equal(t, "a.erl:1:1: cause\na.erl:1:1: consequence\nb.erl:1:1: other\n", printed(1))
	assert.Equal(t, "a.erl:1:1: cause\nb.erl:1:1: other\nerlflow: and 60 more in these files; erlflow check lists all\n", printed(60))
}
