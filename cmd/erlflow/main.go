// Erlflow draws the flow graphs of Erlang programs, and measures which of their
// data flows the tests take.
//
// This package holds flags and printing only, in a file for each command. The
// work is done by package analysis. Results go to stdout; progress and our own
// messages go to stderr.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// release is set by the linker.
var release string

// version names this build. Without a release, it is the commit that go build saw.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// The exit statuses, beside 0.
const (
	statusFailed   = 1 // errors in the source, a failed call or test, or a missed threshold
	statusUnusable = 2 // wrong usage, or no usable input
)

// An exitStatus ends a command that has already said what went wrong.
// Any other error is printed, and ends it with statusUnusable.
type exitStatus int //nolint:errname // it is a status first

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run()) }

func run() int {
	tuneCollector()
	err := rootCommand().ExecuteContext(untilSignal())
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "erlflow: interrupted")
		return statusFailed
	}
	fmt.Fprintln(os.Stderr, "erlflow:", err)
	return statusUnusable
}

// untilSignal returns a context that ends when the program is told to. A second signal ends the program at once.
func untilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		signal.Ignore(syscall.SIGHUP) // one hang-up sends two: the shell's and the terminal's
		stop()
	})
	return ctx
}

// The groups of commands in the help.
const (
	groupCoverage = "coverage"
	groupCode     = "code"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "erlflow",
		Short: "Flow graphs and data-flow test coverage for Erlang",
		Long: `Flow graphs and data-flow test coverage for Erlang.

A PATH is a file, a folder, a rebar3 or erlang.mk project, an OTP installation
or a release. The default is the working folder.`,
		Example: `  erlflow cover -- rebar3 eunit    run the tests, and measure them
  erlflow gaps                     see what to test next`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false // the list below is in the order of use
	root.AddGroup(
		&cobra.Group{ID: groupCoverage, Title: "Measure tests:"},
		&cobra.Group{ID: groupCode, Title: "Read code:"},
	)
	root.AddCommand(
		coverCommand(),
		gapsCommand(),
		reportCommand(),
		mergeCommand(),
		serveCommand(),
		testsCommand(),
		infeasibleCommand(),
		analyzeCommand(),
		checkCommand(),
		flowsCommand(),
		requirementsCommand(),
		edgesCommand(),
		graphCommand(),
		showCommand(),
		parseCommand(),
	)
	for _, cmd := range root.Commands() {
		shareExamples(cmd)
	}
	return root
}

// shareExamples gives each subcommand those of its parent's examples that run it.
func shareExamples(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		others := func(line string) bool { return !strings.Contains(line, cmd.CommandPath()) }
		cmd.Example = strings.Join(slices.DeleteFunc(strings.Split(parent.Example, "\n"), others), "\n")
	}
}
