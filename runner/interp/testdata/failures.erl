%% Every way for a test to fail.
-module(failures).
-include_lib("eunit/include/eunit.hrl").

assertion_test() -> io:format("about to compare~n"), ?assertEqual(1, length([])).

killed_test() -> spawn_link(fun() -> exit(boom) end), timer:sleep(1).

deadlock_test() ->
    register(peer, spawn_link(fun() -> receive ping -> ok end end)),
    receive pong -> ok end.

slow_test_() -> [{"too slow", ?_test(timer:sleep(6000))}, {timeout, 7, ?_test(timer:sleep(6000))}].

generator_test_() -> throw(no_tests).

setup_test_() -> {setup, fun() -> error(no_resource) end, ?_test(ok)}.

cleanup_test_() -> {setup, fun() -> ok end, fun(_) -> exit(dirty) end, ?_test(ok)}.

malformed_test_() -> 42.

same_line_test_() -> [?_assert(N < 2) || N <- [1, 2]].
