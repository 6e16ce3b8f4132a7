%% Wraps cover:compile_beam/1, so that a build that has cover enabled does not replace the probes.
-module(erlflow_cover).

-export([compile_beam/2]).

-include("erlflow.hrl").

%% The original calls itself with a list for one module, and so does compile_beam_directory/1.
-spec compile_beam(function(), [term()]) -> term().
compile_beam(Original, [[First | _] = Beams]) when not is_integer(First) ->
    #shared{wanted = Wanted} = persistent_term:get(?LOG),
    case lists:partition(fun(Beam) -> is_map_key(module(Beam), Wanted) end, Beams) of
        {[], _} ->
            Original(Beams);
        {Measured, Others} ->
            erlflow_collector:call({ask, {warn, "cover is enabled, but gets no data for the modules that erlflow measures"}}),
            [{ok, module(Beam)} || Beam <- Measured] ++ Original(Others)
    end;
compile_beam(Original, [Beam]) ->
    Original(Beam).

-spec module(module() | string()) -> module().
module(Module) when is_atom(Module) -> Module;
module(File) -> list_to_atom(filename:basename(File, ".beam")).
