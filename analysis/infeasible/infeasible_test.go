package infeasible_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/flow"
	"erlflow/analysis/infeasible"
	"erlflow/analysis/internal/covertest"
	"erlflow/analysis/snapshot"
)

// Flag and Mode are the same, so the Fee on line 3 never reaches the use on line 6.
const code = `price(N, Flag) ->
    case Flag of true -> Fee = free;
                 false -> Fee = 5 end,
    Mode = Flag,
    case Mode of false -> N + Fee;
                 true -> N end.
`

var calls = []string{"m:price(1, true)", "m:price(1, false)"}

func with(code string, marks ...*infeasible.Mark) covertest.Files {
	files := covertest.Module(code)
	for _, m := range marks {
		files[infeasible.FileName], _ = infeasible.With(files[infeasible.FileName], m)
	}
	return files
}

func flowMark(t *testing.T, code, from, to string) *infeasible.Mark {
	t.Helper()
	flows, err := covertest.Cover(t, with(code)).FlowsBetween(t.Context(), spot(t, from), spot(t, to), flow.Full)
	require.NoError(t, err)
	require.Len(t, flows, 1)
	r := flows[0].Requirement()
	return r.Unit.NewMark(r.Criterion, r.Entities, "because")
}

func spot(t *testing.T, text string) snapshot.PlacePattern {
	t.Helper()
	s, err := snapshot.ParsePlacePattern(text)
	require.NoError(t, err)
	return s
}

func only(t *testing.T, c *coverage.Coverage) coverage.Mark {
	t.Helper()
	marks, err := c.Marks(t.Context())
	require.NoError(t, err)
	require.Len(t, marks, 1)
	return marks[0]
}

func TestAMarkedFlowGivesBothFigures(t *testing.T) {
	c := covertest.Cover(t, with(code, flowMark(t, code, "m:3:Fee", "m:6:Fee")), calls...)
	s, unmarked := covertest.Summary(t, c), covertest.Summary(t, covertest.Cover(t, with(code), calls...))
	assert.Empty(t, s.MarkFaults)
	for _, name := range []string{"pairs", "asrfm", "all-c-uses", "all-uses", "all-chains/a"} {
		assert.Equal(t, 1, s.Figures[name].Infeasible, name)
		require.Error(t, coverage.Threshold{Name: name, Percent: 100}.Check(unmarked.Figures), name)
		require.NoError(t, coverage.Threshold{Name: name, Percent: 100}.Check(s.Figures), name)
	}
	gaps, err := c.Gaps(t.Context(), flow.Full, snapshot.Filter{})
	require.NoError(t, err)
	assert.Empty(t, gaps)
}

func TestWhatBecomesOfAMarkAfterAnEdit(t *testing.T) {
	mark := flowMark(t, code, "m:3:Fee", "m:6:Fee")
	for _, c := range []struct {
		name, old, new string
		want           coverage.Standing
	}{
		{"a function above", "price(N", "other(Fee) -> 1 + Fee.\n\nprice(N", coverage.MarkHolds},
		{"a line between its ends", "Mode = Flag,", "io:write(Fee),\n Mode = id(Flag),", coverage.MarkHolds},
		{"a comment and new spacing", "N + Fee;", "N+Fee;  % 100% \"sure\"", coverage.MarkHolds},
		{"line endings", "\n", "\r\n", coverage.MarkHolds},
		{"its own line", "N + Fee", "N - Fee", coverage.MarkUnmatched},
		{"its function's name", "price(", "cost(", coverage.MarkUnmatched},
		{"a line like its own", "Mode = Flag,", "Mode = Flag,\ncase Mode of false -> N + Fee;\n _ -> 0 end,", coverage.MarkUnmatched},
		{"the flow, and not its ends", "Mode = Flag,", "Mode = Flag, throw(x),", coverage.MarkUnmatched},
	} {
		edited := strings.ReplaceAll(code, c.old, c.new) + "id(X) -> X.\n"
		got := only(t, covertest.Cover(t, with(edited, mark)))
		assert.Equal(t, c.want, got.Standing, c.name)
		if c.want == coverage.MarkHolds {
			assert.Contains(t, got.Places[0].SourceLine(), "free", c.name)
			assert.Contains(t, got.Places[1].SourceLine(), "case Mode", c.name)
		}
	}
}

func TestACoveredMarkIsReportedAndNotCounted(t *testing.T) {
	edited := strings.ReplaceAll(code, "Mode = Flag", "Mode = not Flag")
	s := covertest.Summary(t, covertest.Cover(t, with(edited, flowMark(t, code, "m:3:Fee", "m:6:Fee")), calls...))
	require.Len(t, s.MarkFaults, 1)
	assert.Contains(t, s.MarkFaults[0].String(), "erlflow.infeasible:3:1")
	assert.Contains(t, s.MarkFaults[0].Message, "m:price(1, true) covers it")
	assert.Zero(t, s.Figures["pairs"].Infeasible)
}

func TestAMarkedClauseHoldsForWhatLiesBehindIt(t *testing.T) {
	const code = `f(X) ->
		Y = case X of
			{bad, Why} ->
				lists:map(fun(Z) -> {Z, Why} end, [1]);
			_ -> ok
		end,
		{Y}.`
	decisions := covertest.Requirements(t, covertest.Cover(t, with(code)), "all-decisions")
	mark := decisions[0].Unit.NewMark("all-decisions", decisions[0].Entities, "never bad")
	for name, count := range covertest.Summary(t, covertest.Cover(t, with(code, mark), "m:f(1)")).Figures {
		assert.Equal(t, count.Required, count.Covered+count.Infeasible, name)
		assert.Equal(t, name != coverage.Functions, count.Infeasible > 0, name)
	}
	unrun := covertest.Summary(t, covertest.Cover(t, with(code, mark))).Figures
	assert.Equal(t, coverage.Count{Required: 4, Infeasible: 1}, unrun[coverage.Lines], "what follows the case can still run")
}

