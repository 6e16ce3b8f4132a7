-module(mail).
-export([send/2, label/2, greet/1, start/0, checked/1]).
-include("mail.hrl").

-spec send(term(), term()) -> term().
send(To, Body) ->
    Box = start(),
    Letter = #letter{to = To, body = Body},
    Box ! {post, self(), Letter},
    receive {ok, Receipt} -> Receipt end.

-spec start() -> pid().
start() -> spawn(fun box:loop/0).

-spec label(boolean(), boolean()) -> term().
label(Urgent, Wrapped) ->
    case Urgent of
        true -> Stamp = express;
        false -> Stamp = ?FALLBACK
    end,
    case Wrapped of
        true -> {parcel, Stamp};
        false -> {card, Stamp}
    end.

-spec greet(term()) -> term().
greet(Name) -> {"é😀", Name}.

-spec checked(term()) -> term().
checked(To) ->
    try box:check(To)
    catch
        throw:empty -> refused;
        error:Reason -> Reason
    end.
