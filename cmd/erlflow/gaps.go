package main

import (
	"cmp"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"erlflow/analysis/report"
)

// terminalGroups keeps the most useful groups from scrolling out of sight.
const terminalGroups = 5

func gapsCommand() *cobra.Command {
	var in measured
	var level level
	var details details
	cmd := &cobra.Command{
		Use:   "gaps [PATH...]",
		Short: "Show what to test next",
		Long: `Show what to test next: the flows whose definition and use have both run, although
no test took a value from one to the other. Line coverage cannot see these.

Gaps that one new test is likely to close are grouped, and the most useful come first.`,
		Example: `  erlflow gaps --limit 5
  erlflow gaps --function pool:checkin/2 --routes
  erlflow gaps --since origin/main --json`,
		GroupID: groupCoverage,
	}
	in.register(cmd)
	in.registerFilter(cmd)
	level.register(cmd)
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().Uint("limit", 0, "show only the first `N` groups; 0 for all (default: "+strconv.Itoa(terminalGroups)+" on a terminal)")
	cmd.Flags().BoolVar(&details.routes, "routes", false, "give the route of every gap, also of those that share their definition with another")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c, err := in.coverage(cmd, paths, dataRequired)
		if err != nil {
			return err
		}
		groups, err := c.Gaps(cmd.Context(), level.Level, in.filter)
		if err != nil {
			return err
		}
		defer noteCaveats(cmd, c)
		defer note(cmd, "%s in %s at the level %s", report.Plural(report.CountGaps(groups), "gap"), report.Plural(len(groups), "group"), level.Level)
		if !cmd.Flags().Changed("limit") && !*asJSON && term.IsTerminal(int(os.Stdout.Fd())) {
			*limit = terminalGroups
		}
		if 0 < *limit && *limit < uint(len(groups)) {
			groups = groups[:*limit]
			defer note(cmd, "showing %s; --limit 0 shows all", report.Plural(len(groups), "group"))
		}
		if !*asJSON {
			return printTo(cmd, func(w io.Writer) error { return report.WriteGaps(cmd.Context(), w, groups, details.routes) })
		}
		return printTo(cmd, func(w io.Writer) error {
			for i, group := range groups {
				for _, gap := range group.Gaps {
					if err := cmp.Or(details.writeJSON(cmd.Context(), w, c, gap, i+1), cmd.Context().Err()); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	return cmd
}
