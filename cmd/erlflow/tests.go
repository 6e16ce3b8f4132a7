package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/report"
	"erlflow/analysis/store"
	"erlflow/analysis/testset"
	"erlflow/analysis/wire"
)

func testsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tests",
		Short: "Minimize, rank and select tests by their coverage",
		Example: `  erlflow tests minimize --format rebar3 | xargs -r -L1 rebar3
  erlflow tests rank --criterion all-uses
  erlflow tests select --since origin/main
  erlflow tests covering --line pool.erl:31`,
		GroupID: groupCoverage,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to do with the tests: minimize, rank, select or covering")
		},
	}
	cmd.AddCommand(
		pickCommand("minimize", "List a small set of tests with the same coverage", testset.Minimize),
		pickCommand("rank", "Order the tests by the coverage that each adds per second", testset.Rank),
		selectCommand(),
		coveringCommand(),
	)
	return cmd
}

// A testFormat is the flags that say how tests are listed.
type testFormat struct {
	format string
	asJSON *bool
}

func (f *testFormat) register(cmd *cobra.Command) {
	f.format = "text"
	f.asJSON = jsonFlag(cmd)
	enumFlag(cmd, &f.format, "format", "list the tests in `FORMAT`: %s; rebar3 gives a line of arguments for each run that they take", "text", "json", "rebar3")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
}

// A listedTest is a test with what a command has to say of it.
type listedTest interface{ ID() store.TestID }

func listTests[Test listedTest, JSON any](cmd *cobra.Command, f testFormat, tests []Test, toJSON func(Test) JSON, text func(io.Writer, Test)) error {
	if f.format != "rebar3" {
		return list(cmd, slices.Values(tests), *f.asJSON || f.format == "json", toJSON, text)
	}
	ids := make([]store.TestID, len(tests))
	for i, test := range tests {
		ids[i] = test.ID()
	}
	runs, others := testset.Rebar3(ids)
	if len(others) > 0 {
		note(cmd, "left out %s that rebar3 cannot run, such as %s", report.Plural(len(others), "test"), title(others[0]))
	}
	return printEach(cmd, slices.Values(runs), func(w io.Writer, args []string) error {
		for i, arg := range args {
			if !plainWord.MatchString(arg) {
				args[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
			}
		}
		_, err := fmt.Fprintln(w, strings.Join(args, " "))
		return err
	})
}

// plainWord matches what neither a shell nor xargs takes apart.
var plainWord = regexp.MustCompile(`^[\w@:=,.-]+$`)

// title returns the name of a test, on one line.
func title(id store.TestID) string {
	if id.Name == "" {
		return id.Module + ":*"
	}
	return report.OneLine(id.String())
}

func pickCommand(name, short string, pick func(*testset.Matrix) []testset.Pick) *cobra.Command {
	var in measured
	var out testFormat
	var levels, names []string
	cmd := &cobra.Command{
		Use:   name + " [PATH...]",
		Short: short,
		Long: short + `. Without --level or --criterion,
coverage means every standard level and every criterion that the run has.`,
	}
	in.register(cmd)
	in.registerFilter(cmd)
	out.register(cmd)
	cmd.Flags().StringSliceVar(&levels, "level", nil, "count the flows of these `LEVELS`")
	cmd.Flags().StringSliceVar(&names, "criterion", nil, "count the requirements of the criteria with these `NAMES`, lines, branches and functions included")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		for _, level := range levels {
			if _, err := flow.ParseLevel(level); err != nil {
				return err
			}
		}
		c, err := in.coverage(cmd, paths, dataRequired)
		if err != nil {
			return err
		}
		noteCaveats(cmd, c)
		var group func(store.TestID) store.TestID
		if out.format == "rebar3" {
			group = testset.Runnable
		}
		met, err := testset.Met(cmd.Context(), c, slices.Concat(levels, names), in.filter)
		if err != nil {
			return err
		}
		matrix := testset.NewMatrix(c.Tests, met, group)
		picks := pick(matrix)
		summarizePicks(cmd, matrix, picks)
		return listTests(cmd, out, picks, wire.ListedPickOf, func(w io.Writer, p testset.Pick) {
			share := coverage.Count{Required: matrix.Met, Covered: p.Total}.Percent()
			fmt.Fprintf(w, "%+8d %5.1f%% %10s  %s\n", p.Added, share, p.Duration.Round(time.Microsecond), title(p.TestID))
		})
	}
	return cmd
}

