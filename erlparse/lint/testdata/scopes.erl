-module(scopes).
-compile([export_all, nowarn_export_all]).
-record(r, {a, b}).

unbound() -> X, X.
wildcard() -> _.
siblings() -> {X = 1, X}.
after_siblings() -> {X = 1, Y = 2}, [X | Y].
arguments(F) -> F(X = 1, X), X.
callee() -> (F = fun id/1)(F).
operands() -> (X = 1) + X.
map_fields() -> #{(K = 1) => K}.
segments() -> <<(N = 8):N>>.
record_fields() -> #r{a = X = 1, b = X}.
update() -> (R = #r{})#r{a = R}.
block() -> begin X = 1, X end, X.
id(X) -> X.

all_branches(A) -> case A of 1 -> X = 1; X -> ok end, X.
some_branches(A) -> case A of 1 -> X = 1; _ -> ok end, X, X.
nested(A) -> if A -> if A -> X = 1; true -> 2 end; true -> X = 3 end, X.
both_nested(A) -> if A -> if A -> X = 1; true -> 2 end; true -> catch X = 3 end, X.
unsafe_match(A) -> if A -> X = 1; true -> 2 end, X = 1.
unsafe_shadowed(A) -> if A -> X = 1; true -> 2 end, fun(X) -> X end, [X || X <- A].
unsafe_in_fun(A) -> if A -> X = 1; true -> 2 end, fun() -> X end.
unsafe_sibling(A) -> {X = 1, catch X = A}, X.
subject() -> case X = 1 of _ -> X end, X.
timeout() -> receive X -> ok after (T = 1) -> T end, X.
only_timeout() -> receive after 0 -> X = 1 end, X.
short(A) -> (X = A) andalso (Y = X), {X, Y}.
caught() -> catch (X = 1), X.
try_of() -> try X = 1 of _ -> X catch _ -> X after ok end.
try_after() -> try X = 1 of Y -> Y after {X, Y, Z = 1} end, Z.
handlers() -> try ok of X -> X catch X -> X; _ -> X end.
stack_guard() -> try ok catch _:_:S when S == [] -> S end.
stack_bound(S) -> try ok catch _:_:S -> S end.
stack_twice() -> try ok catch _:S:S -> S end.

fun_leaks() -> fun(X) -> Y = X end, {X, Y}.
fun_clauses() -> fun(1) -> X = 1; (_) -> X end.
named() -> fun F() -> F end, F.
generator(L) -> [X || X <- L], X.
source() -> [Y || _ <- (Y = [1])].
filter(L) -> [Y || X <- L, begin Y = X, true end], Y.
later_generator(L) -> [X || X <- Y, Y <- L].

own_size(<<N, X:N>>) -> X.
later_size(<<X:N, N>>) -> X.
sibling_size(N, <<X:N>>) -> X.
other_binary(B) -> {<<N>>, <<X:N>>} = B, X.
outer_size(N) -> fun(<<N:N, X:(N * 2)>>) -> X end.
sibling_key(K, #{K := V}) -> V.
outer_key(K) -> fun(K, #{{K} := V}) -> V end.
