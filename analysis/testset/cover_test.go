package testset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"erlflow/analysis/store"
	"erlflow/analysis/testset"
)

// suite draws tests, each named by its index, and what they meet.
func suite(t *rapid.T) ([]store.Test, []store.Tally) {
	tests := make([]store.Test, rapid.IntRange(1, 12).Draw(t, "tests"))
	for i := range tests {
		tests[i].Name = fmt.Sprint(i)
		tests[i].Duration = time.Duration(rapid.IntRange(1, 50).Draw(t, "ms")) * time.Millisecond
	}
	tally := rapid.Map(rapid.SliceOfN(rapid.Uint32Range(0, uint32(len(tests)-1)), 0, 4), func(tests []uint32) store.Tally {
		return store.Tally{Hits: 1, Tests: tests}
	})
	return tests, rapid.SliceOfN(tally, 0, 30).Draw(t, "met")
}

func countMet(met []store.Tally, picks []testset.Pick) (n int) {
	for _, tally := range met {
		if slices.ContainsFunc(tally.Tests, func(test uint32) bool {
			return slices.ContainsFunc(picks, func(p testset.Pick) bool { return p.Name == fmt.Sprint(test) })
		}) {
			n++
		}
	}
	return n
}

func TestMinimizeKeepsAllAndHasNoneToSpare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tests, met := suite(t)
		matrix := testset.NewMatrix(tests, met, nil)
		picks := testset.Minimize(matrix)
		require.Equal(t, len(met)-matrix.Unowned, countMet(met, picks))
		for i := range picks {
			require.Less(t, countMet(met, slices.Delete(slices.Clone(picks), i, i+1)), matrix.Met)
		}
	})
}

func TestRankTakesTheBestRateAtEachStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tests, met := suite(t)
		picks := testset.Rank(testset.NewMatrix(tests, met, nil))
		require.Len(t, picks, len(tests))
		for i, p := range picks {
			before := countMet(met, picks[:i])
			require.Equal(t, [2]int{countMet(met, picks[:i+1]) - before, before + p.Added}, [2]int{p.Added, p.Total})
			for _, later := range picks[i+1:] {
				gain := countMet(met, append(slices.Clone(picks[:i]), later)) - before
				require.LessOrEqual(t, time.Duration(gain)*p.Duration, time.Duration(p.Added)*later.Duration)
			}
		}
	})
}

func id(text string) store.TestID {
	parts := strings.SplitN(text, ":", 3)
	return store.TestID{Framework: parts[0], Module: parts[1], Name: parts[2]}
}

func TestTestsThatRunTogetherAreOne(t *testing.T) {
	tests := []store.Test{
		{TestID: id("eunit:m:a_test_ (line 3)"), Duration: 1}, {TestID: id("eunit:m:a_test_ (line 4)"), Duration: 2}, {TestID: id("eunit:m:b_test")},
	}
	met := []store.Tally{{Tests: []uint32{0}}, {Tests: []uint32{1, 2}}}
	want := []testset.Pick{{Test: store.Test{TestID: id("eunit:m:a_test_"), Duration: 3}, Added: 2, Total: 2}}
	assert.Equal(t, want, testset.Minimize(testset.NewMatrix(tests, met, testset.Runnable)))
}

func TestRebar3(t *testing.T) {
	var tests []store.TestID
	for _, text := range []string{
		"eunit:a:one_test", "eunit:a:many_test_ (line 3: a (title))", "eunit:a:many_test_ (line 4)", "eunit:b:two_test",
		"eunit:c:three_test", "eunit:c:helper (line 9)", "eunit:d:odd, name_test",
		"ct:s_SUITE:x", "ct:s_SUITE:y", "ct:s_SUITE:z (outer/inner)", "ct:t_SUITE:", "ct:t_SUITE:x", "ct:u_SUITE:",
		"call::m:f(1)",
	} {
		tests = append(tests, id(text))
	}
	runs, others := testset.Rebar3(tests)
	assert.Equal(t, [][]string{
		{"eunit", "--test=a:one_test,b:two_test", "--generator=a:many_test_", "--module=c,d"},
		{"ct", "--suite=s_SUITE", "--case=x,y"},
		{"ct", "--suite=s_SUITE", "--group=outer"},
		{"ct", "--suite=t_SUITE,u_SUITE"},
	}, runs)
	assert.Equal(t, []store.TestID{id("call::m:f(1)")}, others)
}
