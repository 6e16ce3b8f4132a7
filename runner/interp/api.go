package interp

import (
	"cmp"
	"io"
	"time"

	"erlflow/erlparse/ast"
	"erlflow/runner/trace"
)

// A Module is a measured module.
type Module struct {
	Plan *trace.Plan
	Tree *ast.Module // what Plan.Module was built from; it has the attributes
}

// A Config says what to run. The calls go first, then the EUnit tests.
type Config struct {
	Release int // the OTP release whose behaviour applies; 0 for the newest
	Modules []Module
	// Plain parses a module that runs without being measured, such as a test
	// module or a dependency, or returns nil. It is asked once for each name. It may be nil.
	Plain func(name string) *ast.Module
	// LibDir returns the folder of an installed application, as erlparse.Options.LibDir.
	// OTP's pure modules are read from there. If it is nil, no file is ever read.
	LibDir func(app string) (dir string, ok bool)

	Calls []string // expressions, each run in a fresh process
	EUnit []string // the modules whose tests to run, in order; M_tests runs only if it is named too

	// Everything runs under each of the seeds from Seed on, on a fresh node.
	// Seed 0 takes turns as a BEAM with one scheduler would; the others preempt at random.
	Schedules int // 0 for one
	Seed      uint64

	Limits Limits
	Output io.Writer // takes what the program prints; may be nil
}

// Limits bound a run, all its schedules together. Each that is 0 is taken from [DefaultLimits].
type Limits struct {
	Steps     int64         // units of work, each about one node of the flow graph or one list cell
	Memory    int64         // bytes of live data, stacks and mailboxes, and of the replay's shadows of them
	Processes int           // alive at one time
	Atoms     int           // those that the program computes
	Output    int64         // bytes
	Time      time.Duration // real time
}

// DefaultLimits let ordinary test suites through, and stop a runaway within seconds.
var DefaultLimits = Limits{Steps: 5e8, Memory: 1 << 30, Processes: 100_000, Atoms: 100_000, Output: 16 << 20, Time: time.Minute}

func (l Limits) orDefault() Limits {
	d := DefaultLimits
	return Limits{
		cmp.Or(l.Steps, d.Steps), cmp.Or(l.Memory, d.Memory), cmp.Or(l.Processes, d.Processes),
		cmp.Or(l.Atoms, d.Atoms), cmp.Or(l.Output, d.Output), cmp.Or(l.Time, d.Time),
	}
}

// A Result is what a run came to. Its coverage is in the sink.
type Result struct {
	Tests []TestResult
	// Stopped says why the run ended early, in words for the user: a limit, or
	// something that the interpreter refuses. It is "" if the run did not.
	Stopped string
	// Unset has, in quotes, the first few environment variables that the program read without having set them.
	Unset []string
}

// A TestResult is the end of one call or test. Under several schedules it is the first failure, if any.
type TestResult struct {
	trace.Test
	Outcome trace.Outcome
	Value   string // what a call returned, as ~p prints it
	Message string // why it failed: the exception with its stack, a deadlock, a timeout. It names the seed of a schedule
	Seed    uint64
}

// Failed reports whether a test failed or the run was stopped.
func (r *Result) Failed() bool {
	for _, test := range r.Tests {
		if test.Outcome == trace.Failed {
			return true
		}
	}
	return r.Stopped != ""
}
