%% Stands between a behaviour and its measured callbacks, to confirm that what one returns is what the next gets.
-module(erlflow_server).

-export([caller/3, run/4]).
-export_type([callback/0]).

-include("erlflow_markers.hrl").
-include("erlflow_model.hrl").

%% In the dictionary only from run/4 to the callback's first step.
-define(ENTERING, '$erlflow_entering').
%% A handler that is removed with no call of terminate/2 keeps its slot, so slots are used again in time.
-define(SLOTS, 1024).

%% A callback of package model. A position of 0 is none.
-type callback() :: #{
    module := module(), channel := non_neg_integer(), last := boolean(), many_states := boolean(), children := boolean(),
    event := position(), payload := position(), from := position(), state := position(), data := position(),
    returns := #{{Tag :: atom(), Size :: non_neg_integer()} => return()}
}.
-type return() :: #{number | state | data | reply | continue | actions => position()}.
-type position() :: non_neg_integer().
-type slot() :: non_neg_integer().

%% What the behaviour should hand to the next callback of a module.
-record(state, {slot :: slot() | undefined, module :: module(), state :: term(), data :: term(), next :: term()}).
-record(server, {states = [] :: [#state{}], last_slot = 0 :: slot(), events = erlflow_statem:new() :: erlflow_statem:events()}).

%% Tells a callback, as it is entered, whether its behaviour has called it, and if so the name under which its code is loaded.
-spec caller(module(), Imitated :: boolean(), module()) -> {behaviour, Loaded :: module()} | direct.
caller(Behaviour, Imitated, Module) ->
    MayBeCalledBack = is_server() andalso erase(?ENTERING) =:= undefined,
    case MayBeCalledBack andalso process_info(self(), current_stacktrace) of
        {_, [_Here, {Loaded, _, _, _}, {Behaviour, _, _, _} | _]} ->
            {behaviour, Loaded};
        {_, [_Here, {Copy, _, _, _} | Callers]} when Copy =/= Module ->
            case [Caller || {Caller, _, _, _} <- Callers, lists:member(Caller, [Behaviour, ?MODULE, erlflow_mock])] of
                [Behaviour | _] -> {behaviour, Copy};  % by way of a mock
                _ -> direct
            end;
        {_, [_Here, _Callback, Frame | _]} when Imitated ->
            case stands_in(Frame) of
                true -> {behaviour, Module};
                false -> direct
            end;
        _ ->
            direct
    end.

%% A callback may have erased the dictionary.
-spec is_server() -> boolean().
is_server() ->
    get('$ancestors') =/= undefined orelse erlflow_probe:recall(?MODULE, none) =/= none.

%% Tells whether a caller may be another library's gen_server, or a callback module that wraps others.
-spec stands_in(tuple()) -> boolean().
stands_in({Caller, _, _, _}) when Caller =:= proc_lib; Caller =:= ?MODULE; Caller =:= erlflow_mock -> false;
stands_in({Caller, _, _, _}) -> not erlflow_code:has_probes(Caller).

%% Enters such a callback again, and reports what it gets and what it returns.
-spec run(module(), atom(), callback(), [term()]) -> term().
run(Loaded, Name, #{many_states := ManyStates} = Callback, Args) ->
    {Origin, Label} = erlflow_tag:of_callback(ManyStates),
    Before = dispatch(Name, Callback, list_to_tuple(Args), Origin),
    put(?ENTERING, true),
    try apply(Loaded, Name, Args) of
        Result ->
            conclude(Callback, Result, Before, Label),
            Result
    catch
        Class:Reason:Stack ->
            conclude(Callback, if Class =:= throw -> Reason; true -> crashed end, Before, Label),
            erlflow_stack:unwind(Class, Reason, Stack, process_info(self(), current_stacktrace))
    end.

-spec dispatch(atom(), callback(), tuple(), erlflow_tag:origin()) -> {#state{}, #server{}}.
dispatch(Name, #{module := Module, channel := On} = Callback, Args, Tag) ->
    #{event := EventAt, payload := PayloadAt, from := FromAt, state := StateAt, data := DataAt} = Callback,
    Payload = at(PayloadAt, Args, none),
    Given = #state{module = Module, state = at(StateAt, Args, Name), data = at(DataAt, Args, none), next = Payload},
    Server = erlflow_probe:recall(?MODULE, #server{}),
    Slots = [Slot || On =/= ?START, #state{slot = Slot} = Kept <- Server#server.states, is_same(Kept, Given, On)],
    {Channel, Origin, Events} =
        case EventAt of
            0 -> {On, Tag, Server#server.events};
            _ -> erlflow_statem:take(element(EventAt, Args), Payload, Tag, Slots =/= [], Server#server.events)
        end,
    erlflow_probe:stamp(),
    {Own, LastSlot} = choose_slot(Slots, Callback, Server#server.last_slot),
    From = at(FromAt, Args, erlflow_statem:from(at(EventAt, Args, none))),
    erlflow_probe:path_with(?DISPATCH, [Origin, Channel | fingerprints(Origin, Channel, Payload, From)]),
    {Given#state{slot = Own}, Server#server{last_slot = LastSlot, events = Events}}.

-spec fingerprints(erlflow_tag:origin(), non_neg_integer(), term(), term()) -> [non_neg_integer()].
fingerprints(Origin, Channel, _, _) when Origin =:= ?UNKNOWN; Channel =:= ?NO_CHANNEL; Channel =:= ?CONTINUE -> [0, 0];
fingerprints(_, _, Payload, none) -> [erlflow_fingerprint:of_term(Payload), 0];
fingerprints(_, _, Payload, From) -> [erlflow_fingerprint:of_term(Payload), erlflow_fingerprint:of_term(From)].

-spec is_same(#state{}, #state{}, non_neg_integer()) -> boolean().
is_same(Kept, Given, Channel) ->
    Kept#state.module =:= Given#state.module andalso
        erts_debug:same(Kept#state.state, Given#state.state) andalso
        erts_debug:same(Kept#state.data, Given#state.data) andalso
        (Channel =/= ?CONTINUE orelse erts_debug:same(Kept#state.next, Given#state.next)).

%% Reports and returns the slot of a callback, given those that hold its state. The last new slot comes with it.
-spec choose_slot([slot()], callback(), slot()) -> {slot(), slot()}.
choose_slot([0], _, Last) ->
    {0, Last};
choose_slot([Slot | Others], _, Last) ->
    erlflow_probe:path(?SELECT, Slot),
    lists:foreach(fun(Other) -> erlflow_probe:path(?CONFUSE, Other) end, Others),
    {Slot, Last};
choose_slot([], #{many_states := ManyStates}, Last) ->
    New = if ManyStates -> Last rem ?SLOTS + 1; true -> 0 end,
    erlflow_probe:path(?SELECT, New),
    erlflow_probe:path(?FORGET),
    {New, New}.

-spec conclude(callback(), term(), {#state{}, #server{}}, erlflow_tag:label() | none) -> ok.
conclude(#{returns := Returns, last := Last, children := HasChildren}, Result, {Given, Server}, Label) ->
    Return = maps:get(head(Result), Returns, #{}),
    Kept = kept(Return, Result, Given),
    Actions = erlflow_statem:actions(field(actions, Return, Result, [])),
    {Postponed, Events} = erlflow_statem:follow(Actions, Given#state.state, Kept#state.state, Server#server.events),
    Fingerprints = replies(Return, Result, Actions),
    _ = Postponed andalso erlflow_probe:path(?POSTPONE),
    erlflow_probe:path_with(?CONCLUDE, [maps:get(number, Return, 0), Fingerprints]),
    _ = HasChildren andalso erlflow_supervisor:adopt(Result),
    Others = lists:keydelete(Given#state.slot, #state.slot, Server#server.states),
    erlflow_probe:remember(?MODULE, Server#server{states = [Kept || not Last] ++ Others, events = Events}),
    case Fingerprints of
        [] -> erlflow_tag:restore(Label);
        _ -> erlflow_tag:set_reply(Label)
    end.

-spec kept(return(), term(), #state{}) -> #state{}.
kept(Return, Result, #state{state = State, data = Data} = Given) ->
    Next =
        case field(continue, Return, Result, none) of
            ?CONTINUATION(Argument) -> Argument;
            _ -> none
        end,
    Given#state{state = field(state, Return, Result, State), data = field(data, Return, Result, Data), next = Next}.

%% Returns the fingerprints that a Conclude has.
-spec replies(return(), term(), [term()]) -> [non_neg_integer()].
replies(#{reply := At}, Result, _) -> [erlflow_fingerprint:of_term(element(At, Result))];
replies(_, _, Actions) -> lists:flatmap(fun erlflow_statem:reply/1, Actions).

-spec field(atom(), return(), term(), term()) -> term().
field(Name, Return, Result, Default) ->
    at(maps:get(Name, Return, 0), Result, Default).

-spec head(term()) -> {term(), non_neg_integer()}.
head(Result) when is_atom(Result) -> {Result, 0};
head(Result) when is_atom(element(1, Result)) -> {element(1, Result), tuple_size(Result)};
head(_) -> {none, 0}.

-spec at(position(), term(), term()) -> term().
at(0, _, Default) -> Default;
at(Position, Tuple, _) -> element(Position, Tuple).
