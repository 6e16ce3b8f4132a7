-module(tax).

-export([add/1, receipt/2]).

-spec add(integer()) -> integer().
add(Net) ->
    Net + Net div 5.

-spec receipt(boolean(), integer()) -> integer().
receipt(Member, Rebate) ->
    Empty = cart:add(100, cart:new()),
    Cart =
        case Member of
            true -> cart:discount(Rebate, Empty);
            false -> Empty
        end,
    case Rebate of
        0 -> 0;
        _ -> cart:total(Cart)
    end.
