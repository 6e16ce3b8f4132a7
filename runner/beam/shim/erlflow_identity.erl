%% What a process says of itself with each chunk of its log.
-module(erlflow_identity).

-export([of_self/1]).

-include("erlflow.hrl").

%% The process may be gone by the time that the collector could ask.
-spec of_self(boolean()) -> #identity{}.
of_self(TestsHaveBegun) ->
    [{_, Spawned}, {_, Name}, {_, Leader}, {_, Parent}] =
        process_info(self(), [initial_call, registered_name, group_leader, parent]),
    Initial = case get('$initial_call') of {_, _, _} = Started -> Started; _ -> Spawned end,
    Builds = not TestsHaveBegun andalso builds(Parent),
    #identity{initial = Initial, name = Name, leader = Leader, parent = Parent, builds = Builds}.

%% Tells whether a build tool has started the process to compile a module. It may wait for the parent.
-spec builds(pid() | undefined) -> boolean().
builds(Parent) when node(Parent) =:= node() ->
    erlang:module_loaded(compile) andalso
        lists:any(fun erlang:module_loaded/1, [rebar_compiler, erl_compile, make]) andalso
        process_info(Parent, current_function) =:= {current_function, {compile, do_compile, 2}};
builds(_) ->
    false.
