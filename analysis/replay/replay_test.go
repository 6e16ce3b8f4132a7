package replay_test

import (
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/flow"
	"erlflow/analysis/replay"
	"erlflow/cfa"
	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/flowgraph"
	"erlflow/runner/beam"
	"erlflow/runner/interp"
	"erlflow/runner/trace"
)

// A subject is a module under replay. Its functions whose names start with plain_ are not measured.
type subject struct {
	path  string
	tree  *ast.Module
	graph *flowgraph.Module
	edges *cfa.Edges
}

func load(t testing.TB, path string) *subject {
	t.Helper()
	tree, diagnostics := erlparse.Parse(path, erlparse.Options{Release: erlparse.OldestRelease})
	require.Empty(t, diagnostics)
	graph, diagnostics := flowgraph.Build(tree, func(f *ast.Function) bool { return strings.HasPrefix(f.Name, "plain_") })
	require.Empty(t, diagnostics)
	edges, err := cfa.Solve(t.Context(), flowgraph.NewProgram(graph))
	require.NoError(t, err)
	return &subject{path, tree, graph, edges}
}

func (s *subject) embedded(t testing.TB, calls ...string) *replay.Coverage {
	t.Helper()
	r, plan := replay.New(interp.Keys{}), trace.NewPlan(s.graph, 0)
	coverage := r.Add(s.edges, []*trace.Plan{plan})
	result, err := interp.Run(t.Context(), interp.Config{Modules: []interp.Module{{Plan: plan, Tree: s.tree}}, Calls: calls}, r)
	require.NoError(t, err)
	require.False(t, result.Failed(), "%+v", result)
	assert.Empty(t, r.Finish().Incomplete)
	return coverage
}

func (s *subject) onBeam(t testing.TB, calls ...string) (coverage *replay.Coverage) {
	t.Helper()
	r := replay.New(beam.Keys{})
	config := beam.Config{
		Modules: []string{s.graph.Name}, Sink: r, Cache: t.TempDir(), Stdout: os.Stdout, Stderr: os.Stderr,
		Graph:   func(beam.Built) (*flowgraph.Module, error) { return s.graph, nil },
		AddPlan: func(plan *trace.Plan) { coverage = r.Add(s.edges, []*trace.Plan{plan}) },
		Warn:    func(message string) { t.Error(message) },
	}
	result, err := beam.Calls(t.Context(), config, beam.Compilation{Sources: []beam.Source{{Path: s.path}}}, calls)
	require.NoError(t, err)
	require.Zero(t, result.Status)
	assert.Empty(t, r.Finish().Incomplete)
	return coverage
}

var expectation = regexp.MustCompile(`[^%]% (none|[ABC]:\w+)$`)

// In testdata, a comment such as "% A:asr" says that of the variables A, B and C
// just that one's value is used on the line, and by which joins it has come.
func TestRoutes(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.erl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	needVM, err := filepath.Glob("testdata/otp/*.erl") // the interpreter has few behaviours
	require.NoError(t, err)
	runners := map[string]func(*subject, testing.TB, ...string) *replay.Coverage{"embedded": (*subject).embedded, "beam": (*subject).onBeam}
	for _, path := range slices.Concat(paths, needVM) {
		for name, run := range runners {
			if name != "beam" && slices.Contains(needVM, path) {
				continue
			}
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := load(t, path)
				coverage := run(s, t, s.graph.Name+":run()")
				arrivals := s.arrivals(coverage)
				for i, line := range strings.Split(s.tree.Files.Files()[0].Text, "\n") {
					if want := expectation.FindStringSubmatch(line); want != nil {
						assert.Equal(t, strings.TrimPrefix(want[1], "none"), strings.Join(arrivals[i+1], " "), "line %d", i+1)
					}
				}
				s.assertPredicted(t, coverage)
			})
		}
	}
}

// arrivals returns, for each line, the values of A, B and C that were used there.
func (s *subject) arrivals(coverage *replay.Coverage) map[int][]string {
	m, lines := s.graph, map[int][]string{}
	for route := range coverage.Flows {
		def := &m.Vars[route.Def.ID]
		if name := m.VarName(route.Def.ID); slices.Contains([]string{"A", "B", "C"}, name) && m.Nodes[def.Node].Kind == flowgraph.Eval {
			line := m.Files.Position(m.Uses[route.Use.ID].Span.Start).Line
			lines[line] = slices.Compact(slices.Sorted(slices.Values(append(lines[line], name+":"+route.Needs.String()))))
		}
	}
	return lines
}

