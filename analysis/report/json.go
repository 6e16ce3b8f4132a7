package report

import (
	"encoding/json"
	"io"

	"erlflow/analysis/coverage"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
)

// jsonVersion changes when a field goes, or changes its meaning.
const jsonVersion = 1

type jsonReport struct {
	Version int      `json:"version"`
	Scope   string   `json:"scope"`
	Level   string   `json:"level"` // that of the lines' flows
	Since   string   `json:"since,omitempty"`
	Runners []string `json:"runners"`
	jsonFigures
	NonTrivialPairs int                     `json:"non_trivial_pairs"`
	Unpredicted     int                     `json:"unpredicted"`
	Incomplete      []string                `json:"incomplete"`
	Limited         []string                `json:"limited"`
	Stale           []coverage.Stale        `json:"stale"`
	Omitted         []jsonOmission          `json:"omitted"`
	Tests           []store.Test            `json:"tests"`
	MarkFaults      []snapshot.Diagnostic   `json:"mark_faults"`
	Processes       []coverage.ProcessGroup `json:"processes,omitempty"`
	Modules         []jsonModule            `json:"modules"`
}

type jsonFigures struct {
	Levels   map[string]jsonLevel      `json:"levels"`
	Criteria map[string]coverage.Count `json:"criteria"`
}

type jsonLevel struct {
	Flows      int `json:"flows"`
	Covered    int `json:"covered"`
	Infeasible int `json:"infeasible,omitempty"`
}

type jsonOmission struct {
	Module string `json:"module"`
	File   string `json:"file"`
	Reason string `json:"reason"`
}

type jsonModule struct {
	Module      string `json:"module"`
	App         string `json:"app"`
	File        string `json:"file"`
	Recommended string `json:"recommended_level,omitempty"`
	jsonFigures
	Functions []jsonFunction `json:"functions"`
	Lines     []jsonLine     `json:"lines"`
}

type jsonFunction struct {
	Function string `json:"function"`
	Line     int    `json:"line"`
	Hits     uint64 `json:"hits"`
	jsonFigures
}

type jsonLine struct {
	Line     int        `json:"line"`
	Hits     *uint64    `json:"hits,omitempty"`  // only if the line is executable
	Tests    []uint32   `json:"tests,omitempty"` // indexes of the report's
	Branches [][]uint64 `json:"branches,omitempty"`
	Flows    jsonLevel  `json:"flows,omitzero"`
}

func writeJSON(w io.Writer, s *coverage.Summary) error {
	r := jsonReport{
		Version: jsonVersion, Scope: string(s.Scope), Level: s.Level.String(), Runners: orEmpty(s.Runners), jsonFigures: figuresJSON(s, s.Figures),
		NonTrivialPairs: s.NonTrivialPairs, Unpredicted: s.Unpredicted, Incomplete: orEmpty(s.Incomplete), Limited: orEmpty(s.Limited),
		Stale: orEmpty(s.Stale), Omitted: []jsonOmission{}, Tests: orEmpty(s.Tests), Modules: []jsonModule{},
		MarkFaults: snapshot.Diagnostics(s.MarkFaults), Processes: s.Processes,
	}
	if s.Filter.Changes != nil {
		r.Since = s.Filter.Changes.Since
	}
	for _, m := range s.Omitted {
		r.Omitted = append(r.Omitted, jsonOmission{m.Name, m.Path, string(m.Choice.Module)})
	}
	for _, m := range s.Modules {
		r.Modules = append(r.Modules, moduleJSON(s, m))
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

func moduleJSON(s *coverage.Summary, m *coverage.ModuleSummary) jsonModule {
	j := jsonModule{m.Name, m.App.Name, m.Path, m.Recommended, figuresJSON(s, m.Figures), []jsonFunction{}, []jsonLine{}}
	for _, f := range m.Functions {
		j.Functions = append(j.Functions, jsonFunction{f.Place.Function, f.Place.Line, f.Hits, figuresJSON(s, f.Figures)})
	}
	for _, line := range m.Lines {
		row := jsonLine{Line: line.Number, Tests: line.Tests, Flows: levelJSON(line.Flows)}
		if line.Executable {
			row.Hits = &line.Hits
		}
		for _, choice := range line.Choices {
			row.Branches = append(row.Branches, orEmpty(choice.Taken))
		}
		j.Lines = append(j.Lines, row)
	}
	return j
}

func figuresJSON(s *coverage.Summary, figures coverage.Figures) jsonFigures {
	j := jsonFigures{map[string]jsonLevel{}, map[string]coverage.Count{}}
	for _, name := range levelNames(s) {
		j.Levels[name] = levelJSON(figures[name])
	}
	for _, name := range s.Criteria {
		j.Criteria[name] = figures[name]
	}
	return j
}

func levelJSON(c coverage.Count) jsonLevel { return jsonLevel{c.Required, c.Covered, c.Infeasible} }

// orEmpty keeps a list from being null.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
