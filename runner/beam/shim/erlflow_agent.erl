%% Steps in when the VM loads a module or ends.
%%
%% Every way to load code passes erlang:prepare_loading/2, and nothing announces
%% a halt. So those functions get the debugger's breakpoints, which make the
%% calling process run int:eval/3 in their place.
-module(erlflow_agent).

-export([hook/0, unhook/0, await_kernel/0, instead/3, patch/2, prepare/0, prepare/1]).

-include("erlflow.hrl").

-define(HOOKED, [
    {erlang, prepare_loading, 2}, {erlang, halt, 0}, {erlang, halt, 1},
    {init, stop, 0}, {init, stop, 1}, {init, restart, 0}, {init, restart, 1}, {init, reboot, 0},
    {peer, start, 1}, {peer, start_link, 1}
]).

-spec hook() -> ok.
hook() ->
    breakpoints(true).

-spec unhook() -> ok.
unhook() ->
    breakpoints(false).

-spec breakpoints(boolean()) -> ok.
breakpoints(On) ->
    lists:foreach(fun(Function) -> erts_debug:breakpoint(Function, On) end, ?HOOKED).

%% The kernel is the first application that a boot script starts.
-spec await_kernel() -> ok.
await_kernel() ->
    erts_debug:breakpoint({application, start_boot, 2}, true),
    ok.

%% Has the measured modules on the code path instrumented now, so that no test's timeout runs meanwhile.
-spec prepare() -> ok.
prepare() ->
    prepare(code:get_path()).

-spec prepare([file:filename()]) -> ok.
prepare(Folders) ->
    %% There may be no file server yet.
    Here = case prim_file:get_cwd() of {ok, Working} -> Working; {error, _} -> "/" end,
    erlflow_collector:call({ask, {prepare, [filename:absname(Folder, Here) || Folder <- Folders]}}),
    ok.

%% Does the work of a hooked function.
-spec instead(module(), atom(), [term()]) -> term().
instead(erlang, prepare_loading, [int, Code]) ->
    erlflow_collector:call({ask, {lost, "a VM was measured only until it loaded the module int, which erlflow needs for itself"}}),
    erlflow_collector:call(finish),
    erts_internal:prepare_loading(int, erlflow_imports:unzip(Code));
instead(erlang, prepare_loading, [Module, Code]) ->
    erts_internal:prepare_loading(Module, patch(Module, Code));
instead(erlang, halt, []) ->
    erlflow_halt:halt(0, []);
instead(erlang, halt, [Status]) ->
    erlflow_halt:halt(Status, []);
instead(init, Stop, Args) ->
    erlflow_halt:announce(Stop, Args),
    try original(init, Stop, Args) after erts_debug:breakpoint({init, Stop, length(Args)}, true) end;
instead(application, start_boot, Args) ->
    Result = original(application, start_boot, Args),
    _ = Result =:= ok andalso erlflow_boot:kernel_started(),
    Result;
instead(peer, Start, Args) ->
    %% It was loaded before we could have it wrapped.
    code:unstick_mod(peer),
    _ = code:load_file(peer),
    code:stick_mod(peer),
    erts_debug:breakpoint({peer, '_', '_'}, false),
    apply(peer, Start, Args);
instead(erlflow_otp, marked, []) ->
    true.

%% Calls a hooked function, which is then hooked no more.
-spec original(module(), atom(), [term()]) -> term().
original(Module, Function, Args) ->
    erts_debug:breakpoint({Module, Function, length(Args)}, false),
    apply(Module, Function, Args).

%% Returns the beam to load in the place of a module's own.
-spec patch(module(), binary()) -> binary().
patch(Module, Code) ->
    examine(Module, Code),
    Beam = erlflow_supervisor:patch(Module, erlflow_imports:unzip(replacement(Module, Code))),
    erlflow_rebar3:patch(Module, erlflow_imports:redirect(Beam, {halt, 2}, erlflow_halt)).

%% Shows erlflow a module that it may not know of, and that was compiled from a file in the project.
-spec examine(module(), binary()) -> ok.
examine(Module, Code) ->
    #shared{wanted = Wanted, project = Project, roots = Roots} = persistent_term:get(?LOG),
    IsNew = Roots =/= [] andalso not is_map_key(Module, Wanted) andalso not is_map_key(Module, Project),
    _ = IsNew andalso is_below(erlflow_imports:source(Code), Roots) andalso erlflow_collector:call({ask, {examine, Module, Code}}),
    ok.

-spec is_below(term(), [string()]) -> boolean().
is_below(Path, Folders) ->
    is_list(Path) andalso lists:any(fun(Folder) -> lists:prefix(Folder, Path) end, Folders).

-spec replacement(module(), binary()) -> binary().
replacement(Module, Code) ->
    #shared{wanted = Wanted} = persistent_term:get(?LOG),
    case is_map_key(Module, Wanted) andalso not erlflow_rebar3:is_starting() andalso erlflow_collector:call({ask, {load, Module, Code}}) of
        {measured, Instrumented, Probed} ->
            erlflow_code:measured(Module, Probed),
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
