// Package batch analyzes a whole release at once: the edges across all its
// modules, and the du-pairs and flows of each.
//
// It keeps flow graphs and no syntax trees, so memory grows with the graphs
// alone. Modules are read on every core, the edges are solved once, and then
// each module's flows are counted on their own, again on every core.
//
// # Invariants
//
//   - One module never stops the batch. A [Report] names all that was left out, read in part or widened.
//   - A Report holds no times, and is the same at any number of cores, from the cache or not.
package batch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"erlflow/analysis/flow"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

// DefaultLevel is the level at which flows are counted, unless another is asked for.
const DefaultLevel = flow.Alias | flow.Structure | flow.Freeze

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

// A Release is a project with its edges.
type Release struct {
	project  *project.Project
	modules  []*module // by their IDs in the program
	edges    *cfa.Edges
	problems []Problem
}

type module struct {
	*project.Module
	graph   *flowgraph.Module
	partial bool    // some of its code could not be read
	size    Figures // for a Report
}

// Analyze reports on a project, which must have been opened with Selection.Everything.
func Analyze(ctx context.Context, p *project.Project, opts Options) (*Report, error) {
	c := openCache(p, opts)
	if report := c.get(ctx); report != nil {
		return report, nil
	}
	r, err := read(ctx, p, opts.Progress, c.observe)
	if err != nil {
		return nil, err
	}
	// The solver keeps one core busy. All that needs no edges is done beside it.
	var beside sync.WaitGroup
	beside.Go(func() {
		for _, m := range r.modules {
			m.size = sizeOf(m.graph)
		}
		c.prepare(ctx)
	})
	err = r.solve(ctx, opts.Progress)
	beside.Wait()
	if err != nil {
		return nil, err
	}
	report, err := r.report(ctx, opts)
	if err != nil {
		return nil, err
	}
	c.put(report)
	return report, nil
}

// Load reads a project and solves its edges, for questions that a Report does not answer.
func Load(ctx context.Context, p *project.Project, progress Progress) (*Release, error) {
	r, err := read(ctx, p, progress, (*project.Module).Options)
	if err != nil {
		return nil, err
	}
	return r, r.solve(ctx, progress)
}

func read(ctx context.Context, p *project.Project, progress Progress, options func(*project.Module) erlparse.Options) (*Release, error) {
	files, clashes := project.OnePerName(slices.DeleteFunc(slices.Clone(p.Modules), func(m *project.Module) bool { return m.Test }))
	graphs, faults := make([]*flowgraph.Module, len(files)), make([][]source.Diagnostic, len(files))
	step := progress.counter("reading modules", len(files))
	crashes, err := project.Each(ctx, files, func(i int, file *project.Module) []source.Diagnostic {
		defer step()
		graphs[i], faults[i] = lower(file, options(file))
		return nil
	})
	if err != nil {
		return nil, err
	}
	r := &Release{project: p}
	for _, d := range slices.Concat(clashes, crashes) {
		r.problems = append(r.problems, newProblem(d.File, LeftOut, d))
	}
	for i, file := range files {
		r.add(file, graphs[i], faults[i])
	}
	if len(r.modules) == 0 {
		return nil, r.nothingRead()
	}
	return r, nil
}

func (r *Release) solve(ctx context.Context, progress Progress) (err error) {
	defer progress.counter("solving edges", 1)()
	graphs := make([]*flowgraph.Module, len(r.modules))
	for i, m := range r.modules {
		graphs[i] = m.graph
	}
	r.edges, err = cfa.Solve(ctx, flowgraph.NewProgram(graphs...))
	return err
}

// lower returns the graph of a module, or nil, and the faults in its source.
func lower(file *project.Module, options erlparse.Options) (*flowgraph.Module, []source.Diagnostic) {
	tree, faults := file.ParseWith(options)
	if tree == nil {
		return nil, faults
	}
	choice, _ := file.Choose(tree)
	graph, refusals := flowgraph.Build(tree, func(f *ast.Function) bool { return choice.Functions[f.FuncName] != "" })
	return graph, append(faults, refusals...)
}

func (r *Release) add(file *project.Module, graph *flowgraph.Module, faults []source.Diagnostic) {
	if graph == nil {
		if len(faults) > 0 { // or else it crashed, which is on record
			r.problems = append(r.problems, newProblem(file.Path, LeftOut, faults...))
		}
		return
	}
	errs := slices.DeleteFunc(slices.Clone(faults), func(d source.Diagnostic) bool { return d.Severity != source.Error })
	if len(errs) == 0 && slices.ContainsFunc(graph.Funcs[1:], func(f flowgraph.Func) bool { return f.Import == 0 }) {
		errs = faults // before a parse transform has run, errors count as warnings
	}
	r.modules = append(r.modules, &module{Module: file, graph: graph, partial: len(errs) > 0})
	if len(errs) > 0 {
		r.problems = append(r.problems, newProblem(file.Path, Partial, errs...))
	}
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
func (r *Release) Problems() []Problem { return r.problems }

// place returns where a node is.
func (r *Release) place(at cfa.Node) snapshot.Place {
	m := r.modules[at.Module]
	n := &m.graph.Nodes[at.ID]
	place := snapshot.Locate(m.graph, m.Path, at.ID, n.Span)
	place.Function = m.graph.MFA(n.Func).String()
	return place
}

// functionPlace returns where a function starts. It may be broken, and have no nodes.
func (r *Release) functionPlace(id cfa.Func) snapshot.Place {
	m := r.modules[id.Module]
	f := &m.graph.Funcs[id.ID]
	place := snapshot.Locate(m.graph, m.Path, f.Import, f.Span)
	place.Function = m.graph.MFA(id.ID).String()
	return place
}
