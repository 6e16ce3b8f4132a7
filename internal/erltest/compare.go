package erltest

import (
	"path/filepath"
	"strings"
	"testing"

	"erlflow/erlparse"
	"erlflow/erlparse/etf"
)

// Options returns the options that read a module as the Erlang on PATH does.
func Options(t testing.TB) erlparse.Options {
	t.Helper()
	lib := Text(t, Eval(t, "code:lib_dir()", 0))
	return erlparse.Options{Release: Release(t), Files: erlparse.DiskLoader(nil), LibDir: func(app string) (string, bool) {
		dirs, _ := filepath.Glob(filepath.Join(lib, app+"-*"))
		return strings.Join(dirs, ""), len(dirs) == 1
	}}
}

// EppOptions is an Erlang list of the options with which the compiler calls epp.
const EppOptions = `[{location, {1, 1}},
	{features, [Feature || Feature <- erl_features:all(), #{status := approved} <- [erl_features:info(Feature)]]}]`

// Compare is an Erlang fun(Want, Got) that describes the first difference between two lists of forms, or returns [].
//
// It compares lines and columns, but for those that a tree has no place for: of
// a list's inner cells, and where epp has no column or counts from a -file's end.
const Compare = `fun(Want, Got) ->
	Place = fun(Anno) -> {'$place', erl_anno:line(Anno), erl_anno:column(Anno)} end,
	Plain = fun(Forms) -> [erl_parse:map_anno(Place, F) || F <- Forms, lists:member(element(1, F), [function, attribute])] end,
	Marked = [Line || {attribute, Anno, file, {_, Line}} <- Want, erl_anno:generated(Anno)],
	Diff = fun D(X, X) -> [];
	           D({cons, A, H, {cons, _, _, _} = T}, {cons, _, _, {cons, B, _, _}} = Y) when B =/= element(2, T) ->
	               D({cons, A, H, setelement(2, T, B)}, Y);
	           D([{text, _}, {location, Where}], Where) -> []; % on a record's field, which map_anno misses
	           D({'$place', Line, undefined}, {'$place', Line, _}) -> [];
	           D({'$place', Line, _} = X, {'$place', Line, _} = Y) -> [{X, Y} || not lists:member(Line, Marked)];
	           D([X | Xs], [Y | Ys]) -> case D(X, Y) of [] -> D(Xs, Ys); Found -> Found end;
	           D(X, Y) when tuple_size(X) =:= tuple_size(Y), element(1, X) =/= '$place' -> D(tuple_to_list(X), tuple_to_list(Y));
	           D(X, Y) -> [{X, Y}]
	       end,
	lists:flatten([io_lib:format("want ~0tP, got ~0tP", [X, 12, Y, 12])
		|| lists:keydelete(eof, 1, Want) =/= Got, {X, Y} <- Diff(Plain(Want), Plain(Got))])
end`

// Differences applies Compare to tuples {Name, Want, Got}, and returns a line for each that differs.
func Differences(t testing.TB, cases etf.List) string {
	t.Helper()
	return Text(t, Eval(t, `Compare = `+Compare+`,
		lists:flatten([[Name, ": ", D, $\n] || {Name, Want, Got} <- In, D <- [Compare(Want, Got)], D =/= []])`, cases))
}
