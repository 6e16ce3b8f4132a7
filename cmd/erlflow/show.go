package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"erlflow/analysis/snapshot"
	"erlflow/erlparse/format"
)

func showCommand() *cobra.Command {
	in := inputs{graphsOnly: true}
	var filter snapshot.Filter
	cmd := &cobra.Command{
		Use:   "show [PATH...]",
		Short: "Print functions in named-definition form",
		Long: `Print functions in named-definition form, which is what the analysis reads: each
subexpression has a variable, and each function has one clause.`,
		Example: "  erlflow show src/pool.erl --function pool:checkin/2",
		GroupID: groupCode,
	}
	in.register(cmd)
	functionFlag(cmd, &filter)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		s, err := in.load(cmd, paths)
		if err != nil {
			return err
		}
		functions, err := s.Functions(filter)
		if err != nil {
			return err
		}
		return printTo(cmd, func(w io.Writer) error {
			for i, f := range functions {
				if i > 0 {
					fmt.Fprintln(w)
				}
				if i == 0 || f.Module != functions[i-1].Module {
					fmt.Fprintf(w, "-module(%s).\n\n", format.Atom(f.Module.Name))
				}
				fmt.Fprint(w, f.Module.Graph.FormatFunc(f.ID))
			}
			return nil
		})
	}
	return cmd
}

func functionFlag(cmd *cobra.Command, filter *snapshot.Filter) {
	cmd.Flags().Var((*patterns)(&filter.Code), "function", "show only what touches `M:F/A`, or the code that any pattern of --only names")
}
