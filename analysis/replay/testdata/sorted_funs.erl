-module(sorted_funs).
-export([run/0]).

%% lists:sort/1 hides which closure is which, but not that each is one of ours.
run() ->
    A = 1, B = 1, C = 1,
    [Called] = lists:sort([fun(X) -> X end]),
    Result = Called(A),
    _ = Result, % A:ar
    [Mapped] = lists:sort([fun(X) -> X end]),
    [Element] = lists:map(Mapped, [B]),
    _ = Element, % B:asr
    [Applied] = lists:sort([fun(X) -> X end]),
    Answer = apply(Applied, [C]),
    _ = Answer, % C:ar
    wrapped().

wrapped() ->
    A = 1,
    Own = fun(X) ->
        _ = X % none
    end,
    [Either] = lists:sort(tl([Own, plain_wrap(Own)])),
    Either(A).

plain_wrap(Fun) -> fun(_) -> Fun(1) end.
