package criteria_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/internal/covertest"
	"erlflow/analysis/measure"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
)

// choices returns a function in which a value passes n choices in a row, and so has 2^n paths and chains.
func choices(n int) string {
	var code strings.Builder
	code.WriteString("f(X0, P) ->\n")
	for i := range n {
		fmt.Fprintf(&code, "if P band %d > 0 -> X%d = X%d; true -> X%[2]d = X%[3]d end,\n", 1<<i, i+1, i)
	}
	fmt.Fprintf(&code, "{X0, X%d}.\nsmall(X) -> X.\n", n)
	return code.String()
}

func TestPastTheBudgetThereIsNoPercentage(t *testing.T) {
	c := covertest.Cover(t, covertest.Module(choices(40)), "m:f(x, 5)", "m:small(1)")
	s := covertest.Summary(t, c)
	for _, name := range []string{"all-du-paths", "all-potential-du-paths", "cyex-potential-du-paths", "all-chains/a"} {
		assert.True(t, s.Figures[name].MoreThan, name)
		require.ErrorContains(t, coverage.Threshold{Name: name}.Check(s.Figures), "more than")
	}
	small := s.Modules[0].Functions[1].Figures["all-du-paths"]
	assert.Equal(t, coverage.Count{Required: 1, Covered: 1}, small, "other functions keep their figures")
	assert.Equal(t, "pairs", s.Modules[0].Recommended)

	// Associations are only quadratically many. The call passes 41 blocks that define, and each
	// has itself and two edges for every later choice, and one more unless it is the entry. The last join defines the result.
	potential := s.Modules[0].Functions[0].Figures["all-potential-uses"]
	assert.False(t, potential.MoreThan)
	assert.Equal(t, 41+2*(40*41/2)+40+1, potential.Covered)
}

func TestPathsWithinTheBudgetAreCountedExactly(t *testing.T) {
	// From the entry: 1, and at each choice twice as many to the arms and to the join. From an arm likewise.
	// The last join defines the result, and is one more.
	const n = 8
	want := 1 + 2*(1<<(n+1)-2) + 1
	for later := range n {
		want += 2 * (2 + 2*(1<<(later+1)-2))
	}
	c := covertest.Cover(t, covertest.Module(choices(n)), fmt.Sprintf("[m:f(x, P) || P <- lists:seq(0, %d)]", 1<<n-1))
	figures := covertest.Summary(t, c).Modules[0].Functions[0].Figures
	assert.Equal(t, coverage.Count{Required: want, Covered: want}, figures["all-potential-du-paths"])
}

func TestCountsPerProcess(t *testing.T) {
	c := covertest.Cover(t, covertest.Module(`
		main() ->
			register(keeper, spawn(m, work, [self(), named])),
			[spawn(m, work, [self(), plain]) || _ <- [1, 2, 3]],
			[receive done -> ok end || _ <- [1, 2, 3, 4]].
		work(Parent, named) -> Parent ! done, receive never -> ok end;
		work(Parent, plain) -> Parent ! done.`), "m:main()")
	groups := map[criteria.Group]coverage.ProcessGroup{}
	for _, g := range covertest.Summary(t, c).Processes {
		groups[g.Group] = g
	}
	require.Len(t, groups, 3)
	named, plain := groups[criteria.Group{Initial: "m:work/2", Name: "keeper"}], groups[criteria.Group{Initial: "m:work/2"}]
	assert.Equal(t, [2]uint64{1, 3}, [2]uint64{named.Processes, plain.Processes})
	assert.Equal(t, 1, named.Figures["all-decisions"].Covered)
	assert.Equal(t, 1, plain.Figures["all-decisions"].Covered)
	assert.EqualValues(t, 3*3, plain.Blocks, "each runs the head, its clause and the return")
}

