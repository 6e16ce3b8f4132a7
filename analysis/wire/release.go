package wire

import (
	"fmt"
	"strings"
)

// ReleaseVersion changes when a field of a Release goes or changes its meaning.
const ReleaseVersion = 1

// A Release is what analyze has found. Its lists are never nil.
type Release struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	OTP     int    `json:"otp"`   // the release of the language
	Level   string `json:"level"` // of the flows
	Totals  Size   `json:"totals"`

	// Edges counts the firm edges by kind, and then by how they come about.
	Edges        map[string]map[string]int `json:"edges"`
	DynamicCalls Resolution                `json:"dynamic_calls"`
	Messages     Resolution                `json:"messages"`

	Applications []Application `json:"applications"`
	Modules      []ModuleSize  `json:"modules"`
	Processes    []Process     `json:"processes"`
	Unmatched    []Send        `json:"unmatched_sends"`

	Widened     []Place   `json:"widened_sites"` // those that may have more edges than were found
	Problems    []Problem `json:"problems"`
	TestModules int       `json:"test_modules"` // they are left out
}

// A Size is the size of some modules.
type Size struct {
	Modules    int `json:"modules"`
	Lines      int `json:"lines"`
	Functions  int `json:"functions"`
	Pairs      int `json:"du_pairs"`
	NonTrivial int `json:"non_trivial_du_pairs"`
	Flows      int `json:"flows"` // within each module
	Widened    int `json:"widened_sites"`
}

// Add adds the size of more modules.
func (s *Size) Add(more Size) {
	s.Modules += more.Modules
	s.Lines += more.Lines
	s.Functions += more.Functions
	s.Pairs += more.Pairs
	s.NonTrivial += more.NonTrivial
	s.Flows += more.Flows
	s.Widened += more.Widened
}

// A ModuleSize is the figures of one module.
type ModuleSize struct {
	Name        string `json:"name"`
	Application string `json:"application"`
	File        string `json:"file"`
	Size
}

// An Application is the figures of one application, and what it needs of the others.
type Application struct {
	Name string `json:"name"`
	Size
	Uses []Dependency `json:"uses"`
}

// A Dependency counts the firm edges from one application into another.
// Only Direct is a need that the source states: the rest may be calls back.
type Dependency struct {
	Application string `json:"application"`
	Direct      int    `json:"direct_calls"`
	Dynamic     int    `json:"dynamic_calls"`
	Messages    int    `json:"messages"` // requests too
}

// A Resolution says how well the sites of some kind are resolved.
type Resolution struct {
	Sites    int `json:"sites"`
	Resolved int `json:"resolved"` // they have a firm edge
	Closed   int `json:"closed"`   // they can reach nothing but their firm edges
	Widened  int `json:"widened"`
	// The number of firm edges of a resolved site.
	Median int `json:"median_targets"`
	P95    int `json:"p95_targets"`
}

// A Process stands for all the processes that begin in one function.
type Process struct {
	Initial     Place    `json:"initial"` // of a behaviour, its init/1
	Fun         bool     `json:"fun"`     // it begins in a fun within Initial's function
	Application string   `json:"application"`
	Names       []string `json:"names"` // under which it may be registered
	Starts      []Place  `json:"started_at"`
	SendsTo     []int    `json:"sends_to"` // indexes into Release.Processes
	// MaySendTo has the others to which a widened site of another application than theirs leads. Most are false.
	MaySendTo []int `json:"may_send_to"`
	// Clients are the modules that send to it from code that no process in scope is known to run.
	Clients []string `json:"clients"`
}

// String names the process by its initial function.
func (p Process) String() string {
	if p.Fun {
		return fmt.Sprintf("%s (fun, line %d)", p.Initial.Function, p.Initial.Line)
	}
	return p.Initial.Function
}

// A Send is a send or a request that nothing in scope can match.
type Send struct {
	At   Place  `json:"at"`
	Text string `json:"text"`
	// To has the initial functions of its destinations. It is empty if they are not known.
	To []string `json:"to"`
}

// String formats the send on one line.
func (s Send) String() string {
	if len(s.To) == 0 {
		return fmt.Sprintf("%s: no receive matches %s", s.At, s.Text)
	}
	return fmt.Sprintf("%s: no receive of %s matches %s", s.At, strings.Join(s.To, " or "), s.Text)
}

// A Problem is a module that was not analyzed in full.
type Problem struct {
	File   string     `json:"file"`
	Effect Effect     `json:"effect"`
	Cause  Diagnostic `json:"cause"`  // the first
	Faults int        `json:"faults"` // how many there are; erlflow check lists them
}

// An Effect is what a problem costs.
type Effect string

// The effects.
const (
	LeftOut    Effect = "left out"
	Partial    Effect = "read in part"
	FewerFlows Effect = "flows incomplete"
)
