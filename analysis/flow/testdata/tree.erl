%% Rules 7 and 8.
-module(tree).
-behaviour(supervisor).
-compile([export_all, nowarn_export_all]).

sink(_) -> ok.

start() ->
    A = make_ref(),
    supervisor:start_link(?MODULE, A).

init(X) ->
    B = make_ref(),
    {ok, {#{}, [#{id => one, start => {?MODULE, one, [X]}}, {two, {?MODULE, two, [none, B]}, permanent, 1, worker, []}]}}.

one(X) ->
    sink(X). % A=asr

two(X, Y) ->
    sink(X), %
    sink(Y). % B=asr
