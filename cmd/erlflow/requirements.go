package main

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/report"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
)

const placeHelp = `A PLACE is FILE:LINE, FILE:LINE:COLUMN or FILE:LINE:VARIABLE. The end of a file's path will do.`

// A placeFlag is a flag that names a place.
type placeFlag struct{ snapshot.PlacePattern }

func (*placeFlag) Type() string   { return "place" }
func (*placeFlag) String() string { return "" }

func (s *placeFlag) Set(text string) (err error) {
	s.PlacePattern, err = snapshot.ParsePlacePattern(text)
	return err
}

// flowEnds are the flags that name a flow.
type flowEnds struct{ from, to placeFlag }

func (e *flowEnds) register(cmd *cobra.Command) {
	cmd.Flags().Var(&e.from, "from", "the flow's definition is at `PLACE`")
	cmd.Flags().Var(&e.to, "to", "the flow's use is at `PLACE`")
}

// wanted are the flags that name some requirements of a criterion.
type wanted struct {
	criterion string
	at        placeFlag
}

func (w *wanted) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.criterion, "criterion", "", "take the requirements of the criterion `NAME`")
	cmd.Flags().Var(&w.at, "at", "take only the requirements that have a site at `PLACE`")
	var names []string
	for _, c := range criteria.All {
		names = append(names, c.Name+"\t"+c.Summary)
	}
	complete(cmd, "criterion", names)
}

func (w *wanted) find(cmd *cobra.Command, c *coverage.Coverage, filter snapshot.Filter) (iter.Seq[coverage.Requirement], error) {
	criterion, err := criteria.Named(w.criterion)
	if err != nil {
		return nil, err
	}
	if c.HasData && criterion.Recorded && !c.Collected(criterion.Name) {
		note(cmd, "no run has recorded %s, so none counts as covered: give cover --criteria %[1]s", criterion.Name)
	}
	all, tooMany, err := c.Requirements(cmd.Context(), criterion, filter)
	for _, excess := range tooMany {
		note(cmd, "%s, which are not listed", excess)
	}
	return func(yield func(coverage.Requirement) bool) {
		for r := range all {
			if w.at.MatchesAny(r.Places) && !yield(r) {
				return
			}
		}
	}, err
}

func requirementsCommand() *cobra.Command {
	var in measured
	var wanted wanted
	var uncovered, withTests bool
	var table strings.Builder
	for _, c := range criteria.All {
		fmt.Fprintf(&table, "  %-24s %s\n", c.Name, c.Summary)
	}
	cmd := &cobra.Command{
		Use:   "requirements [PATH...] --criterion NAME",
		Short: "List what a criterion requires, with its coverage",
		Long:  "List what a criterion requires, with its coverage. The criteria are:\n\n" + table.String() + "\n" + placeHelp,
		Example: `  erlflow requirements --criterion all-p-uses --uncovered
  erlflow requirements --criterion all-du-paths --function pool:checkin/2`,
		GroupID: groupCode,
	}
	in.register(cmd)
	in.registerFilter(cmd)
	wanted.register(cmd)
	asJSON := jsonFlag(cmd)
	cmd.Flags().BoolVar(&uncovered, "uncovered", false, "list only the requirements that no test met")
	cmd.Flags().BoolVar(&withTests, "tests", false, "name the tests that met each requirement")
	cobra.CheckErr(cmd.MarkFlagRequired("criterion"))
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c, err := in.coverage(cmd, paths, dataIfStored)
		if err != nil {
			return err
		}
		noteCaveats(cmd, c)
		found, err := wanted.find(cmd, c, in.filter)
		if err != nil {
			return err
		}
		return printEach(cmd, found, func(w io.Writer, r coverage.Requirement) error {
			if uncovered && r.Covered {
				return nil
			}
			var tests []string
			if withTests {
				tests = c.TestNames(r.Tally)
			}
			if *asJSON {
				return wire.Write(w, wire.ListedRequirementOf(r, tests))
			}
			report.WriteRequirement(w, r, c.HasData)
			for _, test := range tests {
				fmt.Fprintln(w, "    by", report.OneLine(test))
			}
			return nil
		})
	}
	return cmd
}
