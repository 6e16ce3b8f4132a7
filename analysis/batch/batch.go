// Package batch analyzes a whole release at once: the edges across all its
// modules, and the du-pairs and flows of each.
//
// Its snapshot has flow graphs and no syntax trees, so memory grows with the graphs
// alone. Modules are read on every core, the edges are solved once, and then
// each module's flows are counted on their own, again on every core.
//
// # Invariants
//
//   - One module never stops the batch. The report, a [wire.Release], names all that was left out, read in part or widened.
//   - A report holds no times, and is the same at any number of cores, from the cache or not.
package batch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/cfa"
	"erlflow/erlparse"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// DefaultLevel is the level at which flows are counted, unless another is asked for.
const DefaultLevel = flow.Alias | flow.Structure | flow.Closure

// Options say how to analyze.
type Options struct {
	Level flow.Level
	// CacheDir is the folder in which reports are kept; "" for none.
	CacheDir string
	Progress Progress
}

// A Progress is told that so many of a stage's steps are done. It is called from many goroutines, and may be nil.
type Progress func(stage string, done, total int)

// counter starts a stage, and returns the function that ends one of its steps.
func (p Progress) counter(stage string, total int) func() {
	if p == nil {
		return func() {}
	}
	var done atomic.Int64
	p(stage, 0, total)
	return func() { p(stage, int(done.Add(1)), total) }
}

// A Release is a project's modules, apart from its tests, as one unit with its edges.
type Release struct {
	project  *project.Project
	unit     *snapshot.Unit
	edges    *cfa.Edges
	problems []wire.Problem
}

// Analyze reports on a project, which must have been opened with Selection.Everything.
func Analyze(ctx context.Context, p *project.Project, opts Options) (*wire.Release, error) {
	c := openCache(p, opts)
	if report := c.get(ctx); report != nil {
		return report, nil
	}
	r, err := read(ctx, p, opts.Progress, c.observe)
	if err != nil {
		return nil, err
	}
	// The solver keeps one core busy. All that needs no edges is done beside it.
	sizes := make([]wire.Size, len(r.unit.Modules))
	var beside sync.WaitGroup
	beside.Go(func() {
		for i, m := range r.unit.Modules {
			sizes[i] = sizeOf(m.Graph)
		}
		c.prepare(ctx)
	})
	err = r.solve(ctx, opts.Progress)
	beside.Wait()
	if err != nil {
		return nil, err
	}
	report, err := r.report(ctx, sizes, opts)
	if err != nil {
		return nil, err
	}
	c.put(report)
	return report, nil
}

// Load reads a project and solves its edges, for questions that a report does not answer.
func Load(ctx context.Context, p *project.Project, progress Progress) (*Release, error) {
	r, err := read(ctx, p, progress, (*project.Module).Options)
	if err != nil {
		return nil, err
	}
	return r, r.solve(ctx, progress)
}

func read(ctx context.Context, p *project.Project, progress Progress, options func(*project.Module) erlparse.Options) (*Release, error) {
	files, clashes := project.OnePerName(slices.DeleteFunc(slices.Clone(p.Modules), func(m *project.Module) bool { return m.Test }))
	step := progress.counter("reading modules", len(files))
	s, err := snapshot.LoadWith(ctx, p, files, func(file *project.Module) (*snapshot.Module, []source.Diagnostic) {
		defer step()
		return snapshot.ParseGraph(ctx, file, options(file))
	})
	if err != nil {
		return nil, err
	}
	r := &Release{project: p}
	for _, d := range clashes {
		r.addProblem(d.File, wire.LeftOut, d)
	}
	for _, file := range files {
		if m := s.Module(file.Name); m == nil {
			r.addProblem(file.Path, wire.LeftOut, s.FaultsIn(file.Path)...)
		} else {
			r.addProblem(file.Path, wire.Partial, losses(m)...)
		}
	}
	if len(s.Modules) == 0 {
		return nil, r.nothingRead()
	}
	r.unit = s.NewUnit(p.Name(), s.Modules)
	return r, nil
}

// addProblem notes what some faults cost a module, if there are any.
func (r *Release) addProblem(file string, effect wire.Effect, faults ...source.Diagnostic) {
	if len(faults) > 0 {
		r.problems = append(r.problems, newProblem(file, effect, faults...))
	}
}

// losses returns the faults that cost a module some of its code.
func losses(m *snapshot.Module) []source.Diagnostic {
	errs := slices.DeleteFunc(slices.Clone(m.Diagnostics), func(d source.Diagnostic) bool { return d.Severity != source.Error })
	if len(errs) == 0 && slices.ContainsFunc(m.Graph.Funcs[1:], func(f flowgraph.Func) bool { return f.Import == 0 }) {
		return m.Diagnostics // before a parse transform has run, errors count as warnings
	}
	return errs
}

func (r *Release) solve(ctx context.Context, progress Progress) (err error) {
	defer progress.counter("solving edges", 1)()
	r.edges, err = r.unit.Edges(ctx)
	return err
}

func (r *Release) nothingRead() error {
	if len(r.problems) == 0 {
		return errors.New("there is only test code")
	}
	first := r.problems[0]
	err := fmt.Errorf("none of the modules can be read; the first is %s: %s", first.File, first.Cause.Message)
	if filepath.Ext(first.File) == ".beam" {
		return fmt.Errorf("%w\nA release needs its sources or its debug_info, and relx's modes prod and minimal strip both. Analyze the project, or a release made without them", err)
	}
	return err
}

// Problems returns the modules that were left out or read in part.
func (r *Release) Problems() []wire.Problem { return r.problems }

// place returns where a node is.
func (r *Release) place(at cfa.Node) wire.Place { return wire.PlaceOf(r.unit.Place(entity.OfNode(at))) }
