%% Tells which processes work for a build, since what a build runs is not tested by that.
%%
%% Outside the tests, a build is under way while a build tool says so, or while
%% the compiler works for any code but the project's own.
-module(erlflow_build).

-export([role/1, is_under_way/0, during/2]).
-export_type([role/0]).

-include("erlflow.hrl").

%% The builder does nothing but build. Another process is a helper, unless it has run before the build.
-type role() :: builder | helper | none.

%% The persistent term of the process that was last seen to wait for the compiler.
-define(COMPILING, erlflow_compiling).

%% Returns the role of the calling process. It may wait for others.
-spec role(Parent :: pid() | undefined) -> role().
role(Parent) ->
    case {erlflow_phase:is_testing(), erlflow_phase:builder()} of
        {true, _} -> none;
        {false, Builder} when Builder =:= self() -> builder;
        {false, _} ->
            case is_under_way() orelse finds_compiler(Parent) of
                true -> helper;
                false -> none
            end
    end.

-spec is_under_way() -> boolean().
is_under_way() ->
    not erlflow_phase:is_testing() andalso
        (erlflow_phase:builder() =/= none orelse compiles(persistent_term:get(?COMPILING, undefined))).

%% The compiler works in a child of its caller. An on_load function runs in a child of the code server, whoever needs the module.
-spec finds_compiler(pid() | undefined) -> boolean().
finds_compiler(Parent) ->
    Callers =
        case {erlang:module_loaded(compile), whereis(code_server)} of
            {false, _} -> [];
            {true, Parent} -> processes();
            {true, _} -> [Parent]
        end,
    case lists:search(fun compiles/1, Callers) of
        {value, Caller} ->
            persistent_term:put(?COMPILING, Caller),
            true;
        false ->
            false
    end.

-spec compiles(pid() | undefined) -> boolean().
compiles(Pid) ->
    case is_pid(Pid) andalso node(Pid) =:= node() andalso process_info(Pid, current_stacktrace) of
        {_, Stack} ->
            #shared{project = Project} = persistent_term:get(?LOG),
            [Frame || {compile, do_compile, 2, _} = Frame <- Stack] =/= [] andalso
                [Module || {Module, _, _, _} <- Stack, is_map_key(Module, Project)] =:= [];
        _ ->
            false
    end.

%% Runs a step of a build tool, which either builds or runs tests.
-spec during(Builds :: boolean(), fun(() -> Result)) -> Result.
during(Builds, Step) ->
    Before = erlflow_phase:builder(),
    switch(if Builds -> self(); true -> none end),
    try Step() after switch(Before) end.

-spec switch(pid() | none) -> ok.
switch(Builder) ->
    case erlflow_phase:builder() of
        Builder ->
            ok;
        _ ->
            erlflow_phase:set_builder(Builder),
            erase(?LOG),  % the next probe takes a new chunk, in the new role
            _ = Builder =:= none andalso erlflow_collector:call(round),
            ok
    end.
