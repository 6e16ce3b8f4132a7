%% Wraps the start of a peer node, to have its modules instrumented before any call's timeout runs.
-module(erlflow_peer).

-export([start/2]).

-spec start(function(), [term()]) -> term().
start(Original, [Options | _] = Args) ->
    Result = apply(Original, Args),
    case {Result, maps:get(wait_boot, Options, infinity)} of
        {{ok, Pid, Node}, Wait} when is_integer(Wait); Wait =:= infinity -> prepare(Pid, Node, Options);
        _ -> ok
    end,
    Result.

%% A peer on another host, or with an environment of its own, has no shim.
-spec prepare(pid(), node(), peer:start_options()) -> ok.
prepare(Pid, Node, Options) ->
    try
        case Options of
            #{connection := _} -> peer:call(Pid, erlflow_agent, prepare, [], infinity);
            _ -> erpc:call(Node, erlflow_agent, prepare, [])
        end
    catch
        _:_ -> ok
    end.
