package beam

import (
	"context"
	"errors"
	"io"

	"erlflow/erlparse/etf"
	"erlflow/flowgraph"
	"erlflow/runner/trace"
)

// ErrNoErlang reports that there is no erl to run.
var ErrNoErlang = errors.New("erl is not on PATH: install Erlang/OTP, or use --runner embedded")

// A Config says what a run measures, and where its events and output go.
type Config struct {
	// Modules are the names of the modules to measure.
	Modules []string
	// Graph returns the flow graph of one of them, from the forms that its build
	// compiled. It is called concurrently, once for each version of the module
	// that the run meets. A nil graph leaves the module plain, and so does an
	// error, which becomes a warning.
	Graph func(Built) (*flowgraph.Module, error)
	// AddPlan announces the plan of a graph before any event of it. Like a
	// method of the Sink, it is never called at the same time as another.
	AddPlan func(*trace.Plan)
	Sink    trace.Sink

	Dir            string // where the program runs; "" for the current folder
	Cache          string // the folder for compiled code; "" for that under $ERLFLOW_CACHE or the user's cache folder
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Warn takes our own messages, such as the name of a module that cannot be measured.
	Warn func(message string)
}

// Built is a module as its build compiled it.
type Built struct {
	Name    string
	Forms   etf.List // after macros and parse transforms
	Source  string   // the path that the compiler was given, made absolute; "" if it kept none
	Release int
}

// A Build is source code for the runner to compile, apart from any build of the user's.
type Build struct {
	Sources []Source
	Paths   []string // folders of compiled code that the sources need, such as their dependencies
}

// A Source is a module's file, with the options of its compiler.
type Source struct {
	Path     string
	Includes []string
	Defines  map[string]string // the text of a term, or "" for true
	Features map[string]bool
}

// A Result says how a run ended. If events were lost, the Sink has been told.
type Result struct {
	Release int // of the OTP that ran
	// Status is the exit status of a command, or 128 plus the signal that ended
	// it. For calls and EUnit it is 1 if any failed, or a source did not compile.
	Status int
}

// Calls compiles a build and evaluates each of the expressions in a fresh
// process, as a test. It prints no values; a call that fails is explained on Stderr.
//
// As for the other ways to run, an error means that nothing could be run, and
// the end of ctx stops the program and keeps what it has reported.
func Calls(ctx context.Context, config Config, build Build, calls []string) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// EUnit compiles a build and runs the EUnit tests of all its modules.
func EUnit(ctx context.Context, config Config, build Build) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// Command runs a command, and measures every Erlang VM that it starts.
func Command(ctx context.Context, config Config, argv []string) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// Keys are the keys that the probes give to terms.
type Keys struct{}

// Atom returns the key of an atom.
func (Keys) Atom(name string) uint32 { return 0 }

// Constant returns the key of a ground term.
func (Keys) Constant(m *flowgraph.Module, ground flowgraph.TermID) uint32 { return 0 }
