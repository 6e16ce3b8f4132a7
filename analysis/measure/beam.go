package measure

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"erlflow/analysis/snapshot"
	"erlflow/flowgraph"
	"erlflow/internal/home"
	"erlflow/runner/beam"
	"erlflow/runner/trace"
)

func runOnBeam(ctx context.Context, s *snapshot.Snapshot, tests *Tests) (*Result, error) {
	r := newRecorder(ctx, s, tests, beam.Keys{})
	cache, err := home.CacheDir()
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
			m, err := asBuilt(written, b)
			if m == nil {
				return nil, err
			}
			built.Store(m.Graph, m)
			return m.Graph, nil
		},
		AddPlan: func(plan *trace.Plan) {
			m, _ := built.Load(plan.Module)
			r.add(m.(*snapshot.Module), plan)
		},
		Cache: cache, Sink: r, Stdin: tests.Stdin, Stdout: tests.Stdout, Stderr: tests.Stderr, Warn: tests.Warn, Compiling: tests.Compiling,
	}
	config.Modules, config.Others = moduleNames(s)

	var result beam.Result
	switch {
	case len(tests.Command) > 0:
		config.Finder = sources
		result, err = beam.Command(ctx, config, tests.Command)
	case tests.EUnit:
		result, err = beam.EUnit(ctx, config, sourcesToBuild(s, tests), tests.Calls...)
	default:
		result, err = beam.Calls(ctx, config, sourcesToBuild(s, tests), tests.Calls)
	}
	if err != nil {
		return nil, err
	}
	s, found := sources.final()
	ran, err := s.Replace(context.WithoutCancel(ctx), func(name string) *snapshot.Module { return r.first[name] })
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
	return &Result{Snapshot: ran, Data: data, Status: result.Status}, nil
}

// callsTests reports whether some call names a test module. Other calls need not wait for the tests to compile.
func callsTests(s *snapshot.Snapshot, calls []string) bool {
	text := strings.Join(calls, " ")
	return slices.ContainsFunc(s.Modules, func(m *snapshot.Module) bool { return m.Test && strings.Contains(text, m.Name) })
}

// sourcesToBuild returns the snapshot's sources, to be compiled as they were read.
func sourcesToBuild(s *snapshot.Snapshot, tests *Tests) beam.Compilation {
	b := beam.Compilation{Paths: s.Project.CodePaths(), Apps: s.Project.AppDirs()}
	withTests := tests.EUnit || callsTests(s, tests.Calls)
	for _, m := range s.Modules {
		if !m.IsBeam() && (withTests || !m.Test) {
			b.Sources = append(b.Sources, beam.Source{
				Path: m.Path, Includes: m.ReadWith.Includes, Defines: m.ReadWith.Defines, Features: m.ReadWith.Features, Transforms: m.Transforms(tests.EUnit),
			})
		}
	}
	return b
}
