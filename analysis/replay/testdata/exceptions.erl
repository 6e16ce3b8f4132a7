%% Rules 4 and 9.
-module(exceptions).
-export([run/0, plain_catch/1]).

run() ->
    handlers(),
    catches(),
    cut_short(false),
    after_sections(),
    through_library(),
    caught_by_plain_code().

handlers() ->
    A = 1,
    try
        try deep(3, {far, A}) catch throw:{near, _} -> ok end
    catch throw:{far, Far} ->
        _ = Far % A:asr
    end.

catches() ->
    A = 1, B = 1,
    Thrown = (catch throw(A)),
    _ = Thrown, % A:ar
    {'EXIT', {Reason, _}} = (catch error(B)),
    _ = Reason, % B:asr
    {'EXIT', {{badmatch, New}, _}} = (catch (ok = id(A))),
    _ = New, % none
    ok.

cut_short(Switch) ->
    A = 1,
    try
        true = Switch,
        _ = A % none
    catch error:_ -> ok
    end,
    catch begin
        atom_to_list(A), % A:pairs
        _ = A % none
    end,
    catch [begin
               _ = X, % A:as
               1 / id(0),
               _ = X % none
           end || X <- [A]],
    catch [X || X <- id(A)],
    _ = A, % A:pairs
    ok.

after_sections() ->
    A = 1, B = 1,
    Thrown = (catch try throw(A) after catch throw(B) end),
    _ = Thrown, % A:ar
    ok.

through_library() ->
    A = 1,
    Thrown = (catch lists:foreach(fun(X) -> throw(X) end, [A])),
    _ = Thrown, % A:asr
    ok.

caught_by_plain_code() ->
    A = 1, B = 1,
    Caught = plain_catch(fun() -> deep(2, A) end),
    _ = Caught, % none
    Later = id(B),
    _ = Later, % B:ar
    ok.

deep(0, X) -> throw(X);
deep(N, X) -> {deep(N - 1, X)}.

id(X) -> X.

plain_catch(F) -> catch F().
