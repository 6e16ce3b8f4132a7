package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
)

// inputs are the flags of every command that reads source.
type inputs struct {
	config     project.Config
	defines    []string
	graphsOnly bool // the command needs no trees
}

func (in *inputs) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.config.Includes, "include-dir", "I", nil, "search `DIR` for headers")
	flags.StringArrayVarP(&in.defines, "define", "D", nil, "define the macro `NAME[=VALUE]`")
	flags.IntVar(&in.config.Release, "otp", 0, "read the language of OTP `N` (default: that of the installation being read, else of erl, else the newest)")
}

// registerSelection adds the flags that choose what is measured.
func (in *inputs) registerSelection(cmd *cobra.Command) {
	flags := cmd.Flags()
	selection := &in.config.Selection
	flags.Var((*patterns)(&selection.Only), "only", "measure only the code that `PATTERN` names: @app, module, module:name/2 or a path, with wildcards")
	flags.Var((*patterns)(&selection.Exclude), "exclude", "leave out the code that `PATTERN` names")
	flags.BoolVar(&selection.Generated, "generated", false, "measure generated code too")
}

// load reads the modules at the paths, and prints the faults that it works around.
func (in *inputs) load(cmd *cobra.Command, paths []string) (*snapshot.Snapshot, error) {
	s, err := in.loadQuietly(cmd, paths)
	if err == nil {
		printFaults(cmd, s.Diagnostics)
	}
	return s, err
}

// loadQuietly is for when a build may supply what the source lacks, such as macros and generated headers.
func (in *inputs) loadQuietly(cmd *cobra.Command, paths []string) (*snapshot.Snapshot, error) {
	p, err := in.open(cmd, paths)
	if err != nil {
		return nil, err
	}
	load := snapshot.Load
	if in.graphsOnly {
		load = snapshot.LoadGraphs
	}
	s, err := load(cmd.Context(), p)
	if err != nil {
		return nil, err
	}
	if len(s.Modules) == 0 {
		printFaults(cmd, s.Diagnostics)
		return nil, errors.New("none of the modules can be read")
	}
	return s, nil
}

// open finds the modules at the paths, and prints what is wrong with their build files.
func (in *inputs) open(cmd *cobra.Command, paths []string) (*project.Project, error) {
	in.config.Defines = map[string]string{}
	for _, define := range in.defines {
		name, value, _ := strings.Cut(define, "=")
		in.config.Defines[name] = value
	}
	p, err := project.Open(orHere(paths), in.config)
	if err != nil {
		return nil, err
	}
	printDiagnostics(cmd, p.Warnings)
	return p, nil
}

func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}
