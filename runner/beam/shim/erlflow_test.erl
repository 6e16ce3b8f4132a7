%% Marks where a test begins and ends, and which processes work for it.
-module(erlflow_test).

-export([start/2, stop/2, join/1]).
-export_type([outcome/0]).

-type description() :: {Framework :: atom(), module(), Function :: string(), Detail :: string()}.
-type outcome() :: passed | failed | skipped.

%% Begins a test, which has failed if the process dies. It owns the process
%% until stop/2, and for good the processes that have one of the group leaders.
-spec start(description(), [pid()]) -> reference().
start(Description, Leaders) ->
    erlflow_collector:call({begin_test, self(), Leaders, Description}).

-spec stop(reference(), outcome()) -> ok.
stop(Test, Outcome) ->
    erlflow_collector:call({end_test, Test, Outcome}),
    ok.

%% Gives a test the process, and those that it starts. Without a test, the process runs fixtures.
-spec join(reference() | undefined) -> ok.
join(Test) ->
    erlflow_collector:call({join, self(), Test}),
    ok.