func (s *subject) assertPredicted(t *testing.T, coverage *replay.Coverage) {
	t.Helper()
	m, analysis := s.graph, flow.Analyze(s.edges, flow.Options{})
	for route := range coverage.Flows {
		levels, err := analysis.Levels(t.Context(), route.Flow)
		require.NoError(t, err)
		assert.True(t, route.Loose || levels.Has(route.Needs), "%s on line %d reached line %d at %v, unpredicted",
			m.VarName(route.Def.ID), m.Files.Position(m.Vars[route.Def.ID].Span.Start).Line,
			m.Files.Position(m.Uses[route.Use.ID].Span.Start).Line, route.Needs)
	}
}

func TestHitsAndTests(t *testing.T) {
	s := load(t, "testdata/calls.erl")
	coverage := s.embedded(t, "calls:id(1), calls:id(2)", "calls:second(1, 2)", "calls:id(3)")
	entry := func(name string, arity int) *replay.Tally {
		return coverage.Nodes[cfa.Node{ID: s.graph.Funcs[s.graph.Lookup(name, arity)].Import}]
	}
	assert.Equal(t, &replay.Tally{Hits: 3, Tests: []trace.TestID{1, 3}}, entry("id", 1))
	assert.Equal(t, &replay.Tally{Hits: 1, Tests: []trace.TestID{2}}, entry("second", 2))
	assert.Nil(t, entry("run", 0))
}

// A failing node has been reached, but the edge that leaves it has not been taken.
func TestNothingAfterAFaultHasRun(t *testing.T) {
	s := load(t, "testdata/exceptions.erl")
	coverage, m := s.embedded(t, "exceptions:run()"), s.graph
	for id := range m.Funcs[m.Lookup("cut_short", 1)].Nodes.All() {
		if n := &m.Nodes[id]; n.Kind == flowgraph.Match {
			assert.Contains(t, coverage.Nodes, cfa.Node{ID: id})
			assert.NotContains(t, coverage.Nodes, cfa.Node{ID: n.Next})
			assert.NotContains(t, coverage.Steps, replay.Neighborhood{Edge: flowgraph.Edge{From: id, To: n.Next}})
			return
		}
	}
	t.Fatal("cut_short has no match")
}

// Whatever a runner sends, the replay neither panics nor credits a flow that does not join real variables.
func FuzzEvents(f *testing.F) {
	var subjects []*subject
	for i, name := range []string{"calls", "structures", "exceptions", "library", "processes"} {
		s := load(f, "testdata/"+name+".erl")
		subjects = append(subjects, s)
		recorder := &recorder{Replay: replay.New(interp.Keys{}), streams: map[trace.Process][]byte{}}
		config := interp.Config{Modules: []interp.Module{{Plan: trace.NewPlan(s.graph, 0), Tree: s.tree}}, Calls: []string{name + ":run()"}}
		_, err := interp.Run(f.Context(), config, recorder)
		require.NoError(f, err)
		for stream := range maps.Values(recorder.streams) {
			f.Add(uint8(i), stream)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, stream []byte) {
		s, r := subjects[int(which)%len(subjects)], replay.New(interp.Keys{})
		coverage := r.Add(s.edges, []*trace.Plan{trace.NewPlan(s.graph, 0)})
		var events []uint32
		for ; len(stream) >= 2; stream = stream[2:] {
			events = append(events, uint32(binary.LittleEndian.Uint16(stream)))
		}
		r.Events(1, events)
		r.Finish()
		for route := range coverage.Flows {
			assert.NotZero(t, s.graph.Vars[route.Def.ID].Node)
			assert.NotZero(t, s.graph.Uses[route.Use.ID].Node)
		}
	})
}

// A recorder keeps the low half of each word, which leaves the fuzzer fewer bytes that do not matter.
type recorder struct {
	*replay.Replay
	streams map[trace.Process][]byte
}

func (r *recorder) Events(p trace.Process, events []uint32) {
	for _, word := range events {
		r.streams[p] = binary.LittleEndian.AppendUint16(r.streams[p], uint16(word))
	}
}
