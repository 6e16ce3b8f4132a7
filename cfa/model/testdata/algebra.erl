%% The meaning of the models' algebra, over real terms.
-module(algebra).
-export([eval/2, select/2, agrees/2]).

%% args and result are those of the real call. The leaves item, acc, returned,
%% results, self and spawned are there when they have a value.
-type env() :: #{atom() => term()}.

-define(FRESH, '$fresh').

-spec eval(tuple(), env()) -> term().
eval({arg, N}, #{args := Args}) -> lists:nth(N, Args);
eval({atom, Atom}, _) -> Atom;
eval({fresh, _, []}, _) -> ?FRESH;
eval({opaque, _, [X]}, Env) -> {'$opaque', eval(X, Env)};
eval({'if', {none, _}, Either}, Env) -> [eval(X, Env) || X <- Either];
eval({'if', By, [X, Y]}, Env) ->
    case select(By, Env) of
        0 -> eval(Y, Env);
        _ -> eval(X, Env)
    end;
eval({each, _, [X, Y]}, Env) -> [eval(Y, Env#{item => Item}) || Item <- eval(X, Env)];
eval({Leaf, _, []}, Env) -> maps:get(Leaf, Env);
eval({Op, By, Kids}, Env) -> operate(Op, select(By, Env), [eval(Kid, Env) || Kid <- Kids]).

-spec operate(atom(), term(), [term()]) -> term().
operate(tuple, _, Kids) -> list_to_tuple(Kids);
operate(element, I, [X]) when I =< tuple_size(X) -> element(I, X);
operate(element, _, _) -> ?FRESH;
operate(set_element, I, [X, Y]) -> setelement(I, X, Y);
operate(elements, N, [X]) -> [element(I, X) || I <- lists:seq(1, N)];
operate(from_elements, N, [X]) -> list_to_tuple(take(N, X));
operate(cons, _, [X, ?FRESH]) -> [X];
operate(cons, _, [X, Y]) -> [X | Y];
operate(nth, none, [X]) -> X;
operate(nth, I, [X]) when I > 0 -> hd(drop(I - 1, X));
operate(nth, 0, _) -> ?FRESH;
operate(drop, N, [X]) -> drop(N, X);
operate(take, N, [X]) -> take(N, X);
operate(append, N, [X, Y]) -> take(N, X) ++ Y;
operate(reverse, N, [X]) -> lists:reverse(take(N, X));
operate(pick, Positions, [X]) -> [E || {I, E} <- numbered(X), lists:member(I, Positions)];
operate(omit, Positions, [X]) -> [E || {I, E} <- numbered(X), not lists:member(I, lists:flatten([Positions]))];
operate(replace, Position, [X, Y]) -> [if I =:= Position -> Y; true -> E end || {I, E} <- numbered(X)];
operate(concat, none, [X]) -> X;
operate(concat, Lengths, [X]) -> concat(Lengths, X);
operate(zip, _, [X, Y]) -> lists:zip(X, Y);
operate(repeat, N, [X]) -> [X || _ <- lists:seq(1, N)];
operate(get, {keys, [Key]}, [X]) when is_map_key(Key, X) -> map_get(Key, X);
operate(get, _, _) -> ?FRESH;
operate(put, {keys, [Key]}, [X, Key, Z]) -> X#{Key => Z};
operate(remove, {keys, Keys}, [X]) -> maps:without(Keys, X);
operate(retain, {keys, Keys}, [X]) -> {'$within', maps:with(Keys, X)};
operate(merge, {keys, Keys}, [X, Y]) -> lists:foldl(fun(Key, Map) -> Map#{Key => map_get(Key, Y)} end, X, Keys);
operate(pairs, {keys, Keys}, [X]) -> [{Key, map_get(Key, X)} || Key <- Keys];
operate(from_pairs, {keys, Keys}, [X]) -> maps:from_list([{Key, Value} || {Key, {_, Value}} <- lists:zip(Keys, X)]);
operate(whereis, _, [{global, Name}]) -> global:whereis_name(Name);
operate(whereis, _, [Name]) -> whereis(Name);
operate(make_fun, _, [M, F, A]) -> fun M:F/A.

-spec select(tuple(), env()) -> term().
select({const, N}, _) -> N;
select({const_key, Atom}, _) -> {keys, [Atom]};
select({accepted, []}, #{calls := Calls}) -> [I || {I, {_, true}} <- numbered(Calls)];
select({Kind, Positions}, #{args := Args, result := Result}) ->
    selector(Kind, [lists:nth(N, Args) || N <- Positions], Result).

-spec selector(atom(), [term()], term()) -> term().
selector(none, [], _) -> none;
selector(int, [A], _) when is_integer(A), A >= 0 -> A;
selector(int, _, _) -> 0;
selector(key, [A], _) -> {keys, [A]};
selector(length, [A], _) -> cells(A);
selector(size, [A], _) -> tuple_size(A);
selector(has, [A, B], _) -> bit(is_map_key(A, B));
selector(key_position, [A, B, C], _) -> position(fun(E) -> is_tuple(E) andalso B =< tuple_size(E) andalso element(B, E) == A end, C);
selector(property, [A, B], _) -> position(fun(E) -> E =:= A andalso is_atom(E) orelse is_tuple(E) andalso tuple_size(E) > 0 andalso element(1, E) =:= A end, B, pair);
selector(greater, [A, B], _) -> bit(A > B);
selector(less, [A, B], _) -> bit(A < B);
selector(count, [], Result) -> cells(list_of(Result));
selector(dropped, [A], Result) -> cells(A) - cells(list_of(Result));
selector(kept, [A], Result) -> kept(numbered(A), list_of(Result));
selector(lengths, [A], _) -> [cells(E) || E <- A];
selector(keys, [A], _) -> {keys, [Key || {Key, _} <- maps:to_list(A)]};
selector(iterated_keys, [A], _) -> {keys, lists:reverse(maps:fold(fun(Key, _, Keys) -> [Key | Keys] end, [], A))};
selector(pair_keys, [A], _) -> {keys, [element(1, E) || E <- A]};
selector(list_keys, [A], _) -> {keys, A}.

%% Whether a real value is what a model gave. An opaque value only has to hold all of the real one's markers.
-spec agrees(term(), term()) -> boolean().
agrees(?FRESH, _) -> true;
agrees({'$opaque', Model}, Real) -> lists:usort(markers(Real)) -- markers(Model) =:= [];
agrees({'$within', Model}, Real) -> maps:with(maps:keys(Real), Model) =:= Real;
agrees([M | Model], [R | Real]) -> agrees(M, R) andalso agrees(Model, Real);
agrees(Model, Real) when is_tuple(Model), is_tuple(Real) -> agrees(tuple_to_list(Model), tuple_to_list(Real));
agrees(Model, Real) -> Model =:= Real.

-spec markers(term()) -> [term()].
markers([H | T]) -> markers(H) ++ markers(T);
markers(Tuple) when is_tuple(Tuple) -> markers(tuple_to_list(Tuple));
markers(Map) when is_map(Map) -> markers(maps:to_list(Map));
markers(Leaf) -> [Leaf || is_binary(Leaf) orelse is_pid(Leaf)].

-spec position(fun((term()) -> boolean()), list()) -> non_neg_integer().
position(Test, List) -> hd([I || {I, E} <- numbered(List), Test(E)] ++ [0]).

-spec position(fun((term()) -> boolean()), list(), pair) -> non_neg_integer().
position(Test, List, pair) ->
    I = position(Test, List),
    case I > 0 andalso lists:nth(I, List) of
        Other when is_tuple(Other), tuple_size(Other) =/= 2 -> 0;
        _ -> I
    end.

-spec kept([{pos_integer(), term()}], list()) -> [pos_integer()].
kept([{I, E} | List], [E | Result]) -> [I | kept(List, Result)];
kept([_ | List], Result) -> kept(List, Result);
kept([], _) -> [].

%% The last list is shared, and so may be any term.
-spec concat([non_neg_integer()], list()) -> term().
concat([], []) -> [];
concat([_], [Last]) -> Last;
concat([N | Lengths], [List | Lists]) -> take(N, List) ++ concat(Lengths, Lists).

-spec list_of(term()) -> term().
list_of(Result) when is_tuple(Result) -> element(1, Result);
list_of(Result) -> Result.

-spec cells(term()) -> non_neg_integer().
cells([_ | T]) -> 1 + cells(T);
cells(_) -> 0.

-spec take(non_neg_integer(), term()) -> list().
take(N, [H | T]) when N > 0 -> [H | take(N - 1, T)];
take(_, _) -> [].

-spec drop(non_neg_integer(), term()) -> term().
drop(0, List) -> List;
drop(N, [_ | T]) -> drop(N - 1, T).

-spec numbered(list()) -> [{pos_integer(), term()}].
numbered(List) -> lists:zip(lists:seq(1, length(List)), List).

-spec bit(boolean()) -> 0 | 1.
bit(true) -> 1;
bit(false) -> 0.
