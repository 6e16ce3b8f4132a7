-module(patterns).
-compile([export_all, nowarn_export_all, {no_auto_import, [abs/1, size/1]}]).
-import(lists, [reverse/1]).

constants(1 + 2 * -3, 1 / 2, bnot 1, "a" ++ _, [$a, 1] ++ _, [] ++ _) -> ok.
variable_sum(X + 1) -> ok.
atom_sum(a + 1) -> ok.
float_bits(1.0 band 1) -> ok.
by_zero(1 div 0) -> ok.
comparison(A) -> (1 < 2) = A.
prefix([a] ++ _) -> ok.
call(A) -> size(A) = A.
assoc(#{a => 1}) -> ok.
exact() -> #{a := 1}.
update(M) -> M#{a := 1}.
remote() -> a:b.

legal(X) when is_atom(X), erlang:'+'(X, 1) > hd(X); not X, float(X); erlang:abs(X) -> ok.
built(X) when #{a => <<X:8>>} == X#{b := [{}]} -> ok.
local(X) when size(X) -> ok.
size(_) -> 0.
imported(X) when reverse(X) -> ok.
suppressed(X) when abs(X) -> ok.
other_module(X) when lists:reverse(X) -> ok.
no_guard_bif(X) when erlang:put(X, X); put(X, X) -> ok.
append(X) when X ++ X; X ! X -> ok.
matches(X) when X = 1; case X of _ -> X end; fun() -> ok end -> ok.
nested_old(X) when not atom(X) -> ok.
newer(X) when max(X, 1) > 1 -> ok.

specifiers(X) -> <<X:1/little-signed-integer-unit:8, X/bytes, X/binary-unit:1, X/utf16-big>>.
unknown(X) -> <<X/word, X:1/unit:0>>.
conflicts(X) -> <<X/big-little, X/float-binary, X/bits-unit:8, X/signed-unsigned>>.
unit(X) -> <<X/unit:8>>.
utf(X) -> <<X:8/utf8>>.
rest(<<X/binary, _>>) -> X.
typed(<<"a":8, "b"/utf8, "c"/binary>>) -> ok.
inner(<<<<_>>/binary>>) -> ok.
rest_generator(B) -> [X || <<X/bits>> <= B].
size_calls(B) -> <<_:(size(B)), _:(put(1, 2)), _:(byte_size(B))>> = B.
key_call(M) -> #{put(1, 2) := _} = M.
