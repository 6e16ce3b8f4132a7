package main

import (
	"slices"

	"github.com/spf13/cobra"

	"erlflow/analysis/wire"
	"erlflow/erlparse/source"
)

func checkCommand() *cobra.Command {
	var in inputs
	cmd := &cobra.Command{
		Use:     "check [PATH...]",
		Short:   "Report the errors in the source, as the compiler would",
		Long:    "Report the errors in the source, as the compiler would. The exit status is 1 if there is one.",
		Example: "  erlflow check\n  erlflow check src/pool.erl -I include -D DEBUG --otp 27",
		GroupID: groupCode,
	}
	in.register(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		p, err := in.open(cmd, paths)
		if err != nil {
			return err
		}
		diagnostics, err := p.Check(cmd.Context())
		if err != nil {
			return err
		}
		err = list(cmd, slices.Values(diagnostics), *asJSON, wire.DiagnosticOf, printLine)
		if err == nil && source.HasErrors(diagnostics) {
			return exitStatus(statusFailed)
		}
		return err
	}
	return cmd
}
