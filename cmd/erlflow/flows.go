package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/report"
	"erlflow/analysis/wire"
)

// details are the flags that add to what is listed of flows and gaps.
type details struct{ routes, tests bool }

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
			if err != nil {
				return err
			}
			flows = slices.Values(faults)
		}
		return printEach(cmd, flows, func(w io.Writer, f coverage.Flow) error {
			switch {
			case uncovered && f.Covered:
				return nil
			case *asJSON:
				return details.writeJSON(cmd.Context(), w, c, f, 0)
			default:
				return details.writeText(cmd.Context(), w, c, f)
			}
		})
	}
	return cmd
}

// testsOf returns the names of the tests that made a flow, if those are asked for.
func (d details) testsOf(c *coverage.Coverage, f coverage.Flow) []string {
	if !d.tests {
		return nil
	}
	return c.TestNames(f.Tally())
}

// writeJSON writes a flow, or a gap with the number of its group.
func (d details) writeJSON(ctx context.Context, w io.Writer, c *coverage.Coverage, f coverage.Flow, group int) (err error) {
	var route []coverage.Step
	if d.routes {
		if route, err = f.Route(ctx); err != nil {
			return err
		}
	}
	listed := wire.ListedFlowOf(f, route)
	listed.Group = group
	listed.Tests = d.testsOf(c, f)
	return wire.Write(w, listed)
}

func (d details) writeText(ctx context.Context, w io.Writer, c *coverage.Coverage, f coverage.Flow) error {
	report.WriteFlow(w, f, c.HasData)
	for _, test := range d.testsOf(c, f) {
		fmt.Fprintln(w, "    by", test)
	}
	if d.routes {
		return report.WriteRoute(ctx, w, f)
	}
	return nil
}
