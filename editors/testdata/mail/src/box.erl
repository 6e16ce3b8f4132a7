-module(box).
-export([loop/0, check/1]).
-include("mail.hrl").

-spec loop() -> term().
loop() ->
    receive
        stop -> ok;
        {post, From, #letter{body = Text}} ->
            From ! {ok, Text}
    end.

-spec check(term()) -> term().
check([]) -> throw(empty);
check(Address) -> Address.
