%% Tells when rebar3 is building: always, but in a provider that runs tests, and there in its hooks and while it compiles.
%%
%% rebar3 is released without debug_info, so its functions cannot be wrapped.
%% Its modules and its plugins are made to import them from here.
-module(erlflow_rebar3).

-export([patch/2, is_starting/0]).
-export([do/1, do/2, compile/2, compile/3, run_all_hooks/5, run_all_hooks/6, run_project_and_app_hooks/5]).

-define(STEPS, [
    {providers, do, 2},
    {rebar_prv_compile, do, 1}, {rebar_prv_compile, compile, 2}, {rebar_prv_compile, compile, 3},
    {rebar_hooks, run_all_hooks, 5}, {rebar_hooks, run_all_hooks, 6}, {rebar_hooks, run_project_and_app_hooks, 5}
]).

%% Returns the beam to load for a module.
-spec patch(module(), binary()) -> binary().
patch(rebar3, Beam) ->
    _ = erlang:module_loaded(escript) andalso not erlflow_phase:is_testing() andalso erlflow_phase:set_builder(whereis(init)),
    Beam;
patch(_, Beam) ->
    case erlang:module_loaded(rebar3) of
        true -> erlflow_imports:redirect_all(Beam, ?STEPS, ?MODULE);
        false -> Beam
    end.

%% Until it compiles, rebar3 loads only its own libraries, and the project may be one of them.
-spec is_starting() -> boolean().
is_starting() ->
    erlang:module_loaded(rebar3) andalso not erlang:module_loaded(rebar_compiler).

-spec do(Provider :: term(), State :: term()) -> term().
do(Provider, State) ->
    erlflow_build:during(not runs_tests(Provider), fun() -> providers:do(Provider, State) end).

%% The commands shell and run start the program, for whatever the user then does with it.
-spec runs_tests(Provider :: term()) -> boolean().
runs_tests(Provider) ->
    lists:member(test, providers:profiles(Provider)) orelse lists:member(providers:impl(Provider), [shell, run]).

-spec do(term()) -> term().
do(State) -> build(rebar_prv_compile, do, [State]).

-spec compile(term(), term()) -> term().
compile(State, App) -> build(rebar_prv_compile, compile, [State, App]).

-spec compile(term(), term(), term()) -> term().
compile(State, Providers, App) -> build(rebar_prv_compile, compile, [State, Providers, App]).

-spec run_all_hooks(term(), term(), term(), term(), term()) -> term().
run_all_hooks(Dir, Type, Command, Providers, State) ->
    build(rebar_hooks, run_all_hooks, [Dir, Type, Command, Providers, State]).

-spec run_all_hooks(term(), term(), term(), term(), term(), term()) -> term().
run_all_hooks(Dir, Type, Command, Providers, App, State) ->
    build(rebar_hooks, run_all_hooks, [Dir, Type, Command, Providers, App, State]).

-spec run_project_and_app_hooks(term(), term(), term(), term(), term()) -> term().
run_project_and_app_hooks(Dir, Type, Command, Providers, State) ->
    build(rebar_hooks, run_project_and_app_hooks, [Dir, Type, Command, Providers, State]).

-spec build(module(), atom(), [term()]) -> term().
build(Module, Function, Args) ->
    erlflow_build:during(true, fun() -> apply(Module, Function, Args) end).
