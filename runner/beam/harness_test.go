package beam_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/replay"
	"erlflow/cfa"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
	"erlflow/runner/beam"
	"erlflow/runner/trace"
)

// sharedCache spares each test the compiling of the shim.
var sharedCache string

func TestMain(m *testing.M) {
	var err error
	if sharedCache, err = os.MkdirTemp("", "cache"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedCache)
	m.Run()
}

// A project is a folder whose modules in src folders are measured.
type project struct {
	testing.TB
	dir     string
	modules []string
	others  []string
	build   beam.Compilation
}

// unpack makes a project of testdata/name.txtar.
func unpack(t testing.TB, name string) *project {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	require.NoError(t, err)
	p := &project{TB: t, dir: t.TempDir()}
	require.NoError(t, txtar.Write(archive, p.dir))
	for _, file := range archive.Files {
		if module, ok := strings.CutSuffix(filepath.Base(file.Name), ".erl"); ok {
			p.build.Sources = append(p.build.Sources, beam.Source{Path: filepath.Join(p.dir, file.Name)})
			if filepath.Base(filepath.Dir(file.Name)) == "src" {
				p.modules = append(p.modules, module)
			} else {
				p.others = append(p.others, module)
			}
		}
	}
	return p
}

// plain runs a shell command without us, and returns its output.
func (p *project) plain(command string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "sh", "-c", command)
	cmd.Dir = p.dir
	output, err := cmd.CombinedOutput()
	require.NoError(p, err, "%s", output)
	return string(output)
}

func (p *project) compiled() *project {
	p.Helper()
	p.plain("mkdir -p ebin && erlc +debug_info -o ebin $(find . -name '*.erl')")
	return p
}

// evaluating returns the command that evaluates an expression with the project's beams.
func evaluating(expression string) string {
	return fmt.Sprintf("exec erl -noshell -pa ebin -eval '%s, halt().'", expression)
}

func (p *project) eval(expression string) *run { return p.command(evaluating(expression)) }

func (p *project) command(command string) *run {
	return p.measure(p.Context(), func(ctx context.Context, c beam.Config) (beam.Result, error) {
		return beam.Command(ctx, c, []string{"sh", "-c", command})
	})
}

func (p *project) calls(calls ...string) *run {
	return p.measure(p.Context(), func(ctx context.Context, c beam.Config) (beam.Result, error) {
		return beam.Calls(ctx, c, p.build, calls)
	})
}

func (p *project) eunit() *run {
	return p.measure(p.Context(), func(ctx context.Context, c beam.Config) (beam.Result, error) {
		return beam.EUnit(ctx, c, p.build)
	})
}

func (p *project) config(sink trace.Sink, addPlan func(*trace.Plan)) beam.Config {
	return beam.Config{
		Modules: p.modules, Others: p.others, Sink: sink, AddPlan: addPlan, Dir: p.dir, Cache: sharedCache,
		Graph: func(b beam.Built) (*flowgraph.Module, error) {
			tree, _ := abstract.From(b.Forms, abstract.Options{Release: b.Release})
			graph, _ := flowgraph.Build(tree, func(f *ast.Function) bool { return strings.Contains(f.Name, "_test") })
			return graph, nil
		},
	}
}

func (p *project) measure(ctx context.Context, how func(context.Context, beam.Config) (beam.Result, error)) *run {
	p.Helper()
	r := &run{t: p.TB, Replay: replay.New(beam.Keys{})}
	config := p.config(r, func(plan *trace.Plan) { r.pending = append(r.pending, plan) })
	config.Stdout, config.Stderr = &r.output, &r.output
	config.Warn = func(message string) { r.warnings = append(r.warnings, message) }
	var err error
	r.Result, err = how(ctx, config)
	require.NoError(p, err)
	r.finished = r.Finish()
	return r
}

// A run is a sink that has the events replayed, and then answers questions about them.
type run struct {
	*replay.Replay
	beam.Result
	t        testing.TB
	output   bytes.Buffer
	warnings []string
	pending  []*trace.Plan
	units    []unit
	finished replay.Run
}

type unit struct {
	*flowgraph.Program
	*replay.Coverage
}

func (r *run) Events(p trace.Process, events []uint32) {
	if len(r.pending) > 0 {
		var modules []*flowgraph.Module
		for _, plan := range r.pending {
			modules = append(modules, plan.Module)
		}
		program := flowgraph.NewProgram(modules...)
		edges, err := cfa.Solve(context.Background(), program)
		assert.NoError(r.t, err) //nolint:testifylint // this is not the test's goroutine
		r.units, r.pending = append(r.units, unit{program, r.Add(edges, r.pending)}), nil
	}
	r.Replay.Events(p, events)
}

// clean asserts that all passed, and that every event arrived and was on a path.
func (r *run) clean() *run { return r.endedWith(0) }

func (r *run) endedWith(status int) *run {
	r.t.Helper()
	assert.Equal(r.t, status, r.Status, r.output.String())
	assert.Empty(r.t, r.warnings)
	assert.Empty(r.t, r.finished.Incomplete)
	return r
}

// tallies returns those of the entries of a named function, in any version of its module.
func (r *run) tallies(function string) (tallies []*replay.Tally) {
	for _, u := range r.units {
		for node, tally := range u.Nodes {
			m := u.Modules[node.Module]
			if f := m.Nodes[node.ID].Func; m.Funcs[f].Import == node.ID && !m.Funcs[f].IsFun() && m.MFA(f).String() == function {
				tallies = append(tallies, tally)
			}
		}
	}
	return tallies
}

// entries returns how often a function was entered.
func (r *run) entries(function string) (hits int) {
	for _, tally := range r.tallies(function) {
		hits += int(tally.Hits)
	}
	return hits
}

// clauses returns the hits of each row in a function.
func (r *run) clauses(function string) (hits []int) {
	for _, u := range r.units {
		for id, m := range u.Modules {
			for f, decl := range m.Functions() {
				if m.MFA(f).String() != function {
					continue
				}
				for row := range decl.Clauses.All() {
					hits = append(hits, 0)
					if tally := u.Rows[flowgraph.Ref[flowgraph.ClauseID]{Module: flowgraph.ModuleID(id), ID: row}]; tally != nil {
						hits[len(hits)-1] = int(tally.Hits)
					}
				}
			}
		}
	}
	return hits
}

func nameOf(t replay.Test) string { return strings.TrimSpace(t.Function + " " + t.Detail) }

// testsOf returns the tests that entered a function, with "" for outside any.
func (r *run) testsOf(function string) (names []string) {
	for _, tally := range r.tallies(function) {
		for _, id := range tally.Tests {
			names = append(names, "")
			if i := slices.IndexFunc(r.finished.Tests, func(t replay.Test) bool { return t.ID == id }); i >= 0 {
				names[len(names)-1] = nameOf(r.finished.Tests[i])
			}
		}
	}
	slices.Sort(names)
	return names
}

func (r *run) outcomes() map[string]trace.Outcome {
	outcomes := map[string]trace.Outcome{}
	for _, t := range r.finished.Tests {
		outcomes[nameOf(t)] = t.Outcome
	}
	return outcomes
}

// sources returns the variables named From... whose values were read as the given variable.
func (r *run) sources(variable string) []string {
	found := map[string]bool{}
	for _, u := range r.units {
		for route := range u.Flows {
			from, to := u.Modules[route.Def.Module], u.Modules[route.Use.Module]
			if name := from.VarName(route.Def.ID); strings.HasPrefix(name, "From") && to.VarName(to.Uses[route.Use.ID].Var) == variable {
				found[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}
