package abstract_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/beamfile"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
	"erlflow/internal/erltest"
)

// cases returns the paths of modules that use all of the language.
func cases(t testing.TB) []string {
	t.Helper()
	dir, err := filepath.Abs("../../testdata/language")
	require.NoError(t, err)
	paths, _ := filepath.Glob(filepath.Join(dir, "*.erl"))
	require.NotEmpty(t, paths)
	return paths
}

func parseText(t testing.TB, path, text string) *ast.Module {
	t.Helper()
	m, diagnostics := erlparse.Parse(path, erlparse.Options{
		Files: erlparse.MemoryLoader(map[string]string{path: text}), Defines: map[string]string{"TEST": ""},
	})
	require.Empty(t, diagnostics)
	return m
}

func parseExpr(t testing.TB, text string) ast.Expr {
	t.Helper()
	exprs, _, err := erlparse.ParseExprs("text", text)
	require.NoError(t, err)
	return exprs[0]
}

func TestToGivesWhatEppGives(t *testing.T) {
	var paths, pairs etf.List
	for _, path := range cases(t) {
		paths = append(paths, etf.String(path))
	}
	opts := erltest.Options(t)
	for _, row := range erltest.Eval(t, `[{Path, Forms} || Path <- In, {ok, Forms} <- [epp:parse_file(Path, `+erltest.EppOptions+`)],
		not lists:keymember(error, 1, Forms)]`, paths).(etf.List) {
		path, want := row.(etf.Tuple)[0], row.(etf.Tuple)[1]
		m, _ := erlparse.Parse(erltest.Text(t, path), opts)
		built, diagnostics := abstract.From(want.(etf.List), abstract.Options{Release: opts.Release})
		require.Empty(t, diagnostics)
		pairs = append(pairs, etf.Tuple{path, want, erltest.Forms(m)}, etf.Tuple{path, want, erltest.Forms(built)},
			etf.Tuple{path, want, erltest.Forms(abstract.Reconcile(m, built, false))})
	}
	assert.Greater(t, len(pairs), 100)
	assert.Empty(t, erltest.Differences(t, pairs))
}

func readSource(path string) *source.File {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return &source.File{Path: path, Text: string(text)}
}

// Among these are generated parsers, headers, types, documentation and the work of parse transforms.
func TestCompiledModulesRoundTrip(t *testing.T) {
	var pairs etf.List
	release := erltest.Release(t)
	for _, path := range erltest.Eval(t, "[code:which(M) || M <- [gen_server, core_parse, logger, zip, ets]]", 0).(etf.List) {
		data, err := os.ReadFile(erltest.Text(t, path))
		require.NoError(t, err)
		beam, err := beamfile.Parse(data)
		require.NoError(t, err)
		forms, err := beam.Forms()
		require.NoError(t, err)
		src := filepath.Join(filepath.Dir(erltest.Text(t, path)), "..", "src")
		m, diagnostics := abstract.From(forms, abstract.Options{Release: release, Source: func(path string) *source.File {
			return readSource(filepath.Join(src, filepath.Base(path)))
		}})
		require.Empty(t, diagnostics)
		pairs = append(pairs, etf.Tuple{path, forms, erltest.Forms(m)})
	}
	assert.Empty(t, erltest.Differences(t, pairs))
}

// rebuild returns m as the compiler would keep it, read back beside its source.
func rebuild(t *testing.T, m *ast.Module) *ast.Module {
	t.Helper()
	built, diagnostics := abstract.From(erltest.Forms(m), abstract.Options{Source: func(string) *source.File { return m.Files.Files()[0] }})
	require.Empty(t, diagnostics)
	return built
}

func function(m *ast.Module, name string) *ast.Function {
	for _, form := range m.Forms {
		if f, ok := form.(*ast.Function); ok && f.Name == name {
			return f
		}
	}
	return nil
}

func TestFromRecoversSpans(t *testing.T) {
	texts := []string{
		"Long", "'λ \\' x'", "16#F_f", "1.5e-3", `$\x{41}`, `"a\"" "b"`, "?MODULE", "{}", "[Long, {1}]",
		"lists:sort( [] )", "-Long + 1", "<<1:8>>", "case Long of _ -> 1\n  end",
	}
	built := rebuild(t, parseText(t, "m.erl", "-module(m).\n-file(\"m.yrl\", 100).\nf(Long) ->\t"+strings.Join(texts, ", ")+"."))
	var got []string
	for _, e := range function(built, "f").Clauses[0].Body {
		got = append(got, built.Files.Text(e.Where().Span))
	}
	assert.Equal(t, texts, got)
	assert.Equal(t, source.Position{File: "m.erl", Line: 3, Column: 1}, built.Files.Position(function(built, "f").At))
}

