%% Ties a receive to its send, and a process to its spawn.
%%
%% A tag travels as a seq_trace label, which the VM carries with messages and
%% into new processes, and which no pattern sees. Plain code passes a label on to
%% whatever it sends next, so a label counts only straight from its sender, or at the
%% server that it names. A token of the program's own is left alone.
%%
%% A timer or a monitor's message leaves the label of an earlier message in place. So a receive
%% clears the label first. A behaviour's receive cannot, and its message needs a fingerprint.
-module(erlflow_tag).

-export([save/0, set/1, set_message/2, set_reply/1, restore/1]).
-export([birth/0, forget_birth/0, of_message/1, of_callback/1, of_reply/1]).
-export_type([origin/0, label/0]).

-include("erlflow.hrl").
-include("erlflow_markers.hrl").
-include("erlflow_model.hrl").

-type tag() :: 1..?MAX_VALUE.
-type origin() :: ?UNKNOWN | tag().
-type kind() :: message | {request, Server :: term()} | reply | start | spawn.
-type label() :: {?LOG, kind(), origin(), Sender :: pid()}.

%% Clears the label, and returns it if it may have yet to get to its server. On
%% the way, a registry that is asked for the server can send and receive too.
-spec save() -> label() | none.
save() ->
    erlflow_probe:start(),  % before the label of the process's own birth is gone
    case seq_trace:get_token(label) of
        {label, {?LOG, Kind, _, _} = Label} ->
            seq_trace:set_token([]),
            if is_tuple(Kind); Kind =:= start -> Label; true -> none end;
        _ ->
            none
    end.

-spec restore(label() | none) -> ok.
restore(Saved) ->
    unset(),
    _ = Saved =/= none andalso label(Saved),
    ok.

%% Labels what the process sends or spawns, from save/0 until restore/1.
-spec set(kind()) -> tag().
set(Kind) ->
    #shared{counters = Counters} = persistent_term:get(?LOG),
    Tag = 1 + atomics:add_get(Counters, ?LAST_TAG, 1) rem ?MAX_VALUE,
    label({?LOG, Kind, Tag, self()}),
    Tag.

%% A registry that sends a cast on for its caller leaves the caller's label on it.
-spec set_message(term(), label() | none) -> origin().
set_message({_, _} = Cast, {?LOG, {request, _}, _, Sender} = Saved) when Sender =:= self(), ?IS_ENVELOPE(Cast) ->
    label(Saved),
    ?UNKNOWN;
set_message(_, _) ->
    set(message).

%% Any label shows a caller that measured code has given the reply. See of_reply/1.
-spec set_reply(label() | none) -> ok.
set_reply(none) -> restore({?LOG, reply, ?UNKNOWN, self()});
set_reply(Saved) -> restore(Saved).

%% The serial tells the first message with a label from those that follow it.
-spec label(label()) -> ok.
label(Label) ->
    case seq_trace:get_token(serial) of
        [] ->
            seq_trace:set_token(serial, {0, 0}),
            seq_trace:set_token(label, Label),
            ok;
        {serial, _} ->
            ok
    end.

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

-spec forget_birth() -> ok.
forget_birth() ->
    case seq_trace:get_token(label) of
        {label, {?LOG, spawn, _, _}} -> unset();
        _ -> ok
    end.

%% Returns the origin of the message that a receive has just taken, given what was saved before it.
-spec of_message(label() | none) -> origin().
of_message(Saved) ->
    Token = seq_trace:get_token(),
    erlflow_probe:stamp(),
    restore(Saved),
    case Token of
        {_, {?LOG, message, _, _}, _, _, _} -> origin(Token);
        _ -> ?UNKNOWN
    end.

%% Returns the origin of a behaviour's last message, and the label to restore after the callback.
%% An event manager needs it again for its next handler.
-spec of_callback(Manager :: boolean()) -> {origin(), label() | none}.
of_callback(Manager) ->
    Origin = origin(seq_trace:get_token()),
    Saved = save(),
    case Manager andalso Origin =/= ?UNKNOWN of
        true -> {Origin, {?LOG, {request, self()}, Origin, self()}};
        false -> {Origin, Saved}
    end.

%% Returns the fingerprint of the reply that a call has just got. A callback runs with no
%% label, so a reply without one is from plain code, however like the callback's own it is.
-spec of_reply(term()) -> 0..?MAX_VALUE.
of_reply(Reply) ->
    case seq_trace:get_token(label) of
        {label, {?LOG, _, _, _}} -> erlflow_fingerprint:of_term(Reply);
        _ -> 0
    end.

-spec origin(term()) -> origin().
origin({_, {?LOG, message, Tag, Sender}, 1, Sender, _}) ->
    Tag;
origin({_, {?LOG, {request, Server}, Tag, Sender}, _, From, _}) ->
    %% A server may ask a mock, or print, before it calls back. The label comes back with the answer.
    case From =:= Sender orelse is_self(Server) of
        true -> Tag;
        false -> ?UNKNOWN
    end;
origin({_, {?LOG, start, Tag, Sender}, _, From, _}) ->
    case From =:= Sender orelse is_parent(Sender) of
        true -> Tag;
        false -> ?UNKNOWN
    end;
origin(_) ->
    ?UNKNOWN.

-spec is_self(term()) -> boolean().
is_self(Name) when is_atom(Name) -> whereis(Name) =:= self();
is_self(Server) -> Server =:= self().

-spec is_parent(pid()) -> boolean().
is_parent(Pid) ->
    process_info(self(), parent) =:= {parent, Pid}.
