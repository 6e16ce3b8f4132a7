%% The collector's view of the processes' logs, and of the tests that own them.
%%
%% What it reads gathers as the items of a round, which package stream describes.
-module(erlflow_logs).

-export([new/0, chunk/5, ended/1, sweep/2, is_full/1, note/2, take/1, own/3, borrow/3]).
-export_type([logs/0]).

-include("erlflow.hrl").

%% A sweep visits every log, so a round must be long enough to pay for that.
-define(ROUND_WORDS, 131072).
-define(ROUND_WORDS_PER_LOG, 16).
%% What an item costs, in words.
-define(ITEM, 16).
-define(MAX_ANCESTORS, 16).

-record(log, {
    id :: pos_integer(),
    test :: non_neg_integer(),
    name :: atom() | [],
    chunk :: atomics:atomics_ref(),
    size :: pos_integer(),
    next = 2 :: pos_integer()  % the first cell that is unread
}).
-record(logs, {
    open = #{} :: #{pid() => #log{}},
    %% The tests of runners and group leaders, and of the processes that come from them.
    owners = #{} :: #{pid() => {Own :: non_neg_integer(), Heirs :: non_neg_integer()}},
    %% The chunks of the processes that work for a build, which are never read.
    ignored = #{} :: #{pid() => {atomics:atomics_ref(), Size :: pos_integer()}},
    last_id = 0 :: non_neg_integer(),
    items = [] :: [tuple()],  % the newest first
    words = 0 :: non_neg_integer()
}).

-opaque logs() :: #logs{}.

-spec new() -> logs().
new() ->
    #logs{}.

