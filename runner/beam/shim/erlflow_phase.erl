%% Knows whether the VM is running tests or a build, and hands that down to the VMs that it starts.
%%
%% Tests prevail: a build that a test runs is part of the test.
-module(erlflow_phase).

-export([inherit/0, is_started_by_test/0, is_testing/0, set_testing/1, builder/0, set_builder/1]).

-define(VARIABLE, "ERLFLOW_PHASE").

%% Persistent terms. They hold only atoms and local pids, which cost no collection to replace.
-define(STARTED_BY_TEST, erlflow_started_by_test).
-define(TESTING, erlflow_testing).
-define(BUILDER, erlflow_builder).

-spec inherit() -> ok.
inherit() ->
    Phase = os:getenv(?VARIABLE),
    persistent_term:put(?STARTED_BY_TEST, Phase =:= "test"),
    persistent_term:put(?TESTING, false),
    persistent_term:put(?BUILDER, if Phase =:= "build" -> whereis(init); true -> none end).

-spec is_started_by_test() -> boolean().
is_started_by_test() ->
    persistent_term:get(?STARTED_BY_TEST).

-spec is_testing() -> boolean().
is_testing() ->
    persistent_term:get(?TESTING) orelse is_started_by_test().

-spec set_testing(boolean()) -> ok.
set_testing(Testing) ->
    persistent_term:put(?TESTING, Testing),
    hand_down().

%% Returns the process in which a build tool is building. That is init if the whole VM is.
-spec builder() -> pid() | none.
builder() ->
    persistent_term:get(?BUILDER).

-spec set_builder(pid() | none) -> ok.
set_builder(Builder) ->
    persistent_term:put(?BUILDER, Builder),
    hand_down().

-spec hand_down() -> ok.
hand_down() ->
    Phase =
        case {is_testing(), builder()} of
            {true, _} -> "test";
            {false, none} -> "";
            {false, _} -> "build"
        end,
    os:putenv(?VARIABLE, Phase),
    ok.
