package testset_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/criteria"
	"erlflow/analysis/flow"
	"erlflow/analysis/internal/covertest"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
	"erlflow/analysis/testset"
	"erlflow/runner/interp"
)

// A repo is a git repository with a copy of testdata/calc.
type repo struct {
	*testing.T
	dir string
}

// An edit replaces the first old in a file. With no old it appends, and with neither it removes the file.
type edit struct{ file, old, new string }

func newRepo(t *testing.T, edits ...edit) repo {
	r := repo{t, t.TempDir()}
	require.NoError(t, os.CopyFS(r.dir, os.DirFS("testdata/calc")))
	r.edit(edits...)
	r.git("init")
	r.commit()
	return r
}

func (r repo) git(args ...string) {
	out, err := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
	require.NoError(r, err, string(out))
}

func (r repo) commit() {
	r.git("add", ".")
	r.git("commit", "--no-gpg-sign", "-m", "version")
}

func (r repo) read(file string) string {
	text, _ := os.ReadFile(filepath.Join(r.dir, file))
	return string(text)
}

func (r repo) edit(edits ...edit) {
	for _, e := range edits {
		path := filepath.Join(r.dir, e.file)
		text := r.read(e.file)
		require.Contains(r, text, e.old)
		if e.old == "" && e.new == "" {
			require.NoError(r, os.Remove(path))
			continue
		}
		if e.old == "" {
			text += e.new
		} else {
			text = strings.Replace(text, e.old, e.new, 1)
		}
		require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(r, os.WriteFile(path, []byte(text), 0o666))
	}
}

func (r repo) load() *snapshot.Snapshot {
	p, err := project.Open([]string{r.dir}, project.Config{Testing: true, Release: 25})
	require.NoError(r, err)
	s, err := snapshot.Load(r.Context(), p)
	require.NoError(r, err)
	return s
}

func (r repo) cover(tests measure.Tests) *measure.Result {
	tests.EUnit = tests.Calls == nil
	tests.Limits = interp.Limits{Steps: 1_000_000}
	run, err := measure.Run(r.Context(), r.load(), tests)
	require.NoError(r, err)
	return run
}

func (r repo) lay(run *measure.Result) *coverage.Coverage {
	c, err := coverage.Join(r.Context(), run.Snapshot, run.Data, "")
	require.NoError(r, err)
	return c
}

func (r repo) selection(data *store.Data) *testset.Selection {
	s, err := testset.Select(r.Context(), testset.Inputs{Paths: []string{r.dir}, Config: project.Config{Release: 25}}, data, "HEAD")
	require.NoError(r, err)
	return s
}

func TestTheMinimizedSetRunAgainHasTheSameCoverage(t *testing.T) {
	r := newRepo(t)
	all, err := criteria.ParseRecording([]string{"all"})
	require.NoError(t, err)
	whole := r.lay(r.cover(measure.Tests{Criteria: all}))
	for _, names := range [][]string{nil, {"as"}, {"lines"}, {"all-potential-uses"}} {
		met, err := testset.Met(t.Context(), whole, names, snapshot.Filter{})
		require.NoError(t, err)
		matrix := testset.NewMatrix(whole.Tests, met, testset.Runnable)
		var calls []string
		for _, pick := range testset.Minimize(matrix) {
			calls = append(calls, fmt.Sprintf("eunit:test({generator, fun() -> [fun %s:%s/0] end})", pick.Module, pick.Name))
			if strings.HasSuffix(pick.Name, "_") {
				calls[len(calls)-1] = fmt.Sprintf("eunit:test(%s:%s())", pick.Module, pick.Name)
			}
		}
		assert.Less(t, len(calls), len(matrix.Tests))
		want, got := covertest.Summary(t, whole).Figures, covertest.Summary(t, r.lay(r.cover(measure.Tests{Calls: calls, Criteria: all}))).Figures
		if names != nil {
			assert.Equal(t, want[names[0]], got[names[0]])
		} else {
			assert.Equal(t, want, got)
		}
	}
}

// mutants returns the faults that swap a word or an operator on one line.
func (r repo) mutants() (all []edit) {
	swaps := [][2]string{
		{" + ", " - "}, {" - ", " + "}, {" * ", " + "}, {" div ", " rem "}, {" < ", " =< "}, {" > ", " >= "}, {" >= ", " > "}, {" =< ", " < "},
		{" =:= ", " =/= "}, {" 0", " 1"}, {" 1", " 2"}, {" 3", " 2"}, {"true ->", "yes ->"}, {"throw(", "exit("}, {"{error, ", "{ok, "}, {"tokens(Rest)", "[]"},
	}
	for _, file := range []string{"include/calc.hrl", "src/calc.erl", "src/calc_scan.erl"} {
		for line := range strings.Lines(r.read(file)) {
			for _, swap := range swaps {
				if strings.Contains(line, swap[0]) && !strings.HasPrefix(line, "-spec") {
					all = append(all, edit{file, line, strings.Replace(line, swap[0], swap[1], 1)})
				}
			}
		}
	}
	return all
}

