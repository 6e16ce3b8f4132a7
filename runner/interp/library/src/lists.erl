%% The part of lists that is not in package bif. Funs are called in OTP's order,
%% but for the comparisons of a sort.
-module(lists).
-export([all/2, any/2, append/1, concat/1, delete/2, droplast/1, dropwhile/2, enumerate/1, enumerate/2,
         filter/2, filtermap/2, flatlength/1, flatmap/2, foldl/3, foldr/3, foreach/2, join/2,
         keydelete/3, keymap/3, keymerge/3, keyreplace/4, keysort/2, keystore/4, keytake/3, last/1,
         map/2, mapfoldl/3, mapfoldr/3, max/1, merge/1, merge/2, merge/3, merge3/3, min/1, nth/2, nthtail/2,
         partition/2, prefix/2, reverse/1, search/2, seq/2, seq/3, sort/2, split/2, splitwith/2,
         sublist/2, sublist/3, suffix/2, sum/1, takewhile/2, ukeysort/2, umerge/1, umerge/2, uniq/1, uniq/2,
         unzip/1, unzip3/1, usort/2, zip/2, zip3/3, zipwith/3, zipwith3/4]).
-if(?OTP_RELEASE >= 26).
-export([enumerate/3, zip/3, zipwith/4]).
-endif.

-type predicate(T) :: fun((T) -> boolean()).
-type order(T) :: fun((T, T) -> boolean()).

%% OTP's traversals fail in this way on an argument that is no list at all.
-define(LIST(L), case L of [_ | _] -> L; [] -> L end).

-define(BEYOND_FIRST(N), N > 1, (is_integer(N) orelse ?OTP_RELEASE < 27)).

%%% Taking lists apart

-spec nth(pos_integer(), [T]) -> T.
nth(1, [X | _]) -> X;
nth(N, [_ | Xs]) when ?BEYOND_FIRST(N) -> nth(N - 1, Xs).

-spec nthtail(non_neg_integer(), [T]) -> [T].
nthtail(1, [_ | Xs]) -> Xs;
nthtail(N, [_ | Xs]) when ?BEYOND_FIRST(N) -> nthtail(N - 1, Xs);
nthtail(0, Xs) when is_list(Xs) -> Xs.

-spec last([T, ...]) -> T.
last([X]) -> X;
last([_ | Xs]) -> last(Xs).

-spec droplast([T, ...]) -> [T].
droplast([_]) -> [];
droplast([X | Xs]) -> [X | droplast(Xs)].

-spec sublist([T], non_neg_integer()) -> [T].
sublist(Xs, N) when is_list(Xs), is_integer(N), N >= 0 -> first(Xs, N).

first(_, 0) -> [];
first([X | Xs], N) -> [X | first(Xs, N - 1)];
first([], _) -> [].

-spec sublist([T], pos_integer(), non_neg_integer()) -> [T].
sublist(Xs, 1, N) -> sublist(Xs, N);
sublist([], Start, _) when is_integer(Start), Start > 1 -> [];
sublist([_ | Xs], Start, N) when is_integer(Start), Start > 1 -> sublist(Xs, Start - 1, N).

-spec split(non_neg_integer(), [T]) -> {[T], [T]}.
split(N, Xs) when is_integer(N), N >= 0, is_list(Xs) -> split_off(N, Xs, []);
split(_, _) -> error(badarg).

split_off(0, Xs, Front) -> {reverse(Front), Xs};
split_off(N, [X | Xs], Front) -> split_off(N - 1, Xs, [X | Front]);
split_off(_, [], _) -> error(badarg).

-spec delete(T, [T]) -> [T].
delete(X, [X | Xs]) -> Xs;
delete(X, [Other | Xs]) -> [Other | delete(X, Xs)];
delete(_, []) -> [].

-spec prefix([T], [T]) -> boolean().
prefix([X | Xs], [X | Ys]) -> prefix(Xs, Ys);
prefix(Xs, Ys) when is_list(Xs), is_list(Ys) -> Xs =:= [].

-spec suffix([T], [T]) -> boolean().
suffix(Xs, Ys) ->
    Extra = length(Ys) - length(Xs),
    Extra >= 0 andalso Xs =:= nthtail(Extra, Ys).

-spec sum([number()]) -> number().
sum(Xs) -> fold(fun(X, Sum) -> Sum + X end, 0, Xs).

-spec min([T, ...]) -> T.
min([X | Xs]) -> fold(fun(Y, Least) -> min(Least, Y) end, X, Xs).

-spec max([T, ...]) -> T.
max([X | Xs]) -> fold(fun(Y, Greatest) -> max(Greatest, Y) end, X, Xs).

-spec flatlength(list()) -> non_neg_integer().
flatlength(Deep) -> length(lists:flatten(Deep)).

%%% Building lists

