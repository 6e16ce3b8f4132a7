-module(supervisor_children).
-behaviour(supervisor).
-export([run/0, init/1, once/2, pooled/3, old_style/2, child/2]).

run() ->
    A = 1, B = 1, C = 1,
    {ok, Static} = supervisor:start_link(?MODULE, {static, A}),
    supervisor:start_child(Static, #{id => added, start => {?MODULE, once, [1, added]}}),
    {ok, Pool} = supervisor:start_link(?MODULE, {pool, B}),
    supervisor:start_child(Pool, [first]),
    supervisor:start_child(Pool, [second]),
    {ok, Old} = supervisor:start_link(?MODULE, {old_style, C}),
    supervisor:start_child(Old, [first]),
    {ok, Mixed} = supervisor:start_link(?MODULE, {mixed, A, B}),
    supervisor:restart_child(Mixed, last).

init({static, X}) ->
    {ok, {#{}, [#{id => static, start => {?MODULE, once, [X, 0]}}]}};
init({mixed, X, Y}) ->
    Plain = plain_id(#{id => plain, start => {?MODULE, child, [plain, 1]}}),
    {ok, {#{}, [Plain, #{id => own, start => {?MODULE, child, [own, X]}}, #{id => last, start => {?MODULE, child, [last, Y]}}]}};
init({pool, X}) ->
    {ok, {#{strategy => simple_one_for_one}, [#{id => pooled, start => {?MODULE, pooled, [X, 0]}}]}};
init({old_style, X}) ->
    {ok, {{simple_one_for_one, 1, 1}, [{old, {?MODULE, old_style, [X]}, temporary, 1, worker, []}]}}.

once(X, 0) ->
    _ = X, % A:asr
    ignore;
once(X, added) ->
    _ = X, % none
    ignore.

pooled(_, _, first) ->
    ignore;
pooled(X, _, second) ->
    _ = X, % B:asr
    ignore.

old_style(X, _) ->
    _ = X, % C:asr
    ignore.

child(plain, X) ->
    _ = X, % none
    ignore;
child(own, X) ->
    _ = X, % A:asr
    ignore;
child(last, X) ->
    put(started, true) =:= true andalso
        X, % B:asr
    ignore.

plain_id(X) -> X.
