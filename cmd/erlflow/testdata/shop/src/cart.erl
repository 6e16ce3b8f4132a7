-module(cart).

-export([new/0, add/2, discount/2, total/1, describe/1]).
-export_type([cart/0]).

-record(cart, {prices = [] :: [integer()], off = 0 :: integer()}).
-opaque cart() :: #cart{}.

-spec new() -> cart().
new() ->
    #cart{}.

-spec add(integer(), cart()) -> cart().
add(Price, #cart{prices = Prices} = Cart) ->
    Cart#cart{prices = [Price | Prices]}.

-spec discount(integer(), cart()) -> cart().
discount(Percent, Cart) when Percent =< 100 ->
    Cart#cart{off = Percent};
discount(_, _) ->
    error(too_generous).

-spec total(cart()) -> integer().
total(#cart{prices = Prices, off = Off}) ->
    tax:add(lists:sum(Prices) * (100 - Off) div 100).

-spec describe(cart()) -> string().
describe(#cart{prices = []}) -> "<empty> & \"new\"";
describe(#cart{}) -> "filled".
