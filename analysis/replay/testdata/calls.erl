%% Rules 1, 4, 5 and 10.
-module(calls).
-export([run/0, id/1, second/2, plain_apply/2]).

run() ->
    copies(true),
    results(),
    recursion(),
    closures(),
    dynamic(second),
    plain_code().

copies(Switch) ->
    A = 1, B = 1,
    _ = A, % A:pairs
    Copy = A,
    _ = Copy, % A:a
    case Switch of true -> Either = A; false -> Either = B end,
    _ = Either, % A:a
    Sum = A + 0,
    _ = Sum, % none
    ok.

results() ->
    A = 1, B = 1,
    First = id(A),
    Second = ?MODULE:id(id(B)),
    _ = First, % A:ar
    _ = Second, % B:ar
    ok.

recursion() ->
    A = 1, B = 1,
    Swapped = swap(3, A, B),
    _ = Swapped, % B:ar
    [Copied] = copy([A]),
    _ = Copied, % A:asr
    ok.

closures() ->
    A = 1, B = 1,
    One = constant(A), Other = constant(B),
    Other(),
    Thawed = One(),
    _ = Thawed, % A:arf
    Loop = fun Again(0) ->
                   _ = B; % B:af
               Again(N) -> Again(N - 1)
           end,
    Loop(2),
    {Boxed} = {fun() ->
                   _ = A % A:asf
               end},
    Boxed().

dynamic(Name) ->
    A = 1, B = 1,
    Named = ?MODULE:Name(A, B),
    _ = Named, % B:ar
    Applied = apply(?MODULE, second, [B, A]),
    _ = Applied, % A:ar
    Referred = (fun ?MODULE:Name/2)(A, B),
    _ = Referred, % B:ar
    ok.

plain_code() ->
    A = 1,
    Lost = plain_apply(fun id/1, A),
    _ = Lost, % none
    put(key, A),
    Stored = erase(key),
    _ = Stored, % none
    ok.

id(X) -> X.
second(_, X) -> X.
constant(X) -> fun() -> X end.

swap(0, X, _) -> X;
swap(N, X, Y) -> swap(N - 1, Y, X).

copy([]) -> [];
copy([H | T]) -> [H | copy(T)].

plain_apply(F, X) -> F(X).
