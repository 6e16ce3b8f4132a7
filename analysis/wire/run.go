package wire

import "time"

// A RunRequest says what to run.
type RunRequest struct {
	Calls     []string `json:"calls,omitempty" maxItems:"100" doc:"Expressions, each run in a fresh process"`
	EUnit     bool     `json:"eunit,omitempty" doc:"Run the EUnit tests of all modules"`
	Criteria  []string `json:"criteria,omitempty" doc:"The criteria to record beside those that every run has, or all"`
	Schedules int      `json:"schedules,omitempty" minimum:"0" maximum:"100" doc:"Run everything under this many orders of the processes"`
}

// A RunState says how far a run is, or how it ended.
type RunState string

// The states.
const (
	Waiting   RunState = "waiting"
	Running   RunState = "running"
	Passed    RunState = "passed"
	Failed    RunState = "failed"
	Cancelled RunState = "cancelled"
)

// A Run is one running of tests. Its coverage is added to the project's when it ends.
type Run struct {
	ID       string       `json:"id"`
	Request  RunRequest   `json:"request"`
	State    RunState     `json:"state" enum:"waiting,running,passed,failed,cancelled"`
	Started  time.Time    `json:"started"`
	Seconds  float64      `json:"seconds"`
	Finished int          `json:"finished" doc:"The tests that have ended so far"`
	Failures int          `json:"failures"`
	Problem  string       `json:"problem,omitempty" doc:"Why it ended early: a limit, or something that the interpreter refuses"`
	Results  []TestResult `json:"results,omitempty"`
	Output   string       `json:"output,omitempty" doc:"What the program has printed"`
}

// A TestResult is the end of a call or a test.
type TestResult struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome" enum:"passed,failed,skipped"`
	Value   string `json:"value,omitempty" doc:"What a call returned"`
	Message string `json:"message,omitempty" doc:"Why it failed"`
}
