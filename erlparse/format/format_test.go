package format_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/format"
	"erlflow/internal/erltest"
)

func TestLiteralsAreWrittenAsByErlang(t *testing.T) {
	var terms etf.List
	var ours []string
	names := []string{"", "ok", "Ok", "_x", "a@b_1", "end", "andalso", "a b", "it's", "λ"}
	for c := range rune(256) {
		names = append(names, string(c), "a"+string(c))
	}
	for _, name := range names {
		terms = append(terms, etf.Atom(name), etf.String(name))
		ours = append(ours, format.Atom(name), format.String(name))
	}
	floats := []float64{0, math.Copysign(0, -1), 100, 1000, 1200, 0.001, 0.0001, 0.00012, 1<<53 - 1, 1 << 53, math.MaxFloat64, 5e-324}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		floats = append(floats, float64(random.Int64N(1<<random.IntN(62)))*math.Pow10(random.IntN(40)-20))
	}
	for _, f := range floats {
		terms = append(terms, f)
		ours = append(ours, format.Float(f))
	}
	theirs := erltest.Eval(t, `[lists:flatten(if is_list(T) -> io_lib:write_string(T); true -> io_lib:format("~tw", [T]) end)
		|| T <- In]`, terms).(etf.List)
	for i, text := range theirs {
		assert.Equal(t, erltest.Text(t, text), ours[i])
	}
}

func parse(t *testing.T, text string) ast.Expr {
	t.Helper()
	exprs, _, err := erlparse.ParseExprs("text", text)
	require.NoError(t, err, text)
	return exprs[0]
}

func TestExpr(t *testing.T) {
	for _, text := range []string{
		"(1 + 2) * 3 - (4 - 5) - 6",
		"A ++ B ++ (C ++ D) -- E",
		"-(-X) + bnot Y",
		"(A == B) == (catch C)",
		"(f(X))#r{a = $\\s}",
		"(m:f(X))(1.0e10)",
		"<<-1:(N + 1)/little-unit:8, (f(X))/binary>>",
		"fun() when a; b, c -> ok end",
		"fun Loop(0) -> fun m:F/1; Loop(N) -> fun g/0 end",
		"if X -> 1; true -> 2 end",
		"receive after 0 -> ok end",
		"try a of b -> c catch throw:d -> e; C:R:S when R -> S after f end",
		"#{K => V || K := V <:- M && <<X>> <= B, X > 0}",
		"maybe {ok, X} ?= Y else _ -> [1, 2 | Z] end",
	} {
		assert.Equal(t, text, format.Expr(parse(t, text)))
	}
}

func TestExprParsesBack(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/language/*.erl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		m, _ := erlparse.Parse(path, erlparse.Options{})
		for _, form := range m.Forms {
			if f, ok := form.(*ast.Function); ok {
				fun := &ast.Fun{Clauses: f.Clauses}
				text := format.Expr(fun)
				assert.Equal(t, abstract.Expr(fun, nil), abstract.Expr(parse(t, text), nil), text)
			}
		}
	}
}
