%% Wraps cover's compiling, so that a build that has cover enabled does not replace the probes.
-module(erlflow_cover).

-export([compile_beams/2, compile_modules/2]).

-include("erlflow.hrl").

-spec compile_beams(function(), [term()]) -> [term()].
compile_beams(Original, [Beams]) ->
    {Measured, Others} = divide(Beams),
    [{ok, module(Beam)} || Beam <- Measured] ++ Original(Others).

%% A module that cover compiles from its source may have no beam, so it is loaded here.
-spec compile_modules(function(), [term()]) -> [term()].
compile_modules(Original, [Files, Options]) ->
    {Measured, Others} = divide(Files),
    [load(File, Options) || File <- Measured] ++ Original(Others, Options).

-spec load(module() | string(), [term()]) -> {ok, module()} | {error, term()}.
load(File, Options) ->
    case compile:file(File, [binary, debug_info, report_errors | Options]) of
        {ok, Module, Beam} ->
            {module, _} = code:load_binary(Module, "", Beam),
            {ok, Module};
        error ->
            {error, File}
    end.

-spec divide([module() | string()]) -> {Measured :: [module() | string()], Others :: [module() | string()]}.
divide(Files) ->
    erlflow_agent:prepare(),  % the build has finished, and may have compiled modules that erlflow has yet to find
    #shared{wanted = Wanted} = persistent_term:get(?LOG),
    {Measured, Others} = lists:partition(fun(File) -> is_map_key(module(File), Wanted) end, Files),
    _ = Measured =:= [] orelse
        erlflow_collector:call({ask, {warn, "cover is enabled, but gets no data for the modules that erlflow measures"}}),
    {Measured, Others}.

-spec module(module() | string()) -> module().
module(Module) when is_atom(Module) -> Module;
module(File) -> list_to_atom(filename:rootname(filename:basename(File))).