func terms(t testing.TB, text string) etf.List {
	t.Helper()
	forms, err := abstract.Term(parseExpr(t, text))
	require.NoError(t, err)
	return forms.(etf.List)
}

const oddForms = `[{attribute, 1, file, {"m.erl", 1}}, {attribute, 1, module, m},
	{function, 2, line, 0, [{clause, 2, [], [], [{atom, 2, ok}]}]},
	{function, 0, nowhere, 0, [{clause, 0, [], [], [{atom, 0, ok}]}]},
	{function, 7, bad, 0, [{clause, 7, [], [], [{unheard_of, 7}]}]},
	{function, [{generated, true}, {location, {90, 5}}], beyond, 0, [{clause, 1000000000, [], [], [{nil, 2}]}]},
	{eof, 9}]`

func TestFromTakesEveryAnnotation(t *testing.T) {
	file := &source.File{Path: "src/m.erl", Text: "-module(m).\n  line() -> ok.\n"}
	m, diagnostics := abstract.From(terms(t, oddForms), abstract.Options{Source: func(string) *source.File { return file }})
	assert.Equal(t, "m", m.Name)
	for name, want := range map[string]source.Position{
		"line": {File: "src/m.erl", Line: 2, Column: 3}, "nowhere": {}, "beyond": {File: "src/m.erl", Line: 90, Column: 5},
	} {
		assert.Equal(t, want, m.Files.Position(function(m, name).At), name)
	}
	require.Len(t, diagnostics, 1)
	assert.Equal(t, "src/m.erl:7:1: cannot read this compiled form: unexpected {unheard_of, ...}", diagnostics[0].String())
}

func TestSyntheticNodesAreGenerated(t *testing.T) {
	m := parseText(t, "m.erl", "-module(m).\nf() -> ok.")
	function(m, "f").Clauses[0].Body[0] = &ast.List{Elems: []ast.Expr{&ast.Atom{Name: "probe"}}}
	forms := erltest.Forms(m)
	got, err := abstract.Literal(forms[len(forms)-1])
	require.NoError(t, err)
	assert.Contains(t, format.Expr(got), "{atom, [{generated, true}, {location, {2, 1}}], probe}")
}

func TestLiteralsAreErlangs(t *testing.T) {
	text := `[-1, +2.0, - 100000000000000000000, $a, "ab", [1 | 2], [1 | "a"], #{k => 1, k => 2}, fun m:f/1, <<>>, <<255>>,
		<<1:3, -2:14/little, 5:2/unit:4>>, <<"a\351", "\x{1F600}"/utf8, 16#1F600/utf16-little, 1/utf32>>,
		<<1.5/float, 2:32/float-little, 7:16/native, 1:0/little>>, <<1:1, <<1, 2>>:1/binary, <<3:2>>/bits>>]`
	value := terms(t, text)
	literal, err := abstract.Literal(value)
	require.NoError(t, err)
	again, err := abstract.Term(literal)
	require.NoError(t, err)
	assert.Equal(t, etf.Atom("true"), erltest.Eval(t, "In =:= lists:duplicate(2, "+text+")", etf.List{value, again}))
	for _, text := range []string{"X", "1 + 1", "-a", "f()", "#{a := 1}", "<<a>>", "<<1:99999999999>>", "<<16#D800/utf8>>"} {
		_, err := abstract.Term(parseExpr(t, text))
		assert.Error(t, err, text)
	}
}

func TestReconcile(t *testing.T) {
	const text = `-module(m).
		same(X) -> (X + 1) * 2, ?FILE.
		-ifdef(TEST).
		changed() -> 1.
		-endif.`
	parsed := parseText(t, "src/m.erl", text)
	before := abstract.Encode(parsed)
	build := parseText(t, "/build/m.erl", text)
	function(build, "changed").Clauses[0].Body[0].(*ast.Integer).Value = 2
	build.Forms = append(build.Forms, &ast.Function{FuncName: ast.FuncName{Name: "added"}, Clauses: function(build, "changed").Clauses})

	m := abstract.Reconcile(parsed, rebuild(t, build), false)
	body := function(m, "same").Clauses[0].Body
	assert.Equal(t, "(X + 1) * 2", m.Files.Text(body[0].Where().Span))
	assert.Equal(t, "/build/m.erl", body[1].(*ast.String).Value)
	changed := function(m, "changed")
	assert.Equal(t, "2", format.Expr(changed.Clauses[0].Body[0]))
	assert.Equal(t, source.Position{File: "src/m.erl", Line: 4, Column: 3}, m.Files.Position(changed.At))
	assert.True(t, changed.TestOnly)
	assert.False(t, function(m, "added").TestOnly)
	assert.True(t, bytes.Equal(before, abstract.Encode(parsed)), "the parsed module is unchanged")
}

