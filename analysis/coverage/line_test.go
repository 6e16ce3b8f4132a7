package coverage_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/coverage"
	"erlflow/analysis/measure"
	"erlflow/analysis/project"
	"erlflow/analysis/snapshot"
	"erlflow/erlparse/etf"
	"erlflow/internal/erltest"
)

// byCover runs each module under OTP's cover, and passes over those that are too new for this release.
const byCover = `
	Covered = fun(Path) ->
		{ok, M, Beam} = compile:file(binary_to_list(Path), [binary, debug_info]),
		ok = file:write_file(atom_to_list(M) ++ ".beam", Beam),
		{ok, M} = cover:compile_beam(atom_to_list(M) ++ ".beam"),
		{_, Monitor} = spawn_monitor(M, run, []),
		normal = receive {'DOWN', Monitor, _, _, Why} -> Why end,
		{ok, Lines} = cover:analyse(M, calls, line),
		{Path, [{Line, Hits} || {{_, Line}, Hits} <- Lines]}
	end,
	[Result || Path <- In, {<<_/binary>>, _} = Result <- [try Covered(Path) catch error:{badmatch, error} -> too_new end]]`

func TestLinesAreThoseOfCover(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/language/*.erl")
	require.NoError(t, err)
	var cases etf.List
	for _, path := range paths {
		// The interpreter lacks most of OTP, cover numbers lines by -file, and it crashes on assignments among qualifiers.
		if name := filepath.Base(path); !strings.HasPrefix(name, "otp_") && !slices.Contains([]string{"file_attribute.erl", "comprehension_assignment.erl", "tail_calls.erl"}, name) {
			abs, err := filepath.Abs(path)
			require.NoError(t, err)
			cases = append(cases, etf.Binary(abs))
		}
	}
	results := erltest.Eval(t, byCover, cases).(etf.List)
	require.Greater(t, len(results), 30)
	for _, result := range results {
		path := string(result.(etf.Tuple)[0].(etf.Binary))
		want := map[int]bool{}
		for _, listed := range result.(etf.Tuple)[1].(etf.List) {
			line := int(listed.(etf.Tuple)[0].(int64))
			want[line] = want[line] || listed.(etf.Tuple)[1].(int64) > 0
		}
		got := linesRun(t, path)
		if filepath.Base(path) == "comprehension_binaries.erl" {
			want[12] = true // of the two templates there, cover counts only the first, which never runs
		}
		for line, ran := range want {
			if _, counted := got[line]; !counted && !ran && followsRaise(t, path, line) {
				delete(want, line)
			}
		}
		assert.Equal(t, want, got, path)
	}
}

// linesRun says of each executable line whether the module's run/0 reaches it.
func linesRun(t *testing.T, path string) map[int]bool {
	s := loadFile(t, path)
	data := cover(t, s, measure.Tests{Calls: []string{s.Modules[0].Name + ":run()"}})
	summary, err := lay(t, s, data, "").Summary(t.Context(), coverage.Request{})
	require.NoError(t, err)
	lines := map[int]bool{}
	for _, line := range summary.Modules[0].Lines {
		if line.Executable {
			lines[line.Number] = line.Hits > 0
		}
	}
	return lines
}

// followsRaise reports whether a line has code that no path reaches.
func followsRaise(t *testing.T, path string, line int) bool {
	g := loadFile(t, path).Modules[0].Graph
	for _, n := range g.Nodes {
		if n.Dead && g.Files.Position(n.At).Line == line {
			return true
		}
	}
	return false
}

func loadFile(t *testing.T, path string) *snapshot.Snapshot {
	p, err := project.Open([]string{path}, project.Config{})
	require.NoError(t, err)
	s, err := snapshot.Load(t.Context(), p)
	require.NoError(t, err)
	return s
}
