%% What instrumented code calls to append to its process's log.
%%
%% A log is a series of chunks. A chunk is an array of atomics, so it outlives
%% its process, and the collector can read it at any time: the first cell counts
%% the cells taken, and the rest are zero until they are written. A probe never
%% receives a message, so it leaves the mailbox as it is.
-module(erlflow_probe).

-export([path/1, path/2, path_with/2, stamp/0, start/0]).
-export([remember/2, recall/2, without_log/2, clear/0]).

-include("erlflow.hrl").
-include("erlflow_markers.hrl").

%% Most processes are short, so their chunks start small.
-define(FIRST_CHUNK, 32).
-define(LARGEST_CHUNK, 16384).
%% The words that the processes' current chunks share.
-define(ALL_CHUNKS, 4194304).
%% While this many words wait for the collector, a process gets no new chunk.
-define(MAX_BACKLOG, 524288).

%% The notes are hidden in a fun, since crash reports print the dictionary and a server may keep its state secret.
-record(log, {owner :: pid(), chunk :: atomics:atomics_ref(), size :: pos_integer(), notes :: fun(() -> map())}).

-type code() :: pos_integer().
-type value() :: 0..?MAX_VALUE.

%% Logs a path that has no payload.
-spec path(code()) -> ok.
path(Code) ->
    append(Code bsl 1).

%% Logs a path whose payload is one value.
-spec path(code(), value()) -> ok.
path(Code, Value) ->
    append(?EVENT(Code, Value)).

%% Logs a path with any other payload.
-spec path_with(code(), [value() | [value()]]) -> ok.
path_with(Code, [First | Rest]) when is_integer(First) ->
    path(Code, First),
    values(Rest);
path_with(Code, Payload) ->
    path(Code),
    values(Payload).

-spec values([value() | [value()]]) -> ok.
values([]) ->
    ok;
values([Sequence | Rest]) when is_list(Sequence) ->
    append(?VALUE(length(Sequence))),
    values(Sequence),
    values(Rest);
values([Value | Rest]) ->
    append(?VALUE(Value)),
    values(Rest).

%% Says that what follows may depend on all that other processes have done so far.
-spec stamp() -> ok.
stamp() ->
    append(?STAMP(?NOW)).

-spec append(pos_integer()) -> ok.
append(Word) ->
    case get(?LOG) of
        %% Some libraries copy a dictionary to another process.
        #log{owner = Owner, chunk = Chunk, size = Size, notes = Notes} when Owner =:= self() ->
            case atomics:add_get(Chunk, 1, 1) + 1 of
                Cell when Cell =< Size ->
                    atomics:put(Chunk, Cell, Word);
                _ ->
                    extend(next_size(Size), Notes),
                    append(Word)
            end;
        _ ->
            start(),
            append(Word)
    end.

-spec next_size(pos_integer()) -> pos_integer().
next_size(Size) ->
    Share = max(?ALL_CHUNKS div erlang:system_info(process_count), 2 * ?FIRST_CHUNK),
    min(4 * Size, min(Share, ?LARGEST_CHUNK)).

%% Starts the process's log, unless it has one.
-spec start() -> ok.
start() ->
    case get(?LOG) of
        #log{owner = Owner} when Owner =:= self() ->
            ok;
        _ ->
            Birth = erlflow_tag:birth(),
            extend(?FIRST_CHUNK, fun maps:new/0),
            born(Birth)
    end.

-spec born(value() | none) -> ok.
born(none) ->
    ok;
born(Tag) ->
    stamp(),
    path(?BORN, Tag).

-spec extend(pos_integer(), fun(() -> map())) -> ok.
extend(Size, Notes) ->
    #shared{collector = Collector, counters = Counters} = persistent_term:get(?LOG),
    Chunk = atomics:new(Size, []),
    Token = seq_trace:set_token([]),
    wait_for_room(Collector, Counters),
    Identity = erlflow_identity:of_self(),
    atomics:add(Counters, ?BACKLOG, Size),
    Collector ! {chunk, self(), Chunk, Size, Identity},
    seq_trace:set_token(Token),
    put(?LOG, #log{owner = self(), chunk = Chunk, size = Size, notes = Notes}),
    ok.

-spec wait_for_room(pid(), atomics:atomics_ref()) -> ok.
wait_for_room(Collector, Counters) ->
    case atomics:get(Counters, ?BACKLOG) > ?MAX_BACKLOG andalso is_process_alive(Collector) of
        true -> receive after 1 -> wait_for_room(Collector, Counters) end;
        false -> ok
    end.

%% Keeps a term for the process, to be compared later with what plain code hands over.
-spec remember(atom(), term()) -> ok.
remember(Key, Term) ->
    start(),
    #log{notes = Old} = Log = get(?LOG),
    New = (Old())#{Key => Term},
    put(?LOG, Log#log{notes = fun() -> New end}),
    ok.

-spec recall(atom(), term()) -> term().
recall(Key, Default) ->
    case get(?LOG) of
        #log{owner = Owner, notes = Notes} when Owner =:= self() -> maps:get(Key, Notes(), Default);
        _ -> Default
    end.

%% Takes our entry, or our frames, out of what get/0, get_keys/0 or process_info/1,2 has returned.
-spec without_log(get | get_keys | process_info, term()) -> term().
without_log(get, Entries) -> lists:keydelete(?LOG, 1, Entries);
without_log(get_keys, Keys) -> lists:delete(?LOG, Keys);
without_log(process_info, {dictionary, Entries}) -> {dictionary, without_log(get, Entries)};
without_log(process_info, {current_stacktrace, Stack}) -> {current_stacktrace, erlflow_stack:without_ours(Stack)};
without_log(process_info, Items) when is_list(Items) -> [without_log(process_info, Item) || Item <- Items];
without_log(process_info, Item) -> Item.

%% Takes the place of erase/0.
-spec clear() -> [{term(), term()}].
clear() ->
    Log = erase(?LOG),
    Entries = erase(),
    _ = Log =:= undefined orelse put(?LOG, Log),
    Entries.
