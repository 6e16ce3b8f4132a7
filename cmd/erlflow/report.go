package main

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"erlflow/analysis/report"
)

func reportCommand() *cobra.Command {
	var in measured
	var goals goals
	var by string
	options := report.Options{Format: report.Text}
	cmd := &cobra.Command{
		Use:   "report [PATH...]",
		Short: "Report the stored coverage",
		Long: `Report the stored coverage, for people or for other tools. Coverage of code that
has changed since it was measured is never credited, and the report says so.`,
		Example: `  erlflow report --by function
  erlflow report --format html --out coverage.html
  erlflow report --format lcov --out lcov.info --fail-under lines=90
  erlflow report --format markdown --since origin/main --fail-under 75`,
		GroupID: groupCoverage,
	}
	in.register(cmd)
	in.registerFilter(cmd)
	goals.register(cmd)
	enumFlag(cmd, &options.Format, "format", "write in `FORMAT`: %s", report.Formats...)
	enumFlag(cmd, &by, "by", "in text and markdown, give a row to each `UNIT`: %s (default: function if there is one module)", "module", "function")
	out := outFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := goals.parse(); err != nil {
			return err
		}
		c, err := in.coverage(cmd, paths, dataRequired)
		if err != nil {
			return err
		}
		goals.bare = !options.Format.ShowsFlows()
		goals.recommend = options.Format.ShowsAll()
		s, err := goals.summary(cmd, c, in.filter, options.Format.Shows)
		if err != nil {
			return err
		}
		options.Functions = by == "function" || by == "" && len(s.Modules) == 1
		options.Time = time.Now()
		if err := out(func(w io.Writer) error { return report.Write(cmd.Context(), w, s, options) }); err != nil {
			return err
		}
		if options.Format != report.Text {
			noteCaveats(cmd, c)
		}
		return goals.check(cmd, s)
	}
	return cmd
}