func TestAMarkedPathSaysNothingOfItsCycleExtension(t *testing.T) {
	const code = `f(N) -> {[X || X <- lists:seq(0, 1)], N}.`
	paths := covertest.Requirements(t, covertest.Cover(t, with(code), "m:f(1)"), "all-du-paths")
	r := paths[slices.IndexFunc(paths, func(r coverage.Requirement) bool { return !r.Covered })]
	infeasibleUnder := func(marked string) (names []string) {
		c := covertest.Cover(t, with(code+"\ng() -> ok.", r.Unit.NewMark(marked, r.Entities, "never empty")), "m:g()")
		for name, count := range covertest.Summary(t, c).Figures {
			if count.Infeasible > 0 {
				names = append(names, name)
			}
		}
		return names
	}
	assert.ElementsMatch(t, []string{"all-du-paths", "all-potential-du-paths"}, infeasibleUnder("all-du-paths"))
	assert.ElementsMatch(t, []string{"all-du-paths", "all-potential-du-paths", "cyex-du-paths", "cyex-potential-du-paths"}, infeasibleUnder("cyex-du-paths"))
}

func TestEveryRequirementCanBeMarkedAndFoundAgain(t *testing.T) {
	const code = "-define(TWICE(X), {X, X}).\n'odd | name %'(Å, $%) -> ?TWICE(Å), \"\\\"%\", ?TWICE([Å || _ <- Å]).\n"
	c := covertest.Cover(t, with(code))
	for _, name := range []string{"all-nodes", "all-edges", "all-uses", "all-potential-uses", "all-chains/as"} {
		for _, r := range covertest.Requirements(t, c, name) {
			marked := covertest.Cover(t, with(code, r.Unit.NewMark(name, r.Entities, "two\nlines: #1")))
			got := only(t, marked)
			assert.Equal(t, coverage.Mark{ID: r.ID, Criterion: name, Reason: "two lines: #1", Standing: coverage.MarkHolds, Line: 3, Places: got.Places}, got)
			same := slices.DeleteFunc(covertest.Requirements(t, marked, name), func(other coverage.Requirement) bool { return other.ID != r.ID })
			require.Len(t, same, 1)
			assert.NotEmpty(t, same[0].Infeasible)
		}
	}
}

const faulty = `erlflow infeasible 1
  m:f/1 node | stray
flow:
  m:f/1 def X | f(X)
all-paths: no such criterion
  m:f/1 node | f(X)
all-nodes: no sites
all-nodes: a good one
  # a comment
  m:f/1 node 2/3 | f(X)
all-nodes: bad sites
  m:f/1 node 4/3 | f(X)
  m:f/1 thing | f(X)
`

func TestAFaultCostsOneMark(t *testing.T) {
	for _, text := range []string{faulty, "\ufeff" + strings.ReplaceAll(faulty, "\n", "\r\n")} {
		marks, faults := infeasible.Parse("marks", text)
		require.Len(t, marks, 1)
		assert.Equal(t, "all-nodes: a good one\n  m:f/1 node 2/3 | f(X)\n", marks[0].String())
		var lines []int
		for _, f := range faults {
			lines = append(lines, f.Line)
		}
		assert.ElementsMatch(t, []int{2, 3, 5, 7, 12, 13}, lines)
	}
}

func numbered(i int) *infeasible.Mark {
	return &infeasible.Mark{Criterion: "all-defs", Reason: "r", Anchors: []infeasible.Anchor{{Function: fmt.Sprintf("m:f/%d", i), Nth: 1, Of: 1}}}
}

func TestEditsKeepTheRestOfTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), infeasible.FileName)
	require.NoError(t, os.WriteFile(path, []byte(faulty), 0o666))
	var ids []string
	var group sync.WaitGroup
	for i := range 20 {
		ids = append(ids, numbered(i/2).ID())
		group.Go(func() { assert.NoError(t, infeasible.Add(path, numbered(i/2))) })
	}
	group.Wait()
	read := func() string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	marks, _ := infeasible.Parse(path, read())
	assert.Len(t, marks, 1+10)
	require.ErrorContains(t, infeasible.Remove(path, ids[0], "nothing"), "there is no mark nothing")
	require.NoError(t, infeasible.Remove(path, ids...))
	assert.Equal(t, faulty, read())

	require.NoError(t, os.WriteFile(path, []byte("erlflow infeasible 2\n"), 0o666))
	require.ErrorContains(t, infeasible.Add(path, numbered(0)), "first line")
	assert.Equal(t, "erlflow infeasible 2\n", read())
}

func FuzzParse(f *testing.F) {
	f.Add(faulty)
	f.Fuzz(func(t *testing.T, text string) {
		marks, _ := infeasible.Parse("", text)
		for _, m := range marks {
			alone, err := infeasible.With("", m)
			require.NoError(t, err)
			again, faults := infeasible.Parse("", alone)
			require.Empty(t, faults)
			require.Equal(t, m.ID(), again[0].ID())
			_, err = infeasible.Without(text, m.ID())
			require.NoError(t, err)
		}
	})
}

func TestAMarkOnALongLineQuotesItsStart(t *testing.T) {
	long := "f(X) ->\n  X" + strings.Repeat(" + 1", 500) + "."
	mark := flowMark(t, long, "m:2:X", "m:3:X")
	assert.Less(t, len(mark.Anchors[1].Text), 500)
	respaced := strings.ReplaceAll(long, " + ", "+")
	assert.Equal(t, coverage.MarkHolds, only(t, covertest.Cover(t, with(respaced, mark))).Standing)
}