// In each case a second text stands for what a build has made of the source.
func TestReconcileTellsWhoWroteWhat(t *testing.T) {
	const head = "-module(m).\n-define(LOG(X), log:info(X)).\n"
	for name, c := range map[string]struct {
		source, built string
		transformed   bool
		want          []string // the text of each case and call; "" if it is synthetic
	}{
		"a choice around an equal one": {
			"f(X) -> case X of _ -> g() end.", "f(X) -> case on() of _ -> case X of _ -> g() end end.", true,
			[]string{"", "", "case X of _ -> g() end", "g()"},
		},
		"a call around a call": {"f(X) -> g(X).", "f(X) -> wrap(g(X)).", true, []string{"", "g(X)"}},
		"another callee":       {"f(X) -> ct:pal(X).", "f(X) -> cthr:pal(X).", true, []string{"ct:pal(X)"}},
		"copies": {
			"f(X) -> g(X).", "f(X) -> case on() of true -> g(X); _ -> g(X) end.", true,
			[]string{"", "", "g(X)", "g(X)"},
		},
		"another macro": {
			"f(X) -> ?LOG(h(X)).", "f(X) -> case on() of true -> h(X) end.", false,
			[]string{"?LOG(h(X))", "?LOG(h(X))", "h(X)"},
		},
		"a transform within a macro": {"f(X) -> ?LOG(h(X)).", "f(X) -> case on() of _ -> h(X) end.", true, []string{"", "", "h(X)"}},
		"one that its variables betray": {
			"f(X) -> ?LOG(h(X)).", "f(X) -> case on() of _Level3 -> h(X) end.", false,
			[]string{"", "", "h(X)"},
		},
	} {
		parsed := parseBroken("m.erl", head+c.source)
		forms := withoutColumns(erltest.Forms(parseBroken("m.erl", head+c.built))).(etf.List)
		built, _ := abstract.From(forms, abstract.Options{Source: func(string) *source.File { return parsed.Files.Files()[0] }})
		m := abstract.Reconcile(parsed, built, c.transformed)
		var got []string
		ast.Walk(function(m, "f"), func(n ast.Node) bool {
			switch n.(type) {
			case *ast.Case, *ast.Call:
				got = append(got, m.Files.Text(n.Where().Span))
				assert.Equal(t, 3, m.Files.Position(n.Where().At).Line, name)
			}
			return true
		})
		assert.Equal(t, c.want, got, name)
	}
}

// parseBroken does not mind functions that are called and not defined.
func parseBroken(path, text string) *ast.Module {
	m, _ := erlparse.Parse(path, erlparse.Options{Files: erlparse.MemoryLoader(map[string]string{path: text})})
	return m
}

func withoutColumns(t etf.Term) etf.Term {
	switch t := t.(type) {
	case etf.List:
		for i := range t {
			t[i] = withoutColumns(t[i])
		}
	case etf.Tuple:
		if line, isLocation := t[0].(int64); isLocation {
			return line
		}
		withoutColumns(etf.List(t))
	}
	return t
}

func FuzzFrom(f *testing.F) {
	f.Add(etf.Encode(terms(f, strings.Replace(oddForms, "1000000000", "3", 1))))
	for _, path := range cases(f) {
		m, _ := erlparse.Parse(path, erlparse.Options{})
		f.Add(etf.Encode(erltest.Forms(m)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		term, _ := etf.Decode(data)
		forms, _ := term.(etf.List)
		m, _ := abstract.From(forms, abstract.Options{Source: func(path string) *source.File {
			return &source.File{Path: path, Text: "-module(m).\nf(λ) -> \"a\n"}
		}})
		again, diagnostics := abstract.From(erltest.Forms(m), abstract.Options{})
		assert.Empty(t, diagnostics)
		assert.Len(t, again.Forms, len(m.Forms))
		assert.Len(t, abstract.Reconcile(parseBroken("m.erl", "-module(m).\nline() -> ?M(ok)."), m, false).Forms, len(m.Forms))
	})
}
