%% Stands in for the debugger's module, which error_handler calls at a breakpoint.
-module(int).

-export([eval/3]).

-spec eval(erlang, atom(), [term()]) -> term().
eval(erlang, Function, Args) ->
    erlflow_agent:instead(Function, Args).
