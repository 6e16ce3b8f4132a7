%% Joins a VM to a run, and steps in when the VM loads a module or halts.
%%
%% Every way to load code passes erlang:prepare_loading/2, and nothing announces
%% a halt. So those functions get the debugger's breakpoints, which make the
%% calling process run int:eval/3 in their place.
%%
%% The shim uses few modules, and string is not one: to load a large module early
%% shifts the timing of the program that would have loaded it later.
-module(erlflow_agent).

-export([start/0, unhook/0, instead/3, prepare/0]).

-include("erlflow.hrl").

-define(HOOKED, [{erlang, prepare_loading, 2}, {erlang, halt, 0}, {erlang, halt, 1}, {peer, start, 1}, {peer, start_link, 1}]).

-spec start() -> ok.
start() ->
    %% A probe that loaded a module would talk to the code server in the middle of the program.
    ok = code:ensure_modules_loaded([binary, erts_debug, gen_statem, lists, maps, os, peer, seq_trace, timer]),
    %% As a child of the kernel, the collector is stopped after every other application.
    Start = {erlflow_collector, start_link, [os:getenv("ERLFLOW_SOCKET")]},
    Child = #{id => erlflow, start => Start, restart => temporary, shutdown => infinity},
    case supervisor:start_child(kernel_safe_sup, Child) of
        {ok, Collector} when is_pid(Collector) ->
            #shared{wanted = Wanted} = persistent_term:get(?LOG),
            erlflow_supervisor:hook(),
            breakpoints(true),
            erlflow_collector:call({ask, {loaded, lists:filter(fun erlang:module_loaded/1, maps:keys(Wanted))}}),
            prepare();
        _ ->
            ok
    end.

-spec unhook() -> ok.
unhook() ->
    breakpoints(false).

-spec breakpoints(boolean()) -> ok.
breakpoints(On) ->
    lists:foreach(fun(Function) -> erts_debug:breakpoint(Function, On) end, ?HOOKED).

%% Has the measured modules on the code path instrumented now, so that no test's timeout runs meanwhile.
-spec prepare() -> ok.
prepare() ->
    Root = code:root_dir() ++ "/",
    Folders = [filename:absname(Folder) || Folder <- code:get_path(), not lists:prefix(Root, Folder)],
    erlflow_collector:call({ask, {prepare, Folders}}),
    ok.

%% Does the work of a hooked function.
-spec instead(module(), atom(), [term()]) -> term().
instead(erlang, prepare_loading, [int, Code]) ->
    erlflow_collector:call({ask, {lost, "a VM was measured only until it loaded the module int, which erlflow needs for itself"}}),
    erlflow_collector:call(finish),
    erts_internal:prepare_loading(int, erlflow_imports:unzip(Code));
instead(erlang, prepare_loading, [Module, Code]) ->
    Beam = erlflow_imports:unzip(replacement(Module, Code)),
    erts_internal:prepare_loading(Module, erlflow_imports:redirect(Beam, {halt, 2}, erlflow_halt));
instead(erlang, halt, []) ->
    erlflow_halt:halt(0, []);
instead(erlang, halt, [Status]) ->
    erlflow_halt:halt(Status, []);
instead(peer, Start, Args) ->
    %% The kernel loaded it before we could have it wrapped.
    code:unstick_mod(peer),
    _ = code:load_file(peer),
    code:stick_mod(peer),
    erts_debug:breakpoint({peer, '_', '_'}, false),
    apply(peer, Start, Args).

-spec replacement(module(), binary()) -> binary().
replacement(Module, Code) ->
    #shared{wanted = Wanted} = persistent_term:get(?LOG),
    case is_map_key(Module, Wanted) andalso not rebar3_starts() andalso erlflow_collector:call({ask, {load, Module, Code}}) of
        {measured, Instrumented, PlainFunctions} ->
            erlflow_code:measured(Module, PlainFunctions),
            Instrumented;
        {wrapped, Wrapped} ->
            Wrapped;
        replaced ->
            erlflow_code:replaced(Module),
            Code;
        original ->
            erlflow_code:restored(Module),
            Code;
        _ ->
            Code
    end.

%% Until it compiles, rebar3 loads only its own libraries, and the project may be one of them.
-spec rebar3_starts() -> boolean().
rebar3_starts() ->
    erlang:module_loaded(rebar3) andalso not erlang:module_loaded(rebar_compiler).
