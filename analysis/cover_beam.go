package analysis

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"erlflow/analysis/project"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
	"erlflow/runner/beam"
	"erlflow/runner/trace"
)

func (s *Snapshot) coverOnBeam(ctx context.Context, tests *Tests) (*Run, error) {
	r := s.newRecorder(ctx, tests, beam.Keys{})
	cache, err := CacheDir()
	if err != nil {
		return nil, err
	}
	sources := newRunSources(ctx, s, tests)
	var built sync.Map // from each graph to its module
	config := beam.Config{
		Graph: func(b beam.Built) (*flowgraph.Module, error) {
			written := sources.module(b.Name)
			if written == nil {
				return nil, errors.New("its source is gone")
			}
			m, err := written.asBuilt(b)
			if m == nil {
				return nil, err
			}
			built.Store(m.Graph, m)
			return m.Graph, nil
		},
		AddPlan: func(plan *trace.Plan) {
			m, _ := built.Load(plan.Module)
			r.add(m.(*Module), plan)
		},
		Cache: cache, Sink: r, Stdin: tests.Stdin, Stdout: tests.Stdout, Stderr: tests.Stderr, Warn: tests.Warn, Compiling: tests.Compiling,
	}
	config.Modules, config.Others = s.names()

	var result beam.Result
	switch {
	case len(tests.Command) > 0:
		config.Finder = sources
		result, err = beam.Command(ctx, config, tests.Command)
	case tests.EUnit:
		result, err = beam.EUnit(ctx, config, s.build(tests), tests.Calls...)
	default:
		result, err = beam.Calls(ctx, config, s.build(tests), tests.Calls)
	}
	if err != nil {
		return nil, err
	}
	s, found := sources.final()
	ran, err := s.derive(context.WithoutCancel(ctx), s.Project, func(file *project.Module) (*Module, []source.Diagnostic) {
		if m := r.first[file.Name]; m != nil {
			return m, m.diagnostics
		}
		return s.keep(file)
	})
	if err != nil {
		return nil, err
	}
	data, err := r.data(ran)
	if err != nil {
		return nil, err
	}
	for _, layer := range data.Layers {
		layer.Found = maps.Clone(found)
	}
	return &Run{Snapshot: ran, Data: data, Status: result.Status}, nil
}

// callsTests reports whether some call names a test module. Other calls need not wait for the tests to compile.
func (s *Snapshot) callsTests(calls []string) bool {
	text := strings.Join(calls, " ")
	return slices.ContainsFunc(s.Modules, func(m *Module) bool { return m.Test && strings.Contains(text, m.Name) })
}

// build returns the snapshot's sources, to be compiled as they were read.
func (s *Snapshot) build(tests *Tests) beam.Build {
	b := beam.Build{Paths: s.Project.CodePaths(), Apps: s.Project.AppDirs()}
	withTests := tests.EUnit || s.callsTests(tests.Calls)
	for _, m := range s.Modules {
		if !m.IsBeam() && (withTests || !m.Test) {
			b.Sources = append(b.Sources, beam.Source{
				Path: m.Path, Includes: m.options.Includes, Defines: m.options.Defines, Features: m.options.Features, Transforms: m.Transforms(tests.EUnit),
			})
		}
	}
	return b
}
