-module(event_handlers).
-behaviour(gen_event).
-export([run/0, init/1, handle_event/2, handle_call/2, terminate/2]).

run() ->
    A = {1}, B = {2}, C = {3},
    {ok, Manager} = gen_event:start(),
    [gen_event:add_handler(Manager, {?MODULE, Id}, []) || Id <- [1, 2, 3]],
    gen_event:delete_handler(Manager, {?MODULE, 3}, []),
    gen_event:call(Manager, {?MODULE, 1}, {set, {one, A}}),
    gen_event:call(Manager, {?MODULE, 2}, {set, {two, B}}),
    Manager ! {notify, {event, C}},
    [gen_event:call(Manager, {?MODULE, Id}, get) || Id <- [2, 1]],
    equal_states(Manager).

%% Nothing tells these two handlers apart.
equal_states(Manager) ->
    A = same, B = same,
    gen_event:call(Manager, {?MODULE, 1}, {set, A}),
    gen_event:call(Manager, {?MODULE, 2}, {set, B}),
    gen_event:call(Manager, {?MODULE, 1}, equal).

init([]) -> {ok, empty}.

handle_event({event, X}, {one, _} = State) ->
    _ = X, % C:asm
    {ok, State};
handle_event({event, X}, {two, _} = State) ->
    _ = X, % C:asm
    {ok, State}.

handle_call({set, State}, _) -> {ok, ok, State};
handle_call(get, {one, X} = State) ->
    _ = X, % A:asrm
    {ok, ok, State};
handle_call(get, {two, X} = State) ->
    _ = X, % B:asrm
    {ok, ok, State};
handle_call(equal, State) ->
    {ok, ok, State}. % none

terminate(_, _) -> ok.
