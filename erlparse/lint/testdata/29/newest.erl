-module(newest).
-compile([export_all, nowarn_export_all]).
-export_record([point, old, absent]).
-import_record(other, [far]).
-record #point{x, y = 0}.
-record #bad{at = self()}.
-record(old, {a}).
-record(far, {}).

native(#point{x = X} = P, #far{z = Z}, #other:thing{}, #_{x = X}) when is_record(P, point) ->
    {#point{x = Z}, P#point{y = 1}, P#point.x, P#_.x, #far{any = 1}, #other:thing{a = 1}, P#point.z}.
lacking() -> #point{y = 1}.
surplus() -> #point{x = 1, z = 1}.
wildcard() -> #point{_ = 1}.
anonymous() -> #_{x = 1}.
index() -> {#point.x, record_info(size, point)}.
guard(P) when P == #point{x = 1} -> ok.

maybes(A) -> maybe X ?= A, Y = X else Z -> Y end, {X, Z}.
zip(L) -> [{X, Y} || X <- L && Y <:- [X]].
templates(L) -> [X = 1, X || _ <- L].
maps(M) -> #{K => V || K := V <- M}, #{K := 1 || K := _ <- M}.
assignment(L) -> [Y || X <- L, Y = X].
