package flow_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/entity"
	"erlflow/analysis/flow"
	"erlflow/cfa"
	"erlflow/flowgraph"
)

// In the examples, make_ref() is a source. The comment after each call of
// sink/1 lists all the sources that reach it, each with its weakest levels.
func TestExamples(t *testing.T) {
	eachExample(t, func(t *testing.T, s subject, source string) {
		m := s.code(0)
		found := map[int][]string{}
		calls := func(id flowgraph.NodeID, name string) bool {
			callee := m.Callee(&m.Nodes[id])
			return callee != nil && callee.Name == name
		}
		for f := range s.at(flow.Full).All() {
			if calls(m.Vars[f.Def.ID].Node, "make_ref") && calls(m.Uses[f.Use.ID].Node, "sink") {
				line := s.unit.Place(entity.OfUse(f.Use)).Line
				found[line] = append(found[line], fmt.Sprintf("%s=%v", m.VarName(f.Def.ID), s.Levels(f)))
			}
		}
		for i, line := range strings.Split(source, "\n") {
			var want []string
			if code, comment, _ := strings.Cut(line, "%"); strings.Contains(code, "sink(") {
				want = strings.Fields(comment)
			}
			assert.ElementsMatch(t, want, found[i+1], "line %d: %s", i+1, line)
		}
	})
}

func TestLaws(t *testing.T) {
	eachExample(t, func(_ *testing.T, s subject, _ string) { s.checkLaws() })
}

func TestLevels(t *testing.T) {
	for _, needs := range everyLevel {
		for _, level := range everyLevel {
			assert.Equal(t, level.Allows(needs), flow.Needing(needs).Has(level))
		}
		parsed, err := flow.ParseLevel(needs.String())
		require.NoError(t, err)
		assert.Equal(t, needs, parsed)
	}
	structure, result := flow.Needing(flow.Structure), flow.Needing(flow.Result)
	assert.Equal(t, "as|ar", structure.Union(result).String())
	_, err := flow.ParseLevel("ax")
	assert.ErrorContains(t, err, `no such level "ax"`)
}

func twoModules(t *testing.T) subject {
	t.Helper()
	return load(t, map[string]string{
		"a.erl": "-module(a). -export([f/1]).\nf(X) -> b:g(X).",
		"b.erl": "-module(b). -export([g/1, h/1]).\ng(Y) -> io:write(Y).\nh(Z) -> io:write(Z).",
	})
}

func inModule(set *flow.Set, module flowgraph.ModuleID) []flow.Flow {
	return slices.DeleteFunc(slices.Collect(set.All()), func(f flow.Flow) bool { return f.Use.Module != module })
}

func TestAFlowBelongsToItsUse(t *testing.T) {
	s := twoModules(t)
	set := s.at(flow.Alias)
	g := cfa.Func{Module: 1, ID: s.code(1).Lookup("g", 1)}
	assert.Equal(t, []int{4, 1, 3}, []int{set.Count(), len(inModule(set, 0)), len(inModule(set, 1))})
	across := s.find("X@2 Y@2")
	assert.Equal(t, []flow.Flow{across, s.find("Y@2 Y@2")}, slices.Collect(set.InFunc(g)))
	assert.Equal(t, []flow.Flow{s.find("X@2 X@2"), across}, s.From(across.Def, flow.Alias))
	assert.Equal(t, 2, set.CountTo(across.Use))
}

func TestScope(t *testing.T) {
	s := twoModules(t)
	across := s.find("X@2 Y@2")
	narrow := s.with(flow.Options{Scope: []flowgraph.ModuleID{1}})
	assert.Equal(t, 2, narrow.at(flow.Full).Count())
	assert.False(t, narrow.at(flow.Full).Has(across))
	assert.Empty(t, narrow.From(across.Def, flow.Full))
	assert.Len(t, narrow.To(across.Use, flow.Full), 1)
}

func TestLeavingOutJoinsChangesNoLevelThatLacksThem(t *testing.T) {
	eachExample(t, func(t *testing.T, s subject, _ string) {
		asf := flow.StandardLevels[3]
		light := s.with(flow.Options{Without: flow.Result | flow.Message})
		assert.Equal(t, slices.Collect(s.at(asf).All()), slices.Collect(light.at(asf).All()))
	})
}

// relay returns n functions, each of which hands its argument to the next.
func relay(n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("f%d(X) -> f%d(X).", i, i+1))
	}
	return append(lines, fmt.Sprintf("f%d(X) -> X.", n))
}

// Rule 14.
func TestOverBudget(t *testing.T) {
	s := module(t, relay(100)...)
	assert.Empty(t, s.at(flow.Full).Incomplete())
	set := s.with(flow.Options{Budget: 1}).at(flow.Full)
	assert.Equal(t, []string{"m"}, set.Incomplete())
	assert.Equal(t, s.at(flow.Pairs).Count(), set.Count())
	assert.True(t, set.CountChains(0, flow.ChainBudget).More)
}

// walker returns a module whose functions rebuild trees of n kinds of node, and hand them to each other.
func walker(n int) string {
	lines := []string{"-module(walker). -compile([export_all, nowarn_export_all])."}
	for pass := range 4 {
		for kind := range n {
			lines = append(lines, fmt.Sprintf("p%d({k%d, L, R}) -> {k%d, p%d(R), p%d(L)};", pass, kind, (kind+1)%n, pass, (pass+1)%4))
		}
		lines = append(lines, fmt.Sprintf("p%d(Leaf) -> Leaf.", pass))
	}
	return strings.Join(lines, "\n")
}

