package measure

import (
	"context"
	"errors"
	"strings"

	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/ast"
	"erlflow/runner/interp"
	"erlflow/runner/trace"
)

func runEmbedded(ctx context.Context, s *snapshot.Snapshot, tests *Tests) (*Result, error) {
	config := interp.Config{
		Release: s.Project.Release, Calls: tests.Calls,
		Plain:     func(name string) *ast.Module { return plainTree(s, name) },
		Schedules: tests.Schedules, Seed: tests.Seed, Limits: tests.Limits, Output: tests.Stdout,
	}
	config.LibDir = s.Project.LibDir
	if !s.Project.OnDisk() {
		// The interpreter reads only OTP's pure modules, from a list of its own, so uploaded code may have them too.
		config.LibDir = project.InstalledLibDir()
	}
	r := newRecorder(ctx, s, tests, interp.Keys{})
	var events uint32
	for _, m := range s.Modules {
		if tests.EUnit {
			config.EUnit = append(config.EUnit, m.Graph.Name)
		}
		if m.Measured() {
			plan := trace.NewPlan(m.Graph, events)
			events += uint32(len(plan.Points) - 1)
			r.add(m, plan)
			config.Modules = append(config.Modules, interp.Module{Plan: plan, Tree: m.Tree})
		}
	}

	result, err := interp.Run(ctx, config, r)
	if err != nil && errors.Is(err, ctx.Err()) {
		result = &interp.Result{Stopped: "the run was interrupted"}
		r.Incomplete(result.Stopped)
	} else if err != nil {
		return nil, err
	}
	if len(result.Unset) > 0 {
		tests.Warn("the program read " + strings.Join(result.Unset, ", ") + " from the environment, but the sandbox has none of this machine's; for that, use --runner beam")
	}
	run := &Result{Snapshot: s, Results: result.Tests, Stopped: result.Stopped}
	if result.Failed() {
		run.Status = 1
	}
	run.Data, err = r.data(s)
	return run, err
}

// plainTree returns a module that runs without being measured: one of the project's, or a dependency's.
func plainTree(s *snapshot.Snapshot, name string) *ast.Module {
	if m := s.Module(name); m != nil {
		return m.Tree
	}
	if file := s.Project.Dependency(name); file != nil {
		tree, _ := file.Parse() // the interpreter refuses a broken function if it is called
		return tree
	}
	return nil
}