-spec reverse([T]) -> [T].
reverse([]) -> [];
reverse([X]) -> [X];
reverse([X, Y | Xs]) -> lists:reverse(Xs, [Y, X]).

-spec append([[T]]) -> [T].
append([]) -> [];
append([Last]) -> Last;
append([Xs | More]) -> Xs ++ append(More).

-spec concat([atom() | number() | string()]) -> string().
concat(Things) -> flatmap(fun text/1, Things).

text(X) when is_list(X) -> X;
text(X) when is_atom(X) -> atom_to_list(X);
text(X) when is_integer(X) -> integer_to_list(X);
text(X) when is_float(X) -> float_to_list(X).

-spec join(T, [T]) -> [T].
join(_, []) -> [];
join(_, [X]) -> [X];
join(Separator, [X | Xs]) -> [X, Separator | join(Separator, Xs)].

-spec seq(integer(), integer()) -> [integer()].
seq(From, To) when is_integer(From), is_integer(To), From - 1 =< To -> count_down(To - From + 1, To, 1, []).

-spec seq(integer(), integer(), integer()) -> [integer()].
seq(From, From, 0) when is_integer(From) -> [From];
seq(From, To, Step) when is_integer(From), is_integer(To), is_integer(Step), Step =/= 0,
                         (To - From + Step) * Step >= 0 ->
    N = (To - From + Step) div Step,
    count_down(N, From + (N - 1) * Step, Step, []);
seq(_, _, _) -> error(badarg).

count_down(0, _, _, Xs) -> Xs;
count_down(N, X, Step, Xs) -> count_down(N - 1, X - Step, Step, [X | Xs]).

-spec enumerate([T]) -> [{integer(), T}].
enumerate(Xs) -> enumerate(1, Xs).

-spec enumerate(integer(), [T]) -> [{integer(), T}].
enumerate(First, Xs) -> enumerate(First, 1, Xs).

-spec enumerate(integer(), integer(), [T]) -> [{integer(), T}].
enumerate(I, Step, [X | Xs]) when is_integer(I), is_integer(Step) -> [{I, X} | enumerate(I + Step, Step, Xs)];
enumerate(I, Step, []) when is_integer(I), is_integer(Step) -> [].

-spec zip([A], [B]) -> [{A, B}].
zip([X | Xs], [Y | Ys]) -> [{X, Y} | zip(Xs, Ys)];
zip([], []) -> [].

-spec zip([A], [B], fail | trim | {pad, {A, B}}) -> [{A, B}].
zip(Xs, Ys, How) -> zipwith(fun(X, Y) -> {X, Y} end, Xs, Ys, How).

-spec zip3([A], [B], [C]) -> [{A, B, C}].
zip3(Xs, Ys, Zs) -> zipwith3(fun(X, Y, Z) -> {X, Y, Z} end, Xs, Ys, Zs).

-spec zipwith(fun((A, B) -> T), [A], [B]) -> [T].
zipwith(F, Xs, Ys) -> zipwith(F, Xs, Ys, fail).

-spec zipwith(fun((A, B) -> T), [A], [B], fail | trim | {pad, {A, B}}) -> [T].
zipwith(F, [X | Xs], [Y | Ys], How) -> [F(X, Y) | zipwith(F, Xs, Ys, How)];
zipwith(F, [], [], How) when is_function(F, 2), How =:= fail orelse element(1, How) =:= pad -> [];
zipwith(F, Xs, Ys, trim) when is_function(F, 2), is_list(Xs), is_list(Ys) -> [];
zipwith(F, [], [_ | _] = Ys, {pad, {X, _}} = How) -> zipwith(F, [X], Ys, How);
zipwith(F, [_ | _] = Xs, [], {pad, {_, Y}} = How) -> zipwith(F, Xs, [Y], How).

-spec zipwith3(fun((A, B, C) -> T), [A], [B], [C]) -> [T].
zipwith3(F, [X | Xs], [Y | Ys], [Z | Zs]) -> [F(X, Y, Z) | zipwith3(F, Xs, Ys, Zs)];
zipwith3(F, [], [], []) when is_function(F, 3) -> [].

-spec unzip([{A, B}]) -> {[A], [B]}.
unzip(Pairs) -> foldr(fun({X, Y}, {Xs, Ys}) -> {[X | Xs], [Y | Ys]} end, {[], []}, Pairs).

-spec unzip3([{A, B, C}]) -> {[A], [B], [C]}.
unzip3(Triples) -> foldr(fun({X, Y, Z}, {Xs, Ys, Zs}) -> {[X | Xs], [Y | Ys], [Z | Zs]} end, {[], [], []}, Triples).

%%% Traversals

-spec foreach(fun((T) -> term()), [T]) -> ok.
foreach(F, Xs) when is_function(F, 1) -> each(F, Xs).

