package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"erlflow/analysis/wire"
	"erlflow/erlparse/source"
)

// printTo runs write on a buffer over stdout, and reports whether all of it arrived.
func printTo(cmd *cobra.Command, write func(w io.Writer) error) error {
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

// printEach prints the items of a listing, until one fails or the command is interrupted.
func printEach[Item any](cmd *cobra.Command, items iter.Seq[Item], write func(io.Writer, Item) error) error {
	return printTo(cmd, func(w io.Writer) error {
		for item := range items {
			if err := cmp.Or(write(w, item), cmd.Context().Err()); err != nil {
				return err
			}
		}
		return nil
	})
}

// list prints a listing: each item as a line of JSON, or else by text.
func list[Item, JSON any](cmd *cobra.Command, items iter.Seq[Item], asJSON bool, toJSON func(Item) JSON, text func(io.Writer, Item)) error {
	return printEach(cmd, items, func(w io.Writer, item Item) error {
		if asJSON {
			return wire.Write(w, toJSON(item))
		}
		text(w, item)
		return nil
	})
}

func itself[T any](item T) T { return item }

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print one JSON object per line")
}

// note prints one of our own messages.
func note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintf(cmd.ErrOrStderr(), "erlflow: "+format+"\n", args...)
}

// noteProgress tells someone who is waiting what for. A log does not get it, so that it is the same on a slow machine.
func noteProgress(cmd *cobra.Command, message string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		note(cmd, "%s", message)
	}
}

// slowAfter is how long a step may take without a word.
const slowAfter = 5 * time.Second

// noteIfSlow prints a message unless the function that it returns is called soon.
func noteIfSlow(cmd *cobra.Command, message string) (done func() bool) {
	return time.AfterFunc(slowAfter, func() { noteProgress(cmd, message) }).Stop
}

// printDiagnostics prints faults that a command works around.
func printDiagnostics(cmd *cobra.Command, diagnostics []source.Diagnostic) {
	for _, d := range diagnostics {
		fmt.Fprintln(cmd.ErrOrStderr(), d.String())
	}
}

// manyFaults is more than anyone reads beside a command's result.
const manyFaults = 50

// printFaults prints the faults in the source. A missing header causes hundreds, so of many it prints each file's first.
func printFaults(cmd *cobra.Command, faults []source.Diagnostic) {
	shown := faults
	if len(faults) > manyFaults {
		shown = slices.CompactFunc(slices.Clone(faults), func(a, b source.Diagnostic) bool { return a.File == b.File })
	}
	printDiagnostics(cmd, shown)
	if len(shown) < len(faults) {
		fmt.Fprintf(cmd.ErrOrStderr(), "erlflow: and %d more in these files; erlflow check lists all\n", len(faults)-len(shown))
	}
}

func printLine[Item fmt.Stringer](w io.Writer, item Item) { fmt.Fprintln(w, item.String()) }

// outFlag adds the flag --out, and returns the function that writes a result there or to stdout.
func outFlag(cmd *cobra.Command) func(write func(io.Writer) error) error {
	path := cmd.Flags().StringP("out", "o", "", "write to `FILE`, not to stdout")
	return func(write func(io.Writer) error) error {
		if *path == "" {
			return printTo(cmd, write)
		}
		var result bytes.Buffer // so that a command that fails leaves the old file
		if err := write(&result); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(*path), 0o777); err != nil {
			return err
		}
		return os.WriteFile(*path, result.Bytes(), 0o666)
	}
}
