-module(guards).
-export([run/0]).

run() ->
    A = 1, B = 1, C = 1,
    first_holds(A, B),
    second_holds(A, B, C),
    nested(A, B, C),
    raises(A, B, C),
    [ok || A > 0 orelse
        B > 0]. % none

first_holds(X, Y) when
    X > 0; % A:a
    Y > 0 -> % none
    ok.

second_holds(X, Y, Z) when
    X > 5, % A:a
    Y > 0; % none
    Z > 0 -> % C:a
    ok.

nested(X, Y, Z) when
    not (X > 5 andalso
        Z > 0), % none
    X > 5 orelse
        Y > 0 orelse % B:a
        Z > 0 -> % none
    ok.

raises(X, Y, Z) when
    hd(X) > 0 orelse % A:a
        Y > 0; % none
    Z > 0 -> % C:a
    ok.