// Rule 14.
func TestOnlyTheModuleThatExceedsTheBudgetIsPruned(t *testing.T) {
	s := load(t, map[string]string{
		"plain.erl":  "-module(plain). -export([f/1]).\nid(V) -> V.\nf(X) -> Y = id(X), self() ! Y,\nreceive Z -> io:write(Z) end.",
		"walker.erl": walker(100),
	})
	require.Empty(t, s.at(flow.Full).Incomplete())
	tight := s
	asf := flow.StandardLevels[3]
	asrf := flow.StandardLevels[4]
	for budget := 1 << 20; tight.at(flow.Full).Incomplete() == nil; budget = budget * 3 / 4 {
		tight = s.with(flow.Options{Budget: budget})
	}
	for _, level := range []flow.Level{asrf, flow.Full} {
		set := tight.at(level)
		assert.Equal(t, []string{"walker"}, set.Incomplete())
		assert.Equal(t, inModule(s.at(level), 0), inModule(set, 0))
		assert.False(t, set.CountChains(0, flow.ChainBudget).More)
		assert.Less(t, len(inModule(set, 1)), len(inModule(s.at(level), 1)))
		assert.Greater(t, len(inModule(set, 1)), len(inModule(s.at(asf), 1)))
	}
	assert.Equal(t, inModule(tight.at(asrf), 1), inModule(tight.at(flow.Full), 1))
}

func TestCancelledWorkIsNotKept(t *testing.T) {
	s := module(t, relay(2000)...)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.At(ctx, flow.Alias)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 2001*2002/2+2002, s.at(flow.Alias).Count())
}

// A stalledContext holds up the first solver that asks it, until it is released.
type stalledContext struct {
	context.Context //nolint:containedctx // it is one
	asked, released chan struct{}
	once            sync.Once
}

func (c *stalledContext) Err() error {
	c.once.Do(func() { close(c.asked); <-c.released })
	return nil
}

func TestAWaiterCanGiveUp(t *testing.T) {
	s := module(t, relay(2000)...)
	stalled := &stalledContext{Context: t.Context(), asked: make(chan struct{}), released: make(chan struct{})}
	var solver sync.WaitGroup
	solver.Go(func() {
		_, err := s.At(stalled, flow.Alias)
		assert.NoError(t, err)
	})
	<-stalled.asked
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.At(ctx, flow.Alias)
	close(stalled.released)
	solver.Wait()
	assert.ErrorIs(t, err, context.Canceled)
}

// Rule 15.
func TestQuickAnswersSayWhenTheyStop(t *testing.T) {
	s := module(t, relay(20_000)...)
	first := flow.Def{ID: s.code(0).Funcs[1].Params.Start}
	answer, err := s.Destinations(t.Context(), first, flow.QueryOptions{Level: flow.Alias})
	require.NoError(t, err)
	assert.False(t, answer.Complete)
	nearest := answer.Flows
	all := s.From(first, flow.Alias)
	require.Len(t, all, 20_002)
	require.NotEmpty(t, nearest)
	assert.Equal(t, all[:len(nearest)], nearest)
}

// route returns a chain as text: each join, the uses of its carrier in brackets, and its du-pair.
func (s subject) route(chain flow.Chain) string {
	var steps []string
	for _, step := range chain {
		text := step.Join.String()
		for _, use := range step.Carrier {
			text += " [" + s.name(entity.OfUse(use)) + "]"
		}
		steps = append(steps, text+" "+s.name(entity.OfDef(step.Def)))
	}
	return strings.Join(steps, ", ")
}

// Rule 16.
func TestWitnessIsShortest(t *testing.T) {
	s := module(t,
		"f(C, X) ->",
		"  Far = X, Farther = Far,",
		"  if C -> g(Farther); true -> g(X) end.",
		"g(Y) -> io:write(Y).")
	assert.Equal(t, "start X@2, argument Y@5", s.route(s.Witness(s.find("X@2 Y@5"), flow.Full)))
	assert.Nil(t, s.Witness(s.find("X@2 Y@5"), flow.Pairs))
}

// Rules 11 and 16.
func TestWitnessReturnsToItsOwnCall(t *testing.T) {
	s := module(t,
		"id(V) -> V.",
		"f(X) -> Y = id(X),",
		"  Z = id(Y), io:write(Z).")
	assert.Equal(t, "start X@3, argument V@2, copy ~Ret~@2, return Y@3, argument V@2, copy ~Ret~@2, return Z@4",
		s.route(s.at(flow.Full).Witness(s.find("X@3 Z@4"))))
}

func TestWitnessShowsTheCarrier(t *testing.T) {
	s := module(t,
		"f(X) -> T = {X},",
		"  g(T).",
		"g(U) -> {Y} = U, io:write(Y).")
	assert.Equal(t, "start X@2, element [T@3] [U@4] Y@4", s.route(s.Witness(s.find("X@2 Y@4"), flow.Full)))
}

func TestQuestionsMayComeAtOnce(t *testing.T) {
	eachExample(t, func(t *testing.T, s subject, _ string) {
		flows := slices.Collect(s.at(flow.Full).All())
		shared := s.with(flow.Options{})
		var group sync.WaitGroup
		for _, level := range flow.StandardLevels {
			group.Go(func() {
				set, _ := shared.At(t.Context(), level) // it fails only once the test has ended
				for _, f := range flows[:min(len(flows), 50)] {
					assert.Equal(t, set.Has(f), slices.Contains(shared.To(f.Use, level), f))
					assert.Equal(t, set.Has(f), set.Witness(f) != nil)
				}
			})
		}
		group.Wait()
	})
}
