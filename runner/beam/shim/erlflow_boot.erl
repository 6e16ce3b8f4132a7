%% Joins a VM to a run.
%%
%% As a rule that starts before the kernel does, so that all which the boot
%% script runs is measured. A VM that takes no folders from -pa comes here only
%% once it has booted.
%%
%% The shim uses few modules, and string is not one: to load a large module early
%% shifts the timing of the program that would have loaded it later.
-module(erlflow_boot).

-export([start/1, kernel_started/0]).

%% A probe that loaded a module would talk to the code server in the middle of the program.
-define(NEEDED, [binary, erts_debug, filename, gen_statem, lists, maps, os, peer, seq_trace]).

-spec start(socket:socket()) -> ok.
start(Socket) ->
    lists:foreach(fun(Module) -> Module:module_info(module) end, ?NEEDED),
    erlflow_phase:inherit(),
    Requirements = erlflow_collector:start(Socket),
    case {erlflow_otp:check(Requirements), whereis(code_server)} of
        {false, _} ->
            ok;
        {true, undefined} ->
            erlflow_agent:hook(),
            load_again(),
            erlflow_agent:await_kernel();
        {true, _} ->
            erlflow_agent:hook(),
            erlflow_collector:call({plain, erlang:loaded()}),
            kernel_started()
    end.

%% In embedded mode the boot script has loaded all its modules, and has run none, not even an on_load function.
-spec load_again() -> ok.
load_again() ->
    Fetched = init:fetch_loaded(),
    [Kernel, Stdlib] = [filename:dirname(element(2, lists:keyfind(Module, 1, Fetched))) || Module <- [kernel, lists]],
    Loaded = lists:keystore(heart, 1, Fetched, {heart, filename:join(Kernel, "heart.beam")}),
    init ! {self(), loaded, Loaded},  % fetching has emptied the list, which the code server has yet to read
    {System, Others} = lists:partition(fun({_, File}) -> lists:member(filename:dirname(File), [Kernel, Stdlib]) end, Loaded),
    erlflow_collector:call({plain, [Module || {Module, _} <- System]}),
    _ = Others =:= [] orelse erlflow_agent:prepare(lists:uniq([filename:dirname(File) || {_, File} <- Others])),
    lists:foreach(fun load_again/1, Others).

-spec load_again({module(), file:filename()}) -> ok.
load_again({Module, File}) ->
    {ok, Code, _} = erl_prim_loader:get_file(File),
    Plain = erlflow_imports:unzip(Code),
    case erlflow_agent:patch(Module, Plain) of
        Plain ->
            ok;
        Patched ->
            _ = erlang:finish_loading([erts_internal:prepare_loading(Module, Patched)]),
            purge(Module)
    end.

%% No other process has run any code yet.
-spec purge(module()) -> ok.
purge(Module) ->
    _ = erlang:check_old_code(Module) andalso not erlang:check_process_code(self(), Module) andalso erlang:purge_module(Module),
    ok.

%% Does what needs the kernel.
-spec kernel_started() -> ok.
kernel_started() ->
    %% As a child of the kernel, the collector is stopped after every other application.
    Child = #{id => erlflow, start => {erlflow_collector, adopt, []}, restart => temporary, shutdown => infinity},
    _ = supervisor:start_child(kernel_safe_sup, Child),
    erlflow_supervisor:hook(),
    _ = [code:del_path(Folder) || Folder <- code:get_path(), filename:basename(Folder) =:= "erlflow-boot"],
    %% The time that a peer has to boot is too short for compiling; see erlflow_peer.
    case init:get_argument(user) of
        {ok, [["peer"] | _]} -> ok;
        _ -> erlflow_agent:prepare()
    end.
