-module(types).
-export([f/1, g/0]).
-export_type([tree/1, absent/2]).
-optional_callbacks([c/0, d/0]).
-export_type(tree).
-on_load(f/1).

-record(r, {a :: #r{} | #later{}, b :: unknown()}).
-record(later, {}).
-type tree(T) :: leaf | {tree(T), T, #r{c :: atom()}}.
-opaque tree(T) :: T.
-type unused(A, _B) :: {C, _D, Label :: 1..a, <<_:b>>}.
-callback c() -> ok.
-callback c() -> again.
-callback types:e() -> ok.

-spec f(X) -> X when Y :: atom(); (a, b) -> c.
f(X) -> X.
-spec g() -> ok.
-spec g() -> lists:whatever(ok).
-spec other:g() -> ok.
g() -> ok.
