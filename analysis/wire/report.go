package wire

import (
	"erlflow/analysis/coverage"
	"erlflow/analysis/snapshot"
)

// reportVersion changes when a field goes, or changes its meaning.
const reportVersion = 1

// A Report is the coverage of a project, as report --format json writes it.
type Report struct {
	Version int      `json:"version"`
	Scope   string   `json:"scope"`
	Level   string   `json:"level"` // that of the lines' flows
	Since   string   `json:"since,omitempty"`
	Runners []string `json:"runners"`
	reportFigures
	NonTrivialPairs int            `json:"non_trivial_pairs"`
	Unpredicted     int            `json:"unpredicted"`
	Incomplete      []string       `json:"incomplete"`
	Limited         []string       `json:"limited"`
	Stale           []Stale        `json:"stale"`
	Omitted         []omission     `json:"omitted"`
	Tests           []Test         `json:"tests"`
	MarkFaults      []Diagnostic   `json:"mark_faults"`
	Processes       []ProcessGroup `json:"processes,omitempty"`
	Modules         []reportModule `json:"modules"`
}

type reportFigures struct {
	Levels   map[string]reportLevel `json:"levels"`
	Criteria map[string]Count       `json:"criteria"`
}

type reportLevel struct {
	Flows      int `json:"flows"`
	Covered    int `json:"covered"`
	Infeasible int `json:"infeasible,omitempty"`
}

type omission struct {
	Module string `json:"module"`
	File   string `json:"file"`
	Reason string `json:"reason"`
}

type reportModule struct {
	Module      string `json:"module"`
	App         string `json:"app"`
	File        string `json:"file"`
	Recommended string `json:"recommended_level,omitempty"`
	reportFigures
	Functions []reportFunction `json:"functions"`
	Lines     []reportLine     `json:"lines"`
}

type reportFunction struct {
	Function string `json:"function"`
	Line     int    `json:"line"`
	Hits     uint64 `json:"hits"`
	reportFigures
}

type reportLine struct {
	Line     int         `json:"line"`
	Hits     *uint64     `json:"hits,omitempty"`  // only if the line is executable
	Tests    []uint32    `json:"tests,omitempty"` // indexes of the report's
	Branches [][]uint64  `json:"branches,omitempty"`
	Flows    reportLevel `json:"flows,omitzero"`
}

// ReportOf converts a summary.
func ReportOf(s *coverage.Summary) *Report {
	r := &Report{
		Version: reportVersion, Scope: string(s.Scope), Level: s.Level.String(), Runners: orEmpty(s.Runners),
		reportFigures: reportFiguresOf(s, s.Figures), NonTrivialPairs: s.NonTrivialPairs, Unpredicted: s.Unpredicted,
		Incomplete: orEmpty(s.Incomplete), Limited: orEmpty(s.Limited), Stale: Each(s.Stale, StaleOf),
		Omitted: Each(s.Omitted, omissionOf), Tests: Each(s.Tests, TestOf),
		MarkFaults: Each(s.MarkFaults, DiagnosticOf), Processes: Each(s.Processes, ProcessGroupOf),
		Modules: Each(s.Modules, func(m *coverage.ModuleSummary) reportModule { return reportModuleOf(s, m) }),
	}
	if s.Filter.Changes != nil {
		r.Since = s.Filter.Changes.Since
	}
	return r
}

func omissionOf(m *snapshot.Module) omission {
	return omission{m.Name, m.Path, string(m.Omissions.Module)}
}

func reportModuleOf(s *coverage.Summary, m *coverage.ModuleSummary) reportModule {
	r := reportModule{m.Name, m.App.Name, m.Path, m.Recommended, reportFiguresOf(s, m.Figures), []reportFunction{}, []reportLine{}}
	for _, f := range m.Functions {
		r.Functions = append(r.Functions, reportFunction{f.Place.Function, f.Place.Line, f.Hits, reportFiguresOf(s, f.Figures)})
	}
	for _, line := range m.Lines {
		l := reportLine{Line: line.Number, Tests: line.Tests, Flows: reportLevelOf(line.Flows)}
		if line.Executable {
			l.Hits = &line.Hits
		}
		for _, choice := range line.Choices {
			l.Branches = append(l.Branches, orEmpty(choice.Taken))
		}
		r.Lines = append(r.Lines, l)
	}
	return r
}

func reportFiguresOf(s *coverage.Summary, figures coverage.Figures) reportFigures {
	r := reportFigures{map[string]reportLevel{}, map[string]Count{}}
	for _, level := range s.Levels {
		name := level.String()
		r.Levels[name] = reportLevelOf(figures[name])
	}
	for _, name := range s.Criteria {
		r.Criteria[name] = Count(figures[name])
	}
	return r
}

func reportLevelOf(c coverage.Count) reportLevel {
	return reportLevel{c.Required, c.Covered, c.Infeasible}
}
