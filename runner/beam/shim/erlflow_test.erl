%% Marks where tests begin and end, and which processes work for them.
-module(erlflow_test).

-export([begin_run/0, end_run/0, start/2, stop/2, join/1]).
-export_type([id/0, description/0, outcome/0]).

-type id() :: pos_integer().
-type description() :: {Framework :: atom(), module(), Function :: string(), Detail :: string()}.
-type outcome() :: passed | failed | skipped.

%% Begins a run of tests and their fixtures, which lasts until end_run/0 or the end of the process.
-spec begin_run() -> ok.
begin_run() ->
    erlflow_collector:call({begin_run, self()}),
    ok.

-spec end_run() -> ok.
end_run() ->
    erlflow_collector:call({end_run, self()}),
    ok.

%% Begins a test, which has failed if the process dies. It owns the process
%% until stop/2, and for good the processes that have one of the group leaders.
-spec start(description(), [pid()]) -> id().
start(Description, Leaders) ->
    erlflow_collector:call({begin_test, self(), Leaders, Description}).

-spec stop(id(), outcome()) -> ok.
stop(Test, Outcome) ->
    erlflow_collector:call({end_test, Test, Outcome}),
    ok.

%% Gives a test the process, and those that it starts. Without a test, the process runs fixtures.
-spec join(id() | undefined) -> ok.
join(Test) ->
    erlflow_collector:call({join, self(), Test}),
    ok.
