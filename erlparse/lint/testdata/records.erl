-module(records).
-compile([export_all, nowarn_export_all]).
-record(r, {a, b = 1}).
-record(r, {c}).
-record(twice, {a, a}).
-record(free, {a = X}).
-record(closed, {a = fun(X) -> Y = X, Y end, b = [X || X <- []]}).
-record(circle, {a = #circle{}}).
-record(impure, {a = make_ref()}).

legal(#r{a = A, _ = B} = R) when is_record(R, r), R#r.a > #r.b, R /= #r{} ->
    {R#r{b = A}, #r{_ = B}, record_info(fields, r), #closed{}}.
undefined(R) -> {#q{}, R#q{}, R#q.a, #q.a, is_record(R, q)}.
pattern(#q{}) -> ok.
early() -> #late{}.
-record(late, {}).
fields(#r{c = _} = R) -> {#r{c = 1}, R#r{c = 1}, R#r.c, #r.c}.
repeated() -> #r{a = 1, a = 2}.
wildcards(R) -> {R#r{_ = 1}, #r{_ = 1, _ = 2}}.
idle(#r{a = _, b = _, _ = _}) -> ok.
variable(F) -> #r{F = 1}.
info(X) -> {record_info(X, r), record_info(all, r), fun record_info/2}.
guards(R) when R#r{a = 1} == R; is_record(R, R); #impure{a = 1} == R; #impure{} == R -> ok.
