%% The selectors of package model. None fails, whatever it is given.
-module(erlflow_select).

-export([int/1, key/1, cells/1, elements/1, has/2, key_position/3, property/2, greater/2, less/2]).
-export([count/1, dropped/2, kept/2, lengths/1, keys/1, iterated_keys/1, pair_keys/1, list_keys/1]).

-include("erlflow.hrl").

-type value() :: 0..?MAX_VALUE.

-spec int(term()) -> value().
int(N) when is_integer(N), N >= 0, N =< ?MAX_VALUE -> N;
int(_) -> 0.

%% The checksum of a term's parts, each after a letter for its type. Go's Keys
%% does the same. phash2 would not do: short atoms, such as aq and ba, collide.
-spec key(term()) -> value().
key(Term) ->
    hash(Term, 0).

-spec hash(term(), value()) -> value().
hash(Atom, Sum) when is_atom(Atom) ->
    sized($a, atom_to_binary(Atom, utf8), Sum);
hash(N, Sum) when is_integer(N) ->
    sized($i, integer_to_binary(N), Sum);
hash(Bytes, Sum) when is_binary(Bytes) ->
    sized($b, Bytes, Sum);
hash([], Sum) ->
    erlang:crc32(Sum, <<"n">>);
hash([Head | Tail], Sum) ->
    hash(Tail, hash(Head, erlang:crc32(Sum, <<"c">>)));
hash(Tuple, Sum) when is_tuple(Tuple) ->
    hash(tuple_to_list(Tuple), erlang:crc32(Sum, <<"t">>));
hash(Map, Sum) when is_map(Map) ->
    Entries = lists:sum([hash(Value, key(Key)) || {Key, Value} <- maps:to_list(Map)]),
    sized($m, <<Entries:32>>, Sum);
hash(Zero, Sum) when Zero == 0 ->  % the two zeros are one key before OTP 27
    sized($f, <<0:64>>, Sum);
hash(Float, Sum) when is_float(Float) ->
    sized($f, <<Float/float>>, Sum);
hash(Bits, Sum) when is_bitstring(Bits) ->
    Padding = 8 - bit_size(Bits) rem 8,
    sized($s, <<Bits/bits, 0:Padding, Padding>>, Sum);
hash(Identifier, Sum) when is_pid(Identifier); is_port(Identifier); is_reference(Identifier) ->
    sized($r, term_to_binary(Identifier), Sum);  % phash2 reads only a few of its bits
hash(Other, Sum) ->
    sized($o, <<(erlang:phash2(Other, ?MAX_VALUE + 1)):32>>, Sum).

-spec sized(char(), binary(), value()) -> value().
sized(Type, Bytes, Sum) ->
    erlang:crc32(erlang:crc32(Sum, <<Type, (byte_size(Bytes)):32>>), Bytes).

-spec cells(term()) -> value().
cells(List) when length(List) >= 0 -> length(List);
cells(Improper) -> length(proper(Improper)).

-spec proper(term()) -> list().
proper(List) when length(List) >= 0 -> List;
proper(Improper) -> heads(Improper).

-spec heads(term()) -> list().
heads([Head | Tail]) -> [Head | heads(Tail)];
heads(_) -> [].

-spec elements(term()) -> value().
elements(Tuple) when is_tuple(Tuple) -> tuple_size(Tuple);
elements(_) -> 0.

-spec has(term(), term()) -> 0..1.
has(Key, Map) when is_map_key(Key, Map) -> 1;
has(_, _) -> 0.

-spec key_position(term(), term(), term()) -> value().
key_position(Key, N, List) ->
    key_position(Key, N, List, 1).

-spec key_position(term(), term(), term(), value()) -> value().
key_position(Key, N, [Tuple | _], At) when element(N, Tuple) == Key -> At;
key_position(Key, N, [_ | Rest], At) -> key_position(Key, N, Rest, At + 1);
key_position(_, _, _, _) -> 0.

-spec property(term(), term()) -> value().
property(Key, List) ->
    property(Key, List, 1).

-spec property(term(), term(), value()) -> value().
property(Key, [Key | _], At) when is_atom(Key) -> At;
property(Key, [{Key, _} | _], At) -> At;
property(Key, [Tuple | _], _) when element(1, Tuple) =:= Key -> 0;
property(Key, [_ | Rest], At) -> property(Key, Rest, At + 1);
property(_, _, _) -> 0.

-spec greater(term(), term()) -> 0..1.
greater(A, B) when A > B -> 1;
greater(_, _) -> 0.

-spec less(term(), term()) -> 0..1.
less(A, B) ->
    greater(B, A).

-spec count(term()) -> value().
count(Result) ->
    cells(list_of(Result)).

-spec dropped(term(), term()) -> value().
dropped(List, Result) ->
    max(cells(List) - count(Result), 0).

-spec list_of(term()) -> term().
list_of(Tuple) when tuple_size(Tuple) > 0 -> element(1, Tuple);
list_of(List) -> List.

-spec kept(term(), term()) -> [value()].
kept(List, Result) ->
    kept(List, list_of(Result), 1).

-spec kept(term(), term(), value()) -> [value()].
kept([Same | List], [Same | Kept], At) -> [At | kept(List, Kept, At + 1)];
kept([_ | List], [_ | _] = Kept, At) -> kept(List, Kept, At + 1);
kept(_, _, _) -> [].

-spec lengths(term()) -> [value()].
lengths(Lists) ->
    [cells(List) || List <- proper(Lists)].

-spec keys(term()) -> [value()].
keys(Map) when is_map(Map) -> pair_keys(maps:to_list(Map));
keys(_) -> [].

-spec iterated_keys(term()) -> [value()].
iterated_keys(Map) when is_map(Map) ->
    lists:reverse(maps:fold(fun(Key, _, Keys) -> [key(Key) | Keys] end, [], Map));
iterated_keys(_) ->
    [].

-spec pair_keys(term()) -> [value()].
pair_keys(Pairs) ->
    [pair_key(Pair) || Pair <- proper(Pairs)].

-spec pair_key(term()) -> value().
pair_key(Tuple) when tuple_size(Tuple) > 0 -> key(element(1, Tuple));
pair_key(_) -> 0.

-spec list_keys(term()) -> [value()].
list_keys(List) ->
    [key(Element) || Element <- proper(List)].
