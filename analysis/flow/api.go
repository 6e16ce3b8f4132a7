// Package flow lists the flows of a program: the definitions and uses that du-chains join.
package flow

import (
	"context"
	"iter"

	"erlflow/cfa"
	"erlflow/flowgraph"
)

type (
	// A Def is a definition in some module of the program.
	Def = flowgraph.Ref[flowgraph.VarID]
	// A Use is a use in some module of the program.
	Use = flowgraph.Ref[flowgraph.UseID]
)

// Options narrow an analysis. The zero value follows every join through the whole program.
type Options struct {
	// Scope is the modules within which flows are followed; nil for all.
	Scope []flowgraph.ModuleID
	// Without is joins that no level asked for will have. Leaving them out saves work.
	Without Level
}

// An Analysis answers questions about the flows of one scope. It works only
// when asked, keeps what it has found, and is safe for concurrent use.
type Analysis struct{}

// Analyze prepares to analyze the program that has the given edges. It costs next to nothing.
func Analyze(edges *cfa.Edges, opts Options) *Analysis { return nil }

// At returns all the flows of a level. It fails only if ctx is cancelled.
func (a *Analysis) At(ctx context.Context, level Level) (*Set, error) { return nil, nil }

// From returns the flows from one definition, in the order of [Set.All]. It reads only the code that they touch.
func (a *Analysis) From(def Def, level Level) []Flow { return nil }

// To returns the flows to one use, in the order of [Set.All]. It reads only the code that they touch.
func (a *Analysis) To(use Use, level Level) []Flow { return nil }

// Levels returns the levels at which a flow holds.
func (a *Analysis) Levels(f Flow) Levels { return 0 }

// Witness is like [Set.Witness], but reads only the code that the flow touches.
func (a *Analysis) Witness(f Flow, level Level) Chain { return nil }

// A Set is the flows of one level. A flow belongs to the named function of its
// use. A Set is safe for concurrent use.
type Set struct{ Level Level }

// Count returns the number of flows.
func (s *Set) Count() int { return 0 }

// CountModule returns the number of flows that belong to a module.
func (s *Set) CountModule(module flowgraph.ModuleID) int { return 0 }

// CountFunc returns the number of flows that belong to a named function.
func (s *Set) CountFunc(fn cfa.Func) int { return 0 }

// CountTo returns the number of flows to a use.
func (s *Set) CountTo(use Use) int { return 0 }

// Has reports whether a flow is in the set.
func (s *Set) Has(f Flow) bool { return false }

// All yields the flows, ordered by use and then by definition.
func (s *Set) All() iter.Seq[Flow] { return nil }

// InModule yields the flows that belong to a module, in the order of All.
func (s *Set) InModule(module flowgraph.ModuleID) iter.Seq[Flow] { return nil }

// InFunc yields the flows that belong to a named function, in the order of All.
func (s *Set) InFunc(fn cfa.Func) iter.Seq[Flow] { return nil }

// To yields the flows to a use, in the order of All.
func (s *Set) To(use Use) iter.Seq[Flow] { return nil }

// Incomplete names the modules whose flows exceeded the budget. The set has only some of their flows.
func (s *Set) Incomplete() []string { return nil }

// Witness returns a shortest chain of a flow, or nil if the flow is not in the set.
func (s *Set) Witness(f Flow) Chain { return nil }

// A Chain is a sequence of du-pairs whose first definition and last use denote the same value.
type Chain []Step

// A Step is one du-pair of a chain, and how the value came to its definition.
type Step struct {
	Join Join // Start in the first step
	// Carrier is the uses that the structure or the closure passed while it held the value.
	Carrier []Use
	Flow
}

// A Join is a way in which a value gets from a use to the next definition.
type Join uint8

// The joins.
const (
	Start    Join = iota // none: the chain starts here
	Copy                 // a match with a variable, or a library function that returns its argument
	Argument             // to a parameter
	Element              // into a structure and out again
	Return               // to the result of a call
	Throw                // to a handler
	Capture              // into a closure and out through its context
	Send                 // in a message, a request or a reply
	State                // from one callback of a behaviour to the next
)

// String returns the name in lower case.
func (j Join) String() string {
	return [...]string{"start", "copy", "argument", "element", "return", "throw", "capture", "send", "state"}[j]
}

// Coverage is what the tests did.
type Coverage interface {
	// Covered reports whether the flow is covered at the level of the set.
	Covered(f Flow) bool
	// Defined reports whether a definition has run.
	Defined(def Def) bool
	// Used reports whether a use has run.
	Used(use Use) bool
}

// A Gap is an uncovered flow whose ends have both run, with a chain of which every shorter part is covered.
type Gap struct {
	Flow
	// Written reports whether the source names the variables at both ends.
	Written bool
}

// A GapGroup is gaps that one new test is likely to close.
type GapGroup struct {
	// Where is the definition at which the routes that the gaps lack join those that ran.
	Where Def
	Gaps  []Gap // the most useful first
}

// Gaps returns the groups of gaps, the most useful first. It fails only if ctx is cancelled.
func (s *Set) Gaps(ctx context.Context, coverage Coverage) ([]GapGroup, error) { return nil, nil }

// A ChainCount is a number of chains, or a bound on it.
type ChainCount struct {
	N    int
	More bool // there are more than N
}

// ChainBudget is the default number of chains in a module past which counting stops.
const ChainBudget = 100_000

// CountChains counts the chains of the flows that belong to a module, up to the budget.
func (s *Set) CountChains(module flowgraph.ModuleID, budget int) ChainCount { return ChainCount{} }

// ChainsInModule yields the chains of the flows that belong to a module. They
// may be exponentially many. The steps have no Carrier, and a chain is valid until the next.
func (s *Set) ChainsInModule(module flowgraph.ModuleID) iter.Seq[Chain] { return nil }

// Chains yields the chains of a flow, as ChainsInModule does.
func (s *Set) Chains(f Flow) iter.Seq[Chain] { return nil }

// Cut takes the definitions that a value has passed, with no cycle among them,
// and returns how many of them stay in its chain when it comes to next: all of
// them, unless next closes a cycle. The chain is then passed[:n] followed by next.
func (a *Analysis) Cut(passed []Def, next Def) (n int) { return len(passed) }

// Recommended returns the highest level of the Ladder at which the chains of a module stay within the budget.
func (a *Analysis) Recommended(ctx context.Context, module flowgraph.ModuleID, budget int) (Level, error) {
	return Pairs, nil
}
