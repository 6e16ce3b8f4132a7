-module(mail_tests).
-export([send_test/0, parcel_test/0, card_test/0]).

-spec send_test() -> term().
send_test() -> hello = mail:send(joe, hello).

-spec parcel_test() -> term().
parcel_test() -> {parcel, express} = mail:label(true, true).

-spec card_test() -> term().
card_test() -> {card, _} = mail:label(false, false).
