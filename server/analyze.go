package server

import (
	"context"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
)

func (s *Server) analyzeRoutes(a api) {
	handle(a, operation{id: "analyze", route: "POST /analyze", summary: "Check some files and count their flows, storing nothing", upload: true}, s.analyze)
}

// An AnalyzeRequest is files to analyze, and how to read them.
type AnalyzeRequest struct {
	Upload
	OTP     int               `json:"otp,omitempty" doc:"The OTP release whose language is read; by default the newest"`
	Defines map[string]string `json:"defines,omitempty" doc:"Macros, as for erlc -D; an empty value is true"`
	Levels  []string          `json:"levels,omitempty" maxItems:"17" doc:"The levels to count; by default the ladder. An empty list asks for the diagnostics alone"`
}

// An Analysis is what is known of some files without running them.
type Analysis struct {
	Diagnostics []snapshot.Diagnostic `json:"diagnostics"`
	Levels      map[string]LevelCount `json:"levels"`
	Limited     []string              `json:"limited,omitempty" doc:"Where the analysis ran out of its budget, so that flows are missing"`
}

// A LevelCount is the flows of a level.
type LevelCount struct {
	Flows   int `json:"flows"`
	Covered int `json:"covered"`
}

func (s *Server) analyze(ctx context.Context, in *struct{ Body AnalyzeRequest }) (*Analysis, error) {
	levels := flow.Ladder
	if in.Body.Levels != nil {
		levels = nil
	}
	for _, name := range in.Body.Levels {
		level, err := flow.ParseLevel(name)
		if err != nil {
			return nil, invalid(err)
		}
		levels = append(levels, level)
	}
	files := map[string]string{}
	if err := in.Body.addTo(files); err != nil {
		return nil, err
	}
	p, err := project.FromFiles(files, project.Config{Release: in.Body.OTP, Defines: in.Body.Defines})
	if err != nil {
		return nil, invalid(err)
	}
	loaded, err := s.workspace.Load(ctx, p, nil)
	if err != nil {
		return nil, err
	}
	result := &Analysis{Diagnostics: diagnosticsOf(loaded), Levels: map[string]LevelCount{}}
	c, err := coverage.Join(ctx, loaded, nil, snapshot.AppScope)
	if err != nil {
		return nil, err
	}
	summary, err := c.Summary(ctx, coverage.Request{Also: levels, Bare: true})
	if err != nil {
		return nil, err
	}
	for _, level := range levels {
		result.Levels[level.String()] = LevelCount{Flows: summary.Figures[level.String()].Required}
	}
	result.Limited = summary.Limited
	return result, nil
}