func TestSelectIncludesEveryTestThatAFaultFails(t *testing.T) {
	r := newRepo(t)
	before := r.cover(measure.Tests{})
	require.Zero(t, before.Status)
	mutants := r.mutants()
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	const faults = 30
	found := 0
	selected := 0
	for _, mutant := range mutants {
		original := r.read(mutant.file)
		r.edit(mutant)
		after := r.cover(measure.Tests{})
		if after.Status != 0 && after.Stopped == "" {
			s := r.selection(before.Data)
			require.Empty(t, s.Unsure)
			for _, test := range after.Data.Tests {
				if test.Outcome != store.Passed {
					require.True(t, slices.ContainsFunc(s.Tests, func(s testset.Selected) bool { return s.TestID == test.TestID }), "%v fails %v", mutant, test)
				}
			}
			found++
			selected += len(s.Tests)
		}
		r.edit(edit{mutant.file, r.read(mutant.file), original})
		if found == faults {
			break
		}
	}
	require.Equal(t, faults, found)
	assert.Less(t, selected, faults*len(before.Data.Tests)/2, "it is no use to select everything")
}

// functionsOf names each test function once, without _test, and a whole module with a star.
func functionsOf(s *testset.Selection) string {
	if s.Unsure != "" {
		return "all: " + s.Unsure
	}
	names := map[string]bool{}
	for _, test := range s.Tests {
		name, _, _ := strings.Cut(test.Name, "_test")
		names[cmp.Or(name, test.Module+"*")] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(names)), " ")
}

func TestSelect(t *testing.T) {
	const calc, scan, header, tests = "src/calc.erl", "src/calc_scan.erl", "include/calc.hrl", "test/calc_tests.erl"
	helper := []edit{
		{"test/helper.erl", "", "-module(helper).\n-export([two/0]).\ntwo() -> 2.\n"},
		{tests, "", "helped_test() -> 2 = helper:two().\n"},
	}
	seeker := []edit{
		{"src/host.erl", "", "-module(host).\n-export([loaded/0]).\nloaded() -> code:ensure_loaded(plugin).\n"},
		{tests, "", "seek_test() -> {error, _} = host:loaded().\n"},
	}
	fixture := edit{tests, "", `fixture_test_() -> {setup, fun() -> calc:run("4/2") end, fun(R) -> ?_assertEqual({ok, 2}, R) end}.` + "\n"}
	quotient := edit{calc, "A div B", "A div B + 0"}
	for _, c := range []struct {
		name         string
		setup, edits []edit
		want         string
	}{
		{"nothing", nil, nil, "^$"},
		{"layout, comments, specs and prose", nil, []edit{
			{scan, "-spec tokens(string())", "%% More.\n\n-spec tokens(list())"}, {header, ":: integer()", ":: number()"}, {"README.md", "", "text"},
		}, "^$"},
		{"one clause", nil, []edit{quotient}, "^quotient zero$"},
		{"an inner clause", nil, []edit{{calc, "throw(unclosed)", "throw(open)"}}, "^unclosed$"},
		{"a clause above inline tests", nil, []edit{{scan, "N * 1000", "N *\n1024"}}, "^thousand too_big$"},
		{"a macro", nil, []edit{{header, "false -> 0", "false -> -1"}}, "^equal less not_less$"},
		{"an unused macro", nil, []edit{{header, "", "-define(MORE, 1).\n"}}, "^$"},
		{"a record that one function names", []edit{{header, "", "-record(why, {a = 1}).\n"}, {calc, "throw(unclosed)", "#why{}, throw(unclosed)"}},
			[]edit{{header, "a = 1", "a = 2"}}, "^unclosed$"},
		{"a new test", nil, []edit{{scan, "-endif.", "new_test() -> ok.\n-endif."}}, `^blank calc_scan\* new$`},
		{"a test that is gone", []edit{{scan, "-endif.", "old_test() -> ok.\n-endif."}}, []edit{{scan, "old_test() -> ok.", ""}}, `^blank calc_scan\*$`},
		{"a new suite", nil, []edit{{"test/calc_SUITE.erl", "", "-module(calc_SUITE).\n"}}, `^calc_SUITE\*$`},
		{"a test that failed", []edit{{tests, "", "broken_test() -> error(x).\n"}}, []edit{quotient}, "^broken quotient zero$"},
		{"a new export", nil, []edit{{calc, "run/2]", "run/2, strength/1]"}}, "^bad_character brackets .* zero$"},
		{"a function that a test looked for", []edit{{tests, "", "seek_test() -> ?assertError(undef, calc:later()).\n"}}, []edit{{calc, "run/2]", "run/2, later/0]"}, {calc, "", "later() -> ok.\n"}}, `\bseek\b`},
		{"a module that other code looked for", seeker, []edit{{"src/plugin.erl", "", "-module(plugin).\n"}}, "^seek$"},
		{"a module that is gone", nil, []edit{{file: scan}}, "^bad_character brackets .* zero$"},
		{"a shared helper", helper, []edit{{"test/helper.erl", "-> 2", "-> 3"}}, "^all: the test code of helper"},
		{"code that a fixture runs", []edit{fixture}, []edit{quotient}, "^all: .*fixture"},
		{"other code, beside a fixture", []edit{fixture}, []edit{{calc, "A < B", "B > A"}}, "^less not_less$"},
		{"code that is left out", []edit{{project.ConfigFile, "", `{exclude, ["calc:combine/3"]}.`}}, []edit{quotient}, "^all: .*not measured"},
		{"an error", nil, []edit{{calc, "A div B", "A div"}}, "^all: .*errors"},
		{"an attribute", nil, []edit{{calc, "-export", "-compile(inline).\n-export"}}, "^all: the attributes"},
		{"a module among no inputs", nil, []edit{{"_checkouts/dep/src/dep.erl", "", "-module(dep).\n"}}, "^all: _checkouts/dep"},
		{"the build", nil, []edit{{"rebar.config", "debug_info", "{d, 'X'}"}}, "^all: rebar.config"},
		{"new data", nil, []edit{{"priv/table.txt", "", "1"}}, "^all: priv/table.txt"},
		{"a build's output", nil, []edit{{"_build/test/lib/x/src/x.erl", "", "x"}, {"erl_crash.dump", "", "x"}}, "^$"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, c.setup...)
			data := r.cover(measure.Tests{}).Data
			r.edit(c.edits...)
			assert.Regexp(t, c.want, functionsOf(r.selection(data)))
		})
	}
}

