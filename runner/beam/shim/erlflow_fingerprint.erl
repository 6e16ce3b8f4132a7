%% Tells a copy of a message from other terms, in bounded time.
%%
%% To send a literal or a large binary takes no time for its size. So of a heavy term only an outline is read.
-module(erlflow_fingerprint).

-export([of_term/1]).

-include("erlflow.hrl").
-include("erlflow_model.hrl").

%% A term is heavy if it has more parts than this. A word of a binary is a part.
-define(PARTS, 4096).
%% What an outline has of each structure, and of either end of a binary.
-define(WIDTH, 32).
-define(BINARY_END, 512).

-spec of_term(term()) -> 0..?MAX_VALUE.
of_term(Message) when ?IS_ENVELOPE(Message) ->
    of_term(element(tuple_size(Message), Message));
of_term(Term) ->
    case spend(Term, ?PARTS) < 0 of
        true -> erlang:phash2(outline(Term, ?PARTS), ?MAX_VALUE + 1);
        false -> erlang:phash2(Term, ?MAX_VALUE + 1)
    end.

%% Takes a term's parts from a budget, and stops once that is negative.
-spec spend(term(), integer()) -> integer().
spend(_, Budget) when Budget < 0 -> Budget;
spend([Head | Tail], Budget) -> spend(Tail, spend(Head, Budget - 1));
spend(Tuple, Budget) when is_tuple(Tuple) -> spend_elements(Tuple, tuple_size(Tuple), Budget - tuple_size(Tuple));
spend(Map, Budget) when map_size(Map) > Budget -> -1;
spend(Map, Budget) when is_map(Map) -> spend(maps:values(Map), spend(maps:keys(Map), Budget));
spend(Bits, Budget) when is_bitstring(Bits) -> Budget - byte_size(Bits) div 8;
spend(Fun, Budget) when is_function(Fun) -> spend(erlang:fun_info(Fun, env), Budget);
spend(_, Budget) -> Budget.

-spec spend_elements(tuple(), non_neg_integer(), integer()) -> integer().
spend_elements(_, At, Budget) when At =:= 0; Budget < 0 -> Budget;
spend_elements(Tuple, At, Budget) -> spend_elements(Tuple, At - 1, spend(element(At, Tuple), Budget)).

-spec outline(term(), non_neg_integer()) -> term().
outline(_, 0) ->
    [];
outline([_ | _] = List, Budget) ->
    outlines(first_elements(List, ?WIDTH), Budget);
outline(Tuple, Budget) when is_tuple(Tuple) ->
    {tuple_size(Tuple), outlines([element(At, Tuple) || At <- lists:seq(1, min(tuple_size(Tuple), ?WIDTH))], Budget)};
outline(Map, Budget) when is_map(Map) ->
    {map_size(Map), outlines(first_entries(maps:next(maps:iterator(Map)), ?WIDTH), Budget)};
outline(Bits, _) when byte_size(Bits) > 2 * ?BINARY_END ->
    Middle = bit_size(Bits) - 2 * 8 * ?BINARY_END,
    <<First:?BINARY_END/binary, _:Middle/bits, Last/bits>> = Bits,
    {First, Middle, Last};
outline(Fun, Budget) when is_function(Fun) ->
    {erlang:fun_info_mfa(Fun), outline(erlang:fun_info(Fun, env), Budget)};
outline(Other, _) ->
    Other.

%% The parts share the budget, so that a large one does not hide those after it.
-spec outlines([term()], pos_integer()) -> [term()].
outlines(Parts, Budget) ->
    [outline(Part, (Budget - 1) div length(Parts)) || Part <- Parts].

-spec first_elements(term(), non_neg_integer()) -> [term()].
first_elements([Head | Tail], Count) when Count > 0 -> [Head | first_elements(Tail, Count - 1)];
first_elements(_, _) -> [].

-spec first_entries({term(), term(), maps:iterator()} | none, non_neg_integer()) -> [term()].
first_entries({Key, Value, Rest}, Count) when Count > 0 -> [Key, Value | first_entries(maps:next(Rest), Count - 1)];
first_entries(_, _) -> [].
