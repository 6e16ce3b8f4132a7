%% Global names, of a cluster with one node.
-module(global).
-export([register_name/2, send/2, unregister_name/1, whereis_name/1]).

-spec register_name(term(), pid()) -> yes | no.
register_name(Name, Pid) when is_pid(Pid) ->
    Holder = persistent_term:get({?MODULE, Name}, undefined),
    case alive(Holder) =:= undefined andalso erlflow:swap({?MODULE, Name}, Holder, Pid) of
        true -> yes;
        false -> no
    end.

-spec unregister_name(term()) -> ok.
unregister_name(Name) ->
    persistent_term:erase({?MODULE, Name}),
    ok.

-spec whereis_name(term()) -> pid() | undefined.
whereis_name(Name) -> alive(persistent_term:get({?MODULE, Name}, undefined)).

alive(Holder) ->
    case is_pid(Holder) andalso is_process_alive(Holder) of
        true -> Holder;
        false -> undefined
    end.

-spec send(term(), term()) -> pid().
send(Name, Message) ->
    case whereis_name(Name) of
        undefined -> exit({badarg, {Name, Message}});
        Pid -> Pid ! Message, Pid
    end.
