%% The part of maps that is not in package bif. An iterator is the list of the pairs still to come.
-module(maps).
-export([filter/2, filtermap/2, fold/3, foreach/2, from_keys/2, groups_from_list/2, groups_from_list/3,
         intersect/2, intersect_with/3, iterator/1, map/2, merge_with/3, next/1, to_list/1,
         update_with/3, update_with/4, with/2, without/2]).
-if(?OTP_RELEASE >= 26).
-export([iterator/2]).
-endif.

-type iterator() :: nonempty_improper_list([{term(), term()}], '$iterator') | {term(), term(), iterator()} | none.

-spec iterator(map()) -> iterator().
iterator(Map) -> [maps:'$pairs'(Map) | '$iterator'].

-spec iterator(map(), undefined | ordered | reversed | fun((term(), term()) -> boolean())) -> iterator().
iterator(Map, Order) ->
    Pairs = maps:'$pairs'(Map),
    if
        Order =:= undefined; Order =:= ordered -> [Pairs | '$iterator'];
        Order =:= reversed -> [lists:reverse(Pairs) | '$iterator'];
        is_function(Order, 2) -> [lists:sort(fun({A, _}, {B, _}) -> Order(A, B) end, Pairs) | '$iterator'];
        true -> error(badarg)
    end.

-spec next(iterator()) -> {term(), term(), iterator()} | none.
next([[{Key, Value} | Pairs] | '$iterator']) -> {Key, Value, [Pairs | '$iterator']};
next([[] | '$iterator']) -> none;
next({_, _, _} = Next) -> Next;
next(none) -> none;
next(_) -> error(badarg).

-spec to_list(map() | iterator()) -> [{term(), term()}].
to_list(Map) when ?OTP_RELEASE >= 26 -> pairs(Map);
to_list(Map) -> maps:'$pairs'(Map).

pairs([Pairs | '$iterator']) -> Pairs;
pairs(Source) when is_tuple(Source); Source =:= none -> unfold(Source, Source);
pairs(Map) -> maps:'$pairs'(Map).

unfold({Key, Value, Next}, Source) -> [{Key, Value} | unfold(Next, Source)];
unfold([Pairs | '$iterator'], _) -> Pairs;
unfold(none, _) -> [];
unfold(_, {_, _, _}) when ?OTP_RELEASE < 26 -> error(badarg);
unfold(_, Source) -> error({badmap, Source}).

%% The map is checked before the fun.
pairs(Map, F, Arity) ->
    Pairs = pairs(Map),
    require(is_function(F, Arity)),
    Pairs.

require(true) -> ok;
require(false) -> error(badarg).

-spec fold(fun((term(), term(), Acc) -> Acc), Acc, map() | iterator()) -> Acc.
fold(F, Initial, Map) -> lists:foldl(fun({Key, Value}, Acc) -> F(Key, Value, Acc) end, Initial, pairs(Map, F, 3)).

-spec foreach(fun((term(), term()) -> term()), map() | iterator()) -> ok.
foreach(F, Map) -> lists:foreach(fun({Key, Value}) -> F(Key, Value) end, pairs(Map, F, 2)).

-spec map(fun((term(), term()) -> term()), map() | iterator()) -> map().
map(F, Map) -> maps:from_list([{Key, F(Key, Value)} || {Key, Value} <- pairs(Map, F, 2)]).

-spec filter(fun((term(), term()) -> boolean()), map() | iterator()) -> map().
filter(Keep, Map) ->
    maps:from_list([Pair || {Key, Value} = Pair <- pairs(Map, Keep, 2),
                            case Keep(Key, Value) of true -> true; false -> false end]).

-spec filtermap(fun((term(), term()) -> boolean() | {true, term()}), map() | iterator()) -> map().
filtermap(F, Map) ->
    maps:from_list([{Key, New} || {Key, Value} <- pairs(Map, F, 2),
                                  New <- case F(Key, Value) of true -> [Value]; {true, V} -> [V]; false -> [] end]).

-spec from_keys(list(), term()) -> map().
from_keys(Keys, Value) when length(Keys) >= 0 -> maps:from_list([{Key, Value} || Key <- Keys]);
from_keys(_, _) -> error(badarg).

-spec with(list(), map()) -> map().
with(Keys, Map) ->
    require(map_size(Map) >= 0 andalso is_list(Keys)),
    maps:from_list(lists:flatmap(fun(Key) -> [{Key, map_get(Key, Map)} || is_map_key(Key, Map)] end, Keys)).

-spec without(list(), map()) -> map().
without(Keys, Map) ->
    require(map_size(Map) >= 0 andalso is_list(Keys)),
    lists:foldl(fun maps:remove/2, Map, Keys).

-spec update_with(term(), fun((term()) -> term()), map()) -> map().
update_with(Key, F, Map) ->
    require(map_size(Map) >= 0 andalso is_function(F, 1)),
    Map#{Key := F(map_get(Key, Map))}.

-spec update_with(term(), fun((term()) -> term()), term(), map()) -> map().
update_with(Key, F, Initial, Map) ->
    require(map_size(Map) >= 0 andalso is_function(F, 1)),
    case Map of
        #{Key := Value} -> Map#{Key := F(Value)};
        #{} -> Map#{Key => Initial}
    end.

-spec merge_with(fun((term(), term(), term()) -> term()), map(), map()) -> map().
merge_with(Combine, Left, Right) -> maps:merge(maps:merge(Left, Right), intersect_with(Combine, Left, Right)).

-spec intersect(map(), map()) -> map().
intersect(Left, Right) -> intersect_with(fun(_, _, Value) -> Value end, Left, Right).

-spec intersect_with(fun((term(), term(), term()) -> term()), map(), map()) -> map().
intersect_with(Combine, Left, Right) ->
    {Smaller, Larger} = case map_size(Left) < map_size(Right) of true -> {Left, Right}; false -> {Right, Left} end,
    maps:from_list([{Key, Combine(Key, map_get(Key, Left), map_get(Key, Right))}
                    || {Key, _} <- pairs(Smaller, Combine, 3), is_map_key(Key, Larger)]).

-spec groups_from_list(fun((term()) -> term()), list()) -> map().
groups_from_list(KeyOf, Xs) -> groups_from_list(KeyOf, fun(X) -> X end, Xs).

-spec groups_from_list(fun((term()) -> term()), fun((term()) -> term()), list()) -> map().
groups_from_list(KeyOf, ValueOf, Xs) when is_function(KeyOf, 1), is_function(ValueOf, 1), length(Xs) >= 0 ->
    Add = fun(X, Groups) ->
        Key = KeyOf(X),
        Groups#{Key => [ValueOf(X) | maps:get(Key, Groups, [])]}
    end,
    lists:foldr(Add, #{}, Xs);
groups_from_list(_, _, _) -> error(badarg).
