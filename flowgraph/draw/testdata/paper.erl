-module(paper).
-export([fac/1, safe/1]).

-spec fac(non_neg_integer()) -> pos_integer().
fac(0) -> 1;
fac(N) -> N * fac(N-1).

-spec safe([integer()]) -> [{integer(), integer()}] | negative.
safe(Numbers) ->
    Check = fun(N) when N < 0 -> throw(negative); (N) -> {N, fac(N)} end,
    try [Check(N) || N <- Numbers]
    catch throw:Why -> Why
    end.
