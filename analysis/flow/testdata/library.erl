%% Rule 8.
-module(library).
-compile([export_all, nowarn_export_all]).

sink(_) -> ok.

lists(More) ->
    A = make_ref(), B = make_ref(),
    sink(hd(lists:reverse([A, B]))), % B=as
    sink(hd(lists:reverse([A, B | More]))), % A=as B=as
    sink(lists:last([A] ++ [B])), % B=as
    sink(hd(More ++ [B])), % B=as
    sink(More ++ B), % B=as
    sink("text" ++ B), %
    sink(lists:nth(2, [A, B, A])), % B=as
    sink(element(2, lists:keyfind(b, 1, [{a, A}, {b, B} | More]))), % B=as
    sink(element(2, hd(lists:zip([A], [B])))), % B=as
    sink(hd(lists:sort([A, B]))), %
    sink(min(A, B)). % A=a B=a

loops(More) ->
    A = make_ref(), B = make_ref(),
    lists:foreach(fun(X) ->
        sink(X) % A=as
    end, [A | More]),
    sink(hd(lists:map(fun(X) -> X end, [A, B]))), % A=asr
    sink(lists:foldl(fun(X, _) -> X end, A, [B])), % B=asr
    sink(lists:foldl(fun(X, _) -> X end, A, [B | More])), % A=a B=asr
    sink(hd(lists:filter(fun(_) -> true end, [A | More]))). % A=as

maps(M) ->
    A = make_ref(), B = make_ref(),
    sink(maps:get(a, maps:put(a, A, #{a => B}))), % A=as
    sink(maps:get(a, #{a => A}, B)), % A=as
    sink(maps:get(a, M, B)), % B=a
    sink(maps:get(a, maps:remove(a, #{a => A, b => B}))), %
    sink(maps:get(a, maps:merge(#{a => A}, #{a => B}))), % B=as
    sink(hd(maps:keys(#{A => B}))), % A=as
    sink(maps:get(a, maps:from_list([{a, A}, {b, B}]))), % A=as
    sink(proplists:get_value(a, [{b, A}], B)), % B=a
    sink(proplists:get_value(a, [{a, A}], B)). % A=as
