%% Rules 6 and 8.
-module(plain_code).
-export([run/0, take/1]).

run() ->
    given_funs(),
    entered_again(),
    plain_after_tail_call(),
    equal_elements(),
    label_left_behind().

given_funs() ->
    A = 1, B = 1,
    (plain_id(fun ?MODULE:take/1))(A),
    (plain_id(fun(X) ->
        _ = X % B:a
    end))(B),
    (plain_wrap(fun(X) ->
        _ = X % none
    end))(A).

take(X) ->
    _ = X. % A:a

entered_again() ->
    A = 1, B = 1,
    lists:any(fun visit/1, [again, A]),
    lists:foreach(plain_id(fun visit_all/1), [again, {B}]).

visit(again) -> plain_call(fun visit/1, 1);
visit(X) ->
    X =:= 1. % none

visit_all(again) -> plain_call(fun visit_all/1, 1);
visit_all({X}) ->
    _ = X; % B:as
visit_all(X) ->
    _ = X, % none
    ok.

plain_after_tail_call() ->
    A = 1,
    plain_twice(fun() -> (plain_wrap(fun(_) -> ok end))(A) end, fun(X) ->
        _ = X % none
    end).

equal_elements() ->
    A = 1, B = 1,
    put(seen, false),
    {[Kept], [Dropped]} = lists:partition(fun(_) -> put(seen, true) end, [A, B]),
    _ = Kept, % B:as
    _ = Dropped, % A:as
    put(seen, false),
    [Again] = lists:filter(plain_wrap(fun(_) -> put(seen, true) end), [A, B]),
    _ = Again. % B:as

label_left_behind() ->
    A = 1,
    self() ! A,
    erlang:send_after(1, self(), 1),
    plain_receive(),
    receive X ->
        _ = X % none
    end.

plain_id(X) -> X.
plain_call(Fun, X) -> Fun(X).
plain_wrap(Fun) -> fun(_) -> Fun(1) end.
plain_twice(First, Second) -> First(), Second(1).
plain_receive() -> receive _ -> ok end.
