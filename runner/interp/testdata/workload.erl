%% What the benchmarks run.
-module(workload).
-export([recursion/0, lists/0, maps/0, messages/0, all/0, echo/0, small/0]).

-spec recursion() -> integer().
recursion() -> fib(27).

fib(N) when N < 2 -> N;
fib(N) -> fib(N - 1) + fib(N - 2).

-spec lists() -> integer().
lists() -> total(sort([(N * 7919) rem 50021 || N <- lists:seq(1, 40000)]), 0).

sort([]) -> [];
sort([Pivot | Rest]) -> sort([X || X <- Rest, X < Pivot]) ++ [Pivot | sort([X || X <- Rest, X >= Pivot])].

total([], Sum) -> Sum;
total([X | Xs], Sum) -> total(Xs, Sum + X).

-spec maps() -> integer().
maps() -> map_size(count(200000, #{})).

count(0, Counts) -> Counts;
count(N, Counts) ->
    Key = N rem 1000,
    count(N - 1, case Counts of #{Key := Old} -> Counts#{Key := Old + 1}; #{} -> Counts#{Key => 1} end).

-spec messages() -> stop.
messages() -> ping(spawn(?MODULE, echo, []), 50000).

ping(Peer, 0) -> Peer ! stop;
ping(Peer, N) ->
    Peer ! {self(), N},
    receive {Peer, Echoed} -> ping(Peer, Echoed - 1) end.

-spec echo() -> ok.
echo() ->
    receive
        {From, N} -> From ! {self(), N}, echo();
        stop -> ok
    end.

-spec all() -> list().
all() -> [recursion(), lists(), maps(), messages()].

-spec small() -> ok.
small() -> io:format("~p~n", [{fib(10), sort(lists:reverse(lists:seq(1, 9)))}]).