each(F, [X | Xs]) -> F(X), each(F, Xs);
each(_, []) -> ok.

-spec map(fun((A) -> B), [A]) -> [B].
map(F, Xs) when is_function(F, 1) -> mapped(F, ?LIST(Xs)).

mapped(F, [X | Xs]) -> [F(X) | mapped(F, Xs)];
mapped(_, []) -> [].

-spec flatmap(fun((A) -> [B]), [A]) -> [B].
flatmap(F, [X | Xs]) when is_function(F, 1) -> F(X) ++ flatmap(F, Xs);
flatmap(F, []) when is_function(F, 1) -> [].

-spec foldl(fun((T, Acc) -> Acc), Acc, [T]) -> Acc.
foldl(F, Acc, Xs) when is_function(F, 2) -> fold(F, Acc, ?LIST(Xs)).

fold(F, Acc, [X | Xs]) -> fold(F, F(X, Acc), Xs);
fold(_, Acc, []) -> Acc.

-spec foldr(fun((T, Acc) -> Acc), Acc, [T]) -> Acc.
foldr(F, Acc, [X | Xs]) when is_function(F, 2) -> F(X, foldr(F, Acc, Xs));
foldr(F, Acc, []) when is_function(F, 2) -> Acc.

-spec mapfoldl(fun((A, Acc) -> {B, Acc}), Acc, [A]) -> {[B], Acc}.
mapfoldl(F, Acc, Xs) when is_function(F, 2) ->
    {Ys, Last} = fold(threading(F), {[], Acc}, Xs),
    {reverse(Ys), Last}.

-spec mapfoldr(fun((A, Acc) -> {B, Acc}), Acc, [A]) -> {[B], Acc}.
mapfoldr(F, Acc, Xs) when is_function(F, 2) -> foldr(threading(F), {[], Acc}, Xs).

threading(F) ->
    fun(X, {Ys, Acc}) ->
        {Y, Next} = F(X, Acc),
        {[Y | Ys], Next}
    end.

-spec filter(predicate(T), [T]) -> [T].
filter(Keep, Xs) when is_function(Keep, 1) -> [X || X <- Xs, erlflow:accepted(Keep, Keep(X))].

-spec filtermap(fun((A) -> boolean() | {true, B}), [A]) -> [A | B].
filtermap(F, Xs) when is_function(F, 1) ->
    flatmap(fun(X) -> case F(X) of true -> [X]; {true, Y} -> [Y]; false -> [] end end, Xs).

-spec partition(predicate(T), [T]) -> {[T], [T]}.
partition(Test, Xs) when is_function(Test, 1) ->
    Sort = fun(X, {In, Out}) -> case erlflow:accepted(Test, Test(X)) of true -> {[X | In], Out}; false -> {In, [X | Out]} end end,
    {Yes, No} = fold(Sort, {[], []}, Xs),
    {reverse(Yes), reverse(No)}.

-spec all(predicate(T), [T]) -> boolean().
all(Test, Xs) when is_function(Test, 1) -> skip(Test, true, ?LIST(Xs)) =:= [].

-spec any(predicate(T), [T]) -> boolean().
any(Test, Xs) when is_function(Test, 1) -> skip(Test, false, ?LIST(Xs)) =/= [].

-spec search(predicate(T), [T]) -> {value, T} | false.
search(Test, Xs) when is_function(Test, 1) ->
    case skip(Test, false, Xs) of
        [X | _] -> {value, X};
        [] -> false
    end.

-spec dropwhile(predicate(T), [T]) -> [T].
dropwhile(Test, Xs) when is_function(Test, 1) -> skip(Test, true, Xs).

skip(Test, While, [X | Rest] = Xs) ->
    case Test(X) of
        While -> skip(Test, While, Rest);
        Other when is_boolean(Other) -> Xs
    end;
skip(_, _, []) -> [].

-spec takewhile(predicate(T), [T]) -> [T].
takewhile(Test, Xs) -> element(1, splitwith(Test, Xs)).

-spec splitwith(predicate(T), [T]) -> {[T], [T]}.
splitwith(Test, Xs) when is_function(Test, 1) -> split_while(Test, Xs, []).

split_while(Test, [X | Rest] = Xs, Front) ->
    case Test(X) of
        true -> split_while(Test, Rest, [X | Front]);
        false -> {reverse(Front), Xs}
    end;
split_while(_, [], Front) -> {reverse(Front), []}.

-spec uniq([T]) -> [T].
uniq(Xs) -> uniq(fun(X) -> X end, Xs).

