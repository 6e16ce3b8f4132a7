%% Stands in for the debugger's module, which error_handler calls at a breakpoint.
-module(int).

-export([eval/3]).

-spec eval(module(), atom(), [term()]) -> term().
eval(Module, Function, Args) ->
    erlflow_agent:instead(Module, Function, Args).
