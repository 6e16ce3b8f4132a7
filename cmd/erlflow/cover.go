package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/measure"
	"erlflow/analysis/report"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/runner/interp"
	"erlflow/runner/trace"
)

// A coverRun is the flags of the command cover.
type coverRun struct {
	measured
	goals    goals
	tests    measure.Tests
	criteria []string
	mode     func() store.Mode
	quiet    bool
}

func coverCommand() *cobra.Command {
	var c coverRun
	cmd := &cobra.Command{
		Use:   "cover [PATH...] (--call EXPR | --eunit | -- COMMAND...)",
		Short: "Run tests, and measure what they cover",
		Long: `Run tests, store what they cover, and print the summary. The sources and the build
are left as they are. The output and the exit status of a command pass through.`,
		Example: `  erlflow cover -- rebar3 eunit
  erlflow cover --append -- rebar3 ct
  erlflow cover src test --eunit --fail-under 80
  erlflow cover fac.erl --call 'fac:fac(3)' --runner embedded`,
		GroupID: groupCoverage,
		RunE:    c.run,
	}
	c.register(cmd)
	c.goals.register(cmd)
	c.mode = appendFlag(cmd)
	flags := cmd.Flags()
	t := &c.tests
	enumFlag(cmd, &t.Runner, "runner", "run the code on `RUNNER`: %s (default: beam if erl is on PATH)", measure.Beam, measure.Embedded)
	flags.StringArrayVar(&t.Calls, "call", nil, "run the Erlang expression `EXPR` in a fresh process; repeatable")
	flags.BoolVar(&t.EUnit, "eunit", false, "run the EUnit tests of all the modules, with no build tool")
	flags.StringSliceVar(&c.criteria, "criteria", nil, "also record the path criteria with these `NAMES`, processes, or all")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "store the coverage, and print no summary")

	limits := interp.DefaultLimits
	flags.IntVar(&t.Schedules, "schedules", 1, "embedded: run everything under `N` schedules of its processes")
	flags.Uint64Var(&t.Seed, "seed", 0, "embedded: start at the schedule `N`; all but 0 preempt at random")
	flags.Int64Var(&t.Limits.Steps, "max-steps", 0, fmt.Sprintf("embedded: stop after `N` steps (default %d)", limits.Steps))
	flags.Var((*byteSize)(&t.Limits.Memory), "max-memory", fmt.Sprintf("embedded: stop at `SIZE` of live data and its coverage (default %dMiB)", limits.Memory>>20))
	flags.Var((*byteSize)(&t.Limits.Output), "max-output", fmt.Sprintf("embedded: stop at `SIZE` of output (default %dMiB)", limits.Output>>20))
	flags.IntVar(&t.Limits.Processes, "max-processes", 0, fmt.Sprintf("embedded: stop at `N` live processes (default %d)", limits.Processes))
	flags.DurationVar(&t.Limits.Time, "max-time", 0, fmt.Sprintf("embedded: stop after the real time `DURATION` (default %s)", limits.Time))
	return cmd
}

func (c *coverRun) run(cmd *cobra.Command, args []string) error {
	paths, err := c.prepare(cmd, args)
	if err != nil {
		return err
	}
	s, err := c.loadQuietly(cmd, paths)
	if err != nil {
		return err
	}
	if c.tests.Runner == measure.Embedded { // on a VM the compiler has its say
		printFaults(cmd, s.Diagnostics)
	}
	update, err := store.Begin(c.dataPath(s.Project), c.mode())
	if err != nil {
		return err
	}
	run, err := measure.Run(cmd.Context(), s, c.tests)
	if err != nil {
		return err
	}
	printResults(cmd, run)
	if run.Empty() && run.Status != 0 && update.WouldReplace() {
		note(cmd, "none of the measured code ran, so %s is left as it was", c.dataPath(s.Project))
		return cmp.Or[error](cmd.Context().Err(), exitStatus(run.Status))
	}
	data, err := update.Commit(run.Data)
	if err != nil {
		return fmt.Errorf("cannot store the coverage: %w", err)
	}
	if cmd.Context().Err() != nil {
		note(cmd, "the coverage so far is in %s", c.dataPath(s.Project))
		return context.Canceled
	}
	if run.Empty() {
		note(cmd, "none of the measured code ran")
		if run.Status != 0 { // a table of zeros would bury the reason
			return exitStatus(run.Status)
		}
	}
	if !c.quiet || len(c.goals.thresholds) > 0 {
		err = c.summarize(cmd, run.Snapshot, data)
	}
	if _, missed := errors.AsType[exitStatus](err); run.Status != 0 && (err == nil || missed) {
		return exitStatus(run.Status)
	}
	return err
}

// prepare completes the tests from the flags, and returns the paths among the arguments.
func (c *coverRun) prepare(cmd *cobra.Command, args []string) (paths []string, err error) {
	t := &c.tests
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, t.Command = args[:dash], args[dash:]
	}
	if len(t.Calls) == 0 && !t.EUnit && len(t.Command) == 0 {
		return nil, errors.New("say what to run: --call EXPR, --eunit, or a command after --, as in erlflow cover -- rebar3 eunit")
	}
	if len(t.Command) > 0 {
		t.Runner = cmp.Or(t.Runner, measure.Beam)
	} else if t.NeedsEmbedded() {
		t.Runner = cmp.Or(t.Runner, measure.Embedded)
	}
	t.Runner = cmp.Or(t.Runner, measure.DefaultRunner())
	t.Scope = c.scope
	c.config.Testing = t.NeedsTestBuild()
	t.Stdin, t.Stdout, t.Stderr = os.Stdin, cmd.OutOrStdout(), cmd.ErrOrStderr()
	t.Warn = func(message string) { note(cmd, "%s", message) }
	t.Compiling = func() { noteProgress(cmd, "compiling the code with probes; later runs take it from the cache") }
	if err := c.goals.parse(); err != nil {
		return nil, err
	}
	for _, criterion := range c.goals.criteria {
		c.criteria = append(c.criteria, criterion.Name)
	}
	t.Criteria, err = criteria.ParseRecording(c.criteria)
	return args, err
}

// printResults says what went wrong in the embedded interpreter, where tests print nothing themselves.
func printResults(cmd *cobra.Command, run *measure.Result) {
	for _, result := range run.Results {
		if result.Outcome == trace.Failed {
			note(cmd, "%s failed: %s", measure.TestID(result.Test), result.Message)
		}
	}
	if run.Stopped != "" {
		note(cmd, "stopped: %s", run.Stopped)
	}
}

func (c *coverRun) summarize(cmd *cobra.Command, ran *snapshot.Snapshot, data *store.Data) error {
	joined, err := coverage.Join(cmd.Context(), ran, data, cmp.Or(c.scope, snapshot.AppScope))
	if err != nil {
		return err
	}
	c.goals.bare = c.quiet
	s, err := c.goals.summary(cmd, joined, snapshot.Filter{}, func(c *criteria.Criterion) bool {
		return c.Recorded || c.Name == "all-nodes" || c.Name == "all-edges"
	})
	if err != nil {
		return err
	}
	if !c.quiet {
		err = printTo(cmd, func(w io.Writer) error {
			fmt.Fprintln(w)
			report.WriteTotals(w, s)
			return nil
		})
	}
	return cmp.Or(err, c.goals.check(cmd, s))
}
