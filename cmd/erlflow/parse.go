package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

func parseCommand() *cobra.Command {
	var in inputs
	cmd := &cobra.Command{
		Use:     "parse [PATH...] --out DIR",
		Short:   "Write each module's abstract forms",
		Long:    "Write each module's abstract forms to DIR/MODULE.etf, as binary_to_term reads them.",
		Example: "  erlflow parse src --out forms",
		GroupID: groupCode,
	}
	in.register(cmd)
	dir := cmd.Flags().String("out", "", "write to `DIR`")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if *dir == "" {
			return errors.New("name the folder to write to with --out")
		}
		p, err := in.open(cmd, paths)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(*dir, 0o777); err != nil {
			return err
		}
		diagnostics, err := p.AbstractForms(cmd.Context(), func(module string) (io.WriteCloser, error) {
			return os.Create(filepath.Join(*dir, module+".etf"))
		})
		printFaults(cmd, diagnostics)
		return err
	}
	return cmd
}
