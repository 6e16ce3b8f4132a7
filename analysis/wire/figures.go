package wire

import "erlflow/analysis/coverage"

// A Count says how many requirements there are, and how many are met; see coverage.Count.
type Count struct {
	Required   int  `json:"required"`
	Covered    int  `json:"covered"`
	Infeasible int  `json:"infeasible,omitempty"`
	MoreThan   bool `json:"more_than,omitempty"`
}

// CountsOf converts figures.
func CountsOf(figures coverage.Figures) map[string]Count {
	counts := make(map[string]Count, len(figures))
	for name, count := range figures {
		counts[name] = Count(count)
	}
	return counts
}

// A Stale is a module whose coverage is dropped; see coverage.Stale.
type Stale struct {
	Module  string `json:"module"`
	File    string `json:"file"`
	Partial bool   `json:"partial"`
}

// StaleOf converts a stale module.
func StaleOf(s coverage.Stale) Stale { return Stale(s) }

// A ProcessGroup is what some processes did; see coverage.ProcessGroup.
type ProcessGroup struct {
	ProcessKind
	Processes uint64           `json:"processes"`
	Blocks    uint64           `json:"blocks_run"`
	Criteria  map[string]Count `json:"criteria"`
}

// A ProcessKind is what the processes of a group have in common.
type ProcessKind struct {
	Initial string `json:"initial"`
	Name    string `json:"name,omitempty"`
}

// ProcessGroupOf converts a group.
func ProcessGroupOf(g coverage.ProcessGroup) ProcessGroup {
	return ProcessGroup{ProcessKind(g.Group), g.Processes, g.Blocks, CountsOf(g.Figures)}
}

// A Summary is the coverage of a project, a unit or a module.
type Summary struct {
	Levels      []Figure `json:"levels" doc:"The standard levels, and the level that was asked for"`
	Criteria    []Figure `json:"criteria"`
	Unpredicted int      `json:"unpredicted" doc:"The flows that happened and that the analysis did not list; each is a fault of erlflow's"`
	Limited     []string `json:"limited,omitempty" doc:"Where the analysis ran out of its budget, so that flows are missing"`

	Recommended map[string]string `json:"recommended,omitempty" doc:"By module, the highest level whose chains stay within the budget; only with criteria"`
	Processes   []ProcessGroup    `json:"processes,omitempty" doc:"The counts per process, for the whole unit, if a run recorded them"`
}

// A Figure is the coverage of one level or criterion.
type Figure struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning,omitempty"`
	Count
}

// Figures is the coverage of a module or a function.
type Figures struct {
	Module   string           `json:"module"`
	Function string           `json:"function,omitempty" doc:"Its ID"`
	File     string           `json:"file"`
	Counts   map[string]Count `json:"counts" doc:"By the name of a level, or lines, branches or functions; what is missing is zero"`
	Gaps     int              `json:"gaps" doc:"The groups of gaps that lie in it"`
}

// A LineCoverage is what happened on a line.
type LineCoverage struct {
	Line       int    `json:"line"`
	Executable bool   `json:"executable"`
	Hits       uint64 `json:"hits"`
	Flows      Count  `json:"flows" doc:"Those whose use is on the line"`
}

// An Analysis is what is known of some files without running them.
type Analysis struct {
	Diagnostics []Diagnostic          `json:"diagnostics"`
	Levels      map[string]LevelCount `json:"levels"`
	Limited     []string              `json:"limited,omitempty" doc:"Where the analysis ran out of its budget, so that flows are missing"`
}

// A LevelCount is the flows of a level.
type LevelCount struct {
	Flows   int `json:"flows"`
	Covered int `json:"covered"`
}
