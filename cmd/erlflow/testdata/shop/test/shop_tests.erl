-module(shop_tests).

-include_lib("eunit/include/eunit.hrl").

-spec member_test() -> ok.
member_test() ->
    ?assertEqual(0, tax:receipt(true, 0)).

-spec guest_test() -> ok.
guest_test() ->
    ?assertEqual(120, tax:receipt(false, 10)).
