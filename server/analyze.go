package server

import (
	"context"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
)

func (s *Server) analyzeRoutes(a api) {
	handle(a, operation{id: "analyze", route: "POST /analyze", summary: "Check some files and count their flows, storing nothing", upload: true}, s.analyze)
}

func (s *Server) analyze(ctx context.Context, in *struct{ Body wire.AnalyzeRequest }) (*wire.Analysis, error) {
	levels := flow.StandardLevels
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
	if err := addUpload(in.Body.Upload, files); err != nil {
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
	result := &wire.Analysis{Diagnostics: diagnosticsOf(loaded), Levels: map[string]wire.LevelCount{}}
	c, err := coverage.Join(ctx, loaded, nil, snapshot.AppScope)
	if err != nil {
		return nil, err
	}
	summary, err := c.Summary(ctx, coverage.Request{Also: levels, Bare: true})
	if err != nil {
		return nil, err
	}
	for _, level := range levels {
		result.Levels[level.String()] = wire.LevelCount{Flows: summary.Figures[level.String()].Required}
	}
	result.Limited = summary.Limited
	return result, nil
}
