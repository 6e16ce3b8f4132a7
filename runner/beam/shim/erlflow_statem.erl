%% Keeps the queue of events that gen_statem keeps, since those come to a callback by no message.
-module(erlflow_statem).

-export([new/0, take/5, follow/4, actions/1, reply/1, from/1]).
-export_type([events/0]).

-include("erlflow_markers.hrl").
-include("erlflow_model.hrl").

-type event() :: {Type :: term(), Content :: term(), erlflow_tag:origin()}.

-record(events, {
    current = none :: event() | none,
    queued = [] :: [event()],
    postponed = [] :: [event()]  % the newest first
}).

-opaque events() :: #events{}.

-spec new() -> events().
new() ->
    #events{}.

%% Returns the channel and the origin of an event, given the origin of the last message.
%% Without the state that the last callback left, plain code has run, and the queue is unknown.
-spec take(term(), term(), erlflow_tag:origin(), Confirmed :: boolean(), events()) -> {non_neg_integer(), erlflow_tag:origin(), events()}.
take(Type, Content, Tag, false, _) ->
    take(Type, Content, Tag, true, new());
take(enter, _, _, true, Events) ->
    {?NO_CHANNEL, ?UNKNOWN, Events};
take(Type, Content, Tag, true, #events{queued = Queued} = Events) ->
    IsOther = fun({OtherType, OtherContent, _}) -> OtherType =/= Type orelse not erts_debug:same(OtherContent, Content) end,
    [{_, _, Origin} = Event | Rest] =
        case lists:dropwhile(IsOther, Queued) of
            [] -> [{Type, Content, Tag}];
            Found -> Found
        end,
    {channel(Type), Origin, Events#events{current = Event, queued = Rest}}.

-spec channel(term()) -> non_neg_integer().
channel(?CALL_EVENT(_)) -> ?CALL;
channel(?CAST_EVENT) -> ?CAST;
channel(?INFO_EVENT) -> ?INFO;
channel(_) -> ?NO_CHANNEL.

%% Does what a callback's actions and its change of state do to the queue. It tells whether they postpone the event.
-spec follow([term()], term(), term(), events()) -> {boolean(), events()}.
follow([], _, _, #events{postponed = []} = Events) ->
    {false, Events#events{current = none}};
follow(Actions, OldState, NewState, #events{current = Current, queued = Queued, postponed = Earlier}) ->
    Postpones = Current =/= none andalso lists:foldl(fun postpones/2, false, Actions),
    Postponed = [Current || Postpones] ++ Earlier,
    Inserted = [{Type, Content, ?UNKNOWN} || {next_event, Type, Content} <- Actions],
    case NewState =:= OldState of
        true -> {Postpones, #events{queued = Inserted ++ Queued, postponed = Postponed}};
        false -> {Postpones, #events{queued = Inserted ++ lists:reverse(Postponed, Queued)}}
    end.

-spec postpones(term(), boolean()) -> boolean().
postpones(postpone, _) -> true;
postpones({postpone, Postpones}, _) -> Postpones =:= true;
postpones(_, Postpones) -> Postpones.

-spec actions(term()) -> [term()].
actions(Actions) when length(Actions) >= 0 -> Actions;
actions(Action) -> [Action].

%% Returns the fingerprints of the From and of the reply in an action.
-spec reply(term()) -> [non_neg_integer()].
reply(?REPLY_ACTION(From, Reply)) -> [erlflow_fingerprint:of_term(From), erlflow_fingerprint:of_term(Reply)];
reply(_) -> [0, 0].

-spec from(Type :: term()) -> term().
from(?CALL_EVENT(From)) -> From;
from(_) -> none.
