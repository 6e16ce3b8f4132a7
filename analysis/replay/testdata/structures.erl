%% Rules 2 and 3.
-module(structures).
-export([run/0]).
-record(pair, {left, right}).

run() ->
    tuples(2),
    records(),
    maps(k),
    comprehensions(),
    carriers().

tuples(Index) ->
    A = 1, B = 1,
    {_, [_, Nested]} = {A, [A, B]},
    _ = Nested, % B:as
    Picked = element(Index, {A, B}),
    _ = Picked, % B:as
    {Kept, Set} = setelement(Index, {A, A}, B),
    _ = Kept, % A:as
    _ = Set, % B:as
    <<Byte>> = <<A>>,
    _ = Byte, % none
    ok.

records() ->
    A = 1, B = 1,
    Pair = (#pair{left = A, right = A})#pair{right = B},
    Left = Pair#pair.left,
    _ = Left, % A:as
    #pair{right = Right} = Pair,
    _ = Right, % B:as
    ok.

maps(Key) ->
    A = 1, B = 1,
    Map = maps:from_list([{N, A} || N <- lists:seq(1, 100)]),
    #{Key := New, 77 := Old} = Map#{k => B},
    _ = New, % B:as
    _ = Old, % A:as
    #{Key := Overwritten} = (#{k => A})#{Key := 1},
    _ = Overwritten, % none
    ok.

comprehensions() ->
    A = 1, B = 1,
    [Kept] = [X || {keep, X} <- [{drop, A}, {keep, B}]],
    _ = Kept, % B:as
    [_, _, Third, _] = [Y || Y <- [A, B], _ <- [1, 2]],
    _ = Third, % B:as
    ok.

%% The route of the structure counts, but only from when the value went in.
carriers() ->
    A = 1, B = 1,
    {Returned, Added} = setelement(2, box(A), B),
    _ = Returned, % A:asr
    _ = Added, % B:as
    #{old := Old, new := New} = (table(A))#{new => B},
    _ = Old, % A:asr
    _ = New, % B:as
    ok.

box(X) -> {X, X}.
table(X) -> #{old => X, other => X}.