%% Takes a process's next chunk, which closes the one before.
-spec chunk(pid(), atomics:atomics_ref(), pos_integer(), #identity{}, logs()) -> logs().
chunk(Pid, Chunk, Size, Identity, #logs{open = Open, last_id = Last} = Logs) ->
    #identity{initial = Initial, name = Name, leader = Leader, parent = Parent, role = Role} = Identity,
    case Open of
        #{} when Role =:= builder; Role =:= helper, not is_map_key(Pid, Open) ->
            Logs#logs{ignored = (Logs#logs.ignored)#{Pid => {Chunk, Size}}};
        #{Pid := #log{id = Id, name = OldName} = Old} ->
            Log = Old#log{name = Name, chunk = Chunk, size = Size, next = 2},
            Read = read(Pid, Old, Logs),
            %% The process may get the old chunk back with a dictionary that it saved.
            fill(Old#log.chunk, Old#log.size),
            store(Pid, Log, if Name =:= OldName -> Read; true -> describe(Id, Initial, Name, Read) end);
        #{} ->
            Id = Last + 1,
            Test = test_of(Pid, Leader, Parent, Logs),
            Log = #log{id = Id, test = Test, name = Name, chunk = Chunk, size = Size},
            Noted = note({process, Id, Test, is_map_key(Pid, Logs#logs.owners)}, Logs#logs{last_id = Id}),
            store(Pid, Log, describe(Id, Initial, Name, Noted))
    end.

%% Makes the chunk's process take a new one for its next word.
-spec fill(atomics:atomics_ref(), pos_integer()) -> ok.
fill(Chunk, Size) ->
    atomics:put(Chunk, 1, Size).

-spec describe(pos_integer(), mfa(), atom() | [], logs()) -> logs().
describe(Id, {Module, Function, Arity}, Name, Logs) ->
    note({describe, Id, Module, Function, Arity, Name}, Logs).

-spec store(pid(), #log{}, logs()) -> logs().
store(Pid, Log, #logs{open = Open} = Logs) ->
    Logs#logs{open = Open#{Pid => Log}}.

%% Returns the processes with a log that have ended.
-spec ended(logs()) -> [pid()].
ended(#logs{open = Open}) ->
    [Pid || Pid <- maps:keys(Open), not is_process_alive(Pid)].

%% Reads all that has been written, and closes the logs of processes whose last chunks have come.
-spec sweep(Ended :: [pid()], logs()) -> logs().
sweep(Ended, Before) ->
    Logs = review_ignored(lists:foldl(fun exited/2, Before, Ended)),
    maps:fold(fun read/3, Logs, Logs#logs.open).

%% A process that outlives its build may serve the tests.
-spec review_ignored(logs()) -> logs().
review_ignored(#logs{ignored = Ignored} = Logs) ->
    case map_size(Ignored) > 0 andalso erlflow_build:is_under_way() of
        true ->
            Logs#logs{ignored = maps:filter(fun(Pid, _) -> is_process_alive(Pid) end, Ignored)};
        false ->
            maps:foreach(fun(_, {Chunk, Size}) -> fill(Chunk, Size) end, Ignored),
            Logs#logs{ignored = #{}}
    end.

-spec exited(pid(), logs()) -> logs().
exited(Pid, #logs{open = Open} = Logs) ->
    {Log, Others} = maps:take(Pid, Open),
    note({exit, Log#log.id}, (read(Pid, Log, Logs))#logs{open = Others}).

-spec read(pid(), #log{}, logs()) -> logs().
read(Pid, #log{id = Id, chunk = Chunk, size = Size, next = Next} = Log, Logs) ->
    case words(Chunk, Next, min(cell(Chunk, 1) + 1, Size), <<>>) of
        <<>> ->
            Logs;
        Words ->
            Count = byte_size(Words) div 8,
            Noted = note({words, Id, Words}, Logs#logs{words = Logs#logs.words + Count}),
            store(Pid, Log#log{next = Next + Count}, Noted)
    end.

%% Only the last cell that is taken may still be unwritten.
-spec words(atomics:atomics_ref(), pos_integer(), non_neg_integer(), binary()) -> binary().
words(Chunk, At, Last, Words) when At + 4 =< Last ->
    {A, B, C, D} = {cell(Chunk, At), cell(Chunk, At + 1), cell(Chunk, At + 2), cell(Chunk, At + 3)},
    words(Chunk, At + 4, Last, <<Words/binary, A:64, B:64, C:64, D:64>>);
words(Chunk, At, Last, Words) ->
    case At =< Last andalso cell(Chunk, At) of
        Word when is_integer(Word), Word > 0 -> words(Chunk, At + 1, Last, <<Words/binary, Word:64>>);
        _ -> Words
    end.

%% atomics:get/2 has a memory fence, and takes twice as long.
-compile({inline, [cell/2]}).
-spec cell(atomics:atomics_ref(), pos_integer()) -> non_neg_integer().
cell(Chunk, At) ->
    atomics:add_get(Chunk, At, 0).

-spec is_full(logs()) -> boolean().
is_full(#logs{open = Open, words = Words}) ->
    Words > ?ROUND_WORDS + ?ROUND_WORDS_PER_LOG * map_size(Open).

-spec note(tuple(), logs()) -> logs().
note(Item, #logs{items = Items, words = Words} = Logs) ->
    Logs#logs{items = [Item | Items], words = Words + ?ITEM}.

%% Ends a round.
-spec take(logs()) -> {[tuple()], logs()}.
take(#logs{items = Items} = Logs) ->
    {lists:reverse(Items), Logs#logs{items = [], words = 0}}.

%% Gives a test, or with 0 none, the process, and those that it starts or leads from now on.
-spec own(pid(), non_neg_integer(), logs()) -> logs().
own(Pid, Test, Logs) ->
    assign(Pid, Test, Test, Logs).

%% Gives it only the process, whose children may be older than the test.
-spec borrow(pid(), non_neg_integer(), logs()) -> logs().
borrow(Pid, Test, Logs) ->
    assign(Pid, Test, 0, Logs).

-spec assign(pid(), non_neg_integer(), non_neg_integer(), logs()) -> logs().
assign(Pid, Test, Heirs, #logs{open = Open, owners = Owners} = Logs) ->
    Owned = Logs#logs{owners = Owners#{Pid => {Test, Heirs}}},
    case Open of
        #{Pid := Log} -> note({own, Log#log.id, Test}, Owned);
        #{} -> Owned
    end.

-spec test_of(pid(), pid(), pid() | undefined, logs()) -> non_neg_integer().
test_of(Pid, Leader, Parent, #logs{owners = Owners} = Logs) ->
    case Owners of
        #{Pid := {Test, _}} -> Test;
        #{Leader := {_, Test}} -> Test;
        #{} -> inherited(Parent, ?MAX_ANCESTORS, Logs)
    end.

-spec inherited(pid() | undefined, non_neg_integer(), logs()) -> non_neg_integer().
inherited(Pid, Limit, #logs{open = Open, owners = Owners} = Logs) ->
    case {Owners, Open} of
        {#{Pid := {_, Test}}, _} ->
            Test;
        {_, #{Pid := #log{test = Test}}} ->
            Test;
        _ when node(Pid) =:= node(), Limit > 0, map_size(Owners) > 0 ->
            case process_info(Pid, parent) of
                {parent, Parent} -> inherited(Parent, Limit - 1, Logs);
                undefined -> 0
            end;
        _ ->
            0
    end.
