%% EUnit's test sets.
%%
%% One process walks a set, and has a worker run each piece of the program's code. As in EUnit, the
%% tests of a group share their worker, and the tests of a fixture get another than its setup. Unlike
%% there, a worker that dies or times out costs one test only, and parallel tests run in order.
-module(eunit).
-export(['$module'/1, test/1, test/2]).

-record(place, {module = '' :: module(), function = '' :: atom(), line = 0 :: integer(),
                title = "" :: unicode:chardata(), timeout = 5000 :: timeout(), worker :: reference()}).

-spec test(term()) -> ok | error.
test(Tests) -> test(Tests, []).

-spec test(term(), list()) -> ok | error.
test(Tests, _) -> isolated(fun(Place) -> walk(Tests, Place) end).

%% The tests of one module, without those of its companion.
-spec '$module'(module()) -> ok | error.
'$module'(Module) -> isolated(fun(Place) -> module(Module, Place) end).

isolated(Walk) ->
    {_, Ref} = spawn_monitor(fun() ->
        put(verdict, ok),
        with_worker(Walk, #place{}),
        exit({verdict, get(verdict)})
    end),
    receive
        {'DOWN', Ref, _, _, {verdict, Verdict}} -> Verdict;
        {'DOWN', Ref, _, _, Reason} -> exit(Reason)
    end.

%%% Test sets

walk([], _) -> ok;
walk([First | Rest], Place) ->
    walk(First, Place),
    walk(Rest, Place);
walk(Test, Place) when is_function(Test, 0) -> run(Test, Place);
walk(Module, Place) when is_atom(Module) -> walk({module, Module}, Place);
walk({module, Module}, Place) when is_atom(Module) ->
    module(Module, Place),
    Companion = list_to_atom(atom_to_list(Module) ++ "_tests"),
    erlang:module_loaded(Companion) andalso module(Companion, Place);
walk({Line, Test}, Place) when is_integer(Line) -> walk(Test, Place#place{line = Line});
walk({{M, F, Arity}, Test}, Place) when is_atom(M), is_atom(F), is_integer(Arity) -> walk(Test, Place);
walk({test, M, F}, Place) when is_atom(M), is_atom(F) -> run(fun M:F/0, Place);
walk({generator, M, F}, Place) when is_atom(M), is_atom(F) -> walk({generator, fun M:F/0}, Place);
walk({generator, Generate}, Place) when is_function(Generate, 0) ->
    case prepare("generator", Generate, Place) of
        {ok, Tests} -> walk(Tests, Place);
        failed -> ok
    end;
walk({with, X, Tests}, Place) when is_list(Tests) -> walk([fun() -> Test(X) end || Test <- Tests], Place);
walk({timeout, Seconds, Tests}, Place) when is_number(Seconds) -> walk(Tests, Place#place{timeout = round(1000 * Seconds)});
walk({Order, Tests}, Place) when Order =:= inorder; Order =:= inparallel -> walk(Tests, Place);
walk({inparallel, N, Tests}, Place) when is_integer(N) -> walk(Tests, Place);
walk({spawn, Tests}, Place) -> with_worker(fun(Inner) -> walk(Tests, Inner) end, Place);
walk({spawn, Node, Tests}, Place) when Node =:= node() -> walk({spawn, Tests}, Place);
walk(Fixture, Place) when element(1, Fixture) =:= setup; element(1, Fixture) =:= foreach; element(1, Fixture) =:= foreachx ->
    case tuple_to_list(Fixture) of
        [Kind, Where | Parts] when Where =:= local; Where =:= spawn -> fixture(Kind, Where, Parts, Place);
        [Kind | Parts] -> fixture(Kind, spawn, Parts, Place)
    end;
walk(Tests, _) when element(1, Tests) =:= node; element(1, Tests) =:= spawn; element(1, Tests) =:= application;
                    element(1, Tests) =:= dir; element(1, Tests) =:= file ->
    erlflow:refuse(io_lib:format("the test set {~w, ...} of EUnit", [element(1, Tests)]));
walk({M, F}, Place) when is_atom(M), is_atom(F) -> walk({test, M, F}, Place);
walk(Titled, Place) when tuple_size(Titled) >= 2, is_list(element(1, Titled)) orelse is_binary(element(1, Titled)) ->
    [Title | Rest] = tuple_to_list(Titled),
    walk(case Rest of [Tests] -> Tests; _ -> list_to_tuple(Rest) end, Place#place{title = Title});
walk(Other, Place) -> bad_test(Other, Place).

bad_test(What, Place) -> fail("", io_lib:format("this is no test: ~tP", [What, 20]), Place).

module(Module, Outer) ->
    Place = Outer#place{module = Module},
    try Module:module_info(exports) of
        Exports ->
            Walk = fun(Inner) -> [function(Module, Name, Inner#place{function = Name}) || {Name, 0} <- Exports] end,
            with_worker(Walk, Place)
    catch
        error:undef -> fail("", "there is no such module", Place)
    end.

function(Module, Name, Place) ->
    case lists:reverse(atom_to_list(Name), []) of
        "tset_" ++ _ -> walk({test, Module, Name}, Place);
        "_tset_" ++ _ -> walk({generator, Module, Name}, Place);
        _ -> ok
    end.

fixture(setup, Where, [Setup, Tests], Place) -> fixture(setup, Where, [Setup, fun(_) -> ok end, Tests], Place);
fixture(setup, Where, [Setup, Cleanup, Tests], Place) when is_function(Setup, 0), is_function(Cleanup, 1) ->
    case prepare("setup", Setup, Place) of
        {ok, X} ->
            walk(if Where =:= spawn -> {spawn, instance(Tests, X)}; true -> instance(Tests, X) end, Place),
            prepare("cleanup", fun() -> Cleanup(X) end, Place);
        failed -> ok
    end;
fixture(foreach, Where, [Setup, Sets], Place) when is_list(Sets) -> walk([{setup, Where, Setup, Set} || Set <- Sets], Place);
fixture(foreach, Where, [Setup, Cleanup, Sets], Place) when is_list(Sets) ->
    walk([{setup, Where, Setup, Cleanup, Set} || Set <- Sets], Place);
fixture(foreachx, Where, [Setup, Pairs], Place) -> fixture(foreachx, Where, [Setup, fun(_, _) -> ok end, Pairs], Place);
fixture(foreachx, Where, [Setup, Cleanup, Pairs], Place) when is_list(Pairs) ->
    walk([{setup, Where, fun() -> Setup(X) end, fun(R) -> Cleanup(X, R) end, fun(R) -> Instantiate(X, R) end}
          || {X, Instantiate} <- Pairs], Place);
fixture(Kind, _, Parts, Place) -> bad_test(list_to_tuple([Kind | Parts]), Place).

instance(Instantiate, X) when is_function(Instantiate, 1) -> {generator, fun() -> Instantiate(X) end};
instance({with, Tests}, X) -> {with, X, Tests};
instance(Tests, _) -> Tests.

%%% Running

run(Test, Place) ->
    begin_test("", Place),
    case execute(fun() -> Test(), ok end, Place#place.timeout, Place) of
        {ok, _} -> erlflow:end_test(passed);
        {failed, Why} -> end_failed(Why)
    end.

%% Code between the tests has no time limit of its own. An hour only tells that it will never end.
prepare(Stage, Fun, Place) ->
    case execute(Fun, max(Place#place.timeout, 3600000), Place) of
        {ok, _} = Prepared -> Prepared;
        {failed, Why} -> fail(Stage, Why, Place)
    end.

fail(Stage, Why, Place) ->
    begin_test(Stage, Place),
    end_failed(Why).

end_failed(Why) ->
    erlflow:end_test(Why),
    put(verdict, error),
    failed.

begin_test(Stage, #place{module = Module, function = Function, line = Line, title = Title}) ->
    Parts = [integer_to_list(Line) || Line > 0] ++ [text(Title) || Title =/= ""] ++ [Stage || Stage =/= ""],
    erlflow:begin_test(Module, Function, join(Parts)).

text(Title) ->
    try io_lib:format("~ts", [Title]) catch error:badarg -> io_lib:format("~tP", [Title, 20]) end.

join([First, Second | Rest]) -> [First, " " | join([Second | Rest])];
join(Parts) -> Parts.

%% A place names its worker by a key of the dictionary, so that one that has died can be replaced.
with_worker(Walk, Place) ->
    Key = make_ref(),
    Walk(Place#place{worker = Key}),
    case erase(Key) of
        undefined -> ok;
        Worker ->
            Ref = monitor(process, Worker),
            Worker ! {Key, stop},
            receive {'DOWN', Ref, _, _, _} -> ok end
    end.

worker(Key) ->
    Known = get(Key),
    case is_pid(Known) andalso is_process_alive(Known) of
        true -> Known;
        false ->
            put(Key, spawn(fun() -> work(Key) end)),
            get(Key)
    end.

work(Key) ->
    receive
        {Key, stop} -> ok;
        {Key, From, Fun} ->
            From ! {self(), try {ok, Fun()} catch Class:Reason:Stack -> {failed, erlflow:explain(Class, Reason, Stack)} end},
            work(Key)
    end.

execute(Fun, Timeout, #place{worker = Key}) ->
    Worker = worker(Key),
    Ref = monitor(process, Worker),
    Worker ! {Key, self(), Fun},
    Outcome = receive
        {Worker, Result} -> Result;
        {'DOWN', Ref, _, _, Reason} -> {failed, ["the test's process was ended by a signal, ", erlflow:explain(exit, Reason, [])]}
    after Timeout ->
        Why = erlflow:overdue(Worker, Timeout),
        exit(Worker, kill),
        {failed, Why}
    end,
    demonitor(Ref, [flush]),
    Outcome.
