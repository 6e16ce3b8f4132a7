%% The one process in each VM that talks to erlflow.
%%
%% It sends what the processes have logged, in rounds. A round has a time, and
%% holds all that was logged before it. While erlflow does not read, the
%% collector waits, and so in the end do the processes that need a new chunk.
%%
%% It finds the processes that have ended by asking, since they would see a monitor.
%%
%% The code server may be waiting for it, so it must never load a module. Nor may it call one that tests mock, such as timer.
-module(erlflow_collector).

-export([start/1, adopt/0, call/1]).

-include("erlflow.hrl").

%% Milliseconds between the rounds of a quiet VM.
-define(PERIOD, 20).

-record(test, {runner :: pid(), start :: integer(), description :: erlflow_test:description()}).
-record(state, {
    socket :: socket:socket(),
    wire :: pid(),
    counters :: atomics:atomics_ref(),
    logs = erlflow_logs:new() :: erlflow_logs:logs(),
    asked = #{} :: #{integer() => reference()},  % who waits for each answer
    runs = [] :: [pid()],  % the process of each run of tests
    tests = #{} :: #{erlflow_test:id() => #test{}}
}).

-type request() ::
    {ask, tuple()}
    | {begin_run | end_run, pid()}
    | {begin_test, pid(), [pid()], erlflow_test:description()}
    | {join, pid(), erlflow_test:id() | undefined}
    | {end_test, erlflow_test:id(), erlflow_test:outcome()}
    | {plain, [module()]}
    | round
    | ending
    | finish.

%% Takes over the socket, and returns what erlflow requires of OTP. It fails if the run is over.
-spec start(socket:socket()) -> [erlflow_otp:requirement()].
start(Socket) ->
    Starter = self(),
    {Collector, Monitor} = spawn_monitor(fun() -> init(Starter, Socket) end),
    ok = socket:setopt(Socket, {otp, controlling_process}, Collector),
    receive
        {Collector, Requirements} ->
            demonitor(Monitor, [flush]),
            Requirements;
        {'DOWN', Monitor, _, _, Reason} ->
            exit(Reason)
    end.

%% Makes the collector a child of the calling supervisor.
-spec adopt() -> {ok, pid()}.
adopt() ->
    #shared{collector = Collector} = persistent_term:get(?LOG),
    link(Collector),
    {ok, Collector}.

%% Returns the collector's answer, or closed if the run is over.
-spec call(request()) -> term().
call(Request) ->
    #shared{collector = Collector} = persistent_term:get(?LOG),
    Token = seq_trace:set_token([]),
    Alias = monitor(process, Collector, [{alias, reply_demonitor}]),
    Collector ! {call, Alias, Request},
    Answer =
        receive
            {Alias, Reply} -> Reply;
            {'DOWN', Alias, _, _, _} -> closed
        end,
    seq_trace:set_token(Token),
    Answer.

-spec init(pid(), socket:socket()) -> no_return().
init(Starter, Socket) ->
    process_flag(trap_exit, true),
    process_flag(priority, high),
    Counters = atomics:new(3, []),
    State = #state{socket = Socket, wire = erlflow_wire:listen(Socket), counters = Counters},
    send({joined, ?NOW, erlflow_phase:is_started_by_test()}, State),
    receive
        {wire, {Wanted, Project, Roots, FirstTag, Requirements}} ->
            atomics:put(Counters, ?LAST_TAG, FirstTag),
            persistent_term:put(?LOG, #shared{
                collector = self(), counters = Counters, roots = Roots,
                wanted = maps:from_keys(Wanted, true), project = maps:from_keys(Project, true)
            }),
            Starter ! {self(), Requirements},
            self() ! tick,
            loop(State);
        {'EXIT', _, _} ->
            exit(shutdown)
    end.

