%% Wraps cover's compiling of beams, so that a build that has cover enabled does not replace the probes.
-module(erlflow_cover).

-export([compile_beams/2]).

-include("erlflow.hrl").

-spec compile_beams(function(), [term()]) -> term().
compile_beams(Original, [Beams]) ->
    #shared{wanted = Wanted} = persistent_term:get(?LOG),
    case lists:partition(fun(Beam) -> is_map_key(module(Beam), Wanted) end, Beams) of
        {[], _} ->
            Original(Beams);
        {Measured, Others} ->
            erlflow_collector:call({ask, {warn, "cover is enabled, but gets no data for the modules that erlflow measures"}}),
            [{ok, module(Beam)} || Beam <- Measured] ++ Original(Others)
    end.

-spec module(module() | string()) -> module().
module(Module) when is_atom(Module) -> Module;
module(File) -> list_to_atom(filename:basename(File, ".beam")).
