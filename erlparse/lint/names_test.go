package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/lint"
	"erlflow/internal/erltest"
)

func TestNames(t *testing.T) {
	m, diagnostics := parse(`-module(m). -export([size/1]). -behaviour(a). -behavior(b).
		-import(lists, [max/1]). -import(other, [min/2]). -import_record(geo, [point]).
		-compile([inline, [{no_auto_import, [size/1, abs/1]}]]). -record(r, {}).
		size(_) -> 0. hidden() -> ok.`, 29)
	require.Empty(t, diagnostics)
	names := lint.NewNames(m)
	for f, want := range map[ast.FuncName]string{
		{Name: "size", Arity: 1}: "m", {Name: "max", Arity: 1}: "lists", {Name: "max", Arity: 2}: "erlang",
		{Name: "min", Arity: 2}: "other", {Name: "abs", Arity: 1}: "m", {Name: "module_info"}: "m",
	} {
		module, local := names.Resolve(f.Name, f.Arity)
		assert.Equal(t, want, module, f)
		assert.Equal(t, want == "m", local, f)
	}
	assert.True(t, names.Exported(ast.FuncName{Name: "size", Arity: 1}))
	assert.False(t, names.Exported(ast.FuncName{Name: "hidden"}))
	assert.Equal(t, []string{"a", "b"}, names.Behaviours)
	assert.True(t, lint.HasOption(names, "inline"))
	assert.NotNil(t, names.Record("r"))
	module, _ := names.ImportedRecord("point")
	assert.Equal(t, "geo", module)

	m, _ = parse("-module(m). -compile(export_all). hidden() -> ok.", 29)
	assert.True(t, lint.NewNames(m).Exported(ast.FuncName{Name: "hidden"}))
}

func TestBIFsAreErlangs(t *testing.T) {
	names := lint.NewNames(&ast.Module{Release: erltest.Release(t)})
	for _, row := range erltest.Eval(t, `[{F, A, erl_internal:bif(F, A), erl_internal:guard_bif(F, A)}
		|| {F, A} <- erlang:module_info(exports)]`, 0).(etf.List) {
		row := row.(etf.Tuple)
		name, arity := string(row[0].(etf.Atom)), int(row[1].(int64))
		module, _ := names.Resolve(name, arity)
		assert.Equal(t, row[2] == etf.Atom("true"), module == "erlang", "%s/%d is auto-imported", name, arity)
		if row[3] == etf.Atom("true") {
			args := strings.TrimSuffix(strings.Repeat("r, ", arity), ", ")
			_, diagnostics := parse(fmt.Sprintf("-module(m). -record(r, {}). f() when erlang:%s(%s) -> ok.", name, args), erltest.Release(t))
			assert.Empty(t, diagnostics, "%s/%d is allowed in a guard", name, arity)
		}
	}
}

func TestIsGuardTestIsErlangs(t *testing.T) {
	const declarations = "-module(m). -record(pure, {a = 1}). -record(impure, {a = now()}). size(_) -> 0."
	texts := []string{
		"X", "X > 1 andalso not X", "X ++ X", "X = 1", "f(X)", "size(X)", "erlang:size(X)", "erlang:'+'(X, X)",
		"erlang:'++'(X, X)", "m:hd(X)", "X(1)", "atom(X)", "not atom(X)", "max(X, 1)", "is_record(X, pure)", "is_record(X, X)",
		"#pure{}", "#impure{}", "#impure{a = 1}", "X#pure{}", "X#pure.a", "X#{a := [{<<X:X>>}]}", "<<X:(f())>>", "begin X end",
	}
	var input etf.List
	for _, text := range texts {
		input = append(input, etf.String(text+"."))
	}
	theirs := erltest.Eval(t, fmt.Sprintf(`ok = file:write_file("m.erl", %q), {ok, Forms} = epp:parse_file("m.erl", []),
		[erl_lint:is_guard_test(E, Forms, fun(F) -> F =:= {size, 1} end)
		 || Text <- In, {ok, Tokens, _} <- [erl_scan:string(Text)], {ok, [E]} <- [erl_parse:parse_exprs(Tokens)]]`,
		declarations), input).(etf.List)
	m, _ := parse(declarations, erltest.Release(t))
	for i, text := range texts {
		exprs, _, err := erlparse.ParseExprs("text", text)
		require.NoError(t, err)
		assert.Equal(t, theirs[i] == etf.Atom("true"), lint.NewNames(m).IsGuardTest(exprs[0]), text)
	}
}
