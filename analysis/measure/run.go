package measure

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"

	"erlflow/analysis/criteria"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/runner/interp"
)

// A Runner is a way to run code.
type Runner string

// The runners.
const (
	Embedded Runner = "embedded" // our interpreter, which gives the code no access to the machine
	Beam     Runner = "beam"     // a real VM, with probes
)

// DefaultRunner returns Beam if erl is on PATH, and else Embedded.
func DefaultRunner() Runner {
	if _, err := exec.LookPath("erl"); err != nil {
		return Embedded
	}
	return Beam
}

// Tests says what to run, and how to measure it.
type Tests struct {
	Runner Runner // "" for Embedded

	// What to run. A command goes alone, and needs Beam.
	Calls   []string // expressions, each run in a fresh process
	EUnit   bool     // the EUnit tests of all modules
	Command []string

	Scope    snapshot.Scope // "" for AppScope
	Criteria criteria.Recording

	// For Embedded; see interp.Config.
	Schedules int
	Seed      uint64
	Limits    interp.Limits

	// Each of the rest may be nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer            // the program's own
	Warn           func(message string) // takes our messages
	Compiling      func()               // is told once if Beam takes long to compile
	Progress       func(store.Test)     // is told of each test that ends
}

// A Result is what came of running tests.
type Result struct {
	Snapshot *snapshot.Snapshot // the code that ran, so that the coverage of Data needs no second reading
	Data     *store.Data

	// Status is 0 if all passed. It is a command's own exit status, and else 1.
	Status  int
	Results []interp.TestResult // from Embedded; on a VM the tests print their own
	Stopped string              // why Embedded ended early
}

// Empty reports whether no measured code ran.
func (r *Result) Empty() bool { return r.Data.Layers[0].Criteria[store.Nodes] == nil }

// Run runs tests on the snapshot's code. It stores nothing. An error means
// that nothing was run: a run that fails, crashes or is cancelled keeps the coverage gathered so far.
func Run(ctx context.Context, s *snapshot.Snapshot, tests Tests) (run *Result, err error) {
	tests.Runner = cmp.Or(tests.Runner, Embedded)
	tests.Scope = cmp.Or(tests.Scope, snapshot.AppScope)
	tests.Stdout, tests.Stderr = cmp.Or(tests.Stdout, io.Discard), cmp.Or(tests.Stderr, io.Discard)
	if tests.Warn == nil {
		tests.Warn = func(string) {}
	}
	if err := tests.check(s.Project); err != nil {
		return nil, err
	}
	if tests.NeedsTestBuild() {
		if s, err = s.ReloadForTests(ctx, s.Project); err != nil {
			return nil, err
		}
	}
	if len(s.Units(tests.Scope)) == 0 {
		return nil, snapshot.ErrNothingMeasured
	}
	if tests.Runner == Beam {
		return runOnBeam(ctx, s, &tests)
	}
	return runEmbedded(ctx, s, &tests)
}

// NeedsTestBuild reports whether the code is read with the macro TEST. To open
// the project with Testing then spares Run a second reading.
func (t *Tests) NeedsTestBuild() bool { return t.EUnit || len(t.Command) > 0 }

// NeedsEmbedded reports whether something is asked for that only Embedded can do.
func (t *Tests) NeedsEmbedded() bool {
	return t.Schedules > 1 || t.Seed != 0 || t.Limits != interp.Limits{}
}

func (t *Tests) check(p *project.Project) error {
	calls, command := len(t.Calls) > 0, len(t.Command) > 0
	switch {
	case !calls && !t.EUnit && !command:
		return errors.New("there is nothing to run: give calls, EUnit or a command")
	case command && (calls || t.EUnit):
		return errors.New("a command cannot be run together with calls or EUnit")
	case min(int64(t.Schedules), int64(t.Limits.Processes), t.Limits.Steps, int64(t.Limits.Time)) < 0:
		return errors.New("the number of schedules and the limits cannot be negative")
	case t.Runner == Embedded && command:
		return errors.New("a command needs the runner beam")
	case t.Runner == Embedded:
		return nil
	case !p.OnDisk():
		return errors.New("a project in memory needs the runner embedded")
	case t.NeedsEmbedded():
		return errors.New("schedules, seeds and limits need the runner embedded")
	}
	return nil
}
