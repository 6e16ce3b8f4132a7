%% The part of binary that is not in package bif. A compiled pattern is the pattern itself.
-module(binary).
-export([bin_to_list/1, bin_to_list/2, bin_to_list/3, compile_pattern/1, replace/3, replace/4, split/2, split/3]).
-if(?OTP_RELEASE >= 26).
-export([encode_hex/2]).
-endif.
-if(?OTP_RELEASE >= 28).
-export([join/2]).
-endif.

-type pattern() :: binary() | [binary(), ...].

-spec bin_to_list(binary()) -> [byte()].
bin_to_list(Binary) -> binary_to_list(Binary).

-spec bin_to_list(binary(), {integer(), integer()}) -> [byte()].
bin_to_list(Binary, Part) -> binary_to_list(binary_part(Binary, Part)).

-spec bin_to_list(binary(), integer(), integer()) -> [byte()].
bin_to_list(Binary, Start, Length) -> bin_to_list(Binary, {Start, Length}).

-spec compile_pattern(pattern()) -> pattern().
compile_pattern(Pattern) ->
    nomatch = binary:match(<<>>, Pattern, [{scope, {0, 0}}]),
    Pattern.

-spec encode_hex(binary(), lowercase | uppercase) -> binary().
encode_hex(Binary, uppercase) -> binary:encode_hex(Binary);
encode_hex(Binary, lowercase) -> string:lowercase(binary:encode_hex(Binary));
encode_hex(_, _) -> error(badarg).

-spec join([binary()], binary()) -> binary().
join(Binaries, Separator) when length(Binaries) >= 0 ->
    lists:all(fun is_binary/1, [Separator | Binaries]) orelse error(badarg),
    iolist_to_binary(lists:join(Separator, Binaries));
join(_, _) -> error(badarg).

-spec split(binary(), pattern()) -> [binary()].
split(Subject, Pattern) -> split(Subject, Pattern, []).

-spec split(binary(), pattern(), list()) -> [binary()].
split(Subject, Pattern, Options) when length(Options) >= 0 ->
    Found = find(Subject, Pattern, [O || O <- Options, O =/= trim, O =/= trim_all]),
    Parts = cut(Subject, 0, Found, fun(_) -> [] end),
    case {lists:member(trim_all, Options), lists:member(trim, Options)} of
        {true, _} -> [Part || Part <- Parts, Part =/= <<>>];
        {_, true} -> lists:reverse(lists:dropwhile(fun(Part) -> Part =:= <<>> end, lists:reverse(Parts)));
        _ -> Parts
    end;
split(_, _, _) -> error(badarg).

-spec replace(binary(), pattern(), binary()) -> binary().
replace(Subject, Pattern, With) -> replace(Subject, Pattern, With, []).

-spec replace(binary(), pattern(), binary() | fun((binary()) -> binary()), list()) -> binary().
replace(Subject, Pattern, With, Options) when is_binary(With), length(Options) >= 0 ->
    Places = [{At, 0} || At <- lists:sort(proplists:append_values(insert_replaced, Options))],
    substitute(Subject, Pattern, fun(Match) -> cut(With, 0, Places, fun(_) -> [Match] end) end, Options);
replace(Subject, Pattern, With, Options) when is_function(With, 1), length(Options) >= 0, ?OTP_RELEASE >= 27 ->
    substitute(Subject, Pattern, With, Options);
replace(_, _, _, _) -> error(badarg).

substitute(Subject, Pattern, With, Options) ->
    Found = find(Subject, Pattern, proplists:delete(insert_replaced, Options)),
    iolist_to_binary(cut(Subject, 0, Found, fun(Match) -> [With(Match)] end)).

find(Subject, Pattern, Options) ->
    case [Option || Option <- Options, Option =/= global] of
        Options -> [Match || {_, _} = Match <- [binary:match(Subject, Pattern, Options)]];
        Scope -> binary:matches(Subject, Pattern, Scope)
    end.

%% The parts between the matches, and in place of each match the list that Instead makes of it.
cut(Subject, At, [{Start, Length} | Found], Instead) ->
    [binary_part(Subject, At, Start - At) | Instead(binary_part(Subject, Start, Length))]
        ++ cut(Subject, Start + Length, Found, Instead);
cut(Subject, At, [], _) -> [binary_part(Subject, At, byte_size(Subject) - At)].
