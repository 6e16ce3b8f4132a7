package beam_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/flowgraph"
	"erlflow/internal/erltest"
	"erlflow/runner/beam"
)

func TestLanguageCasesGiveTheirResults(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("../../testdata/language/*.erl")
	require.NoError(t, err)
	p, release := &project{TB: t, dir: t.TempDir()}, erltest.Release(t)
	var calls, expected []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		if needs, _ := strconv.Atoi(string(regexp.MustCompile(`OTP (\d+)\+`).FindSubmatch(text)[1])); needs > release {
			continue
		}
		module := strings.TrimSuffix(filepath.Base(path), ".erl")
		result, err := os.ReadFile(strings.TrimSuffix(path, "erl") + "expected")
		require.NoError(t, err)
		p.modules, p.build.Sources = append(p.modules, module), append(p.build.Sources, beam.Source{Path: path})
		calls, expected = append(calls, fmt.Sprintf(`io:format("~w~n", [%s:run()])`, module)), append(expected, strings.TrimSpace(string(result)))
	}
	require.NotEmpty(t, calls)
	r := p.calls(calls...).clean()
	assert.Subset(t, strings.Split(r.output.String(), "\n"), expected)
	for _, module := range p.modules {
		assert.Equal(t, 1, r.entries(module+":run/0"), module)
	}
}

func TestErrorsAndStackTracesAreThePlainOnes(t *testing.T) {
	t.Parallel()
	p := unpack(t, "failures").compiled()
	plain := p.plain(evaluating("failures:run()"))
	require.Contains(t, plain, "function_clause")
	assert.Equal(t, plain, p.eval("failures:run()").clean().output.String())
}

func TestCompileOptionsStillApply(t *testing.T) {
	t.Parallel()
	p := unpack(t, "options")
	for _, flags := range []string{"", "+deterministic", "'+{error_location,line}' +compressed"} {
		p.plain("mkdir -p ebin && erlc +debug_info +export_all +nowarn_export_all +tuple_calls -Werror -o ebin " + flags + " src/options.erl")
		const call = `io:format("~w", [options:run()])`
		r := p.eval(call).clean()
		assert.Equal(t, p.plain(evaluating(call)), r.output.String(), flags)
		assert.Equal(t, 1, r.entries("options:'odd name'/1"), flags)
	}
}

func TestEachClauseCountsForItself(t *testing.T) {
	t.Parallel()
	r := unpack(t, "attribution").calls("lines:run()").clean()
	assert.Equal(t, 2, r.entries("lines:left/0"))
	assert.Equal(t, 0, r.entries("lines:right/0"))
	assert.Equal(t, 3, r.entries("lines:generated/0"))
	assert.Equal(t, []int{0, 2}, r.clauses("lines:branches/1"))
	assert.Equal(t, []int{1, 0, 2}, r.clauses("lines:binary/1"))
	assert.Equal(t, []int{2, 3}, r.clauses("lines:skips/1")[:2], "taken and skipped elements of a list")
	assert.Equal(t, []int{1, 2}, r.clauses("lines:bit_skips/1")[:2], "and of a binary")
}

func TestKeysAreTheProbesKeys(t *testing.T) {
	t.Parallel()
	constants := []string{
		"aq", "ba", "'λ'", "0", "-7", "123456789012345678901234567890", "1.0", "-0.0", "[]", `"né"`, "[a | b]", "{}", "{a, [1, {}]}",
		"#{}", "#{a => 1, 2 => [b], a => 3}", "<<>>", `<<"ab", 300:16>>`, `<<"é"/utf8>>`, "<<5:3, 1:40>>",
	}
	source := "-module(m).\nf() -> x(" + strings.Join(constants, ", ") + ")."
	tree, _ := erlparse.Parse("m.erl", erlparse.Options{Files: erlparse.MemoryLoader(map[string]string{"m.erl": strings.Replace(source, "x(", "m:x(", 1)})})
	m, _ := flowgraph.Build(tree, nil)
	call := m.Nodes[m.Nodes[m.Funcs[1].Context].Next]
	var keys []string
	distinct := map[uint32]bool{}
	for _, constant := range m.List(call.Args) {
		key := beam.Keys{}.Constant(m, constant)
		keys, distinct[key] = append(keys, fmt.Sprint(key)), true
	}
	assert.Len(t, distinct, len(constants))
	assert.Equal(t, keys[2], fmt.Sprint(beam.Keys{}.Atom("λ")))

	p := &project{TB: t, dir: t.TempDir()}
	r := p.calls(`io:format("~w", [lists:map(fun erlflow_select:key/1, [` + strings.Join(constants, ", ") + "])])").clean()
	assert.Equal(t, "["+strings.Join(keys, ",")+"]", r.output.String())
}

func TestMessagesAreTiedToTheirSends(t *testing.T) {
	t.Parallel()
	r := unpack(t, "messages").calls("post:run()").clean()
	for variable, sources := range map[string][]string{
		"Selected":    {"FromSecond"},
		"Born":        {"FromParent"},
		"Relayed":     nil,
		"Reply":       {"FromInit"},
		"Late":        {"FromRequest"},
		"FirstEvent":  {"FromNotify"},
		"SecondEvent": {"FromNotify"},
		"Direct":      nil,
		"Traced":      nil,
	} {
		assert.Equal(t, sources, r.sources(variable), variable)
	}
}
