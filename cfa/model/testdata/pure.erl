%% Holds the models that have no effects against the real functions, on random arguments.
-module(pure).
-export([check/1]).

-define(TRIALS, 150).
-define(ATTEMPTS, 100000).

-spec check([{module(), atom(), arity(), map()}]) -> [term()].
check(Models) -> lists:append([check(M, F, A, Model) || {M, F, A, Model} <- Models]).

-spec check(module(), atom(), arity(), map()) -> [term()].
check(M, F, A, Model) ->
    rand:seed(exsss, 1),
    trials(fun M:F/A, A, Model, ?TRIALS, ?ATTEMPTS).

%% Arguments are drawn with no regard to types, and those that the function refuses are passed over.
-spec trials(function(), arity(), map(), non_neg_integer(), non_neg_integer()) -> [term()].
trials(_, _, _, 0, _) -> [];
trials(Fun, _, _, _, 0) -> [{Fun, too_few_calls_succeed}];
trials(Fun, Arity, Model, Trials, Attempts) ->
    put(calls, []),
    Args = [argument(I, Model) || I <- lists:seq(1, Arity)],
    try apply(Fun, Args) of
        Result ->
            case catch holds(Model, #{args => Args, result => Result}, lists:reverse(get(calls))) of
                true -> trials(Fun, Arity, Model, Trials - 1, Attempts - 1);
                Other -> [{Fun, Args, Result, Other}]
            end
    catch
        error:_ -> trials(Fun, Arity, Model, Trials, Attempts - 1)
    end.

-spec holds(map(), map(), [{list(), term()}]) -> boolean().
holds(#{loop := Loop = #{over := Over, init := Init, count := Count}, result := Result}, Env, Calls) ->
    Items = case Over of
        none -> [none];
        _ -> algebra:eval(Over, Env)
    end,
    true = Init =:= none orelse length(Calls) =:= length(counted(algebra:select(Count, Env))),
    Start = Env#{calls => Calls, results => [], acc => Init =/= none andalso algebra:eval(Init, Env)},
    holds(#{result => Result}, follow(Loop, Items, Calls, Start), []);
holds(#{result := Model}, Env = #{result := Real}, []) ->
    algebra:agrees(algebra:eval(Model, Env), Real).

-spec counted(term()) -> list().
counted({keys, Keys}) -> Keys;
counted(N) -> lists:seq(1, N).

%% Checks the arguments of each real call of the fun, and takes in what it returned.
-spec follow(map(), term(), [{list(), term()}], map()) -> map().
follow(_, _, [], Env) ->
    Env;
follow(Loop, Items = {'$opaque', _}, [{Args, _} | Calls], Env) ->
    true = algebra:agrees(Items, Args),
    follow(Loop, Items, Calls, Env);
follow(Loop = #{args := Params, yield := Yield, next := Next}, [Item | Items], [{Args, Returned} | Calls], Env0) ->
    Env = Env0#{item => Item, returned => Returned},
    Args = [algebra:eval(Param, Env) || Param <- Params],
    follow(Loop, Items, Calls, Env#{
        results := map_get(results, Env) ++ [algebra:eval(Yield, Env) || Yield =/= none],
        acc := Next =/= none andalso algebra:eval(Next, Env)
    }).

-spec argument(pos_integer(), map()) -> term().
argument(I, #{loop := #{'fun' := I, args := Params}}) ->
    Make = one_of([fun boolean/0, fun marker/0, fun pair/0, fun() -> some(fun marker/0) end,
                   fun() -> one_of([true, false, {true, marker()}]) end]),
    Note = fun(Args) -> Returned = Make(), put(calls, [{Args, Returned} | get(calls)]), Returned end,
    lists:nth(length(Params) + 1, [fun() -> Note([]) end, fun(A) -> Note([A]) end,
                                   fun(A, B) -> Note([A, B]) end, fun(A, B, C) -> Note([A, B, C]) end]);
argument(_, _) ->
    (one_of([
        fun key/0, fun pair/0,
        fun() -> rand:uniform(4) - 1 end,
        fun() -> some(fun key/0) end,
        fun() -> some(fun pair/0) end,
        fun() -> some(fun() -> one_of([pair(), key(), marker(), {key(), marker(), marker()}]) end) end,
        fun() -> some(fun() -> some(fun marker/0) end) end,
        fun() -> maps:from_list(some(fun pair/0)) end,
        fun() -> maps:from_list([{one_of([key(), N]), marker()} || N <- lists:seq(1, one_of([3, 3, 90]))]) end
    ]))().

%% A value like no other, so that equal results mean equal routes.
-spec marker() -> binary().
marker() -> <<(rand:uniform(1 bsl 32)):32>>.

-spec key() -> atom().
key() -> one_of([a, b, c]).

-spec pair() -> {atom(), binary()}.
pair() -> {key(), marker()}.

-spec boolean() -> boolean().
boolean() -> one_of([true, false]).

-spec some(fun(() -> T)) -> [T].
some(Make) -> [Make() || _ <- lists:seq(1, one_of([0, 1, 2, 3, 3, 3, 4, 4]))].

-spec one_of([T]) -> T.
one_of(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).
