package wire

import "erlflow/analysis/coverage"

// A flow has three forms, which differ in their ends and in what they leave out:
// ListedFlow on the command line, Flow in the API, and ValueFlow for editors.

// A ListedFlow is a flow or a gap, with the details that were asked for.
type ListedFlow struct {
	From       Place  `json:"from"`
	To         Place  `json:"to"`
	Covered    bool   `json:"covered"`
	Hits       uint64 `json:"hits,omitempty"`
	Loose      bool   `json:"loose,omitempty"`
	Infeasible string `json:"infeasible,omitempty"`

	Group int           `json:"group,omitempty"` // of a gap, from 1
	Route []Step[Place] `json:"route,omitempty"`
	Tests []string      `json:"tests,omitempty"`
}

// ListedFlowOf converts a flow with its route, which may be nil.
func ListedFlowOf(f coverage.Flow, route []coverage.Step) ListedFlow {
	return ListedFlow{
		From: PlaceOf(f.From), To: PlaceOf(f.To), Covered: f.Covered, Hits: f.Hits, Loose: f.Loose, Infeasible: f.Infeasible,
		Route: Each(route, func(s coverage.Step) Step[Place] { return Step[Place]{s.How, PlaceOf(s.At)} }),
	}
}

// A Flow is a definition and a use that a chain joins.
type Flow struct {
	From       PlaceRef `json:"from"`
	To         PlaceRef `json:"to"`
	Covered    bool     `json:"covered"`
	Hits       uint64   `json:"hits"`
	Infeasible string   `json:"infeasible,omitempty" doc:"The reason that a mark gives"`
}

// Flows is a page of flows.
type Flows struct {
	Page[Flow]
	Partial bool `json:"partial" doc:"A quick search stopped early, and these are only the nearest"`
}

// A FlowDetail is a flow with its story.
type FlowDetail struct {
	Flow
	Measured bool             `json:"measured" doc:"It counts for the coverage"`
	Needs    []string         `json:"needs" doc:"The weakest levels at which it is a flow"`
	Steps    []Step[PlaceRef] `json:"steps" doc:"A shortest chain; none if it is no flow at the level"`
	Tests    []string         `json:"tests" doc:"The tests that made it"`
}

// A ValueFlow is a flow of the code as the editor has it.
type ValueFlow struct {
	From     PlaceRef         `json:"from"`
	To       PlaceRef         `json:"to"`
	Coverage *FlowCoverage    `json:"coverage,omitempty" doc:"Missing if there is no data, or the function at either end has changed"`
	Steps    []Step[PlaceRef] `json:"steps,omitempty"`
}

// FlowCoverage is what the tests did of a flow.
type FlowCoverage struct {
	Covered    bool     `json:"covered"`
	Hits       uint64   `json:"hits"`
	Tests      []string `json:"tests"`
	Infeasible string   `json:"infeasible,omitempty" doc:"The reason that a mark gives"`
}

// ValueFlows is the flows to or from a value. Those whose far end is a variable of the source come first, and the same file before others.
type ValueFlows struct {
	Subject
	Page[ValueFlow]
	Complete bool `json:"complete" doc:"Otherwise these are the nearest flows; ask again with exhaustive"`
}

// A Chain is one route of a flow.
type Chain struct {
	Steps   []Step[PlaceRef] `json:"steps"`
	Covered bool             `json:"covered"`
}

// Chains is a page of a flow's chains.
type Chains struct {
	Page[Chain]
	More     bool `json:"more" doc:"There are more than total, and those are not listed"`
	Recorded bool `json:"recorded" doc:"A run recorded the chains of this level; if not, none is covered"`
}

// A GapGroup is gaps that one new test is likely to close. A gap is an uncovered flow whose ends have both run.
type GapGroup struct {
	Where PlaceRef `json:"where" doc:"The definition at which the routes that no test took join those that ran"`
	Gaps  []Flow   `json:"gaps" doc:"At most 20, the most useful first"`
	Total int      `json:"total"`
}

// A Step is a place that a value passes. That is a Place, or in the API a PlaceRef.
type Step[At any] struct {
	How string `json:"how" enum:"start,copy,argument,element,return,throw,capture,send,state,use,carrier" doc:"How the value gets there"`
	At  At     `json:"at"`
}
