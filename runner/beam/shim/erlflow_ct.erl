%% Wraps the functions of Common Test that run a job or a case. Each gets the original and its arguments.
-module(erlflow_ct).

-export([name_job/2, run_case/2, case_process/2]).

%% A job has a name for as long as it runs.
-spec name_job(function(), [string() | undefined]) -> ok.
name_job(Original, [undefined]) ->
    erlflow_test:end_run(),
    Original(undefined);
name_job(Original, [Name]) ->
    erlflow_test:begin_run(),
    Original(Name).

%% Runs in the parent of a case's process, for configuration functions too.
-spec run_case(function(), [tuple()]) -> term().
run_case(Original, [{_Number, Suite, Name, [Config | _], _Group, Kind, _Timetrap} = Case]) ->
    Path = code:get_path(),
    _ = put({?MODULE, path}, Path) =:= Path orelse erlflow_agent:prepare(),
    case Kind of
        run_init ->
            %% Only the cases of a parallel group have a group leader each.
            Leaders = [group_leader()] -- [test_server_io:get_gl(true)],
            Test = erlflow_test:start({ct, Suite, atom_to_list(Name), groups(Config)}, Leaders),
            put({?MODULE, test}, Test),
            Result = Original(Case),
            erlflow_test:stop(Test, outcome(Result)),
            Result;
        _ ->
            erase({?MODULE, test}),
            Original(Case)
    end.

%% Returns the fun that a case's process runs.
-spec case_process(function(), [term()]) -> fun(() -> no_return()).
case_process(Original, Args) ->
    Test = get({?MODULE, test}),
    Body = apply(Original, Args),
    fun() ->
        erlflow_test:join(Test),
        Body()
    end.

-spec groups(term()) -> string().
groups(Config) when is_list(Config) ->
    Innermost = proplists:get_value(tc_group_properties, Config, []),
    Groups = lists:reverse([Innermost | proplists:get_value(tc_group_path, Config, [])]),
    lists:append(lists:join("/", [atom_to_list(Name) || Group <- Groups, {name, Name} <- Group]));
groups(_) ->
    "".

-spec outcome(tuple()) -> erlflow_test:outcome().
outcome(Result) ->
    Ending = element(1, Result),
    case {element(1, Ending), element(2, Ending)} of
        {_, {'EXIT', Reason}} -> skipped_or(failed, Reason);
        {_, {'EXIT', _Pid, Reason}} -> skipped_or(failed, Reason);
        {_, {Failure, _}} when Failure =:= fail; Failure =:= failed -> failed;
        {died, Reason} when Reason =/= ok -> skipped_or(failed, Reason);
        {_, Value} -> skipped_or(passed, Value)
    end.

-spec skipped_or(erlflow_test:outcome(), term()) -> erlflow_test:outcome().
skipped_or(_, {Skip, _}) when Skip =:= skip; Skip =:= skipped; Skip =:= auto_skip -> skipped;
skipped_or(Outcome, _) -> Outcome.
