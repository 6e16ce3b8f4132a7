%% Rules 1, 2, 9 and 10.
-module(structures).
-compile([export_all, nowarn_export_all]).
-record(r, {mode = idle, left, right}).

sink(_) -> ok.

tuples(I) ->
    A = make_ref(), B = make_ref(),
    {X, _} = {A, B},
    sink(X), % A=as
    sink(element(2, {A, B})), % B=as
    sink(element(I, {A, B})), % A=as B=as
    {_, {[{{{{[Deep]}}}}], _}} = {B, {[{{{{[A]}}}}], B}},
    sink(Deep), % A=as
    {new, Kept} = setelement(1, {old, A}, new),
    sink(Kept), % A=as
    sink(element(2, setelement(2, {A, A}, B))). % B=as

set_right(R, X) -> R#r{right = X}.

records() ->
    A = make_ref(), B = make_ref(),
    R = #r{left = A, right = A},
    #r{left = X, right = Y} = set_right(R, B),
    sink(X), % A=asr
    sink(Y), % B=asr
    #r{mode = busy, left = Z} = R#r{mode = busy},
    sink(Z), % A=as
    {r, busy, W, _} = {r, idle, B, none}#r{mode = busy},
    sink(W). % B=as

maps(K) ->
    A = make_ref(), B = make_ref(),
    M = #{a => A, <<"b">> => B},
    #{a := X, <<"b">> := Y} = M,
    sink(X), % A=as
    sink(Y), % B=as
    #{a := Z} = M#{a := B},
    sink(Z), % B=as
    #{K := W} = M,
    sink(W). % A=as B=as

lists() ->
    A = make_ref(), B = make_ref(),
    [X, Y | _] = [A, B],
    sink(X), % A=as
    sink(Y), % B=as
    [_ | Tail] = [A | B],
    sink(Tail), % B=as
    [Z] = [V || {keep, V} <- [{drop, A}, {keep, B}]],
    sink(Z). % B=as

result(true) -> Good = {ok, 1}, Good;
result(false) -> A = make_ref(), {error, A}.

tags(C) ->
    B = make_ref(),
    case if C -> {ok, B}; true -> result(C) end of
        {ok, X} ->
            sink(X); % B=as
        Other ->
            {_, Y} = Other,
            sink(Y) % A=asr
    end.

wrap(X) -> {a, {b, {c, {d, X}}}}.
unwrap({a, {b, {c, {d, X}}}}) -> X.
reverse([H | T], Acc) -> reverse(T, [H | Acc]);
reverse([], Acc) -> Acc.
third(L) -> hd(tl(tl(L))).

summaries() ->
    A = make_ref(), B = make_ref(),
    sink(unwrap(wrap(A))), % A=asr
    sink(unwrap(wrap(B))), % B=asr
    sink(hd(reverse([A, A], []))), % A=asr
    sink(hd(reverse([B, B], []))), % B=asr
    sink(third([A, A, B, A])). % B=asr

%% The paths through mirror/1 have no end, so its calls are not told apart.
mirror({L, R}) -> {mirror(R), mirror(L)};
mirror(Leaf) -> Leaf.

given_up() ->
    A = make_ref(), B = make_ref(),
    sink(element(1, mirror({none, A}))), % A=asr B=asr
    sink(element(1, mirror({none, B}))). % A=asr B=asr
