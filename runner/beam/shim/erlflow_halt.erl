%% Lets the collector finish before the VM halts.
%%
%% halt/0,1 have breakpoints. halt/2 is a BIF, which can have none, so the
%% modules that call it are made to import it from here as they are loaded.
-module(erlflow_halt).

-export([halt/2]).

-compile({no_auto_import, [halt/2]}).

-spec halt(term(), term()) -> no_return().
halt(Status, Options) ->
    %% Any other status is an error, after which the VM goes on.
    Halts = is_integer(Status) andalso Status >= 0 orelse Status =:= abort orelse is_list(Status),
    _ = Halts andalso erlflow_collector:call(finish),
    erlang:halt(Status, Options).
