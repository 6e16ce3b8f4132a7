%% Ties a receive to its send, and a process to its spawn.
%%
%% A tag travels as a seq_trace label, which the VM carries with messages and
%% into new processes, and which no pattern sees. Plain code passes a label on to
%% whatever it sends next, so a label names its sender and counts only if it
%% comes straight from there. A token of the program's own is left alone.
-module(erlflow_tag).

-export([save/0, set/1, restore/1, birth/0, of_message/0, of_callback/0]).

-include("erlflow.hrl").

%% As in package trace.
-define(DIRECT, 0).
-define(UNKNOWN, 1).
-define(FIRST_TAG, 2).

-type tag() :: ?FIRST_TAG..?MAX_VALUE.
-type origin() :: ?DIRECT | ?UNKNOWN | tag().

%% Returns the tag of the event that the process is handing to its handlers, if any.
-spec save() -> tag() | none.
save() ->
    case seq_trace:get_token() of
        {_, {?LOG, event, Tag, Manager}, _, Manager, _} when Manager =:= self() -> Tag;
        _ -> none
    end.

-spec restore(tag() | none) -> ok.
restore(Saved) ->
    unset(),
    case Saved =/= none andalso seq_trace:get_token() of
        [] -> label(event, Saved);
        _ -> ok
    end.

%% Labels what the process sends or spawns until restore/1.
-spec set(message | request | start | spawn) -> tag().
set(Kind) ->
    erlflow_probe:open(),  % before the label of the process's own birth is gone
    #shared{counters = Counters} = persistent_term:get(?LOG),
    Tag = ?FIRST_TAG + atomics:add_get(Counters, ?LAST_TAG, 1) rem (?MAX_VALUE - ?FIRST_TAG),
    unset(),
    case seq_trace:get_token(serial) of
        [] -> label(Kind, Tag);
        {serial, _} -> ok
    end,
    Tag.

%% The serial tells the first message with a label from those that follow it.
-spec label(atom(), tag()) -> ok.
label(Kind, Tag) ->
    seq_trace:set_token(serial, {0, 0}),
    seq_trace:set_token(label, {?LOG, Kind, Tag, self()}),
    ok.

-spec unset() -> ok.
unset() ->
    case seq_trace:get_token(label) of
        {label, {?LOG, _, _, _}} -> _ = seq_trace:set_token([]), ok;
        _ -> ok
    end.

%% Returns the tag of the spawn that started the process.
-spec birth() -> tag() | none.
birth() ->
    case seq_trace:get_token() of
        {_, {?LOG, spawn, Tag, Sender}, _, From, _} ->
            unset(),
            %% Loading the first module passes the token through the code server.
            case is_parent(Sender) andalso lists:member(From, [Sender, self(), whereis(code_server)]) of
                true -> Tag;
                false -> none
            end;
        _ ->
            none
    end.

%% Returns the origin of the message that a receive has just taken.
-spec of_message() -> origin().
of_message() ->
    Token = seq_trace:get_token(),
    erlflow_probe:stamp(),
    unset(),
    case Token of
        {_, {?LOG, message, _, _}, _, _, _} -> origin(Token);
        _ -> ?UNKNOWN
    end.

%% Returns the origin of the call of the callback that has just been entered.
-spec of_callback() -> origin().
of_callback() ->
    case get('$ancestors') =/= undefined andalso process_info(self(), current_stacktrace) of
        {_, [_Here, _Callback, {Caller, _, _, _} | _]} when
            Caller =:= gen_server; Caller =:= gen_statem; Caller =:= gen_event; Caller =:= supervisor
        ->
            Origin = origin(seq_trace:get_token()),
            erlflow_probe:stamp(),
            restore(if Caller =:= gen_event, Origin =/= ?UNKNOWN -> Origin; true -> none end),
            Origin;
        _ ->
            ?DIRECT
    end.

-spec origin(term()) -> origin().
origin({_, {?LOG, message, Tag, Sender}, 1, Sender, _}) ->
    Tag;
origin({_, {?LOG, request, Tag, Sender}, _, Sender, _}) ->
    Tag;
origin({_, {?LOG, event, Tag, Manager}, _, Manager, _}) when Manager =:= self() ->
    Tag;
origin({_, {?LOG, start, Tag, Sender}, _, From, _}) ->
    case From =:= Sender orelse is_parent(Sender) of
        true -> Tag;
        false -> ?UNKNOWN
    end;
origin(_) ->
    ?UNKNOWN.

-spec is_parent(pid()) -> boolean().
is_parent(Pid) ->
    process_info(self(), parent) =:= {parent, Pid}.
