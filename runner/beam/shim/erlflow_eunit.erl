%% Wraps the functions of EUnit that find and run tests, since its listeners hear
%% of a test only afterwards.
-module(erlflow_eunit).

-export([run/2, start/2, parse/2, new_runner/1, before_test/1, after_test/2]).

-type generator() :: {module(), string()}.

-spec run(function(), [term()]) -> term().
run(Original, Args) ->
    erlflow_test:begin_run(),
    try apply(Original, Args) after erlflow_test:end_run() end.

%% To analyze a large program takes longer than a test may, so that is done first.
-spec start(function(), [term()]) -> term().
start(Original, Args) ->
    erlflow_agent:prepare(),
    erlflow_collector:call({ask, {announce}}),
    apply(Original, Args).

%% A test that a helper makes can be run again only by the name of its generator.
%% EUnit expands generators lazily, so the name has to travel down with the tests.
-spec parse(function(), [term()]) -> tuple().
parse(Original, [{?MODULE, Generator, Tests} | Rest]) ->
    hand_down(Generator, parse(Original, [Tests | Rest]));
parse(Original, [{generator, _, {Module, Name, 0}} | _] = Args) when is_atom(Name) ->
    case lists:suffix("_test_", atom_to_list(Name)) of
        true -> hand_down({Module, atom_to_list(Name)}, apply(Original, Args));
        false -> apply(Original, Args)
    end;
parse(Original, Args) ->
    apply(Original, Args).

-spec hand_down(generator(), tuple()) -> tuple().
hand_down(Generator, {data, Tests}) ->
    {data, mark(Generator, Tests)};
hand_down(Generator, {test, Fun, _, _, _, _} = Test) ->
    {_, Name} = name(Test),
    case lists:suffix("_test", Name) orelse lists:suffix("_test_", Name) of
        true -> Test;
        false -> setelement(2, Test, generated({Generator, Fun}))
    end;
hand_down(Generator, Group) ->
    Last = tuple_size(Group),
    case element(Last, Group) of
        Instantiator when is_function(Instantiator, 1) ->
            setelement(Last, Group, fun(Fixture) -> mark(Generator, Instantiator(Fixture)) end);
        Tests ->
            setelement(Last, Group, mark(Generator, Tests))
    end.

%% EUnit flattens lists and refuses what is no test before it parses, so those keep their shape.
-spec mark(generator(), term()) -> term().
mark(Generator, [First | Rest]) -> [mark(Generator, First) | mark(Generator, Rest)];
mark(Generator, Tests) when is_function(Tests, 0) -> {?MODULE, Generator, Tests};
mark(Generator, Tests) when is_tuple(Tests) ->
    case eunit_lib:is_not_test(Tests) of
        true -> Tests;
        false -> {?MODULE, Generator, Tests}
    end;
mark(_, Other) -> Other.

%% The record of a test has no room for its generator, so the fun carries that.
-spec generated({generator(), function()}) -> function().
generated(Origin) ->
    fun() -> (element(2, Origin))() end.

-spec name(tuple()) -> generator().
name({test, Fun, _, _, Location, _}) ->
    case {erlang:fun_info_mfa(Fun), Location} of
        {{?MODULE, _, _}, _} ->
            {env, [{Generator, _}]} = erlang:fun_info(Fun, env),
            Generator;
        {_, {Module, Name, _}} ->
            {Module, written(atom_to_list(Name))}
    end.

%% The compiler calls a fun in all_test_/0 '-all_test_/0-fun-1-'.
-spec written(string()) -> string().
written("-" ++ Generated) -> lists:takewhile(fun(Char) -> Char =/= $/ end, Generated);
written(Name) -> Name.

%% Between its tests, a process of EUnit's runs generators and fixtures.
-spec new_runner([term()]) -> ok.
new_runner(_) ->
    erlflow_test:join(undefined).

%% EUnit gives each test a group leader, which its processes inherit.
-spec before_test([tuple()]) -> erlflow_test:id().
before_test([{test, _Fun, Title, _Timeout, _Location, Line} = Test]) ->
    {Module, Name} = name(Test),
    %% A module's only test gets the module's title.
    Detail = [integer_to_list(Line) || Line > 0] ++ [text(Title) || Title =/= undefined, not lists:suffix("_test", Name)],
    Description = {eunit, Module, Name, lists:append(lists:join(" ", Detail))},
    erlflow_test:start(Description, [group_leader()]).

-spec after_test(erlflow_test:id(), Result) -> Result.
after_test(Test, Result) ->
    erlflow_test:stop(Test, outcome(Result)),
    Result.

-spec text(binary()) -> string().
text(Title) ->
    case unicode:characters_to_list(Title) of
        Text when is_list(Text) -> Text;
        _ -> binary_to_list(Title)
    end.

-spec outcome(term()) -> erlflow_test:outcome().
outcome(ok) -> passed;
outcome({skipped, _}) -> skipped;
outcome(_) -> failed.
