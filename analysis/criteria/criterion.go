package criteria

import (
	"fmt"
	"slices"
	"strings"

	"erlflow/analysis/flow"
)

// A Criterion is a rule that says what a set of tests must exercise.
type Criterion struct {
	Name    string
	Summary string // one sentence
	// Recorded marks a criterion that costs run time, and so has coverage only if the run was asked for it.
	Recorded bool
	Level    flow.Level // of a criterion on chains; Pairs for any other

	require func(*function) []Requirement // of a criterion that is not about paths or chains
	tally   func(*Unit, Tallies, Requirement) Tally
	// straight is set if the entities of a requirement always run in a line, so that it asks only that the last one run.
	straight bool

	paths  func(*graph) ([]path, bool) // false past the budget
	ends   bool                        // only the start and the last edge of a path matter
	cyclic bool                        // the run may go round loops on the way
}

// All lists the criteria, in the order in which reports show them.
var All = append([]*Criterion{
	{
		Name: "all-nodes", Summary: "Every node of the flow graph runs.",
		require: (*function).nodes, tally: tallyLast,
	},
	{
		Name: "all-blocks", Summary: "Every stretch of code without a branch or a call inside it runs to its end.",
		require: (*function).blocks, tally: tallyLast, straight: true,
	},
	{
		Name: "all-decisions", Summary: "Every clause of every choice is taken, both ways of andalso, orelse and filters included.",
		require: (*function).decisions, tally: tallyLast,
	},
	{
		Name: "all-edges", Summary: "Every edge is taken: those within functions, and the call, throw and message edges.",
		require: (*function).edges, tally: tallyEdge,
	},
	{
		Name: "all-defs", Summary: "Every definition that has a use reaches at least one.",
		require: (*function).defs, tally: tallyDef,
	},
	{
		Name: "all-c-uses", Summary: "Every definition reaches each computation that uses it.",
		require: (*function).cUses, tally: tallyUse,
	},
	{
		Name: "all-p-uses", Summary: "Every definition reaches each pattern or guard that tests it, with each clause that can then be taken.",
		require: (*function).pUses, tally: tallyUse,
	},
	{
		Name: "all-uses", Summary: "Both all-c-uses and all-p-uses.",
		require: (*function).uses, tally: tallyUse,
	},
	{
		Name: "all-du-paths", Summary: "Every loop-free path from a definition to a use of it runs.",
		Recorded: true, paths: (*graph).duPaths,
	},
	{
		Name: "cyex-du-paths", Summary: "As all-du-paths, but a run may go round comprehensions on the way.",
		Recorded: true, paths: (*graph).duPaths, cyclic: true,
	},
	{
		Name: "all-potential-uses", Summary: "Every definition reaches each later edge of its function, whether or not it is used there.",
		Recorded: true, paths: (*graph).associations, ends: true, cyclic: true,
	},
	{
		Name: "all-potential-uses/du", Summary: "As all-potential-uses, by a loop-free path.",
		Recorded: true, paths: (*graph).associations, ends: true,
	},
	{
		Name: "cyex-potential-uses/du", Summary: "The cycle extension of all-potential-uses/du, which is the same as all-potential-uses.",
		Recorded: true, paths: (*graph).associations, ends: true, cyclic: true,
	},
	{
		Name: "all-potential-du-paths", Summary: "Every loop-free path from a definition runs, whether or not it leads to a use.",
		Recorded: true, paths: (*graph).potentialDuPaths,
	},
	{
		Name: "cyex-potential-du-paths", Summary: "As all-potential-du-paths, but a run may go round comprehensions on the way.",
		Recorded: true, paths: (*graph).potentialDuPaths, cyclic: true,
	},
}, chainCriteria()...)

func (c *Criterion) ofPaths() bool { return c.paths != nil }

// Named returns the criterion with a name. Chains stands for those of the highest level.
func Named(name string) (*Criterion, error) {
	if name == Chains {
		name = chainsAt(flow.Full)
	}
	if i := slices.IndexFunc(All, func(c *Criterion) bool { return c.Name == name }); i >= 0 {
		return All[i], nil
	}
	return nil, fmt.Errorf("no such criterion %q: give one of %s", name, strings.Join(names(), ", "))
}

func names() []string {
	names := make([]string, len(All))
	for i, c := range All {
		names[i] = c.Name
	}
	return names
}

// A Recording is what a run records beyond what it always tallies. The zero value is nothing.
type Recording struct {
	Criteria  []*Criterion // each is Recorded
	Processes bool
}

// ParseRecording reads the names of criteria, Chains, "processes" and "all". It passes
// over the criteria that every run has. Chains of a level bring the levels below.
func ParseRecording(wanted []string) (Recording, error) {
	var chains flow.Level
	for _, name := range wanted {
		switch c, err := Named(name); {
		case err == nil:
			chains |= c.Level
		case name == "all":
			chains = flow.Full
		case name != perProcess:
			return Recording{}, fmt.Errorf("%w, %s or all", err, perProcess)
		}
	}
	has := func(name string) bool { return slices.Contains(wanted, name) || slices.Contains(wanted, "all") }
	recording := Recording{Processes: has(perProcess)}
	for _, c := range All {
		if c.ofPaths() && has(c.Name) || c.Level != flow.Pairs && chains.Allows(c.Level) {
			recording.Criteria = append(recording.Criteria, c)
		}
	}
	return recording, nil
}

// chainLevel returns the highest level whose chains are wanted.
func (c Recording) chainLevel() (level flow.Level, wanted bool) {
	for _, criterion := range c.Criteria {
		level |= criterion.Level
	}
	return level, level != flow.Pairs
}

// Names returns the names of what is recorded.
func (c Recording) Names() []string {
	var names []string
	for _, criterion := range c.Criteria {
		names = append(names, criterion.Name)
	}
	if c.Processes {
		names = append(names, perProcess)
	}
	return names
}
