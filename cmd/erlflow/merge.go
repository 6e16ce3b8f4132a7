package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"erlflow/analysis/project"
	"erlflow/analysis/report"
	"erlflow/analysis/store"
)

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join the coverage of several runs",
		Long: `Join the coverage of several runs, from any machines and folders and in any order.
Each FILE is a coverage file, a project's folder, or a copy of its .erlflow. Runs
of different versions of the code are kept apart, and never credited to each other.`,
		Example: "  erlflow merge shards/*.flow\n  erlflow merge eunit.flow ct.flow --data all.flow",
		GroupID: groupCoverage,
	}
	target := cmd.Flags().String("data", project.CoverageFile("."), "write the sum to `FILE`")
	mode := appendFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("name the coverage files to merge")
		}
		update, err := store.Begin(*target, mode())
		if err != nil {
			return err
		}
		paths = dataFiles(paths)
		if mode() == store.Append {
			paths = slices.DeleteFunc(paths, func(path string) bool { return sameFile(path, *target) })
		}
		sum, err := store.ReadAll(cmd.Context(), paths...)
		if err != nil {
			return err
		}
		if sum, err = update.Commit(sum); err != nil {
			return err
		}
		note(cmd, "merged %s, with %s, into %s", report.Plural(len(paths), "file"), report.Plural(len(sum.Tests), "test"), *target)
		return nil
	}
	return cmd
}

func appendFlag(cmd *cobra.Command) func() store.Mode {
	add := cmd.Flags().Bool("append", false, "add to the coverage that is stored, instead of replacing it")
	return func() store.Mode { return store.Mode(*add) }
}

// dataFiles returns the coverage files that the paths name, each once, so that no hit counts twice.
func dataFiles(paths []string) (files []string) {
	for _, path := range paths {
		if isDir(path) {
			path = dataFileIn(path)
		}
		if !slices.ContainsFunc(files, func(file string) bool { return sameFile(file, path) }) {
			files = append(files, path)
		}
	}
	return files
}

// dataFileIn returns the coverage file of a project, or of a copy of its .erlflow, which is what CI keeps as an artifact.
func dataFileIn(dir string) string {
	file := project.CoverageFile(dir)
	if isDir(filepath.Dir(file)) {
		return file
	}
	return filepath.Join(dir, filepath.Base(file))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
