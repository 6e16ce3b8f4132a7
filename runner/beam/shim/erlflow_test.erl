%% Marks where a test begins and ends, and which processes work for it.
-module(erlflow_test).

-export([run/4, join/1]).
-export_type([outcome/0]).

-type description() :: {Framework :: atom(), module(), Function :: string(), Detail :: string()}.
-type outcome() :: passed | failed | skipped.

%% Runs a test, which has failed if the process dies. It owns the process
%% meanwhile, and for good the processes that have one of the group leaders.
-spec run(description(), [pid()], fun((reference()) -> Result), fun((Result) -> outcome())) -> Result.
run(Description, Leaders, Body, Judge) ->
    Test = erlflow_collector:call({begin_test, self(), Leaders, Description}),
    Result = Body(Test),
    erlflow_collector:call({end_test, Test, Judge(Result)}),
    Result.

%% Gives a test the process for good, and those that it starts.
-spec join(reference() | undefined) -> ok.
join(Test) ->
    erlflow_collector:call({join, self(), Test}),
    ok.
