%% Every form of test set, and the errors of the assertions. Each step says that it has run.
-module(test_sets).
-include_lib("eunit/include/eunit.hrl").
-export([named/0, generated/0]).

say(What) -> io:format(user, "~w~n", [What]).

step(What) -> fun() -> say(What) end.

-spec named() -> ok.
named() -> say(named).

-spec generated() -> term().
generated() -> say(generating), step(generated).

simple_test() -> put(shared, yes), io:format("captured").

same_process_test() -> say(get(shared)).

forms_test_() ->
    [step(bare), ?_test(say(with_line)), {"title", step(titled)}, {<<"title">>, inorder, [[step(deep)]]},
     {test, ?MODULE, named}, {generator, ?MODULE, generated}, {spawn, fun() -> say(get(shared)) end},
     {timeout, 0.5, step(timed)}, {inparallel, 1, [step(parallel)]}, {with, 7, [fun say/1]}].

lazy_test_() -> lazy(2).

lazy(0) -> [];
lazy(N) -> {generator, fun() -> [step(N) | lazy(N - 1)] end}.

fixtures_test_() ->
    Setup = fun() -> put(fixture, set), say(setup), resource end,
    Cleanup = fun(R) -> say({cleanup, R, get(fixture)}) end,
    Sees = fun() -> say({sees, get(fixture)}) end,
    [{setup, Setup, Cleanup, Sees}, {setup, local, Setup, [Sees]}, {"title", setup, Setup, Cleanup, {with, [fun say/1]}},
     {foreach, Setup, Cleanup, [step(first), fun(R) -> step({second, R}) end]},
     {foreachx, fun(X) -> -X end, fun(X, R) -> say({cleanup, X, R}) end, [{1, fun(X, R) -> step({X, R}) end}]}].

assertions_test() ->
    [try Check() catch error:{Name, Details} -> say({Name, [without_stack(D) || D <- Details]}) end || Check <- [
        fun() -> ?assert(id(1) > 2) end,
        fun() -> ?assertNot(id(perhaps), "why") end,
        fun() -> ?assertEqual(1, id(1.0)) end,
        fun() -> ?assertNotEqual(1, id(1)) end,
        fun() -> ?assertMatch({ok, N} when N > 1, id({ok, 1})) end,
        fun() -> ?assertNotMatch([_], id([a])) end,
        fun() -> ?assertError(badarg, id(fine)) end,
        fun() -> ?assertThrow(ball, exit(id(other))) end,
        fun() -> ?assertNotException(exit, _, exit(id(other))) end]].

without_stack({unexpected_exception, {Class, Reason, _}}) -> {Class, Reason};
without_stack(Detail) -> Detail.

id(X) -> X.