func TestMadeUpNamesAreLumpedTogether(t *testing.T) {
	c := covertest.Cover(t, covertest.Module(`
		main(N) -> [begin spawn(m, work, [self(), I]), receive done -> ok end end || I <- lists:seq(1, N)].
		work(Parent, I) -> register(list_to_atom("w" ++ integer_to_list(I)), self()), Parent ! done.`), "m:main(1200)")
	groups := covertest.Summary(t, c).Processes
	processes := uint64(0)
	for _, g := range groups {
		processes += g.Processes
	}
	assert.EqualValues(t, 1201, processes)
	assert.Equal(t, "(other names)", groups[1].Name)
	assert.Less(t, len(groups), 1010)
}

func TestACriterionThatOnlySomeRunsRecordedIsNamed(t *testing.T) {
	s := covertest.Load(t, covertest.Module("f(X) -> X."))
	caveats := func(runs ...string) []string {
		var sum store.Data
		for _, names := range runs {
			recording, err := criteria.ParseRecording(strings.Fields(names))
			require.NoError(t, err)
			run, err := measure.Run(t.Context(), s, measure.Tests{Calls: []string{"m:f(1)"}, Criteria: recording})
			require.NoError(t, err)
			sum.Add(run.Data)
		}
		c, err := coverage.Join(t.Context(), s, &sum, "")
		require.NoError(t, err)
		return c.Incomplete
	}
	assert.Empty(t, caveats("", ""))
	assert.Empty(t, caveats("all", "all"))
	want := []string{"only some of the runs recorded all-du-paths, so those figures may be too low: give each run the same --criteria"}
	assert.Equal(t, want, caveats("all-du-paths", ""))
	assert.Equal(t, want, caveats("processes", "processes all-du-paths"))
}

func TestTestSetsCountWhatReportsCount(t *testing.T) {
	c := covertest.Cover(t, covertest.Module(choices(3)+"unused() -> ok."), "m:f(x, 5)", "m:f(x, 4)", "m:small(1)")
	for name, count := range covertest.Summary(t, c).Figures {
		met, err := c.Met(t.Context(), name, snapshot.Filter{})
		require.NoError(t, err)
		assert.Len(t, met, count.Covered, name)
	}
}

func TestChoose(t *testing.T) {
	for wanted, names := range map[string][]string{
		"all-uses":                         nil,
		"processes,all-du-paths":           {"all-du-paths", "processes"},
		"all-chains/as,all-potential-uses": {"all-potential-uses", "all-chains/a", "all-chains/as"},
	} {
		recording, err := criteria.ParseRecording(strings.Split(wanted, ","))
		require.NoError(t, err)
		assert.Equal(t, names, recording.Names())
	}
	_, err := criteria.ParseRecording([]string{"all", "all-paths"})
	require.ErrorContains(t, err, `no such criterion "all-paths"`)
}

// BenchmarkRecording reports how many times as long a run takes when it records something.
func BenchmarkRecording(b *testing.B) {
	s := covertest.Load(b, covertest.Module(`
		main(0, Tree) -> size_of(Tree);
		main(N, Tree) -> main(N - 1, insert(N * 7919 rem 1009, Tree)).
		insert(K, nil) -> {K, nil, nil};
		insert(K, {Here, L, R}) when K < Here -> {Here, insert(K, L), R};
		insert(K, {Here, L, R}) when K > Here -> {Here, L, insert(K, R)};
		insert(_, Tree) -> Tree.
		size_of(nil) -> 0;
		size_of({_, L, R}) -> 1 + lists:sum([size_of(T) || T <- [L, R]]).`))
	took := func(recording criteria.Recording) time.Duration {
		start := time.Now()
		_, err := measure.Run(b.Context(), s, measure.Tests{Calls: []string{"m:main(20000, nil)"}, Criteria: recording})
		require.NoError(b, err)
		return time.Since(start)
	}
	for _, name := range []string{"all-potential-uses", criteria.Chains, "processes", "all"} {
		b.Run(name, func(b *testing.B) {
			recording, err := criteria.ParseRecording([]string{name})
			require.NoError(b, err)
			var with, without time.Duration
			for b.Loop() {
				with, without = with+took(recording), without+took(criteria.Recording{})
			}
			b.ReportMetric(with.Seconds()/without.Seconds(), "x-default")
		})
	}
}