func TestSelectFromCoverageOfOtherVersions(t *testing.T) {
	r := newRepo(t)
	first := r.cover(measure.Tests{}).Data
	r.edit(edit{"src/calc.erl", "-spec run(", "\n\n\n-spec run("}, edit{"src/calc.erl", "A div B", "A div B + 0"})
	assert.Equal(t, "quotient zero", functionsOf(r.selection(r.cover(measure.Tests{}).Data)), "the coverage is of the work tree")

	r.commit()
	r.edit(edit{"src/calc_scan.erl", "N * 1000", "1000 * N"})
	older := strings.Fields(functionsOf(r.selection(first)))
	assert.Contains(t, older, "digit", "it ran a module that has changed since")
	assert.NotContains(t, older, "blank")
}

func TestCovering(t *testing.T) {
	r := newRepo(t)
	c := r.lay(r.cover(measure.Tests{}))
	at := func(text, suffix string) snapshot.PlacePattern {
		before, _, _ := strings.Cut(r.read("src/calc.erl"), text)
		s, err := snapshot.ParsePlacePattern(fmt.Sprint("calc.erl:", strings.Count(before, "\n")+1, suffix))
		require.NoError(t, err)
		return s
	}
	names := func(tests []store.Test, err error) (names []string) {
		require.NoError(t, err)
		for _, test := range tests {
			names = append(names, test.Name)
		}
		return names
	}
	assert.Equal(t, []string{"quotient_test", "zero_test"}, names(testset.CoveringLine(c, at("A div B", ""))))
	assert.Equal(t, []string{"minus_test"}, names(testset.CoveringLine(c, at("operand([$- |", ""))), "a clause's head")
	assert.Equal(t, []string{"quotient_test"}, names(testset.CoveringFlow(t.Context(), c, at("A div B", ":22"), at("N -> {ok, N}", ":N"), flow.Full)))
	_, err := testset.CoveringLine(c, at("-export", ""))
	require.ErrorContains(t, err, "no measured code")
	_, err = testset.CoveringFlow(t.Context(), c, at("A div B", ":22"), at("N -> {ok, N}", ""), flow.Pairs)
	require.ErrorContains(t, err, "no such flow")
}
