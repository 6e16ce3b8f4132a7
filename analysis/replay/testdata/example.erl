-module(example).
-export([run/0]).

run() ->
    A = 1,
    B = unwrap({ok, A}),
    B + 1.

unwrap({ok, X}) -> X.
