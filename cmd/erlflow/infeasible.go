package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/report"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
)

func infeasibleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "infeasible",
		Short: "Mark the flows and other requirements that no test can meet",
		Long: `Mark the flows and other requirements that no test can meet. Reports then give each
figure with and without them, and --fail-under leaves them out. Marks are kept in
` + infeasible.FileName + `, which belongs in the project's repository.`,
		Example: `  erlflow infeasible add --from pool.erl:31:Worker --to pool.erl:58:W --reason 'a full pool gives no worker'
  erlflow infeasible add --criterion all-decisions --at pool.erl:70 --reason 'the supervisor never says so'
  erlflow infeasible list
  erlflow infeasible remove --stale`,
		GroupID: groupCoverage,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to do with the marks: add, list or remove")
		},
	}
	cmd.AddCommand(addMarkCommand(), listMarksCommand(), removeMarksCommand())
	return cmd
}

// A markRun is the flags of the command infeasible add.
type markRun struct {
	measured
	wanted
	flowEnds
	ids    []string
	all    bool
	reason string
}

func addMarkCommand() *cobra.Command {
	var m markRun
	cmd := &cobra.Command{
		Use:   "add [PATH...] (--from PLACE --to PLACE | --criterion NAME (--at PLACE | --id ID)) --reason TEXT",
		Short: "Mark a flow or another requirement as infeasible",
		Long: `Mark a flow or another requirement as infeasible. A mark on a clause or a node
holds too for all that can be reached only through it.

` + placeHelp,
		RunE: m.run,
	}
	m.measured.register(cmd)
	m.wanted.register(cmd)
	m.flowEnds.register(cmd)
	cmd.Flags().StringSliceVar(&m.ids, "id", nil, "take the requirements with these `IDS`, as erlflow requirements lists them")
	cmd.Flags().BoolVar(&m.all, "all", false, "mark all the uncovered requirements that match, if there are several")
	cmd.Flags().StringVar(&m.reason, "reason", "", "why no test can meet it, as `TEXT`")
	cobra.CheckErr(cmd.MarkFlagRequired("reason"))
	cmd.MarkFlagsOneRequired("criterion", "from")
	cmd.MarkFlagsOneRequired("from", "at", "id")
	cmd.MarkFlagsRequiredTogether("from", "to")
	cmd.MarkFlagsMutuallyExclusive("criterion", "from")
	cmd.MarkFlagsMutuallyExclusive("at", "from")
	return cmd
}

func (m *markRun) run(cmd *cobra.Command, paths []string) error {
	c, err := m.coverage(cmd, paths, dataIfStored)
	if err != nil {
		return err
	}
	found, err := m.candidates(cmd, c)
	if err != nil {
		return err
	}
	for _, id := range m.ids {
		if !slices.ContainsFunc(found, func(r coverage.Requirement) bool { return r.ID == id }) {
			return fmt.Errorf("no such requirement has the ID %s", id)
		}
	}
	found = slices.DeleteFunc(found, func(r coverage.Requirement) bool { return m.ids != nil && !slices.Contains(m.ids, r.ID) })
	uncovered := slices.DeleteFunc(slices.Clone(found), func(r coverage.Requirement) bool { return r.Covered })
	switch {
	case len(found) == 0:
		return errors.New("there is no such requirement; see erlflow flows or erlflow requirements")
	case len(uncovered) == 0:
		return errors.New("a test covers that, so it is not infeasible")
	case len(uncovered) > 1 && !m.all && m.ids == nil:
		var lines strings.Builder
		for _, r := range uncovered {
			report.WriteRequirement(&lines, r, false)
		}
		return fmt.Errorf("%d uncovered requirements match; give --id, --all or a more exact place:\n%s", len(uncovered), strings.TrimSpace(lines.String()))
	}
	for i, r := range uncovered {
		if err := infeasible.Add(coverage.MarksFile(c.Snapshot.Project), r.Unit.NewMark(r.Criterion, r.Entities, m.reason)); err != nil {
			return err
		}
		uncovered[i].Infeasible = m.reason
	}
	return printTo(cmd, func(w io.Writer) error {
		for _, r := range uncovered {
			report.WriteRequirement(w, r, false)
		}
		return nil
	})
}

func (m *markRun) candidates(cmd *cobra.Command, c *coverage.Coverage) (found []coverage.Requirement, err error) {
	if m.criterion != "" {
		all, err := m.find(cmd, c, snapshot.Filter{})
		if err != nil {
			return nil, err
		}
		return slices.Collect(all), nil
	}
	flows, err := c.FlowsBetween(cmd.Context(), m.from.PlacePattern, m.to.PlacePattern, flow.Full)
	for _, f := range flows {
		found = append(found, f.Requirement())
	}
	return found, err
}

// marks reads the project's marks, and checks them against its code and coverage.
func (m *measured) marks(cmd *cobra.Command, paths []string) (*coverage.Coverage, []coverage.Mark, error) {
	c, err := m.coverage(cmd, paths, dataIfStored)
	if err != nil {
		return nil, nil, err
	}
	marks, err := c.Marks(cmd.Context())
	return c, marks, err
}

func listMarksCommand() *cobra.Command {
	var in measured
	cmd := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "List the marks, and check each against the code and the coverage",
		Long:  "List the marks, and check each against the code and the coverage. The exit status is 1\nif one is malformed, is covered by a test, or no longer matches anything.",
	}
	in.register(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c, marks, err := in.marks(cmd, paths)
		if err != nil {
			return err
		}
		err = list(cmd, slices.Values(marks), *asJSON, wire.MarkOf, func(w io.Writer, m coverage.Mark) {
			fmt.Fprintf(w, "%s  %-9s  %s: %s\n", m.ID, m.Standing, m.Criterion, report.OneLine(m.Reason))
			if len(m.Places) > 0 {
				fmt.Fprintln(w, "   ", report.Entities(m.Places))
			}
		})
		faults := c.MarkFaults(marks)
		printDiagnostics(cmd, faults)
		if err == nil && len(faults) > 0 {
			return exitStatus(statusFailed)
		}
		return err
	}
	return cmd
}

func removeMarksCommand() *cobra.Command {
	var in measured
	var ids []string
	var stale bool
	cmd := &cobra.Command{Use: "remove [PATH...] (--id ID | --stale)", Short: "Remove marks"}
	in.register(cmd)
	cmd.Flags().StringSliceVar(&ids, "id", nil, "remove the marks with these `IDS`")
	cmd.Flags().BoolVar(&stale, "stale", false, "remove the marks that a test covers, or that no longer match anything")
	cmd.MarkFlagsOneRequired("id", "stale")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c, marks, err := in.marks(cmd, paths)
		if err != nil {
			return err
		}
		for _, m := range marks {
			if stale && (m.Standing == coverage.MarkCovered || m.Standing == coverage.MarkUnmatched) && !slices.Contains(ids, m.ID) {
				ids = append(ids, m.ID)
			}
		}
		if len(ids) > 0 {
			err = infeasible.Remove(coverage.MarksFile(c.Snapshot.Project), ids...)
		}
		if err == nil {
			note(cmd, "removed %s", report.Plural(len(ids), "mark"))
		}
		return err
	}
	return cmd
}
