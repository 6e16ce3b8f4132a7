-module(constructs).
-feature(maybe_expr, enable).
-compile([export_all, nowarn_export_all]).
-record(point, {x = 0, y = origin()}).

origin() -> 0.

heads(X, X) when X > 0, X < 9; is_atom(X) -> same;
heads({a, _} = T, [_ | Rest]) -> {T, Rest}.

exported(C) ->
    case C of
        true -> X = 1;
        false -> X = 2;
        _ -> X = error(C)
    end,
    X + 1.

records(P, X) ->
    #point{y = Y} = Q = P#point{x = f(X)},
    {Y, Q#point.x, #point{x = X}}.

structures(K, M, B) ->
    #{K := V} = M,
    <<Size, Rest:Size/binary>> = B,
    M#{V => <<Rest/binary, 1:1>>, k := [1, V | Rest]}.

closures(N) ->
    F = fun Loop(0) -> N; Loop(I) -> Loop(I - 1) end,
    lists:map(fun f/1, [F(N), ?MODULE:N(N)]).

comprehensions(L) ->
    [{X, Y} || {X} <- L, X > 0, f(X), <<Y>> <= X].

exceptions(X) ->
    try f(X) of
        ok -> catch throw(X)
    catch
        error:Reason:Stack -> erlang:raise(exit, Reason, Stack)
    after
        f(done)
    end.

messages(Pid) ->
    Pid ! {self(), ping},
    receive
        pong -> is_pid(Pid) andalso f(Pid)
    after 100 -> timeout
    end.

maybes(X) ->
    maybe
        {ok, A} ?= f(X),
        {ok, B} ?= f(A),
        B
    else
        error -> X
    end.

f(X) -> X.
