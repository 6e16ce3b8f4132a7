package main

import (
	"strings"

	"github.com/spf13/cobra"

	"erlflow/analysis/project"
)

// inputs are the flags of every command that reads source.
type inputs struct {
	config  project.Config
	defines []string
}

func (in *inputs) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.config.Includes, "include-dir", "I", nil, "search `DIR` for headers")
	flags.StringArrayVarP(&in.defines, "define", "D", nil, "define the macro `NAME[=VALUE]`")
	flags.IntVar(&in.config.Release, "otp", 0, "read the language of OTP `N` (default: that of the installation being read, else of erl, else the newest)")
}

// open finds the modules at the paths, and prints what is wrong with their build files.
func (in *inputs) open(cmd *cobra.Command, paths []string) (*project.Project, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	in.config.Defines = map[string]string{}
	for _, define := range in.defines {
		name, value, _ := strings.Cut(define, "=")
		in.config.Defines[name] = value
	}
	p, err := project.Open(paths, in.config)
	if err != nil {
		return nil, err
	}
	printDiagnostics(cmd, p.Warnings)
	return p, nil
}
