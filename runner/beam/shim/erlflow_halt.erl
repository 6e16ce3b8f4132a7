%% Tells the collector that the VM is about to end.
%%
%% halt/0,1 have breakpoints. halt/2 is a BIF, which can have none, so the
%% modules that call it are made to import it from here as they are loaded.
-module(erlflow_halt).

-export([halt/2, announce/2]).

-compile({no_auto_import, [halt/2]}).

-spec halt(term(), term()) -> no_return().
halt(Status, Options) ->
    case (Status =:= abort orelse is_status(Status)) andalso are_options(Options) of
        true ->
            erlflow_collector:call(ending),
            erlflow_collector:call(finish);
        false ->
            ok
    end,
    erlang:halt(Status, Options).

%% Precedes a function of init's. The applications have yet to stop, so the collector goes on.
-spec announce(stop | restart | reboot, [term()]) -> ok.
announce(Function, Args) ->
    _ = (Function =/= stop orelse lists:all(fun is_status/1, Args)) andalso erlflow_collector:call(ending),
    ok.

%% Any other status is an error, after which the VM goes on.
-spec is_status(term()) -> boolean().
is_status(Status) ->
    is_integer(Status) andalso Status >= 0 orelse is_slogan(Status).

-spec is_slogan(term()) -> boolean().
is_slogan([Char | Rest]) -> is_integer(Char) andalso Char >= 0 andalso is_slogan(Rest);
is_slogan(Rest) -> Rest =:= [].

-spec are_options(term()) -> boolean().
are_options([{flush, Flush} | Rest]) -> is_boolean(Flush) andalso are_options(Rest);
are_options([{flush_timeout, _} | Rest]) -> are_options(Rest);
are_options(Rest) -> Rest =:= [].
