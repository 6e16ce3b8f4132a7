-module(sample).
-export([fac/1, merged/2, evens/1, serve/1]).

fac(0) -> 1;
fac(N) -> N * fac(N - 1).

merged(Key, Map) ->
    case maps:find(Key, Map) of
        {ok, Value} -> Found = true;
        error -> Value = none, Found = false
    end,
    {Found, Value}.

evens(Pairs) -> [X || {X, _} <- Pairs, X rem 2 =:= 0].

serve(State) ->
    receive
        {get, Pid} -> Pid ! State, serve(State)
    end.