-spec uniq(fun((T) -> term()), [T]) -> [T].
uniq(KeyOf, Xs) when is_function(KeyOf, 1) -> unseen(KeyOf, Xs, #{}).

unseen(KeyOf, [X | Xs], Seen) ->
    case KeyOf(X) of
        Key when is_map_key(Key, Seen) -> unseen(KeyOf, Xs, Seen);
        Key -> [X | unseen(KeyOf, Xs, Seen#{Key => []})]
    end;
unseen(_, [], _) -> [].

%%% Lists of tuples

-spec keytake(term(), pos_integer(), [T]) -> {value, tuple(), [T]} | false.
keytake(Key, N, Xs) ->
    case locate(Key, N, Xs, []) of
        {Front, [X | Rest]} -> {value, X, lists:reverse(Front, Rest)};
        {_, []} -> false
    end.

-spec keydelete(term(), pos_integer(), [T]) -> [T].
keydelete(Key, N, Xs) -> substitute(Key, N, Xs, [], []).

-spec keyreplace(term(), pos_integer(), [T], tuple()) -> [T].
keyreplace(Key, N, Xs, New) when is_tuple(New) -> substitute(Key, N, Xs, [New], []).

-spec keystore(term(), pos_integer(), [T], tuple()) -> [T].
keystore(Key, N, Xs, New) when is_tuple(New) -> substitute(Key, N, Xs, [New], [New]).

substitute(Key, N, Xs, IfFound, Otherwise) ->
    case locate(Key, N, Xs, []) of
        {Front, [_ | Rest]} -> lists:reverse(Front, IfFound ++ Rest);
        {Front, []} -> lists:reverse(Front, Otherwise)
    end.

locate(Key, N, [X | _] = Xs, Front) when element(N, X) == Key -> {Front, Xs};
locate(Key, N, [X | Xs], Front) -> locate(Key, N, Xs, [X | Front]);
locate(_, N, [], Front) when is_integer(N), N > 0 -> {Front, []}.

-spec keymap(fun((term()) -> term()), pos_integer(), [tuple()]) -> [tuple()].
keymap(F, N, [X | Xs]) -> [setelement(N, X, F(element(N, X))) | keymap(F, N, Xs)];
keymap(F, N, []) when is_function(F, 1), is_integer(N), N > 0 -> [].

-spec keysort(pos_integer(), [tuple()]) -> [tuple()].
keysort(N, Xs) -> sort(by_element(N), ?LIST(Xs)).

-spec ukeysort(pos_integer(), [tuple()]) -> [tuple()].
ukeysort(N, Xs) -> usort(by_element(N), ?LIST(Xs)).

-spec keymerge(pos_integer(), [tuple()], [tuple()]) -> [tuple()].
keymerge(N, Xs, Ys) -> merge(by_element(N), Xs, Ys).

by_element(N) when is_integer(N), N > 0 -> fun(X, Y) -> element(N, X) =< element(N, Y) end.

%%% Sorting

-spec sort(order(T), [T]) -> [T].
sort(Before, Xs) when is_function(Before, 2); length(Xs) > 1 -> merge_all(Before, mapped(fun(X) -> [X] end, Xs)).

-spec usort(order(T), [T]) -> [T].
usort(Before, Xs) when is_function(Before, 2) -> distinct(Before, sort(Before, Xs)).

distinct(Before, [X, Y | Xs]) ->
    case Before(Y, X) of
        true -> distinct(Before, [X | Xs]);
        false -> [X | distinct(Before, [Y | Xs])]
    end;
distinct(_, Xs) -> Xs.

-spec merge([[T]]) -> [T].
merge(Lists) -> merge_all(fun erlang:'=<'/2, Lists).

-spec merge([T], [T]) -> [T].
merge(Xs, Ys) -> merge(fun erlang:'=<'/2, Xs, Ys).

-spec merge(order(T), [T], [T]) -> [T].
merge(Before, [X | Xs] = Left, [Y | Ys] = Right) ->
    case Before(X, Y) of
        true -> [X | merge(Before, Xs, Right)];
        false -> [Y | merge(Before, Left, Ys)]
    end;
merge(_, [], Ys) when is_list(Ys) -> Ys;
merge(_, Xs, []) when is_list(Xs) -> Xs.

-spec merge3([T], [T], [T]) -> [T].
merge3(Xs, Ys, Zs) -> merge([Xs, Ys, Zs]).

-spec umerge([[T]]) -> [T].
umerge(Lists) -> distinct(fun erlang:'=<'/2, merge(Lists)).

-spec umerge([T], [T]) -> [T].
umerge(Xs, Ys) -> umerge([Xs, Ys]).

merge_all(_, []) -> [];
merge_all(_, [Xs]) -> Xs;
merge_all(Before, Lists) -> merge_all(Before, merge_pairs(Before, Lists)).

merge_pairs(Before, [Xs, Ys | Lists]) -> [merge(Before, Xs, Ys) | merge_pairs(Before, Lists)];
merge_pairs(_, Lists) when length(Lists) < 2 -> Lists.
