%% The system messages that tests send to a gen_server.
-module(sys).
-export([get_state/1, get_state/2, replace_state/2, replace_state/3, resume/1, suspend/1]).

-spec get_state(term()) -> term().
get_state(Server) -> state(ask(Server, get_state, 5000, get_state, [Server])).

-spec get_state(term(), timeout()) -> term().
get_state(Server, Timeout) -> state(ask(Server, get_state, Timeout, get_state, [Server, Timeout])).

-spec replace_state(term(), fun((term()) -> term())) -> term().
replace_state(Server, Replace) -> state(ask(Server, {replace_state, Replace}, 5000, replace_state, [Server, Replace])).

-spec replace_state(term(), fun((term()) -> term()), timeout()) -> term().
replace_state(Server, Replace, Timeout) ->
    state(ask(Server, {replace_state, Replace}, Timeout, replace_state, [Server, Replace, Timeout])).

-spec suspend(term()) -> ok.
suspend(Server) -> ask(Server, suspend, 5000, suspend, [Server]).

-spec resume(term()) -> ok.
resume(Server) -> ask(Server, resume, 5000, resume, [Server]).

ask(Server, Request, Timeout, Name, Args) -> gen:'$call'(system, Server, Request, Timeout, {?MODULE, Name, Args}).

state({ok, State}) -> State;
state({error, Reason}) -> error(Reason).
