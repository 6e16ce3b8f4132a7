-module(shop_tests).

-include_lib("eunit/include/eunit.hrl").
-include("shop.hrl").

-define(TEA, #item{sku = tea, price = 400, count = 2}).
-define(POT, #item{sku = pot, price = 6000}).

-spec shop(map()) -> {pid(), pid()}.
shop(Shelves) ->
    {ok, Stock} = stock:start_link(Shelves),
    {Stock, courier:start()}.

guest_pays_shipping_test() ->
    {_, Courier} = Shop = shop(#{tea => 5}),
    ?assertEqual({shipped, 1295}, checkout:order(Shop, guest, [?TEA], [])),
    ?assertEqual([[?TEA]], courier:collect(Courier)).

member_saves_test() ->
    ?assertEqual({shipped, 5400}, checkout:order(shop(#{pot => 1}), member, [?POT], ["SAVE10"])).

sold_out_test() ->
    ?assertEqual({delayed, 795}, checkout:order(shop(#{}), guest, [?TEA], ["GIFT5"])).

unknown_coupon_test() ->
    ?assertEqual({refused, {unknown, "FREE"}}, checkout:order(shop(#{}), guest, [?TEA], ["FREE"])).

generous_coupon_test() ->
    ?assertThrow({bad_coupon, {too_generous, 90}}, coupon:rules(["SAVE90"])).

restock_test() ->
    {ok, Stock} = stock:start_link(#{}),
    stock:restock(Stock, tea, 3),
    ?assertEqual(3, stock:level(Stock, tea)),
    stock:stop(Stock).

waiting_client_test() ->
    {ok, Stock} = stock:start_link(#{}),
    ?assertEqual(queued, stock:reserve(Stock, tea, 2)),
    stock:restock(Stock, tea, 1),
    stock:restock(Stock, tea, 1),
    ?assertEqual(tea, receive {back_in_stock, Sku} -> Sku after 1000 -> none end).
