%% Rules 3 to 6 and 11 to 13.
-module(calls).
-compile([export_all, nowarn_export_all]).

sink(_) -> ok.

aliases(C) ->
    A = make_ref(), B = make_ref(),
    sink(A), % A=pairs
    X = A,
    sink(X), % A=a
    Y = case C of true -> A; false -> B end,
    sink(Y), % A=a B=a
    sink(<<A/binary>>), %
    sink(A + 1). %

id(X) -> X.
second(_, X) -> id(X).
swap(0, X, _) -> X;
swap(N, X, Y) -> swap(N - 1, Y, X).
keep(0, X, _) -> X;
keep(N, X, Y) -> Z = keep(N - 1, X, Y), Z.

returns(N) ->
    A = make_ref(), B = make_ref(),
    sink(id(A)), % A=ar
    sink(id(id(B))), % B=ar
    sink(second(A, B)), % B=ar
    sink(swap(N, A, B)), % A=ar B=ar
    sink(keep(N, A, B)), % A=ar
    sink(keep(N, B, A)), % B=ar
    sink(apply(?MODULE, second, [A, B])), % B=ar
    sink(apply(fun second/2, [B | [A]])). % A=ar

show(left, X) ->
    sink(X); % A=a
show(right, X) ->
    sink(X). % B=a

make(left) -> L = make_ref(), L;
make(_) -> R = make_ref(), R.

clauses() ->
    A = make_ref(), B = make_ref(),
    show(left, A),
    show(right, B),
    sink(make(left)), % L=ar
    sink(make(other)), % R=ar
    sink(case {ok, A} of {ok, X} -> X; _ -> B end). % A=as

fail(X) -> throw(X).
passes(X) -> try fail({far, X}) catch throw:{near, _} -> ok after ok end.

exceptions() ->
    A = make_ref(), B = make_ref(),
    sink(catch fail(A)), % A=ar
    sink(catch fail(B)), % B=ar
    try passes(A) catch
        throw:{far, X} -> sink(X); % A=asr
        exit:{far, X} -> sink(X) %
    end,
    try (try fail(A) catch throw:_ -> exit(B) end) catch
        _:Y -> sink(Y) % B=ar
    end,
    {'EXIT', {Z, _}} = (catch error(A)),
    sink(Z). % A=asr

constant(X) -> fun() -> X end.

closures() ->
    A = make_ref(), B = make_ref(),
    F = fun() ->
        sink(A) % A=af
    end,
    F(),
    {G} = {fun() ->
        sink(B) % B=asf
    end},
    G(),
    H = constant(A), I = constant(B),
    sink(H()), % A=arf
    sink(I()), % B=arf
    Loop = fun Self(0) -> B; Self(N) -> Self(N - 1) end,
    sink(Loop(3)), % B=arf
    spawn(fun() ->
        sink(A) % A=af
    end).
