%% Marks where tests begin and end.
%%
%% EUnit's listeners hear of a test after the fact, so erlflow instead wraps a
%% few functions of each framework as it is loaded. A wrapper gets the original
%% function and its arguments.
-module(erlflow_test).

-export([run/4, eunit_start/2, eunit_test/2, ct_case/2, ct_case_process/2]).

-type description() :: {Framework :: atom(), module(), Function :: string(), Detail :: string()}.
-type outcome() :: passed | failed | skipped.

%% Runs a test that owns the given processes. If the first of them dies, it has failed.
-spec run(description(), [pid()], fun((reference()) -> Result), fun((Result) -> outcome())) -> Result.
run(Description, Owned, Body, Judge) ->
    Test = erlflow_collector:call({begin_test, Owned, Description}),
    Result = Body(Test),
    erlflow_collector:call({end_test, Test, Judge(Result)}),
    Result.

-spec eunit_start(function(), [term()]) -> term().
eunit_start(Original, Args) ->
    erlflow_agent:prepare(),
    apply(Original, Args).

%% EUnit gives each test a group leader, which its processes inherit.
-spec eunit_test(function(), [tuple()]) -> term().
eunit_test(Original, [{test, Fun, Title, _Timeout, Location, Line} = Test]) ->
    {Module, Name, _} = case Location of {_, _, _} -> Location; _ -> erlang:fun_info_mfa(Fun) end,
    Detail = [integer_to_list(Line) || Line > 0] ++ [text(Title) || Title =/= undefined],
    Description = {eunit, Module, written_name(atom_to_list(Name)), lists:append(lists:join(" ", Detail))},
    run(Description, [self(), group_leader()], fun(_) -> Original(Test) end, fun eunit_outcome/1).

%% The compiler calls a fun in all_test_/0 '-all_test_/0-fun-1-'.
-spec written_name(string()) -> string().
written_name("-" ++ Generated) -> lists:takewhile(fun(Char) -> Char =/= $/ end, Generated);
written_name(Name) -> Name.

-spec text(binary()) -> string().
text(Title) ->
    case unicode:characters_to_list(Title) of
        Text when is_list(Text) -> Text;
        _ -> binary_to_list(Title)
    end.

-spec eunit_outcome(term()) -> outcome().
eunit_outcome(ok) -> passed;
eunit_outcome({skipped, _}) -> skipped;
eunit_outcome(_) -> failed.

%% Runs in the parent of a case's process, for configuration functions too.
-spec ct_case(function(), [tuple()]) -> term().
ct_case(Original, [{_Number, Suite, Name, [Config | _], _Group, Kind, _Timetrap} = Case]) ->
    Path = code:get_path(),
    _ = put({?MODULE, path}, Path) =:= Path orelse erlflow_agent:prepare(),
    case Kind of
        run_init ->
            %% Only the cases of a parallel group have a group leader each.
            Leaders = [group_leader()] -- [test_server_io:get_gl(true)],
            Body = fun(Test) -> put({?MODULE, test}, Test), Original(Case) end,
            run({ct, Suite, atom_to_list(Name), groups(Config)}, [self() | Leaders], Body, fun ct_outcome/1);
        _ ->
            erase({?MODULE, test}),
            Original(Case)
    end.

%% Returns the fun that a case's process runs.
-spec ct_case_process(function(), [term()]) -> fun(() -> no_return()).
ct_case_process(Original, Args) ->
    Test = get({?MODULE, test}),
    Body = apply(Original, Args),
    fun() ->
        erlflow_collector:call({adopt, self(), Test}),
        Body()
    end.

-spec groups(term()) -> string().
groups(Config) when is_list(Config) ->
    Innermost = proplists:get_value(tc_group_properties, Config, []),
    Groups = lists:reverse([Innermost | proplists:get_value(tc_group_path, Config, [])]),
    lists:append(lists:join("/", [atom_to_list(Name) || Group <- Groups, {name, Name} <- Group]));
groups(_) ->
    "".

-spec ct_outcome(tuple()) -> outcome().
ct_outcome(Result) ->
    Ending = element(1, Result),
    case {element(1, Ending), element(2, Ending)} of
        {_, {'EXIT', Reason}} -> skipped_or(failed, Reason);
        {_, {'EXIT', _Pid, Reason}} -> skipped_or(failed, Reason);
        {_, {Failure, _}} when Failure =:= fail; Failure =:= failed -> failed;
        {died, Reason} when Reason =/= ok -> skipped_or(failed, Reason);
        {_, Value} -> skipped_or(passed, Value)
    end.

-spec skipped_or(outcome(), term()) -> outcome().
skipped_or(_, {Skip, _}) when Skip =:= skip; Skip =:= skipped; Skip =:= auto_skip -> skipped;
skipped_or(Outcome, _) -> Outcome.
