package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/lint"
	"erlflow/erlparse/source"
	"erlflow/runner/interp/library"
	"erlflow/runner/interp/term"
	"erlflow/runner/trace"
)

// A machine is the state of one run.
type machine struct {
	config Config
	heap   *term.Heap
	linker
	codeBytes int // of the compiled functions, with their constants
	boot      *instr
	calls     []*module // for each of the calls, with it as the only function
	system    *system   // of the schedule at hand

	relay       relay
	events      []uint32 // of the running process
	lost        []uint32 // the events of trace.Nobody
	lastTag     uint32
	lastProcess trace.Process

	results
	written int64
	unset   []string
}

// Run runs the calls and tests, and reports their paths to sink, whose keys
// must be [Keys]. It fails only for a bad call, before anything has run, when
// ctx is done, or for a fault of its own or of the sink's.
func Run(ctx context.Context, config Config, sink trace.Sink) (result *Result, err error) {
	config.Release, config.Limits = cmp.Or(config.Release, erlparse.NewestRelease), config.Limits.orDefault()
	config.Output = cmp.Or(config.Output, io.Discard)
	timed, cancel := context.WithTimeoutCause(ctx, config.Limits.Time, fmt.Errorf("reached the time limit of %v", config.Limits.Time))
	defer cancel()

	m := newMachine(timed, config, sink)
	defer func() {
		if fault := errors.Join(asError(recover()), m.relay.wait()); fault != nil {
			result, err = nil, fmt.Errorf("the embedded interpreter failed: %w", fault)
		}
	}()
	for _, text := range config.Calls {
		call, err := m.parseCall(text)
		if err != nil {
			return nil, fmt.Errorf("cannot run the call %q: %w", text, err)
		}
		m.calls = append(m.calls, call)
	}
	var stopped string
	for i := 0; i < max(config.Schedules, 1) && stopped == ""; i++ {
		m.lastSchedule = i+1 >= config.Schedules
		stopped = m.runSchedule(config.Seed + uint64(i))
	}
	result = &Result{Tests: m.finishTests(), Stopped: stopped, Unset: m.unset}
	if stopped != "" && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, nil
}

func newMachine(ctx context.Context, config Config, sink trace.Sink) *machine {
	m := &machine{config: config, relay: relay{sink: sink}, boot: newBoot(), results: results{index: map[trace.Test]int{}, unfinished: map[int]bool{}}}
	limits := config.Limits
	m.heap = term.NewHeap(ctx, config.Release, term.Limits{Steps: limits.Steps, Memory: limits.Memory, Atoms: limits.Atoms}, m)
	m.linker = linker{
		linked:  map[linkKey]*function{},
		program: map[term.Atom]*module{}, ours: map[term.Atom]*module{}, otp: map[term.Atom]*module{},
		natives: map[string][]natives{
			"erlang":          {processNatives, infoNatives, dictionaryNatives, exceptionNatives, timeNatives, systemTimeNatives, reflectionNatives},
			"os":              {systemTimeNatives},
			"persistent_term": {persistentNatives},
			"code":            {codeNatives},
			internalModule:    {libraryNatives},
		},
	}
	for _, measured := range config.Modules {
		module := m.newModule(measured.Plan.Module, measured.Tree)
		module.plan = measured.Plan
		if m.program[module.name] == nil {
			m.program[module.name] = module
		}
	}
	return m
}

// Roots implements term.Owner.
func (m *machine) Roots(c *term.Census) {
	c.AddBytes(linkSize*(len(m.linked)+len(m.program)) + m.codeBytes + m.resultBytes)
	m.system.roots(c)
}

// callModule is the module that a call from the command line seems to be in.
const callModule = "erlflow_call"

func (m *machine) parseCall(text string) (*module, error) {
	body, files, err := erlparse.ParseExprs("call", text)
	if err != nil {
		return nil, err
	}
	tree := &ast.Module{Name: callModule, Release: m.config.Release, Files: files, Forms: []ast.Form{
		&ast.Attribute{Name: "module", Value: &ast.Atom{Name: callModule}},
		&ast.Function{FuncName: ast.FuncName{Name: "$call"}, Clauses: []*ast.Clause{{Body: body}}},
	}}
	diagnostics := lint.Check(tree)
	graph, more := library.Plain(tree)
	for _, d := range append(diagnostics, more...) {
		if d.Severity == source.Error {
			return nil, errors.New(d.Message)
		}
	}
	return m.newModule(graph, tree), nil
}

// runSchedule runs everything in a fresh system, and returns why the run must stop, if it must.
func (m *machine) runSchedule(seed uint64) (stopped string) {
	s := m.newSystem(seed)
	m.system, m.seen = s, map[trace.Test]int{}
	defer func() {
		stopped = s.describeStop(recover())
		if stopped != "" {
			s.shutDown()
			s.endTests("the run was stopped")
			stopped = s.withSeed(stopped)
		}
	}()
	for i, text := range m.config.Calls {
		s.beginTest(trace.Test{Framework: "call", Function: text})
		value, failure := s.await(m.calls[i].function(1))
		if failure == "" && seed == m.config.Seed {
			m.tests[m.active[0].index].Value = s.show(value)
		}
		s.endTests(failure)
	}
	for _, name := range m.config.EUnit {
		if _, failure := s.await(m.libraryFunction("eunit", "$module", 1), term.NewAtom(name)); failure != "" {
			if len(m.active) == 0 {
				s.beginTest(trace.Test{Framework: "eunit", Module: name})
			}
			s.endTests(failure)
		}
	}
	s.shutDown()
	return ""
}

// await runs a function in a fresh process. It returns the value, or else why there is none.
func (s *system) await(f *function, args ...term.Term) (value term.Term, failure string) {
	p := s.spawn(f.mfa, f.asFun(s.heap), s.heap.List(args...))
	p.ended = func(result term.Term, e *term.Exception) {
		p.ended, value = nil, result
		if e != nil {
			failure = s.explain(e)
		}
	}
	if !s.runUntilDead(p) {
		p.ended, failure = nil, s.deadlock(p)
		s.terminate(p, term.NewAtom("killed"))
		s.endTimeslice()
	}
	s.settle()
	return value, failure
}

// write prints for the program. What goes to the standard device during an EUnit test is kept for its failure, as EUnit does.
func (m *machine) write(standard bool, text string) {
	room := m.config.Limits.Output - m.written
	fits := text[:min(int64(len(text)), room)]
	m.written += int64(len(fits))
	m.heap.Work(len(fits) / 16)
	if last := len(m.active) - 1; standard && last >= 0 && m.tests[m.active[last].index].Framework == "eunit" {
		m.active[last].output = append(m.active[last].output, fits...)
	} else if _, err := io.WriteString(m.config.Output, fits); err != nil {
		panic(&term.Interrupt{Cause: fmt.Errorf("cannot write the program's output: %w", err)})
	}
	if len(fits) < len(text) {
		panic(&term.LimitError{Limit: m.config.Limits.Output, Unit: "bytes of output"})
	}
}
