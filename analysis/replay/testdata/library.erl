%% Rule 7.
-module(library).
-export([run/0]).

run() ->
    loops(),
    selections(),
    key_lists(),
    tables().

loops() ->
    A = 1, B = 1,
    [_, Mapped] = lists:map(fun(X) -> X end, [A, B]),
    _ = Mapped, % B:asr
    Folded = lists:foldl(fun(X, _) -> X end, A, [A, B]),
    _ = Folded, % B:asr
    Initial = lists:foldr(fun(X, _) -> X end, A, []),
    _ = Initial, % A:a
    [{_, Filtered}] = lists:filter(fun({Keep, _}) -> Keep end, [{false, A}, {true, B}]),
    _ = Filtered, % B:as
    Unknown = lists:foldl(fun erlang:max/2, A, [B]),
    _ = Unknown, % none
    ok.

selections() ->
    A = 1, B = 1,
    [Reversed, _] = lists:reverse([A, B]),
    _ = Reversed, % B:as
    [_, _, _, Appended] = "ab" ++ [A] ++ [B],
    _ = Appended, % B:as
    Second = lists:nth(2, lists:append([[A], [], [B, A]])),
    _ = Second, % B:as
    [Sorted] = lists:sort([A]),
    _ = Sorted, % none
    ok.

key_lists() ->
    A = 1, B = 1,
    Stored = lists:keystore(k, 1, [{j, A}, {k, A}], {k, B}),
    {k, Found} = lists:keyfind(k, 1, Stored),
    _ = Found, % B:as
    Property = proplists:get_value(j, Stored, B),
    _ = Property, % A:as
    Default = proplists:get_value(j, lists:keydelete(j, 1, Stored), B),
    _ = Default, % B:a
    ok.

tables() ->
    A = 1, B = 1,
    Merged = maps:merge(#{j => A, k => A}, #{k => B}),
    {ok, Found} = maps:find(k, Merged),
    _ = Found, % B:as
    [Left] = maps:values(maps:remove(k, Merged)),
    _ = Left, % A:as
    #{j := Updated} = maps:update_with(j, fun(_) -> B end, Merged),
    _ = Updated, % B:asrf
    ok.
