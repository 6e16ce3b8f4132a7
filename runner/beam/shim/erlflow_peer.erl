%% Wraps the start of a peer node, which answers calls before its shim has loaded.
-module(erlflow_peer).

-export([start/2]).

-define(PATIENCE_MS, 60000).

-spec start(function(), [term()]) -> term().
start(Original, [Options | _] = Args) ->
    Result = apply(Original, Args),
    case {Result, maps:get(wait_boot, Options, infinity)} of
        {{ok, Pid, Node}, Wait} when is_integer(Wait); Wait =:= infinity ->
            Call =
                case Options of
                    #{connection := _} -> fun(M, F, A) -> peer:call(Pid, M, F, A, ?PATIENCE_MS) end;
                    _ -> fun(M, F, A) -> erpc:call(Node, M, F, A) end
                end,
            %% A peer on another host, or with an environment of its own, has no shim to wait for.
            Flags = Call(os, getenv, ["ERL_AFLAGS", ""]),
            HasShim = binary:match(unicode:characters_to_binary(Flags), <<"ERLFLOW_SHIM">>) =/= nomatch,
            _ = HasShim andalso await(Call, ?PATIENCE_MS),
            Result;
        _ ->
            Result
    end.

-spec await(fun((module(), atom(), [term()]) -> term()), non_neg_integer()) -> boolean().
await(_, 0) ->
    false;
await(Call, Tries) ->
    Call(persistent_term, get, [erlflow_booted, false]) orelse receive after 1 -> await(Call, Tries - 1) end.
