package beam

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"

	"erlflow/erlparse/etf"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

var errNoErlang = errors.New("erl is not on PATH: install Erlang/OTP, or use --runner embedded")

// A Config says what a run measures, and where its events and output go.
type Config struct {
	// Modules are the names of the modules to measure.
	Modules []string
	// Others are the names of the project's other modules, such as its tests.
	Others []string
	// Finder, unless it is nil, may add to the modules as the run goes on.
	Finder Finder
	// Graph returns the flow graph of one of them, from the forms that its build
	// compiled. It is called concurrently, once for each version of the module
	// that the run meets. A nil graph leaves the module plain, and so does an
	// error, which becomes a warning.
	Graph func(Built) (*flowgraph.Module, error)
	// AddPlan announces the plan of a graph before any event of it, together with
	// those that were built beside it. It is called like a method of the Sink.
	AddPlan func(*trace.Plan)
	Sink    trace.Sink

	Dir            string // where the program runs; "" for the current folder
	Cache          string // the folder that keeps compiled code between runs
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Warn takes our own messages, such as the name of a module that cannot be measured. It may be nil.
	Warn func(message string)
	// Compiling, unless it is nil, is called once if compiling keeps the run waiting for long.
	Compiling func()
}

// Built is a module as its build compiled it.
type Built struct {
	Name    string
	Forms   etf.List // after macros and parse transforms
	Source  string   // the path that the compiler was given, made absolute; "" if it kept none
	Release int
}

// A Compilation is source code for the runner to compile, apart from any build of the user's.
type Compilation struct {
	Sources []Source
	Paths   []string // folders of compiled code that the sources need, such as their dependencies
	// Apps are the folders of applications, by name. Those that are not built can
	// still be started, and have their headers and their priv folders found.
	Apps map[string]string
}

// A Source is a module's file, with the options of its compiler.
type Source struct {
	Path       string
	Includes   []string
	Defines    map[string]string // the text of a term, or "" for true
	Features   map[string]bool
	Transforms []string // the modules of its parse transforms, beside those that it names itself
}

// A Result says how a run ended. If events were lost, the Sink has been told.
type Result struct {
	// Status is the exit status of a command, or 128 plus the signal that ended
	// it. For calls and EUnit it is 1 if any failed, or a source did not compile.
	// It is never 0 if a VM has ended in the middle of its tests.
	Status int
}

// Calls compiles a build and evaluates each of the expressions in a fresh
// process, as a test. It prints no values; a call that fails is explained on Stderr.
//
// As for the other ways to run, an error means that nothing could be run, and
// the end of ctx stops the program and keeps what it has reported.
func Calls(ctx context.Context, config Config, build Compilation, calls []string) (Result, error) {
	return runBuild(ctx, config, build, func([]string) etf.Term { return etf.List{callsJob(calls)} })
}

// EUnit is like Calls, and then runs the EUnit tests of all the build's modules.
func EUnit(ctx context.Context, config Config, build Compilation, calls ...string) (Result, error) {
	return runBuild(ctx, config, build, func(modules []string) etf.Term {
		return etf.List{callsJob(calls), etf.Tuple{etf.Atom("eunit"), atoms(modules)}}
	})
}

func callsJob(calls []string) etf.Term { return etf.Tuple{etf.Atom("calls"), texts(calls)} }

// Command runs a command, and measures every Erlang VM that it starts.
func Command(ctx context.Context, config Config, argv []string) (Result, error) {
	s, err := newSession(ctx, config)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	status, err := s.run(argv)
	return Result{Status: status}, err
}

// runBuild starts a VM of our own. Its job is made from the names of the modules that compile.
func runBuild(ctx context.Context, config Config, build Compilation, job func(modules []string) etf.Term) (Result, error) {
	if _, err := exec.LookPath("erl"); err != nil {
		return Result{}, errNoErlang
	}
	s, err := newSession(ctx, config)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	var begun, broken atomic.Bool
	s.job = func(c *compiler) etf.Term {
		if begun.Swap(true) { // a test has restarted the VM, and would do so again
			return etf.Atom("none")
		}
		folder := filepath.Join(s.dir, "ebin")
		build.Paths = slices.Concat(build.Paths, s.cache.appFolders(build.Apps))
		for i, path := range build.Paths {
			build.Paths[i] = absolute(path)
		}
		modules, faults := c.build(build, folder)
		for _, fault := range faults {
			broken.Store(true)
			s.warn(fault.Error())
		}
		return etf.Tuple{texts(append([]string{folder}, build.Paths...)), job(modules)}
	}
	status, err := s.run(ownVM("erl", "-eval", "catch "+runModule+":main(), halt(1)"))
	if status == 0 && broken.Load() {
		status = 1
	}
	return Result{Status: status}, err
}