func summarizePicks(cmd *cobra.Command, m *testset.Matrix, picks []testset.Pick) {
	needed := slices.DeleteFunc(slices.Clone(picks), func(p testset.Pick) bool { return p.Added == 0 })
	note(cmd, "%d of %s meet all %s that the tests meet", len(needed), report.Plural(len(m.Tests), "test"), report.Plural(m.Met, "requirement"))
	if m.Unowned > 0 {
		note(cmd, "%d more were met only outside any test, as in a fixture, and fewer tests may lose them", m.Unowned)
	}
}

func selectCommand() *cobra.Command {
	var in measured
	var out testFormat
	cmd := &cobra.Command{
		Use:   "select [PATH...] --since REV",
		Short: "List the tests that a change can affect",
		Long: `List the tests that can be affected by what has changed since a git revision, headers
and macros included. When unsure, it includes a test. The stored coverage should be
that of the revision, or that of the work tree.`,
	}
	in.register(cmd)
	out.register(cmd)
	cmd.Flags().StringVar(&in.since, "since", "", "compare the work tree with the git revision `REV`")
	cobra.CheckErr(cmd.MarkFlagRequired("since"))
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		p, err := in.open(cmd, paths)
		if err != nil {
			return err
		}
		data, err := in.data(p, dataRequired)
		if err != nil {
			return err
		}
		s, err := testset.Select(cmd.Context(), testset.Inputs{Paths: orHere(paths), Config: in.config}, data, in.since)
		if err != nil {
			return err
		}
		if s.Unsure != "" {
			note(cmd, "every test is selected: %s", s.Unsure)
		} else {
			note(cmd, "%s selected, of the %d measured", report.Plural(len(s.Tests), "test"), len(data.Tests))
		}
		return listTests(cmd, out, s.Tests, wire.SelectedTestOf, func(w io.Writer, t testset.Selected) {
			fmt.Fprintf(w, "%s\t%s\n", title(t.TestID), report.OneLine(t.Why))
		})
	}
	return cmd
}

func coveringCommand() *cobra.Command {
	var in measured
	var out testFormat
	var level level
	var line placeFlag
	var ends flowEnds
	cmd := &cobra.Command{
		Use:   "covering [PATH...] (--line PLACE | --from PLACE --to PLACE)",
		Short: "List the tests that cover a line or a flow",
		Long:  "List the tests that cover a line or a flow.\n\n" + placeHelp,
	}
	in.register(cmd)
	out.register(cmd)
	level.register(cmd)
	ends.register(cmd)
	cmd.Flags().Var(&line, "line", "the line is `PLACE`")
	cmd.MarkFlagsOneRequired("line", "from", "to")
	cmd.MarkFlagsMutuallyExclusive("line", "from")
	cmd.MarkFlagsMutuallyExclusive("line", "to")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c, err := in.coverage(cmd, paths, dataRequired)
		if err != nil {
			return err
		}
		noteCaveats(cmd, c)
		var tests []store.Test
		if line.Line > 0 {
			tests, err = testset.CoveringLine(c, line.PlacePattern)
		} else {
			tests, err = testset.CoveringFlow(cmd.Context(), c, ends.from.PlacePattern, ends.to.PlacePattern, level.Level)
		}
		if err != nil {
			return err
		}
		if len(tests) == 0 {
			note(cmd, "no test covers it")
		}
		return listTests(cmd, out, tests, wire.TestOf, func(w io.Writer, t store.Test) { fmt.Fprintln(w, title(t.TestID)) })
	}
	return cmd
}
