%% What a process says of itself with each chunk of its log.
-module(erlflow_identity).

-export([of_self/0]).

-include("erlflow.hrl").

%% The process may be gone by the time that the collector could ask.
-spec of_self() -> #identity{}.
of_self() ->
    [{_, Spawned}, {_, Name}, {_, Leader}, {_, Parent}] =
        process_info(self(), [initial_call, registered_name, group_leader, parent]),
    Initial = case get('$initial_call') of {_, _, _} = Started -> Started; _ -> Spawned end,
    #identity{initial = Initial, name = Name, leader = Leader, parent = Parent, role = erlflow_build:role(Parent)}.
