package main

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/report"
)

// details are the flags that add to the rows of flows and gaps.
type details struct{ routes, tests bool }

// A flowRow is a flow with the details that were asked for.
type flowRow struct {
	coverage.Flow
	Group int             `json:"group,omitempty"` // of a gap, from 1
	Route []coverage.Step `json:"route,omitempty"`
	Tests []string        `json:"tests,omitempty"`
}

func flowsCommand() *cobra.Command {
	var in measured
	var level level
	var details details
	var uncovered, unpredicted bool
	cmd := &cobra.Command{
		Use:   "flows [PATH...]",
		Short: "List the data flows, with their coverage",
		Long: `List the data flows: each definition with each use that its value can reach at an
awareness level. If there is stored coverage, each says whether a test made it.`,
		Example: `  erlflow flows src/pool.erl --level as
  erlflow flows --function pool:checkin/2 --uncovered --routes
  erlflow flows --json --tests`,
		GroupID: groupCode,
	}
	in.register(cmd)
	in.registerFilter(cmd)
	level.register(cmd)
	asJSON := jsonFlag(cmd)
	cmd.Flags().BoolVar(&details.routes, "routes", false, "give each flow's shortest route")
	cmd.Flags().BoolVar(&details.tests, "tests", false, "name the tests that made each flow")
	cmd.Flags().BoolVar(&uncovered, "uncovered", false, "list only the flows that no test made")
	cmd.Flags().BoolVar(&unpredicted, "unpredicted", false, "list instead the flows that happened although the analysis ruled them out")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c, err := in.coverage(cmd, paths, dataIfStored)
		if err != nil {
			return err
		}
		noteCaveats(cmd, c)
		flows, err := c.Flows(cmd.Context(), level.Level, in.filter)
		if err != nil {
			return err
		}
		if unpredicted {
			faults, err := c.Unpredicted(cmd.Context(), level.Level)
			if flows = slices.Values(faults); err != nil {
				return err
			}
		}
		return details.list(cmd, c, *asJSON, func(yield func(flowRow) bool) {
			for f := range flows {
				if (!uncovered || !f.Covered) && !yield(flowRow{Flow: f}) {
					return
				}
			}
		})
	}
	return cmd
}

func (d details) list(cmd *cobra.Command, c *coverage.Coverage, asJSON bool, rows iter.Seq[flowRow]) (failure error) {
	detailed := func(yield func(flowRow) bool) {
		for row := range rows {
			if d.tests {
				row.Tests = c.TestNames(row.Unit.Flow(row.ID, row.Level))
			}
			if d.routes && asJSON {
				row.Route, failure = row.Flow.Route(cmd.Context())
			}
			if failure != nil || !yield(row) {
				return
			}
		}
	}
	err := list(cmd, detailed, asJSON, func(w io.Writer, row flowRow) {
		report.WriteFlow(w, row.Flow, c.HasData)
		for _, test := range row.Tests {
			fmt.Fprintln(w, "    by", test)
		}
		if d.routes {
			failure = report.WriteRoute(cmd.Context(), w, row.Flow)
		}
	})
	return cmp.Or(err, failure)
}