-spec loop(#state{}) -> no_return().
loop(#state{wire = Wire} = State) ->
    receive
        {chunk, _, _, _, _} = Chunk ->
            loop(round_if_full(chunk(Chunk, State)));
        tick ->
            Start = erlang:monotonic_time(microsecond),
            Next = send_round(State),
            Microseconds = erlang:monotonic_time(microsecond) - Start,
            forget_lost_chunks(Next),
            erlang:send_after(?PERIOD + min(Microseconds div 100, 1000), self(), tick),
            loop(Next);
        {call, Alias, Request} ->
            loop(serve(Request, Alias, State));
        {wire, Order} ->
            loop(obey(Order, State));
        {'EXIT', Wire, _} ->
            leave(shutdown);
        {'EXIT', _Supervisor, _} ->
            finish(State);
        _ ->
            loop(State)
    end.

%% A process that is killed after it has counted a chunk never sends it. In
%% time such chunks would fill the backlog, and every probe would wait for ever.
-spec forget_lost_chunks(#state{}) -> ok.
forget_lost_chunks(#state{counters = Counters}) ->
    case process_info(self(), message_queue_len) of
        {_, 0} -> atomics:put(Counters, ?BACKLOG, 0);
        _ -> ok
    end.

-spec serve(request(), reference(), #state{}) -> #state{}.
serve({ask, Question}, Alias, #state{asked = Asked} = State) ->
    Id = erlang:unique_integer([positive]),
    send({ask, Id, Question}, State),
    State#state{asked = Asked#{Id => Alias}};
serve(finish, _, State) ->
    finish(State);
serve(Request, Alias, State) ->
    {Reply, Next} = handle(Request, State),
    Alias ! {Alias, Reply},
    Next.

-spec handle(request(), #state{}) -> {Reply :: term(), #state{}}.
handle({begin_run, Pid}, #state{runs = Runs} = State) ->
    {ok, send_round(runs([Pid | Runs], State))};
handle({end_run, Pid}, #state{runs = Runs} = State) ->
    {ok, send_round(runs(lists:delete(Pid, Runs), State))};
handle({begin_test, Runner, Leaders, Description}, Before) ->
    #state{logs = Logs, tests = Tests, counters = Counters} = State = send_round(Before),
    Id = atomics:add_get(Counters, ?LAST_TEST, 1),
    Begun = erlflow_logs:borrow(Runner, Id, erlflow_logs:note({begin_test, Id, Description}, Logs)),
    Led = lists:foldl(fun(Pid, Acc) -> erlflow_logs:own(Pid, Id, Acc) end, Begun, Leaders),
    Test = #test{runner = Runner, start = erlang:monotonic_time(microsecond), description = Description},
    {Id, State#state{logs = Led, tests = Tests#{Id => Test}}};
handle({join, Pid, Id}, #state{logs = Logs, tests = Tests} = State) ->
    {ok, logs(erlflow_logs:own(Pid, if is_map_key(Id, Tests) -> Id; true -> 0 end, Logs), State)};
handle({end_test, Id, Outcome}, #state{tests = Tests} = State) ->
    {Test, Others} = maps:take(Id, Tests),
    Now = erlang:monotonic_time(microsecond),
    {ok, note_end(Id, Test, Outcome, Now, send_round(State#state{tests = Others}))};
handle({plain, Modules}, State) ->
    #shared{wanted = Wanted} = persistent_term:get(?LOG),
    send({loaded, [Module || Module <- Modules, is_map_key(Module, Wanted)]}, State),
    {ok, State};
handle(round, State) ->
    {ok, send_round(State)};
handle(ending, Before) ->
    #state{runs = Runs, tests = Tests} = State = send_round(Before),
    Running = [Description || {_, #test{description = Description}} <- lists:sort(maps:to_list(Tests))],
    %% Common Test asks each suite for its cases before it begins a job.
    IsIdle = Runs =:= [] andalso Running =:= [] andalso whereis(ct_util_server) =:= undefined,
    _ = IsIdle orelse send({cut_short, Running}, State),
    {ok, State}.

-spec obey(term(), #state{}) -> #state{}.
obey({answer, Id, Answer, Found}, #state{asked = Asked} = State) ->
    want(Found, State),
    {Alias, Others} = maps:take(Id, Asked),
    Alias ! {Alias, Answer},
    State#state{asked = Others};
obey(detach, State) ->
    finish(State);
obey({halt, Status}, State) ->
    say_goodbye(State),
    erlang:halt(Status, []).

%% Each answer names the modules that the run has found so far. For one that is loaded, that is too late.
-spec want([module()], #state{}) -> ok.
want(Found, State) ->
    #shared{wanted = Wanted, project = Project} = Shared = persistent_term:get(?LOG),
    case [Module || Module <- Found, not is_map_key(Module, Wanted)] of
        [] ->
            ok;
        New ->
            Added = maps:from_keys(New, true),
            persistent_term:put(?LOG, Shared#shared{wanted = maps:merge(Wanted, Added), project = maps:merge(Project, Added)}),
            send({loaded, lists:filter(fun erlang:module_loaded/1, New)}, State)
    end.

%% erlflow must know at once whether tests are running, since the VM may end without a word.
-spec runs([pid()], #state{}) -> #state{}.
runs(Runs, #state{runs = Before} = State) when (Runs =:= []) =/= (Before =:= []) ->
    erlflow_phase:set_testing(Runs =/= []),
    send({testing, Runs =/= [], os:system_time(microsecond)}, State),
    State#state{runs = Runs};
runs(Runs, State) ->
    State#state{runs = Runs}.

%% It follows a round, which has the test's last events.
-spec note_end(erlflow_test:id(), #test{}, erlflow_test:outcome(), integer(), #state{}) -> #state{}.
note_end(Id, #test{runner = Runner, start = Start}, Outcome, End, #state{logs = Logs, tests = Tests} = State) ->
    Noted = erlflow_logs:note({end_test, Id, Outcome, End - Start}, erlflow_logs:borrow(Runner, 0, Logs)),
    State#state{logs = Noted, tests = maps:remove(Id, Tests)}.

-spec chunk(tuple(), #state{}) -> #state{}.
chunk({chunk, Pid, Chunk, Size, Identity}, #state{logs = Logs, counters = Counters} = State) ->
    atomics:sub(Counters, ?BACKLOG, Size),
    logs(erlflow_logs:chunk(Pid, Chunk, Size, Identity, Logs), State).

-spec logs(erlflow_logs:logs(), #state{}) -> #state{}.
logs(Logs, State) ->
    State#state{logs = Logs}.

-spec round_if_full(#state{}) -> #state{}.
round_if_full(State) ->
    case erlflow_logs:is_full(State#state.logs) of
        true -> send_round(State);
        false -> State
    end.

%% It looks first for the processes that have ended, so that it takes their last chunks.
-spec send_round(#state{}) -> #state{}.
send_round(#state{runs = Runs, tests = Tests} = Before) ->
    Ended = erlflow_logs:ended(Before#state.logs),
    Failed = maps:filter(fun(_, #test{runner = Runner}) -> not is_process_alive(Runner) end, Tests),
    Time = ?NOW,
    self() ! caught_up,
    State = catch_up(runs(lists:filter(fun is_process_alive/1, Runs), Before), []),
    {Items, Logs} = erlflow_logs:take(erlflow_logs:sweep(Ended, State#state.logs)),
    send({round, Time, Items}, State),
    Fail = fun(Id, Test, Acc) -> note_end(Id, Test, failed, erlang:monotonic_time(microsecond), Acc) end,
    maps:fold(Fail, logs(Logs, State), Failed).

%% Takes the chunks that were announced before the round's time. The other
%% messages go to the back, since passing over them again and again is quadratic.
-spec catch_up(#state{}, [term()]) -> #state{}.
catch_up(State, Others) ->
    receive
        caught_up ->
            lists:foreach(fun(Message) -> self() ! Message end, lists:reverse(Others)),
            State;
        {chunk, _, _, _, _} = Chunk ->
            catch_up(chunk(Chunk, State), Others);
        Other ->
            catch_up(State, [Other | Others])
    end.

-spec finish(#state{}) -> no_return().
finish(State) ->
    say_goodbye(State),
    leave(normal).

%% erlflow closes the socket once it has read everything.
-spec say_goodbye(#state{}) -> ok.
say_goodbye(#state{wire = Wire} = State) ->
    send({goodbye}, send_round(State)),
    receive {'EXIT', Wire, _} -> ok end.

%% The reason is shutdown if erlflow has gone away.
-spec leave(normal | shutdown) -> no_return().
leave(Reason) ->
    erlflow_agent:unhook(),
    exit(Reason).

-spec send(term(), #state{}) -> ok.
send(Message, #state{socket = Socket}) ->
    case erlflow_wire:send(Socket, Message) of
        ok -> ok;
        {error, _} -> leave(shutdown)
    end.
