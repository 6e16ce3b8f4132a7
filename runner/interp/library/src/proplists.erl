-module(proplists).
-export([append_values/2, compact/1, delete/2, from_map/1, get_all_values/2, get_bool/2, get_keys/1,
         get_value/2, get_value/3, is_defined/2, lookup/2, lookup_all/2, property/1, property/2,
         split/2, substitute_aliases/2, to_map/1, unfold/1]).

-define(HAS_KEY(Entry, Key), (is_atom(Entry) andalso Entry =:= Key) orelse element(1, Entry) =:= Key).

-spec property(term()) -> term().
property({Key, true}) when is_atom(Key) -> Key;
property(Entry) -> Entry.

-spec property(term(), term()) -> atom() | {term(), term()}.
property(Key, Value) -> property({Key, Value}).

-spec unfold(list()) -> list().
unfold(List) -> lists:flatmap(fun(Entry) -> [unfolded(Entry)] end, List).

unfolded(Key) when is_atom(Key) -> {Key, true};
unfolded(Entry) -> Entry.

-spec compact(list()) -> list().
compact(List) -> [property(Entry) || Entry <- List].

-spec lookup(term(), list()) -> tuple() | none.
lookup(Key, [Entry | _]) when ?HAS_KEY(Entry, Key) -> unfolded(Entry);
lookup(Key, [_ | List]) -> lookup(Key, List);
lookup(_, []) -> none.

-spec lookup_all(term(), list()) -> [tuple()].
lookup_all(Key, [Entry | List]) when ?HAS_KEY(Entry, Key) -> [unfolded(Entry) | lookup_all(Key, List)];
lookup_all(Key, [_ | List]) -> lookup_all(Key, List);
lookup_all(_, []) -> [].

-spec delete(term(), list()) -> list().
delete(Key, [Entry | List]) when ?HAS_KEY(Entry, Key) -> delete(Key, List);
delete(Key, [Entry | List]) -> [Entry | delete(Key, List)];
delete(_, []) -> [].

-spec is_defined(term(), list()) -> boolean().
is_defined(Key, List) -> lookup(Key, List) =/= none.

-spec get_value(term(), list()) -> term().
get_value(Key, List) -> get_value(Key, List, undefined).

-spec get_value(term(), list(), term()) -> term().
get_value(Key, List, Default) ->
    case lookup(Key, List) of
        {_, Value} -> Value;
        _ -> Default
    end.

-spec get_bool(term(), list()) -> boolean().
get_bool(Key, List) -> get_value(Key, List) =:= true.

-spec get_all_values(term(), list()) -> list().
get_all_values(Key, List) -> [Value || {_, Value} <- lookup_all(Key, List)].

-spec append_values(term(), list()) -> list().
append_values(Key, List) ->
    lists:flatmap(fun(Values) when is_list(Values) -> Values; (Value) -> [Value] end, get_all_values(Key, List)).

-spec get_keys(list()) -> list().
get_keys(List) -> lists:uniq([element(1, Entry) || Entry <- unfold(List), tuple_size(Entry) > 0]).

-spec split(list(), list()) -> {[list()], list()}.
split(List, Keys) ->
    Tests = [fun(Entry) -> is_defined(Key, [Entry]) end || Key <- Keys],
    {Wanted, Rest} = lists:partition(fun(Entry) -> lists:any(fun(Has) -> Has(Entry) end, Tests) end, List),
    {[lists:filter(Has, Wanted) || Has <- Tests], Rest}.

-spec substitute_aliases([{term(), term()}], list()) -> list().
substitute_aliases(Aliases, List) -> [renamed(Aliases, Entry) || Entry <- List].

renamed([{Old, New} | _], Entry) when ?HAS_KEY(Entry, Old) -> property(setelement(1, unfolded(Entry), New));
renamed([{_, _} | Aliases], Entry) -> renamed(Aliases, Entry);
renamed([], Entry) -> Entry.

-spec to_map(list()) -> map().
to_map(List) ->
    Add = fun({Key, Value}, Map) -> Map#{Key => Value};
             (Entry, Map) when tuple_size(Entry) > 0 -> maps:remove(element(1, Entry), Map);
             (_, Map) -> Map
          end,
    lists:foldr(Add, #{}, unfold(List)).

-spec from_map(map()) -> [{term(), term()}].
from_map(Map) -> maps:to_list(Map).
