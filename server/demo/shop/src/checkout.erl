%% Takes an order from the cart to the courier.
-module(checkout).
-export([order/4]).

-include("shop.hrl").

-spec order({pid(), pid()}, member | guest, [#item{}], [string()]) ->
    {shipped | delayed, integer()} | {refused, term()}.
order({Stock, Courier}, Customer, Items, Codes) ->
    try coupon:rules(Codes) of
        Rules ->
            Total = cart:total(Items, Rules),
            Due = Total + cart:shipping(Total, Customer),
            {dispatch(Stock, Courier, Items), Due}
    catch
        throw:{bad_coupon, Why} -> {refused, Why}
    end.

-spec dispatch(pid(), pid(), [#item{}]) -> shipped | delayed.
dispatch(Stock, Courier, Items) ->
    Reserve = fun(#item{sku = Sku, count = Count}) ->
        stock:reserve(Stock, Sku, Count) =:= reserved
    end,
    case lists:all(Reserve, Items) of
        true ->
            courier:post(Courier, Items),
            shipped;
        false ->
            delayed
    end.
